# How `gpustamp analyze` judges an inventory, and how `counters: auto` chooses.

# A device has a capability if a counter's name holds one of its phrases, from the start of a word on, whatever
# the case and the punctuation. A phrase that starts with * may also start inside a word.
capabilities:
  timestamp: ["*timestamp"]
  occupancy: ["*occupancy"]
  bandwidth:
    ["*bandwidth", read bytes, write bytes, written bytes, bytes read, bytes written, read size, write size,
     read throughput, write throughput, memory throughput, dram bytes, dram throughput]
  limiter_or_stall: ["*limiter", stall]

# By an inventory's `workload`. `requires` is the path of a value that must be true. Without performance counters
# at each dispatch, the first fallback whose needs are all met is selected, or else "none". A need is a capability,
# a sampling point, or `statistics`: a counter set of that name that is not empty.
workloads:
  vulkan-counter-info:
    fallbacks: &timestamps
      dispatch-timestamps-plus-statistics: [timestamp, dispatch_boundary, statistics]
      dispatch-timestamps: [timestamp, dispatch_boundary]
  opencl-counter-info:
    fallbacks: *timestamps
  metal-counter-info:
    requires: device.gpu_families.apple9
    fallbacks:
      stage-timestamps-plus-xcode-gpu-trace: [timestamp, stage_boundary]
