# Only here: jansson shares symbol names with json-c, which a profiled program may use.
find_library(JANSSON_LIBRARY jansson REQUIRED)

add_library(gs_counter_verbs OBJECT
  analysis.c analyze.c counters.c inventory.c inventory_writer.c probe.c sampled.c survey.c survey_opencl.c
  survey_vulkan.c)
target_include_directories(gs_counter_verbs SYSTEM PRIVATE ${OpenCL_INCLUDE_DIRS})
target_link_libraries(gs_counter_verbs PRIVATE gs_cl_identify gs_counter_list ${JANSSON_LIBRARY})
