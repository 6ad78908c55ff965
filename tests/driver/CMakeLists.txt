gpustamp_test_program(driver-name SOURCES driver_name.c LIBRARIES sample_vk sample_cl)
gpustamp_test_program(bracketed SOURCES bracketed.c SHADERS spin.comp LIBRARIES sample_vk sample_cl)
gpustamp_test_program(layer-settings SOURCES layer_settings.c LIBRARIES sample_vk)
gpustamp_test_program(racing-fills SOURCES racing_fills.c LIBRARIES sample_vk)

# An OpenCL layer: harness.program("libTARGET.so").
function(test_opencl_layer target)
  add_library(${target} MODULE ${ARGN} ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/opencl_layer.c)
  target_include_directories(${target} SYSTEM PRIVATE ${OpenCL_INCLUDE_DIRS})
  set_target_properties(${target} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${GPUSTAMP_TEST_DIR}/bin)
endfunction()

test_opencl_layer(telling-layer telling_layer.c)
