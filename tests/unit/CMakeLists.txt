add_library(gs_unit_support STATIC support.c)
target_link_libraries(gs_unit_support PUBLIC gs_reader)
add_library(gs_fake_source STATIC fake_source.c)
target_link_libraries(gs_fake_source PUBLIC gs_session)

foreach(subject clock counters counter_values expression handle_map labels output packet settings stats text trace)
  gpustamp_unit_test(test-${subject} SOURCES test_${subject}.c LIBRARIES gs_unit_support)
endforeach()
gpustamp_unit_test(test-session SOURCES test_session.c LIBRARIES gs_unit_support gs_fake_source)

foreach(variant "c99;-std=c99" "c++;-xc++" "off;-DGPUSTAMP_NO_MARKERS")
  list(POP_FRONT variant name)
  add_test(NAME unit/markers-${name} COMMAND ${CMAKE_C_COMPILER} ${variant} -Wall -Wextra -Wpedantic -Wconversion -Werror
           -I${PROJECT_SOURCE_DIR}/include -fsyntax-only ${CMAKE_CURRENT_SOURCE_DIR}/markers_alone.c)
  set_tests_properties(unit/markers-${name} PROPERTIES LABELS unit)
endforeach()
add_executable(markers-alone markers_alone.c)
