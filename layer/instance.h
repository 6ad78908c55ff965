#ifndef LAYER_INSTANCE_H
#define LAYER_INSTANCE_H

#include "layer/identify.h"
#include "layer/registry.h"
#include "layer/tables.h"

struct instance {
    struct registration registration;
    VkInstance handle;
    PFN_vkGetInstanceProcAddr next_proc_addr;
    PFN_GetPhysicalDeviceProcAddr next_physical_proc_addr;
    struct instance_functions vk;
    /* Apart, since the loader resolves both spellings whichever the driver has. */
    PFN_vkGetPhysicalDeviceCalibrateableTimeDomainsEXT list_time_domains_ext, list_time_domains_khr;
    uint32_t api_version;
    bool profiled;
    bool has_properties2; /* by version or by extension; the device extensions that we add depend on it */
    const struct gs_text *application, *engine;
};

/* Objects that share a dispatch table share this key: an instance and its physical devices; a device and its
 * queues and command buffers. */
static inline uint64_t dispatch_key(const void *handle)
{
    return HANDLE_KEY(*(void *const *)handle);
}

/* From an instance or a physical device. */
struct instance *instance_find(const void *handle);

VKAPI_ATTR VkResult VKAPI_CALL hook_CreateInstance(const VkInstanceCreateInfo *info,
                                                   const VkAllocationCallbacks *allocator,
                                                   VkInstance *handle);

/* Fills the still empty members of a table of the next layer's functions. */
void functions_load(void *table, const struct next_function *list, size_t count,
                    PFN_vkVoidFunction (*resolve)(const void *context, const char *name),
                    const void *context);

bool names_include(const char *const *names, uint32_t count, const char *name);

/* Appends the VkExtensionProperties that the layers below and the driver offer. */
VkResult instance_list_extensions(const struct instance *instance, VkPhysicalDevice physical,
                                  struct gs_buffer *list);

#endif
