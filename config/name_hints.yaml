# How to make a program name its pipelines. When most of the time is in unnamed ones, the summary prints the
# advice of the first entry that matches. `match` is compared, whatever its case, with the program's file name
# and with the application and engine names that it gave Vulkan. The last entry matches any program.
- match: ggml-vulkan
  advice: Set GGML_VK_DEBUG_MARKERS=1.
- match: DXVK
  advice: Set DXVK_DEBUG=markers.
- match: vkd3d
  advice: Add debug_utils to VKD3D_CONFIG.
- match: wgpu-hal
  advice: Set WGPU_DEBUG=1, or InstanceFlags::DEBUG in the program.
- match: Dawn
  advice: Turn on Dawn's toggle use_user_defined_labels_in_backend.
- match: mesa zink
  advice: Zink gives its pipelines no names; rows with equal hashes are the same OpenGL program.
- advice: Name them with vkSetDebugUtilsObjectNameEXT, or compile the shaders with -g.
