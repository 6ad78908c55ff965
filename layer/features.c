#include "layer/features.h"

#include <stdlib.h>

#include "core/io.h"
#include "layer/chain.h"
#include "layer/counters.h"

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
    VkPhysicalDeviceFeatures core;
    VkPhysicalDevicePerformanceQueryFeaturesKHR performance;
    VkPhysicalDevicePipelineExecutablePropertiesFeaturesKHR executables;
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

/* Has the physical device fill in a feature struct, whose chain is empty. */
static void ask_features(const struct request *request, void *features)
{
    const struct instance *instance = request->device->instance;
    VkPhysicalDeviceFeatures2 offered = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2,
                                         .pNext = features};
    if (instance->has_properties2 && instance->vk.GetPhysicalDeviceFeatures2)
        instance->vk.GetPhysicalDeviceFeatures2(request->physical, &offered);
}

/* Turns on the flag at `offset` in the program's struct of this type. False if it has none, or it cannot be
 * edited. */
static bool enable_in_chain(struct request *request, VkStructureType type, size_t offset)
{
    const char *given = chain_find(request->info.pNext, type);
    if (!given || *(const VkBool32 *)(const void *)(given + offset))
        return given != NULL;
    char *copy = chain_edit(&request->info.pNext, type, &request->scratch);
    if (copy)
        *(VkBool32 *)(void *)(copy + offset) = VK_TRUE;
    return copy != NULL;
}

/* Enables the first feature of our struct: through the program's struct of that type, or else by adding ours.
 */
static bool enable_first(struct request *request, void *features)
{
    VkBaseOutStructure *ours = features;
    if (chain_find(request->info.pNext, ours->sType))
        return enable_in_chain(request, ours->sType, sizeof *ours);
    ours->pNext = (void *)request->info.pNext;
    request->info.pNext = ours;
    return true;
}

/* The feature may be named by either of two structs, but not by both. */
static bool add_host_reset(struct request *request)
{
    VkPhysicalDeviceHostQueryResetFeatures *ours = &request->host_reset;
    *ours = (VkPhysicalDeviceHostQueryResetFeatures){
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_HOST_QUERY_RESET_FEATURES};
    bool core = request->version >= VK_API_VERSION_1_2;
    if (core || extensions_include(&request->offered, VK_EXT_HOST_QUERY_RESET_EXTENSION_NAME))
        ask_features(request, ours);
    if (!ours->hostQueryReset || (!core && !add_extension(request, VK_EXT_HOST_QUERY_RESET_EXTENSION_NAME)))
        return false;
    const VkStructureType all = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES;
    if (chain_find(request->info.pNext, all))
        return enable_in_chain(request, all, offsetof(VkPhysicalDeviceVulkan12Features, hostQueryReset));
    return enable_first(request, ours);
}

static bool add_statistics(struct request *request)
{
    const VkStructureType type = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2;
    if (chain_find(request->info.pNext, type))
        return enable_in_chain(request, type,
                               offsetof(VkPhysicalDeviceFeatures2, features.pipelineStatisticsQuery));
    if (request->info.pEnabledFeatures)
        request->core = *request->info.pEnabledFeatures;
    request->core.pipelineStatisticsQuery = VK_TRUE;
    request->info.pEnabledFeatures = &request->core;
    return true;
}

static bool offers_performance(struct request *request)
{
    VkPhysicalDevicePerformanceQueryFeaturesKHR *ours = &request->performance;
    ours->sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PERFORMANCE_QUERY_FEATURES_KHR;
    if (extensions_include(&request->offered, VK_KHR_PERFORMANCE_QUERY_EXTENSION_NAME))
        ask_features(request, ours);
    ours->performanceCounterMultipleQueryPools = VK_FALSE;
    return ours->performanceCounterQueryPools;
}

static bool add_performance(struct request *request)
{
    if (request->device->keeps_buffer_ends) {
        GS_SAY_ONCE("no performance counters: the program uses VK_KHR_performance_query itself");
        return false;
    }
    if (!request->device->has_host_reset) {
        GS_SAY_ONCE("no performance counters: the device lacks hostQueryReset");
        return false;
    }
    return add_extension(request, VK_KHR_PERFORMANCE_QUERY_EXTENSION_NAME) &&
           enable_first(request, &request->performance);
}

static bool add_shader_statistics(struct request *request)
{
    static const char name[] = VK_KHR_PIPELINE_EXECUTABLE_PROPERTIES_EXTENSION_NAME;
    VkPhysicalDevicePipelineExecutablePropertiesFeaturesKHR *ours = &request->executables;
    ours->sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PIPELINE_EXECUTABLE_PROPERTIES_FEATURES_KHR;
    if (extensions_include(&request->offered, name))
        ask_features(request, ours);
    return ours->pipelineExecutableInfo && add_extension(request, name) && enable_first(request, ours);
}

static void add_counters(struct request *request)
{
    struct device *device = request->device;
    VkPhysicalDeviceFeatures offered;
    device->instance->vk.GetPhysicalDeviceFeatures(request->physical, &offered);
    counters_choose(device, request->physical, &request->info, offered.pipelineStatisticsQuery,
                    offers_performance(request));
    struct device_counters *counters = device->counters;
    if (!counters)
        return;
    if (counters->statistics && !add_statistics(request)) {
        GS_SAY_ONCE("no pipeline statistics: the feature could not be added to the program's");
        counters->statistics = false;
    }
    counters->performance = counters->performance && add_performance(request);
    counters->shader_statistics = add_shader_statistics(request);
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
        if (*gs_settings()->counters)
            add_counters(&request);
        result = create(physical, &request.info, allocator, handle);
    }
    if (result != VK_SUCCESS) {
        device->has_host_reset = device->can_calibrate = false;
        device->added_count = 0;
        if (device->counters)
            GS_SAY_ONCE("no counters: the device could not be created with them");
        counters_free(device);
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
        {"vkAcquireProfilingLockKHR", VK_KHR_PERFORMANCE_QUERY_EXTENSION_NAME},
        {"vkReleaseProfilingLockKHR", VK_KHR_PERFORMANCE_QUERY_EXTENSION_NAME},
        {"vkGetPipelineExecutablePropertiesKHR", VK_KHR_PIPELINE_EXECUTABLE_PROPERTIES_EXTENSION_NAME},
        {"vkGetPipelineExecutableStatisticsKHR", VK_KHR_PIPELINE_EXECUTABLE_PROPERTIES_EXTENSION_NAME},
        {"vkGetPipelineExecutableInternalRepresentationsKHR",
         VK_KHR_PIPELINE_EXECUTABLE_PROPERTIES_EXTENSION_NAME},
    };
    for (size_t i = 0; i < GS_COUNT(owners); i++) {
        if (strcmp(function, owners[i][0]) == 0)
            return names_include(device->added_extensions, device->added_count, owners[i][1]);
    }
    return false;
}
