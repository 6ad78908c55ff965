/* The Vulkan handles of a trial, for its child. */
#ifndef GS_TRIAL_VULKAN_H
#define GS_TRIAL_VULKAN_H

#include <vulkan/vulkan.h>

#include "cli/doctor/trial.h"

/* Performance queries and device UUIDs need it. */
#define GS_TRIAL_VULKAN_VERSION VK_API_VERSION_1_1

struct gs_trial_family {
    VkInstance instance;
    VkPhysicalDevice physical;
    uint32_t index;
    VkQueueFamilyProperties properties;
};

/* A listed device's first queue family that computes, which is the one that most programs take. */
struct gs_trial_family gs_trial_vulkan_family(size_t device);

#endif
