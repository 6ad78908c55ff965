cmake_minimum_required(VERSION 3.22)
project(gpustamp VERSION 0.1.0 DESCRIPTION "GPU profiler for Vulkan and OpenCL programs" LANGUAGES C)

option(GPUSTAMP_WERROR "Treat compiler warnings as errors" OFF)
option(GPUSTAMP_SAMPLES "Build the samples" ON)
option(GPUSTAMP_TESTS "Build the tests and benchmarks" OFF)
set(GPUSTAMP_SANITIZE "" CACHE STRING "Instrument with Clang: address (and undefined), thread or fuzzer")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "Build type" FORCE)
endif()

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

add_compile_definitions(_GNU_SOURCE _FILE_OFFSET_BITS=64)
add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wformat=2 -Wundef -Wvla
                    -Wstrict-prototypes -Wmissing-prototypes $<$<BOOL:${GPUSTAMP_WERROR}>:-Werror>)
include_directories(${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include)
if(GPUSTAMP_SANITIZE)
  include(cmake/Sanitizers.cmake)
endif()

find_package(Threads REQUIRED)
find_package(Vulkan REQUIRED)
find_package(OpenCL REQUIRED)
find_package(Python3 REQUIRED COMPONENTS Interpreter)

include(cmake/Install.cmake)

# The build tree mirrors the install tree: bin/, lib/ and share/.
add_subdirectory(core)
add_subdirectory(config)
add_subdirectory(reader)
add_subdirectory(cli)

add_library(gpustamp_library SHARED)
set_target_properties(gpustamp_library PROPERTIES OUTPUT_NAME gpustamp
                      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
# nodelete: loaders unload layers with their instance, and the trace must outlive that.
# Bsymbolic: the exported entry points share their names with the loaders' own.
target_link_options(gpustamp_library PRIVATE LINKER:-z,nodelete LINKER:-Bsymbolic LINKER:--exclude-libs,ALL)
target_link_libraries(gpustamp_library PRIVATE gs_session)
install(TARGETS gpustamp_library LIBRARY DESTINATION lib)
install(DIRECTORY include/gpustamp DESTINATION include)
add_subdirectory(layer)
add_subdirectory(icd_shim)
add_subdirectory(manifest)
include(cmake/Package.cmake)

if(GPUSTAMP_SAMPLES OR GPUSTAMP_TESTS)
  add_subdirectory(samples)
endif()
if(GPUSTAMP_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
