# The sources, which the command line opens too in order to list them.
add_library(gs_sampler_sources STATIC cpu.c fdinfo.c fdinfo_parser.c gpm.c identity.c nvml.c nvml_api.c source.c)
target_link_libraries(gs_sampler_sources PUBLIC gs_core ${CMAKE_DL_LIBS})

target_sources(gs_session PRIVATE backlog.c sampler.c)
target_link_libraries(gs_session PUBLIC gs_sampler_sources)
