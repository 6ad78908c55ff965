# A layer in BUILD/tests/layers/TARGET, beside its manifest.
function(test_layer target layer_name)
  set(folder ${GPUSTAMP_TEST_DIR}/layers/${target})
  add_library(${target} MODULE ${ARGN})
  set_target_properties(${target} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${folder})
  target_link_options(${target} PRIVATE LINKER:-z,nodelete LINKER:-Bsymbolic)
  configure_file(${CMAKE_CURRENT_FUNCTION_LIST_DIR}/layer.json.in ${folder}/layer.json @ONLY)
endfunction()

test_layer(fake-device VK_LAYER_GPUSTAMP_fake_device
  fake_device/buffers.c fake_device/clock.c fake_device/commands.c fake_device/counters.c fake_device/executables.c
  fake_device/families.c fake_device/faults.c fake_device/handles.c fake_device/layer.c
  fake_device/physical.c fake_device/queries.c fake_device/queues.c fake_device/support.c)
target_link_libraries(fake-device PRIVATE gs_core Vulkan::Headers)

test_layer(starved-profiler VK_LAYER_GPUSTAMP_profiler starve.c)
target_link_libraries(starved-profiler PRIVATE gs_layer gs_opencl)
target_link_options(starved-profiler PRIVATE LINKER:--wrap=malloc,--wrap=calloc,--wrap=realloc
                    LINKER:--wrap=strdup,--wrap=strndup,--wrap=asprintf,--wrap=pthread_create)

foreach(program clocks creation faults performance queues rules)
  gpustamp_test_program(device-${program} SOURCES ${program}.c LIBRARIES gs_vulkan_scenario)
endforeach()
gpustamp_shaders(device-creation idle.comp)
gpustamp_shaders(device-queues idle.comp)
