# A program that needs a library that needs another. Tests write other names over these long ones in copies.
add_library(placeholder-for-an-indirect-one SHARED idle.c)
add_library(placeholder-for-a-direct-one SHARED idle.c)
gpustamp_test_program(doctor-links SOURCES idle.c LIBRARIES placeholder-for-a-direct-one)
target_link_libraries(placeholder-for-a-direct-one PRIVATE placeholder-for-an-indirect-one)
foreach(target doctor-links placeholder-for-a-direct-one)
  target_link_options(${target} PRIVATE LINKER:--no-as-needed)
  set_target_properties(${target} PROPERTIES BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH $ORIGIN)
endforeach()

add_library(hanging-driver MODULE hanging_driver.c)
add_library(fake-render-nodes MODULE fake_render_nodes.c)
set_target_properties(placeholder-for-an-indirect-one placeholder-for-a-direct-one hanging-driver fake-render-nodes
                      PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${GPUSTAMP_TEST_DIR}/bin)
