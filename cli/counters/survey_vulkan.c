#include <stdio.h>
#include <stdlib.h>

#include "cli/counters/survey.h"
#include "cli/doctor/trial_vulkan.h"
#include "layer/counter_list.h"
#include "layer/identify.h"

/* The loader exports no extension's functions. */
#define EXTENSION_FUNCTION(instance, name) ((PFN_##name)GS_CALL(vkGetInstanceProcAddr)(instance, #name))

static struct gs_buffer list_extensions(VkPhysicalDevice physical)
{
    uint32_t count = 0;
    gs_trial_check(GS_CALL(vkEnumerateDeviceExtensionProperties)(physical, NULL, &count, NULL));
    struct gs_buffer list = {0};
    void *room = gs_buffer_reserve(&list, count * sizeof(VkExtensionProperties));
    if (!room)
        gs_probe_fail("out of memory");
    gs_trial_check(GS_CALL(vkEnumerateDeviceExtensionProperties)(physical, NULL, &count, room));
    list.length = count * sizeof(VkExtensionProperties);
    return list;
}

void gs_survey_vulkan(struct gs_buffer *out, size_t device, const char *choice)
{
    struct gs_trial_family found = gs_trial_vulkan_family(device);
    VkPhysicalDeviceFeatures features;
    GS_CALL(vkGetPhysicalDeviceFeatures)(found.physical, &features);
    struct gs_counter_family family = {.physical = found.physical,
                                       .index = found.index,
                                       .flags = found.properties.queueFlags,
                                       .has_statistics = features.pipelineStatisticsQuery};
    VkPhysicalDeviceProperties properties;
    GS_CALL(vkGetPhysicalDeviceProperties)(found.physical, &properties);
    struct gs_vulkan_physical physical = {
        found.physical, &properties, GS_TRIAL_VULKAN_VERSION,
        properties.apiVersion >= VK_API_VERSION_1_1 ? GS_CALL(vkGetPhysicalDeviceProperties2) : NULL,
        list_extensions(found.physical)};
    if (extensions_include(&physical.extensions, VK_KHR_PERFORMANCE_QUERY_EXTENSION_NAME)) {
        family.enumerate = EXTENSION_FUNCTION(
            found.instance, vkEnumeratePhysicalDeviceQueueFamilyPerformanceQueryCountersKHR);
        family.count_passes =
            EXTENSION_FUNCTION(found.instance, vkGetPhysicalDeviceQueueFamilyPerformanceQueryPassesKHR);
    }
    struct gs_surveyed surveyed = {.workload = "vulkan-counter-info",
                                   .name = gs_probing->devices[device],
                                   .can_time = found.properties.timestampValidBits > 0,
                                   .can_draw = family.flags & VK_QUEUE_GRAPHICS_BIT,
                                   .identity = gs_vulkan_identify(&physical),
                                   .fits = gs_counter_list_fits,
                                   .context = &family};
    snprintf(gs_probing->step, sizeof gs_probing->step, "while listing counters");
    if (!gs_counter_list(&family, &surveyed.registry))
        gs_probe_fail("%s does not list its counters", surveyed.name);
    gs_write_inventory(out, &surveyed, choice);
    gs_registry_free(&surveyed.registry);
    gs_buffer_free(&physical.extensions);
}
