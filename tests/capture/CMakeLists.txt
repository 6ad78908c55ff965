gpustamp_test_program(capture-vulkan SOURCES vulkan.c LIBRARIES gs_vulkan_scenario)
gpustamp_test_program(capture-opencl SOURCES opencl.c LIBRARIES sample_cl)
gpustamp_unit_test(test-scalar SOURCES test_scalar.c LIBRARIES gs_unit_support gs_session)
