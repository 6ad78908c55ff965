gpustamp_unit_test(top-figures
  SOURCES figures_test.c ../../cli/top/meter.c ../../cli/top/queue.c ../../cli/report/spans.c LIBRARIES gs_core)
