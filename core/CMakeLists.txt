# What the command line shares with the injected library.
add_library(gs_core STATIC
  buffer.c clock.c counter_cover.c counter_passes.c counters.c counter_summary.c counter_totals.c counter_values.c
  expression.c handle_map.c histogram.c id_map.c io.c json.c labels.c metrics.c output.c packet.c patterns.c phrases.c
  record.c
  scalar.c sink.c stats.c summary.c table.c text.c trace_writer.c vendors_folder.c)
target_include_directories(gs_core PRIVATE ${PROJECT_BINARY_DIR}/config)
target_link_libraries(gs_core PUBLIC gs_config Threads::Threads)
add_subdirectory(formats)

# What runs only inside a profiled process.
find_library(IBERTY_LIBRARY libiberty.a REQUIRED)
add_library(gs_session STATIC demangle.c mailbox.c marks.c outlet.c printer.c recorder.c selection.c session.c
  session_settings.c thread.c trace_file.c)
target_link_libraries(gs_session PUBLIC gs_core ${IBERTY_LIBRARY})
add_subdirectory(sampler)
