# What works on bytes in memory, with no terminal or trace.
add_library(gs_oa_decoder STATIC decoder.c figures.c layout.c)
target_include_directories(gs_oa_decoder PRIVATE ${PROJECT_BINARY_DIR}/config)
target_link_libraries(gs_oa_decoder PUBLIC gs_core)

target_sources(gpustamp PRIVATE csv.c oa.c samples.c view.c)
target_link_libraries(gpustamp PRIVATE gs_oa_decoder)
