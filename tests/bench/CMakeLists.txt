gpustamp_test_program(bench-vulkan SOURCES vulkan.c threads.c SHADERS empty.comp empty.vert empty.frag
  LIBRARIES sample_vk Threads::Threads)
gpustamp_test_program(bench-opencl SOURCES opencl.c threads.c LIBRARIES sample_cl Threads::Threads)
gpustamp_test_program(bench-trace SOURCES synthetic.c LIBRARIES gs_core)
find_library(CLBLAST_LIBRARY clblast REQUIRED)
gpustamp_test_program(bench-clblast SOURCES clblast.c LIBRARIES sample_cl ${CLBLAST_LIBRARY})

test_opencl_layer(floor-opencl floor_opencl.c)
test_layer(floor-vulkan VK_LAYER_GPUSTAMP_floor floor_vulkan.c)
target_link_libraries(floor-vulkan PRIVATE gs_core Vulkan::Headers)

add_library(shared-locks MODULE shared_locks.c)
set_target_properties(shared-locks PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${GPUSTAMP_TEST_DIR}/bin)
