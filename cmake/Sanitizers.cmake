# GPUSTAMP_SANITIZE instruments everything. It needs Clang: GCC keeps UndefinedBehaviorSanitizer in a second runtime
# that ignores log_path, so a report from a process whose stderr nobody reads would be lost.
if(NOT CMAKE_C_COMPILER_ID STREQUAL "Clang")
  message(FATAL_ERROR "GPUSTAMP_SANITIZE needs -DCMAKE_C_COMPILER=clang")
endif()

if(GPUSTAMP_SANITIZE STREQUAL "address")
  set(checks -fsanitize=address,undefined)
  add_compile_definitions(GS_ADDRESS_SANITIZER)
elseif(GPUSTAMP_SANITIZE STREQUAL "thread")
  set(checks -fsanitize=thread)
  add_compile_definitions(GS_THREAD_SANITIZER)
elseif(GPUSTAMP_SANITIZE STREQUAL "fuzzer")
  set(checks -fsanitize=address,undefined,fuzzer-no-link)
else()
  message(FATAL_ERROR "GPUSTAMP_SANITIZE must be address, thread or fuzzer")
endif()
add_compile_options(${checks} -fno-sanitize-recover=all -fno-omit-frame-pointer -O1 -gline-tables-only)
add_compile_options(-fsanitize-ignorelist=${CMAKE_CURRENT_LIST_DIR}/unsanitized.txt)
add_link_options(${checks})

# This runtime is shared so that it can be preloaded into programs that were built without it. Clang 14's shared
# ThreadSanitizer crashes as it starts.
if(GPUSTAMP_SANITIZE STREQUAL "address")
  execute_process(COMMAND ${CMAKE_C_COMPILER} -print-file-name=libclang_rt.asan-${CMAKE_SYSTEM_PROCESSOR}.so
    OUTPUT_VARIABLE GPUSTAMP_SANITIZER_RUNTIME OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
  cmake_path(GET GPUSTAMP_SANITIZER_RUNTIME PARENT_PATH runtime_folder)
  add_link_options(-shared-libsan LINKER:-rpath,${runtime_folder})
endif()
