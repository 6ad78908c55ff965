add_executable(gpustamp
  capture.c child.c choices.c command.c configure.c environment.c export.c input.c main.c replacement.c report.c run.c witness.c)
target_compile_definitions(gpustamp PRIVATE GS_VERSION="${PROJECT_VERSION}")
target_link_libraries(gpustamp PRIVATE gs_core ${CMAKE_DL_LIBS})
set_target_properties(gpustamp PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
install(TARGETS gpustamp RUNTIME DESTINATION bin)
