# The least overhead and the smallest trace, for a long Vulkan run.

# One record for each submission.
granularity: submit
