# Static, so that the injected library brings no libyaml that could clash with the program's.
find_library(YAML_LIBRARY libyaml.a REQUIRED)

# Tables that the library needs are built in, since it cannot count on finding its own files.
foreach(table name_hints.yaml)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${table})
  file(READ ${table} hex HEX)
  string(REGEX REPLACE ".." "0x\\0," bytes ${hex})
  file(CONFIGURE OUTPUT ${table}.bytes CONTENT "${bytes}\n")
endforeach()

add_library(gs_config STATIC
  configuration.c document.c name_hints.c read_lines.c read_variables.c read_yaml.c settings.c sources.c spelling.c values.c)
target_include_directories(gs_config PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(gs_config PUBLIC ${YAML_LIBRARY})
