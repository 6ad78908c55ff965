/* Queue families, all served by the driver's first.
 *
 * FAMILIES     any of general, compute, transfer, video, untimed and protected, numbered in this order
 * VALID_BITS   see clock.c */
#include "tests/devices/fake_device/fake.h"

#define THIS_MODULE fake_families

#define COMPUTE (VK_QUEUE_COMPUTE_BIT | VK_QUEUE_TRANSFER_BIT)
#define GENERAL (VK_QUEUE_GRAPHICS_BIT | COMPUTE)

static const struct {
    const char *name;
    VkQueueFlags flags;
    bool timed;
} kinds[] = {
    {"general", GENERAL, true},
    {"compute", COMPUTE, true},
    {"transfer", VK_QUEUE_TRANSFER_BIT, true},
    {"video", VK_QUEUE_VIDEO_DECODE_BIT_KHR | VK_QUEUE_TRANSFER_BIT, true},
    {"untimed", COMPUTE, false},
    {"protected", GENERAL | VK_QUEUE_PROTECTED_BIT, true},
};

static void get_families(VkPhysicalDevice physical, uint32_t *room, VkQueueFamilyProperties *out)
{
    (void)physical;
    VkQueueFamilyProperties families[FAKE_FAMILIES];
    uint32_t count = 0, bits = (uint32_t)fake_number("VALID_BITS", 64);
    for (size_t i = 0; i < GS_COUNT(kinds); i++) {
        if (fake_lists("FAMILIES", kinds[i].name))
            families[count++] =
                (VkQueueFamilyProperties){kinds[i].flags, FAKE_QUEUES, kinds[i].timed ? bits : 0, {1, 1, 1}};
    }
    fake_enumerate(families, count, sizeof *families, room, out);
}

static void get_families2(VkPhysicalDevice physical, uint32_t *room, VkQueueFamilyProperties2 *out)
{
    VkQueueFamilyProperties families[FAKE_FAMILIES];
    get_families(physical, room, out ? families : NULL);
    for (uint32_t i = 0; out && i < *room; i++)
        out[i].queueFamilyProperties = families[i];
}

static void get_features2(VkPhysicalDevice physical, VkPhysicalDeviceFeatures2 *features)
{
    FAKE_NEXT(vkGetPhysicalDeviceFeatures2)(physical, features);
    VkPhysicalDeviceProtectedMemoryFeatures *protection =
        fake_find(features, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROTECTED_MEMORY_FEATURES);
    if (protection)
        protection->protectedMemory = fake_lists("FAMILIES", "protected");
}

static VkResult create_device(VkPhysicalDevice physical, const VkDeviceCreateInfo *info,
                              const VkAllocationCallbacks *allocator, VkDevice *device)
{
    VkDeviceCreateInfo real = *info;
    real.queueCreateInfoCount = 1;
    real.pQueueCreateInfos = &(VkDeviceQueueCreateInfo){.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                                        .queueCount = 1,
                                                        .pQueuePriorities = &(float){1}};
    VkPhysicalDeviceProtectedMemoryFeatures *protection =
        fake_find(info->pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROTECTED_MEMORY_FEATURES);
    bool protects = protection && protection->protectedMemory;
    if (protects)
        protection->protectedMemory = VK_FALSE;
    VkResult result = FAKE_NEXT(vkCreateDevice)(physical, &real, allocator, device);
    if (protects)
        protection->protectedMemory = VK_TRUE;
    return result;
}

static VkResult create_pool(VkDevice device, const VkCommandPoolCreateInfo *info,
                            const VkAllocationCallbacks *allocator, VkCommandPool *pool)
{
    VkCommandPoolCreateInfo real = *info;
    real.flags &= ~(VkCommandPoolCreateFlags)VK_COMMAND_POOL_CREATE_PROTECTED_BIT;
    real.queueFamilyIndex = 0;
    return FAKE_NEXT(vkCreateCommandPool)(device, &real, allocator, pool);
}

static const struct fake_hook hooks[] = {
    FAKE_HOOK(vkGetPhysicalDeviceQueueFamilyProperties, get_families),
    FAKE_HOOK(vkGetPhysicalDeviceQueueFamilyProperties2, get_families2),
    FAKE_HOOK(vkGetPhysicalDeviceQueueFamilyProperties2KHR, get_families2),
    FAKE_HOOK(vkGetPhysicalDeviceFeatures2, get_features2),
    FAKE_HOOK(vkCreateDevice, create_device),
    FAKE_HOOK(vkCreateCommandPool, create_pool),
    {0},
};
const struct fake_module fake_families = {"FAMILIES", hooks};
