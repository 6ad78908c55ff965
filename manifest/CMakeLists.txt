# One layer name in both folders: some loaders ignore an implicit layer that is asked for by name, and with two
# names the layer would load twice.
set(switches_explicit "")
set(switches_implicit [[,
        "enable_environment": {"GPUSTAMP_ENABLE": "1"},
        "disable_environment": {"GPUSTAMP_DISABLE": "1"}]])
foreach(kind explicit implicit)
  set(switches "${switches_${kind}}")
  set(folder share/vulkan/${kind}_layer.d)
  configure_file(VkLayer_gpustamp.json.in ${PROJECT_BINARY_DIR}/${folder}/VkLayer_gpustamp.json @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/${folder}/VkLayer_gpustamp.json DESTINATION ${folder})
endforeach()

include(opencl.cmake)
