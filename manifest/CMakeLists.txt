add_executable(list-settings list_settings.c)
target_link_libraries(list-settings PRIVATE gs_core)

# One layer name in both folders: some loaders ignore an implicit layer that is asked for by name, and with two
# names the layer would load twice.
set(switches_explicit "")
set(switches_implicit [[,
        "pre_instance_functions": {"vkEnumerateInstanceExtensionProperties": "gpustamp_list_instance_extensions"},
        "enable_environment": {"GPUSTAMP_ENABLE": "1"},
        "disable_environment": {"GPUSTAMP_DISABLE": "1"}]])
foreach(kind explicit implicit)
  set(switches "${switches_${kind}}")
  set(folder share/vulkan/${kind}_layer.d)
  set(manifest ${PROJECT_BINARY_DIR}/${folder}/VkLayer_gpustamp.json)
  configure_file(VkLayer_gpustamp.json.in ${kind}.json.in @ONLY)
  add_custom_command(OUTPUT ${manifest} DEPENDS list-settings ${CMAKE_CURRENT_BINARY_DIR}/${kind}.json.in
    COMMAND ${CMAKE_COMMAND} -E make_directory ${PROJECT_BINARY_DIR}/${folder}
    COMMAND list-settings < ${kind}.json.in > ${manifest})
  list(APPEND manifests ${manifest})
  install(FILES ${manifest} DESTINATION ${folder})
endforeach()
add_custom_target(layer_manifests DEPENDS ${manifests})
add_dependencies(gpustamp_library layer_manifests)

include(opencl.cmake)
