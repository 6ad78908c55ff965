gpustamp_test_program(faults-vulkan SOURCES steps.c vulkan.c LIBRARIES gs_vulkan_scenario)
gpustamp_test_program(faults-opencl SOURCES steps.c opencl.c LIBRARIES sample_cl Threads::Threads)
gpustamp_test_program(faults-worker SOURCES worker.c LIBRARIES gs_fake_source)
