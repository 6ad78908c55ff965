# Static, so that the injected library brings no libyaml that could clash with the program's.
find_library(YAML_LIBRARY libyaml.a REQUIRED)

# Writes FILE.bytes, the initializer of an array that holds the file.
function(gpustamp_embed file)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
  file(READ ${file} hex HEX)
  string(REGEX REPLACE ".." "0x\\0," bytes ${hex})
  file(CONFIGURE OUTPUT ${file}.bytes CONTENT "${bytes}\n")
endfunction()

# Tables that the library needs are built in, since it cannot count on finding its own files.
gpustamp_embed(counter_rules.yaml)
gpustamp_embed(metrics.yaml)
gpustamp_embed(name_hints.yaml)

# Only the command line includes these.
gpustamp_embed(oa/gen6.yaml)
gpustamp_embed(oa/gen8.yaml)
gpustamp_embed(oa/gen12.yaml)

add_library(gs_config STATIC
  configuration.c counter_rules.c document.c name_hints.c read_lines.c read_variables.c read_yaml.c settings.c
  sources.c spelling.c values.c)
target_include_directories(gs_config PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(gs_config PUBLIC ${YAML_LIBRARY})

file(GLOB presets CONFIGURE_DEPENDS presets/*)
foreach(preset ${presets})
  get_filename_component(name ${preset} NAME)
  configure_file(${preset} ${PROJECT_BINARY_DIR}/share/gpustamp/presets/${name} COPYONLY)
endforeach()
install(FILES ${presets} DESTINATION share/gpustamp/presets)
