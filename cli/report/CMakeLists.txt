target_sources(gpustamp PRIVATE
  activity.c filter.c findings.c frames.c grouping.c json.c order.c report.c sentences.c spans.c text.c)
