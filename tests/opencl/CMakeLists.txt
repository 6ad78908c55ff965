gpustamp_test_program(opencl-scenario SOURCES scenario.c commands.c kernels.c lifetimes.c markers.c steps.c queries.c
                      LIBRARIES sample_cl Threads::Threads)

add_library(fake-opencl MODULE fake_driver.c)
target_include_directories(fake-opencl SYSTEM PRIVATE ${OpenCL_INCLUDE_DIRS})
target_link_options(fake-opencl PRIVATE LINKER:-z,relro)
set_target_properties(fake-opencl PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${GPUSTAMP_TEST_DIR}/bin)
