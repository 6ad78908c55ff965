gpustamp_unit_test(test-spans SOURCES test_spans.c ${PROJECT_SOURCE_DIR}/cli/report/spans.c LIBRARIES gs_unit_support)
gpustamp_test_program(late-build SOURCES late_build.c LIBRARIES sample_cl)
