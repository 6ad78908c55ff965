target_sources(gpustamp PRIVATE
  activity.c attribution.c filter.c findings.c first_run.c frames.c grouping.c json.c order.c report.c
  sampled_text.c samples.c sentences.c spans.c text.c)
