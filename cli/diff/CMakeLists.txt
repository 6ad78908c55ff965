add_library(gs_diff OBJECT
  conclusion.c diff.c json.c judge.c pairing.c runs.c series.c side.c student.c tables.c words.c)
target_link_libraries(gs_diff PRIVATE gs_core m)
