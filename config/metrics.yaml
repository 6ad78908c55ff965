# The derived metrics that are built in; docs/metrics.md describes the form.
# Each has a counter among its inputs, so a trace without counters shows none.
metrics:
  # Pipeline statistics.
  compute_invocations_per_second: compute_shader_invocations * 1e9 / duration_ns
  vertex_invocations_per_second: vertex_shader_invocations * 1e9 / duration_ns
  fragment_invocations_per_second: fragment_shader_invocations * 1e9 / duration_ns
  vertex_cache_hit_percent: 100 * (1 - vertex_shader_invocations / input_assembly_vertices)
  # RADV, whose cache hit ratios are counters already.
  vram_read_bytes_per_second: ${VRAM read size} * 1e9 / duration_ns
  vram_write_bytes_per_second: ${VRAM write size} * 1e9 / duration_ns
  instructions_per_wave: Instructions / Waves
  # V3DV.
  l2t_cache_hit_percent: 100 * ${L2T-total-cache-hit} / (${L2T-total-cache-hit} + ${L2T-total-cache-miss})
  instruction_cache_hit_percent:
    100 * ${QPU-total-instr-cache-hit} / (${QPU-total-instr-cache-hit} + ${QPU-total-instr-cache-miss})
