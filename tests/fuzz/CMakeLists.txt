set(harnesses trace settings spirv expression metrics oa fdinfo)

# Every build compiles the harnesses, so that they are linted and keep up with the code.
list(TRANSFORM harnesses APPEND .c OUTPUT_VARIABLE sources)
if(NOT GPUSTAMP_SANITIZE STREQUAL "fuzzer")
  add_library(fuzz_harnesses OBJECT fuzz.c ${sources})
  return()
endif()

get_target_property(command_line_libraries gpustamp LINK_LIBRARIES)
add_library(gs_fuzz STATIC fuzz.c ../../layer/spirv.c ../../layer/spirv_push.c
  $<FILTER:$<TARGET_OBJECTS:gpustamp>,EXCLUDE,/main\\.c\\.o$>)
target_link_libraries(gs_fuzz PRIVATE ${command_line_libraries})
target_link_options(gs_fuzz INTERFACE -fsanitize=fuzzer)

add_custom_target(fuzzers)
add_dependencies(fuzzers test_scripts make-trace name_modules)
foreach(harness ${harnesses})
  gpustamp_test_program(fuzz-${harness} SOURCES ${harness}.c LIBRARIES gs_fuzz)
  add_dependencies(fuzzers fuzz-${harness})
  add_test(NAME fuzz/${harness} COMMAND Python3::Interpreter ${CMAKE_CURRENT_BINARY_DIR}/fuzz.py ${harness})
  set_tests_properties(fuzz/${harness} PROPERTIES LABELS fuzz TIMEOUT 1200)
endforeach()
file(COPY ${PROJECT_SOURCE_DIR}/config/ DESTINATION config FILES_MATCHING PATTERN *.yaml PATTERN *.config)
