gpustamp_test_program(driver-name SOURCES driver_name.c LIBRARIES sample_vk sample_cl)
gpustamp_test_program(bracketed SOURCES bracketed.c SHADERS spin.comp LIBRARIES sample_vk sample_cl)
gpustamp_test_program(layer-settings SOURCES layer_settings.c LIBRARIES sample_vk)
gpustamp_test_program(racing-fills SOURCES racing_fills.c LIBRARIES sample_vk)

add_library(telling-layer MODULE telling_layer.c)
target_include_directories(telling-layer SYSTEM PRIVATE ${OpenCL_INCLUDE_DIRS})
set_target_properties(telling-layer PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${GPUSTAMP_TEST_DIR}/bin)
