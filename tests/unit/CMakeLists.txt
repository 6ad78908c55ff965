add_library(gs_unit_support STATIC support.c)
target_link_libraries(gs_unit_support PUBLIC gs_core)
add_library(gs_fake_source STATIC fake_source.c)
target_link_libraries(gs_fake_source PUBLIC gs_session)

foreach(subject clock handle_map labels output packet settings stats text trace)
  gpustamp_unit_test(test-${subject} SOURCES test_${subject}.c LIBRARIES gs_unit_support)
endforeach()
gpustamp_unit_test(test-session SOURCES test_session.c LIBRARIES gs_unit_support gs_fake_source)
