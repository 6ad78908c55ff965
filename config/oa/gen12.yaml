# Gen12 before Xe-HP. The reports are Gen8's, but each EU figure is spread over four counters.
extends: gen8
devices:
  Tiger Lake: 9a40-9af8
  Rocket Lake: 4c80-4c9a
  DG1: 4905-4909
  Alder Lake: 4626-46df
  Raptor Lake: a720-a7af
metrics:
  eu_active_percent:
    formula: 100 * (A7 + A8 + A9 + A10) / eu_count / gpu_clocks
    name: EU active
    unit: percent
    metric_sets: &sets [RenderBasic, ComputeBasic, RenderPipeProfile, HDCAndSF, RasterizerAndPixelBackend, L3_1,
      L3_2, L3_3, L3_4, L3_5, L3_6, Sampler_1, Sampler_2, TDL_1, TDL_2, TDL_3, GpuBusyness]
  eu_stall_percent:
    formula: 100 * (A11 + A12 + A13 + A14) / eu_count / gpu_clocks
    name: EU stall
    unit: percent
    metric_sets: *sets
