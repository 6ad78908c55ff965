add_library(gs_vulkan_scenario STATIC scenario.c scenario_render.c)
target_link_libraries(gs_vulkan_scenario PUBLIC sample_vk Threads::Threads)
gpustamp_shaders(gs_vulkan_scenario count.comp count.frag cover.vert INCLUDES count.glsl)

set(GPUSTAMP_TEST_VULKAN_INCLUDE "" CACHE PATH "Newer Vulkan headers, for the test programs alone")

function(vulkan_test_program name)
  gpustamp_test_program(vulkan-${name} SOURCES ${name}.c ${ARGN} LIBRARIES gs_vulkan_scenario)
  if(GPUSTAMP_TEST_VULKAN_INCLUDE)
    target_include_directories(vulkan-${name} SYSTEM BEFORE PRIVATE ${GPUSTAMP_TEST_VULKAN_INCLUDE})
  endif()
endfunction()

vulkan_test_program(submits)
vulkan_test_program(random nested.c)
vulkan_test_program(secondaries nested.c)
vulkan_test_program(passes)
vulkan_test_program(lifetimes)
vulkan_test_program(commands)
vulkan_test_program(modern)
gpustamp_shaders(vulkan-modern count.rgen cover.mesh INCLUDES count.glsl FLAGS --target-env vulkan1.2)

configure_file(${VULKAN_REGISTRY} vk.xml COPYONLY NO_SOURCE_PERMISSIONS)
configure_file(${PROJECT_SOURCE_DIR}/layer/entry_points.txt entry_points.txt COPYONLY)
