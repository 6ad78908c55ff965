add_library(gs_vulkan_scenario STATIC scenario.c scenario_render.c)
target_link_libraries(gs_vulkan_scenario PUBLIC sample_vk Threads::Threads)
gpustamp_shaders(gs_vulkan_scenario count.comp count.frag cover.vert INCLUDES count.glsl)

gpustamp_test_program(vulkan-submits SOURCES submits.c LIBRARIES gs_vulkan_scenario)
