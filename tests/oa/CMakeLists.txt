gpustamp_unit_test(test-oa-decoder SOURCES test_decoder.c LIBRARIES gs_oa_decoder)
