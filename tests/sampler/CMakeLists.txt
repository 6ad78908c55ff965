gpustamp_unit_test(test-sources SOURCES test_sources.c fake_proc.c ${PROJECT_SOURCE_DIR}/core/sampler/backlog.c
                   LIBRARIES gs_sampler_sources)
gpustamp_test_program(sampler-steps SOURCES steps.c LIBRARIES sample_vk sample_cl Threads::Threads)

add_library(fake-proc MODULE fake_proc.c)
add_library(disguise MODULE disguise.c ../driver/opencl_layer.c)
target_include_directories(disguise SYSTEM PRIVATE ${OpenCL_INCLUDE_DIRS})
target_link_libraries(disguise PRIVATE Vulkan::Headers)
set_target_properties(fake-proc disguise PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${GPUSTAMP_TEST_DIR}/bin)
configure_file(disguise.json ${GPUSTAMP_TEST_DIR}/layers/disguise/layer.json COPYONLY)

add_library(fake-nvml MODULE fake_nvml.c)
set_target_properties(fake-nvml PROPERTIES OUTPUT_NAME nvidia-ml SUFFIX .so.1
                      LIBRARY_OUTPUT_DIRECTORY ${GPUSTAMP_TEST_DIR}/fake-nvml)
