#include <stdio.h>
#include <stdlib.h>

#include "cli/counters/survey.h"
#include "cli/doctor/trial_vulkan.h"
#include "layer/counter_list.h"

/* The loader exports no extension's functions. */
#define EXTENSION_FUNCTION(instance, name) ((PFN_##name)GS_CALL(vkGetInstanceProcAddr)(instance, #name))

static bool has_performance_queries(VkPhysicalDevice physical)
{
    uint32_t count = 0;
    gs_trial_check(GS_CALL(vkEnumerateDeviceExtensionProperties)(physical, NULL, &count, NULL));
    VkExtensionProperties *extensions = calloc(count + 1, sizeof *extensions);
    if (!extensions)
        gs_probe_fail("out of memory");
    gs_trial_check(GS_CALL(vkEnumerateDeviceExtensionProperties)(physical, NULL, &count, extensions));
    bool found = false;
    for (uint32_t i = 0; i < count; i++)
        found |= strcmp(extensions[i].extensionName, VK_KHR_PERFORMANCE_QUERY_EXTENSION_NAME) == 0;
    free(extensions);
    return found;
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
    if (has_performance_queries(found.physical)) {
        family.enumerate = EXTENSION_FUNCTION(
            found.instance, vkEnumeratePhysicalDeviceQueueFamilyPerformanceQueryCountersKHR);
        family.count_passes =
            EXTENSION_FUNCTION(found.instance, vkGetPhysicalDeviceQueueFamilyPerformanceQueryPassesKHR);
    }
    struct gs_surveyed surveyed = {.workload = "vulkan-counter-info",
                                   .name = gs_probing->devices[device],
                                   .can_time = found.properties.timestampValidBits > 0,
                                   .can_draw = family.flags & VK_QUEUE_GRAPHICS_BIT,
                                   .fits = gs_counter_list_fits,
                                   .context = &family};
    snprintf(gs_probing->step, sizeof gs_probing->step, "while listing counters");
    if (!gs_counter_list(&family, &surveyed.registry))
        gs_probe_fail("%s does not list its counters", surveyed.name);
    gs_write_inventory(out, &surveyed, choice);
    gs_registry_free(&surveyed.registry);
}
