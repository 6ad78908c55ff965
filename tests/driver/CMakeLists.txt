gpustamp_test_program(driver-name SOURCES driver_name.c LIBRARIES sample_vk sample_cl)
gpustamp_test_program(bracketed SOURCES bracketed.c SHADERS spin.comp LIBRARIES sample_vk sample_cl)
gpustamp_test_program(racing-fills SOURCES racing_fills.c LIBRARIES sample_vk)
