add_executable(gpustamp
  alignment.c progress.c
  capture.c child.c choices.c command.c completion.c configure.c counter_spool.c environment.c export.c input.c launcher.c main.c man_page.c
  reference.c repeat.c replacement.c replay.c run.c run_shape.c settings.c witness.c)
target_compile_definitions(gpustamp PRIVATE GS_VERSION="${PROJECT_VERSION}")
target_link_libraries(gpustamp PRIVATE gs_reader ${CMAKE_DL_LIBS})
add_subdirectory(doctor)
add_subdirectory(counters)
add_subdirectory(diff)
add_subdirectory(report)
add_subdirectory(page)
add_subdirectory(oa)
add_subdirectory(top)
target_link_libraries(gpustamp PRIVATE gs_doctor gs_counter_verbs gs_diff)
set_target_properties(gpustamp PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
install(TARGETS gpustamp RUNTIME DESTINATION bin)

gpustamp_embed(completion.bash)
target_include_directories(gpustamp PRIVATE ${CMAKE_CURRENT_BINARY_DIR})

foreach(document "man;share/man/man1;gpustamp.1" "bash;share/bash-completion/completions;gpustamp")
  list(POP_FRONT document form folder name)
  add_custom_command(TARGET gpustamp POST_BUILD BYPRODUCTS ${PROJECT_BINARY_DIR}/${folder}/${name}
    COMMAND ${CMAKE_COMMAND} -E make_directory ${PROJECT_BINARY_DIR}/${folder}
    COMMAND gpustamp --generate ${form} > ${PROJECT_BINARY_DIR}/${folder}/${name})
  install(FILES ${PROJECT_BINARY_DIR}/${folder}/${name} DESTINATION ${folder})
endforeach()
