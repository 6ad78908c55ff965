#include "layer/features.h"

#include <stdlib.h>

#include "layer/chain.h"

/* Vulkan 1.4 adds no action command, so older headers know all of its commands too. */
#define NEWEST_KNOWN_MINOR GS_MAX(4, VK_API_VERSION_MINOR(VK_HEADER_VERSION_COMPLETE))

struct request {
    struct device *device;
    VkPhysicalDevice physical;
    uint32_t version;
    struct gs_buffer offered;
    VkDeviceCreateInfo info;
    const char **names; /* info's extensions, with room for ours */
    VkPhysicalDeviceHostQueryResetFeatures host_reset;
    struct scratch scratch;
};

static int compare_name(const void *name, const void *item)
{
    return strcmp(name, *(const char *const *)item);
}

static bool enables(const VkDeviceCreateInfo *info, const char *name)
{
    return names_include(info->ppEnabledExtensionNames, info->enabledExtensionCount, name);
}

static bool knows_all_commands(const VkDeviceCreateInfo *info, uint32_t version)
{
    for (uint32_t i = 0; i < info->enabledExtensionCount; i++) {
        if (!bsearch(info->ppEnabledExtensionNames[i], known_extensions, known_extensions_count,
                     sizeof *known_extensions, compare_name))
            return false;
    }
    return VK_API_VERSION_MAJOR(version) == 1 && VK_API_VERSION_MINOR(version) <= NEWEST_KNOWN_MINOR;
}

static bool add_extension(struct request *request, const char *name)
{
    if (enables(&request->info, name))
        return true;
    if (!request->device->instance->has_properties2 || !extensions_include(&request->offered, name))
        return false;
    request->names[request->info.enabledExtensionCount++] = name;
    request->device->added_extensions[request->device->added_count++] = name;
    return true;
}

/* The feature may be named by either of two structs, but not by both. */
static bool add_host_reset(struct request *request)
{
    const struct instance *instance = request->device->instance;
    VkPhysicalDeviceHostQueryResetFeatures *ours = &request->host_reset;
    *ours = (VkPhysicalDeviceHostQueryResetFeatures){
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_HOST_QUERY_RESET_FEATURES};
    bool core = request->version >= VK_API_VERSION_1_2;
    if (!instance->has_properties2 || !instance->vk.GetPhysicalDeviceFeatures2 ||
        (!core && !extensions_include(&request->offered, VK_EXT_HOST_QUERY_RESET_EXTENSION_NAME)))
        return false;
    VkPhysicalDeviceFeatures2 offered = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2,
                                         .pNext = ours};
    instance->vk.GetPhysicalDeviceFeatures2(request->physical, &offered);
    if (!ours->hostQueryReset || (!core && !add_extension(request, VK_EXT_HOST_QUERY_RESET_EXTENSION_NAME)))
        return false;

    const void **chain = &request->info.pNext;
    const VkPhysicalDeviceVulkan12Features *all =
        chain_find(*chain, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES);
    const VkPhysicalDeviceHostQueryResetFeatures *one = chain_find(*chain, ours->sType);
    if ((all && all->hostQueryReset) || (one && one->hostQueryReset))
        return true;
    if (!all && !one) {
        ours->pNext = (void *)*chain;
        *chain = ours;
        return true;
    }
    void *copy = chain_edit(chain, all ? all->sType : one->sType, &request->scratch);
    if (copy && all)
        ((VkPhysicalDeviceVulkan12Features *)copy)->hostQueryReset = VK_TRUE;
    else if (copy)
        ((VkPhysicalDeviceHostQueryResetFeatures *)copy)->hostQueryReset = VK_TRUE;
    return copy != NULL;
}

static bool add_calibration(struct request *request)
{
    static const char khr[] = "VK_KHR_calibrated_timestamps",
                      ext[] = VK_EXT_CALIBRATED_TIMESTAMPS_EXTENSION_NAME;
    struct device *device = request->device;
    bool has_ext = extensions_include(&request->offered, ext);
    if (!has_ext && !extensions_include(&request->offered, khr))
        return false;
    PFN_vkGetPhysicalDeviceCalibrateableTimeDomainsEXT list_domains =
        has_ext ? device->instance->list_time_domains_ext : device->instance->list_time_domains_khr;
    VkTimeDomainEXT domains[16];
    uint32_t count = GS_COUNT(domains);
    if (!list_domains || list_domains(request->physical, &count, domains) < 0)
        return false;
    bool has_device = false;
    for (uint32_t i = 0; i < count; i++) {
        has_device |= domains[i] == VK_TIME_DOMAIN_DEVICE_EXT;
        device->calibrates_monotonic |= domains[i] == VK_TIME_DOMAIN_CLOCK_MONOTONIC_EXT;
    }
    return has_device && add_extension(request, has_ext && !enables(&request->info, khr) ? ext : khr);
}

/* Returns false when out of memory. */
static bool copy_extensions(struct request *request)
{
    VkDeviceCreateInfo *info = &request->info;
    size_t room = info->enabledExtensionCount + GS_COUNT(request->device->added_extensions);
    request->names = scratch_copy(&request->scratch, NULL, 0, room * sizeof *request->names);
    if (!request->names ||
        instance_list_extensions(request->device->instance, request->physical, &request->offered) < 0)
        return false;
    uint32_t count = 0;
    for (uint32_t i = 0; i < info->enabledExtensionCount; i++) {
        const char *name = info->ppEnabledExtensionNames[i];
        if (strcmp(name, VK_EXT_DEBUG_MARKER_EXTENSION_NAME) == 0 &&
            !extensions_include(&request->offered, name))
            request->device->provides_markers = true;
        else
            request->names[count++] = name;
    }
    info->enabledExtensionCount = count;
    info->ppEnabledExtensionNames = request->names;
    return true;
}

VkResult features_create_device(struct device *device, VkPhysicalDevice physical, uint32_t device_version,
                                const VkDeviceCreateInfo *info, const VkAllocationCallbacks *allocator,
                                VkDevice *handle)
{
    VkLayerDeviceCreateInfo *loader =
        chain_find_loader_info(info->pNext, VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO, VK_LAYER_LINK_INFO);
    VkLayerDeviceLink *link = loader->u.pLayerInfo;
    PFN_vkCreateDevice create =
        (PFN_vkCreateDevice)link->pfnNextGetInstanceProcAddr(device->instance->handle, "vkCreateDevice");
    device->next_proc_addr = link->pfnNextGetDeviceProcAddr;
    loader->u.pLayerInfo = link->pNext;

    struct request request = {device, physical, GS_MIN(device->instance->api_version, device_version),
                              .info = *info};
    device->shares_stamps = knows_all_commands(info, request.version);
    device->presents = enables(info, VK_KHR_SWAPCHAIN_EXTENSION_NAME);
    device->keeps_buffer_ends = enables(info, VK_KHR_PERFORMANCE_QUERY_EXTENSION_NAME);
    bool extend = device->instance->profiled && copy_extensions(&request);
    /* We may have offered the extension ourselves, and there was no memory to find out. */
    if (device->instance->profiled && !extend)
        device->provides_markers = enables(info, VK_EXT_DEBUG_MARKER_EXTENSION_NAME);
    VkDeviceCreateInfo plain = request.info;
    VkResult result = VK_ERROR_FEATURE_NOT_PRESENT;
    if (extend) {
        device->has_host_reset = add_host_reset(&request);
        device->can_calibrate = add_calibration(&request);
        result = create(physical, &request.info, allocator, handle);
    }
    if (result != VK_SUCCESS) {
        device->has_host_reset = device->can_calibrate = false;
        device->added_count = 0;
        loader->u.pLayerInfo = link->pNext;
        result = create(physical, &plain, allocator, handle);
    }
    gs_buffer_free(&request.offered);
    scratch_free(&request.scratch);
    return result;
}

bool device_hides(const struct device *device, const char *function)
{
    static const char *const owners[][2] = {
        {"vkResetQueryPoolEXT", VK_EXT_HOST_QUERY_RESET_EXTENSION_NAME},
        {"vkGetCalibratedTimestampsEXT", VK_EXT_CALIBRATED_TIMESTAMPS_EXTENSION_NAME},
        {"vkGetCalibratedTimestampsKHR", "VK_KHR_calibrated_timestamps"},
    };
    for (size_t i = 0; i < GS_COUNT(owners); i++) {
        if (strcmp(function, owners[i][0]) == 0)
            return names_include(device->added_extensions, device->added_count, owners[i][1]);
    }
    return false;
}
