gpustamp_unit_test(test-student SOURCES test_student.c ${PROJECT_SOURCE_DIR}/cli/diff/student.c LIBRARIES m)
gpustamp_test_program(simulate-runs SOURCES simulate.c LIBRARIES gs_core m)
gpustamp_test_program(diff-vulkan SOURCES vulkan.c SHADERS ../driver/spin.comp LIBRARIES sample_vk)
gpustamp_test_program(diff-opencl SOURCES opencl.c LIBRARIES sample_cl)
