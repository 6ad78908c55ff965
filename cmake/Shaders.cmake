find_program(GLSLANG_VALIDATOR glslangValidator REQUIRED)

# gpustamp_shaders(TARGET file... [INCLUDES file...] [FLAGS glslang-option...])
# Compiles GLSL to SPIR-V for TARGET: "blur.comp" becomes `const uint32_t blur_comp[]` in "blur.comp.h".
function(gpustamp_shaders target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "INCLUDES;FLAGS")
  set(folder ${CMAKE_CURRENT_BINARY_DIR}/spirv/${target})
  file(MAKE_DIRECTORY ${folder})
  foreach(shader ${arg_UNPARSED_ARGUMENTS})
    cmake_path(ABSOLUTE_PATH shader)
    cmake_path(GET shader FILENAME name)
    string(MAKE_C_IDENTIFIER ${name} array)
    add_custom_command(OUTPUT ${folder}/${name}.h DEPENDS ${shader} ${arg_INCLUDES} VERBATIM
      COMMAND ${GLSLANG_VALIDATOR} --quiet -V ${arg_FLAGS} --vn ${array} -o ${folder}/${name}.h ${shader})
    target_sources(${target} PRIVATE ${folder}/${name}.h)
  endforeach()
  target_include_directories(${target} SYSTEM PRIVATE ${folder})
endfunction()
