# A small capture of a game or renderer.

# Sixty frames, once loading and pipeline compilation are likely to be over.
frames: 300-359
# One record for each render pass. On a tile-based GPU, single draws have no time of their own.
granularity: pass
