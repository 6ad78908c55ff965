# Gen8 to Gen11, in i915's format A32u40_A4u32_B8_C8. docs/oa.md describes the form.
format: 10
devices:
  Broadwell: 1602-163e
  Cherry View: 22b0-22b3
  Skylake: 1902-193d
  Broxton: [0a84, 1a84-1a85, 5a84-5a85]
  Gemini Lake: 3184-3185
  Kaby Lake: [5902-593b, 87c0]
  Coffee Lake: [3e90-3ea9, 87ca]
  Comet Lake: 9b21-9bf6
  Cannon Lake: 5a40-5a5c
  Ice Lake: 8a50-8a71
  Elkhart Lake: 4541-4571
  Jasper Lake: 4e51-4e71
report_bytes: 256
timestamp_word: 1
# The kernel clears the id and the timestamp of each report that it has read.
blank_words: 2
# gpu_clocks turns over first: after 2.5 s at 1.7 GHz.
longest_interval_ms: 2500
counters:
  gpu_clocks: {word: 3, name: GPU clock cycles, unit: cycles}
  A0: {word: 4, high_byte: 160, name: GPU busy, unit: cycles}
  A1: {word: 5, high_byte: 161, name: vertex shader threads}
  A2: {word: 6, high_byte: 162, name: hull shader threads}
  A3: {word: 7, high_byte: 163, name: domain shader threads}
  A4: {word: 8, high_byte: 164, name: compute shader threads}
  A5: {word: 9, high_byte: 165, name: geometry shader threads}
  A6: {word: 10, high_byte: 166, name: pixel shader threads}
  # The metric set decides what those without a name count.
  A7: {word: 11, high_byte: 167}
  A8: {word: 12, high_byte: 168}
  A9: {word: 13, high_byte: 169}
  A10: {word: 14, high_byte: 170}
  A11: {word: 15, high_byte: 171}
  A12: {word: 16, high_byte: 172}
  A13: {word: 17, high_byte: 173}
  A14: {word: 18, high_byte: 174}
  A15: {word: 19, high_byte: 175}
  A16: {word: 20, high_byte: 176}
  A17: {word: 21, high_byte: 177}
  A18: {word: 22, high_byte: 178}
  A19: {word: 23, high_byte: 179}
  A20: {word: 24, high_byte: 180}
  A21: {word: 25, high_byte: 181, name: 2x2 blocks rasterized}
  A22: {word: 26, high_byte: 182, name: 2x2 blocks failing hierarchical depth}
  A23: {word: 27, high_byte: 183, name: 2x2 blocks failing early depth}
  A24: {word: 28, high_byte: 184, name: 2x2 blocks killed in the pixel shader}
  A25: {word: 29, high_byte: 185, name: 2x2 blocks failing later tests}
  A26: {word: 30, high_byte: 186, name: 2x2 blocks written}
  A27: {word: 31, high_byte: 187, name: 2x2 blocks blended}
  A28: {word: 32, high_byte: 188, name: 2x2 texel blocks sampled}
  A29: {word: 33, high_byte: 189, name: 2x2 texel blocks missing the cache}
  A30: {word: 34, high_byte: 190, name: 64-byte reads of shared local memory}
  A31: {word: 35, high_byte: 191, name: 64-byte writes of shared local memory}
  A32: {word: 36, name: shader memory accesses}
  A33: {word: 37}
  A34: {word: 38, name: shader atomics}
  A35: {word: 39, name: shader barriers}
  B0: {word: 48}
  B1: {word: 49}
  B2: {word: 50}
  B3: {word: 51}
  B4: {word: 52}
  B5: {word: 53}
  B6: {word: 54}
  B7: {word: 55}
  C0: {word: 56}
  C1: {word: 57}
  C2: {word: 58}
  C3: {word: 59}
  C4: {word: 60}
  C5: {word: 61}
  C6: {word: 62}
  C7: {word: 63}
metrics:
  gpu_busy_percent: {formula: 100 * A0 / gpu_clocks, name: GPU busy, unit: percent}
  eu_active_percent:
    formula: 100 * A7 / eu_count / gpu_clocks
    name: EU active
    unit: percent
    metric_sets: &sets [RenderBasic, ComputeBasic, RenderPipeProfile, MemoryReads, MemoryWrites, ComputeL3Cache,
      HDCAndSF, L3_1, L3_2, L3_3, L3_4, L3_5, RasterizerAndPixelBackend, Sampler, Sampler_1, Sampler_2, TDL_1,
      TDL_2, TDL_3, VMEPipe, AsyncCompute, FfBottlenecks, DataPortReadsCoalescing, DataPortWritesCoalescing]
  eu_stall_percent:
    formula: 100 * A8 / eu_count / gpu_clocks
    name: EU stall
    unit: percent
    metric_sets: *sets
  gpu_frequency_hz: {formula: gpu_clocks * 1e9 / duration_ns, name: GPU frequency, unit: hertz}
