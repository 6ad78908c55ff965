include(${PROJECT_SOURCE_DIR}/cmake/Shaders.cmake)

add_library(sample_common STATIC support/common.c)
add_library(sample_vk STATIC support/vk_device.c support/vk_memory.c support/vk_pipeline.c)
target_link_libraries(sample_vk PUBLIC sample_common Vulkan::Vulkan)
add_library(sample_cl STATIC support/cl.c)
target_link_libraries(sample_cl PUBLIC sample_common OpenCL::OpenCL)

function(add_sample name library)
  add_executable(gpustamp-sample-${name} ${name}.c)
  target_link_libraries(gpustamp-sample-${name} PRIVATE ${library})
  set_target_properties(gpustamp-sample-${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
  gpustamp_shaders(gpustamp-sample-${name} ${ARGN})
endfunction()

add_sample(compute sample_vk shaders/blur_h.comp shaders/blur_v.comp shaders/histogram.comp
           INCLUDES shaders/image.glsl)
add_sample(render sample_vk shaders/quad.vert shaders/sky.frag shaders/fractal.frag shaders/sprite.frag)
add_sample(opencl sample_cl)

add_executable(gpustamp-sample-read-trace read_trace.c)
target_link_libraries(gpustamp-sample-read-trace PRIVATE gpustamp::trace)
set_target_properties(gpustamp-sample-read-trace PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin
                      BUILD_RPATH_USE_ORIGIN ON)
