/* The hardware behind a physical device. The layer and the command line share this. */
#ifndef GS_VULKAN_IDENTIFY_H
#define GS_VULKAN_IDENTIFY_H

#include <vulkan/vulkan_core.h>

#include "core/buffer.h"
#include "core/sampler/identity.h"

struct gs_vulkan_physical {
    VkPhysicalDevice handle;
    const VkPhysicalDeviceProperties *properties;
    uint32_t instance_version;
    PFN_vkGetPhysicalDeviceProperties2 get_properties2; /* may be null */
    struct gs_buffer extensions;                        /* of VkExtensionProperties */
};

struct gs_identity gs_vulkan_identify(const struct gs_vulkan_physical *physical);

/* In a list of VkExtensionProperties. */
bool extensions_include(const struct gs_buffer *extensions, const char *name);

#endif
