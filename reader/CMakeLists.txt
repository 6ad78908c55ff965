set(sources chunks.c decoder.c fields.c trace.c)
set(abi_version 1)

# The command line carries its own copy, so that it runs from wherever it is put.
add_library(gs_reader STATIC ${sources})
target_link_libraries(gs_reader PUBLIC gs_core)

add_library(gpustamp_trace SHARED ${sources})
add_library(gpustamp::trace ALIAS gpustamp_trace)
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set_target_properties(gpustamp_trace PROPERTIES OUTPUT_NAME gpustamp-trace SOVERSION ${abi_version}
                      C_VISIBILITY_PRESET default LINK_DEPENDS ${exports}
                      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
target_include_directories(gpustamp_trace INTERFACE ${PROJECT_SOURCE_DIR}/include)
target_link_options(gpustamp_trace PRIVATE LINKER:--version-script=${exports})
# A sanitizer's runtime may come with the program.
if(NOT GPUSTAMP_SANITIZE)
  target_link_options(gpustamp_trace PRIVATE LINKER:-z,defs)
endif()
target_link_libraries(gpustamp_trace PRIVATE gs_core)
install(TARGETS gpustamp_trace LIBRARY DESTINATION lib)

# The package files find everything from their own place, so one copy serves the build tree and any prefix.
# Those of export() would hold absolute paths.
include(CMakePackageConfigHelpers)
set(package ${PROJECT_BINARY_DIR}/lib/cmake/gpustamp)
configure_file(gpustamp-config.cmake.in ${package}/gpustamp-config.cmake @ONLY)
write_basic_package_version_file(${package}/gpustamp-config-version.cmake COMPATIBILITY AnyNewerVersion)
configure_file(gpustamp-trace.pc.in ${PROJECT_BINARY_DIR}/lib/pkgconfig/gpustamp-trace.pc @ONLY)
install(DIRECTORY ${PROJECT_BINARY_DIR}/lib/cmake ${PROJECT_BINARY_DIR}/lib/pkgconfig DESTINATION lib)

file(GLOB headers RELATIVE ${PROJECT_SOURCE_DIR} CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/include/gpustamp/*.h)
foreach(header ${headers})
  configure_file(${PROJECT_SOURCE_DIR}/${header} ${PROJECT_BINARY_DIR}/${header} COPYONLY)
endforeach()
