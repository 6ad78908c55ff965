/* What a Vulkan queue family can count. The layer and the command line share it, so it reaches the driver
 * only through the functions that it is given. */
#ifndef GS_COUNTER_LIST_H
#define GS_COUNTER_LIST_H

#include <vulkan/vulkan_core.h>

#include "core/counters.h"

/* The statistics of Vulkan 1.0, by the number of their bit. The last is the compute shader's. */
#define GS_STATISTIC_COUNT 11

struct gs_counter_family {
    VkPhysicalDevice physical;
    uint32_t index;
    VkQueueFlags flags;
    bool has_statistics; /* the feature pipelineStatisticsQuery */
    /* Both NULL without VK_KHR_performance_query. */
    PFN_vkEnumeratePhysicalDeviceQueueFamilyPerformanceQueryCountersKHR enumerate;
    PFN_vkGetPhysicalDeviceQueueFamilyPerformanceQueryPassesKHR count_passes;
};

/* Fills an empty registry with the sets GS_STATISTICS_SET and "performance", and finishes it. False when out
 * of memory or the driver fails; the registry then holds what could be had. */
bool gs_counter_list(const struct gs_counter_family *family, struct gs_registry *registry);

/* Its context is a struct gs_counter_family. Statistics have queries of their own, and take no room. */
gs_fits_one_pass gs_counter_list_fits;

#endif
