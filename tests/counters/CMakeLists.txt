gpustamp_test_program(counters-statistics SOURCES statistics.c LIBRARIES gs_vulkan_scenario SHADERS sixteen.comp)
