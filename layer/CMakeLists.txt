find_file(VULKAN_REGISTRY vk.xml REQUIRED NO_DEFAULT_PATH PATHS ${Vulkan_INCLUDE_DIR}/../share/vulkan/registry)

set(generated ${CMAKE_CURRENT_BINARY_DIR}/generated_tables.h ${CMAKE_CURRENT_BINARY_DIR}/generated_hooks.c)
set(core_header ${Vulkan_INCLUDE_DIR}/vulkan/vulkan_core.h)
add_custom_command(OUTPUT ${generated}
  COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/generate.py ${core_header} ${VULKAN_REGISTRY}
          ${CMAKE_CURRENT_BINARY_DIR}
  DEPENDS generate.py entry_points.txt vk_newer.h ${core_header} ${VULKAN_REGISTRY})

# The command line lists counters too.
add_library(gs_counter_list STATIC counter_list.c identify.c)
target_link_libraries(gs_counter_list PUBLIC gs_sampler_sources Vulkan::Headers)

add_library(gs_layer OBJECT ${generated}
  binding.c chain.c choice.c code.c command_buffer.c debug.c device.c emit.c entry.c features.c host_reader.c
  instance.c interval.c layer_settings.c passes.c pipelines.c queue.c readback.c readback_commands.c reasons.c
  recording.c registry.c resolve.c secondaries.c sizes.c slots.c spirv.c spirv_push.c stamps.c submit.c
  submit_styles.c suspension.c symbols.c
  counters.c emit_counters.c idle_pipeline.c performance.c performance_results.c shader_statistics.c statistics.c)
target_include_directories(gs_layer PUBLIC ${CMAKE_CURRENT_BINARY_DIR})
target_compile_definitions(gs_layer PRIVATE GPUSTAMP_VERSION="${PROJECT_VERSION}")
target_link_libraries(gs_layer PUBLIC gs_counter_list gs_session Vulkan::Headers)
target_link_libraries(gpustamp_library PRIVATE gs_layer)
