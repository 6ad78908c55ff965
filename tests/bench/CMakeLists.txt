gpustamp_test_program(bench-vulkan SOURCES vulkan.c SHADERS empty.comp empty.vert empty.frag LIBRARIES sample_vk)
gpustamp_test_program(bench-opencl SOURCES opencl.c LIBRARIES sample_cl Threads::Threads)
gpustamp_test_program(bench-trace SOURCES synthetic.c LIBRARIES gs_core)
