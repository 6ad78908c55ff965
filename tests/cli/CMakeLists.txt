add_subdirectory(doctor)

gpustamp_test_program(fake-work SOURCES fake_work.c LIBRARIES gs_fake_source)
gpustamp_test_program(make-trace SOURCES make_trace.c LIBRARIES gs_core)
gpustamp_test_program(fake-counters SOURCES fake_counters.c LIBRARIES gs_session)

foreach(file version-1.gpustamp version-1.jsonl version-1-counters.gpustamp version-1-counters.jsonl
             version-2.gpustamp)
  configure_file(../data/${file} ${GPUSTAMP_TEST_DIR}/data/${file} COPYONLY)
endforeach()
configure_file(${PROJECT_SOURCE_DIR}/docs/settings.md ${GPUSTAMP_TEST_DIR}/data/settings.md COPYONLY)
