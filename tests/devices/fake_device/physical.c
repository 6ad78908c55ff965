/* What the device says that it is and has.
 *
 * PERIOD_NS               see clock.c
 * VENDOR_ID               also renames the device, since its name may give the vendor away
 * MAX_ALLOCATIONS         see faults.c
 * HIDE                    extensions, and hostQueryReset, that are neither offered nor accepted
 * REFUSE                  extensions that are offered but not accepted
 * EXTENSION               one more to offer, which does nothing
 * PERFORMANCE             see counters.c
 * EXECUTABLES             see executables.c
 * GROUP                   accepts a device group that names the one device several times
 *
 * Logs "create_device HOST_QUERY_RESET EXTENSION..." for each attempt. */
#include "tests/devices/fake_device/fake.h"

#include <stdio.h>

#define THIS_MODULE fake_physical

static void edit_properties(VkPhysicalDeviceProperties *properties)
{
    VkPhysicalDeviceLimits *limits = &properties->limits;
    properties->vendorID = (uint32_t)fake_number("VENDOR_ID", properties->vendorID);
    if (fake_text("VENDOR_ID"))
        snprintf(properties->deviceName, sizeof properties->deviceName, "fake device");
    limits->timestampPeriod = (float)fake_number("PERIOD_NS", limits->timestampPeriod);
    limits->maxMemoryAllocationCount =
        (uint32_t)fake_number("MAX_ALLOCATIONS", limits->maxMemoryAllocationCount);
    limits->timestampComputeAndGraphics &= !fake_text("FAMILIES");
}

static void get_properties(VkPhysicalDevice physical, VkPhysicalDeviceProperties *properties)
{
    FAKE_NEXT(vkGetPhysicalDeviceProperties)(physical, properties);
    edit_properties(properties);
}

static void get_properties2(VkPhysicalDevice physical, VkPhysicalDeviceProperties2 *properties)
{
    FAKE_NEXT(vkGetPhysicalDeviceProperties2)(physical, properties);
    edit_properties(&properties->properties);
}

static void get_properties2_khr(VkPhysicalDevice physical, VkPhysicalDeviceProperties2 *properties)
{
    FAKE_NEXT(vkGetPhysicalDeviceProperties2KHR)(physical, properties);
    edit_properties(&properties->properties);
}

/* Null if the chain does not name the feature. */
static VkBool32 *host_reset_in(const void *chain)
{
    VkPhysicalDeviceVulkan12Features *all =
        fake_find(chain, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES);
    VkPhysicalDeviceHostQueryResetFeatures *one =
        fake_find(chain, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_HOST_QUERY_RESET_FEATURES);
    if (all)
        return &all->hostQueryReset;
    return one ? &one->hostQueryReset : NULL;
}

static void edit_features(VkPhysicalDeviceFeatures2 *features)
{
    VkBool32 *host_reset = host_reset_in(features);
    if (host_reset && fake_lists("HIDE", "hostQueryReset"))
        *host_reset = VK_FALSE;
}

static void get_features2(VkPhysicalDevice physical, VkPhysicalDeviceFeatures2 *features)
{
    FAKE_NEXT(vkGetPhysicalDeviceFeatures2)(physical, features);
    edit_features(features);
}

static void get_features2_khr(VkPhysicalDevice physical, VkPhysicalDeviceFeatures2 *features)
{
    FAKE_NEXT(vkGetPhysicalDeviceFeatures2KHR)(physical, features);
    edit_features(features);
}

enum {
    ADDITIONS = 3
};

/* An extension that the driver lacks, or null. */
static const char *addition(int number)
{
    const char *const names[ADDITIONS] = {
        fake_text("EXTENSION"),
        fake_text("PERFORMANCE") ? VK_KHR_PERFORMANCE_QUERY_EXTENSION_NAME : NULL,
        fake_text("EXECUTABLES") ? VK_KHR_PIPELINE_EXECUTABLE_PROPERTIES_EXTENSION_NAME : NULL,
    };
    return names[number];
}

static bool is_added(const char *name)
{
    for (int i = 0; i < ADDITIONS; i++) {
        if (addition(i) && strcmp(addition(i), name) == 0)
            return true;
    }
    return false;
}

static VkResult list_extensions(VkPhysicalDevice physical, const char *layer, uint32_t *room,
                                VkExtensionProperties *out)
{
    PFN_vkEnumerateDeviceExtensionProperties list = FAKE_NEXT(vkEnumerateDeviceExtensionProperties);
    if (layer)
        return list(physical, layer, room, out);
    uint32_t count = 0, kept = 0;
    list(physical, NULL, &count, NULL);
    VkExtensionProperties *all = fake_allocate((count + ADDITIONS) * sizeof *all);
    list(physical, NULL, &count, all);
    for (int i = 0; i < ADDITIONS; i++) {
        if (addition(i))
            snprintf(all[count++].extensionName, sizeof all->extensionName, "%s", addition(i));
    }
    for (uint32_t i = 0; i < count; i++) {
        if (!fake_lists("HIDE", all[i].extensionName))
            all[kept++] = all[i];
    }
    VkResult result = fake_enumerate(all, kept, sizeof *all, room, out);
    free(all);
    return result;
}

static VkResult judge_request(const VkDeviceCreateInfo *info)
{
    const VkBool32 *host_reset = host_reset_in(info->pNext);
    bool resets = host_reset && *host_reset;
    VkResult result =
        resets && fake_lists("HIDE", "hostQueryReset") ? VK_ERROR_FEATURE_NOT_PRESENT : VK_SUCCESS;
    char names[4096] = "";
    for (uint32_t i = 0; i < info->enabledExtensionCount; i++) {
        const char *name = info->ppEnabledExtensionNames[i];
        snprintf(names + strlen(names), sizeof names - strlen(names), " %s", name);
        if (fake_lists("HIDE", name) || fake_lists("REFUSE", name))
            result = VK_ERROR_EXTENSION_NOT_PRESENT;
    }
    fake_log("create_device %d%s", resets, names);
    return result;
}

static VkResult create_device(VkPhysicalDevice physical, const VkDeviceCreateInfo *info,
                              const VkAllocationCallbacks *allocator, VkDevice *device)
{
    VkResult result = judge_request(info);
    if (result != VK_SUCCESS)
        return result;
    VkDeviceCreateInfo real = *info;
    const char **names = fake_allocate(info->enabledExtensionCount * sizeof *names);
    real.ppEnabledExtensionNames = names;
    real.enabledExtensionCount = 0;
    for (uint32_t i = 0; i < info->enabledExtensionCount; i++) {
        if (!is_added(info->ppEnabledExtensionNames[i]))
            names[real.enabledExtensionCount++] = info->ppEnabledExtensionNames[i];
    }
    VkDeviceGroupDeviceCreateInfo *group =
        fake_text("GROUP") ? fake_find(info->pNext, VK_STRUCTURE_TYPE_DEVICE_GROUP_DEVICE_CREATE_INFO) : NULL;
    uint32_t members = group ? group->physicalDeviceCount : 0;
    if (group)
        group->physicalDeviceCount = 1;
    result = FAKE_NEXT(vkCreateDevice)(physical, &real, allocator, device);
    if (group)
        group->physicalDeviceCount = members;
    free(names);
    return result;
}

static const struct fake_hook hooks[] = {
    FAKE_HOOK(vkGetPhysicalDeviceProperties, get_properties),
    FAKE_HOOK(vkGetPhysicalDeviceProperties2, get_properties2),
    FAKE_HOOK(vkGetPhysicalDeviceProperties2KHR, get_properties2_khr),
    FAKE_HOOK(vkGetPhysicalDeviceFeatures2, get_features2),
    FAKE_HOOK(vkGetPhysicalDeviceFeatures2KHR, get_features2_khr),
    FAKE_HOOK(vkEnumerateDeviceExtensionProperties, list_extensions),
    FAKE_HOOK(vkCreateDevice, create_device),
    {0},
};
const struct fake_module fake_physical = {NULL, hooks};
