configure_file(${PROJECT_SOURCE_DIR}/core/formats/perfetto.proto ${GPUSTAMP_TEST_DIR}/data/perfetto.proto COPYONLY)

gpustamp_unit_test(test-encoders SOURCES test_encoders.c LIBRARIES gs_core)
