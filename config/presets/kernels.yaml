# The cost of each compute kernel on its own, for tuning one.

# Leave out draws and transfers.
kinds: [dispatch]
# Keep Vulkan dispatches from overlapping. This slows the program, so its total time means little.
isolate: true
# Tell one kernel's matrix shapes apart.
args: true
