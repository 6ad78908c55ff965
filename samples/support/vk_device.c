#include "samples/support/vk.h"

enum {
    MAX_EXTENSIONS = 32,
    MAX_FAMILIES = 16,
};

static uint32_t count_names(const char *const *names)
{
    uint32_t count = 0;
    while (names && names[count])
        count++;
    return count;
}

static void check_supported(VkResult result)
{
    if (result == VK_ERROR_EXTENSION_NOT_PRESENT)
        sample_unsupported("an extension");
    if (result == VK_ERROR_FEATURE_NOT_PRESENT)
        sample_unsupported("a feature");
    SAMPLE_CHECK(result);
}

void sample_vk_init_instance(struct sample_vk *vk, const struct sample_vk_options *options)
{
    const char *extensions[1 + MAX_EXTENSIONS] = {VK_EXT_DEBUG_UTILS_EXTENSION_NAME};
    uint32_t extension_count = count_names(options->instance_extensions);
    if (extension_count > MAX_EXTENSIONS)
        sample_fail("too many instance extensions");
    for (uint32_t i = 0; i < extension_count; i++)
        extensions[1 + i] = options->instance_extensions[i];

    VkApplicationInfo application = {
        .sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
        .apiVersion = options->api_version ? options->api_version : VK_API_VERSION_1_3,
    };
    VkInstanceCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
        .pNext = options->instance_chain,
        .pApplicationInfo = &application,
        .enabledExtensionCount = 1 + extension_count,
        .ppEnabledExtensionNames = extensions,
    };
    *vk = (struct sample_vk){0};
    check_supported(vkCreateInstance(&info, NULL, &vk->instance));

    uint32_t count = 1;
    if (vkEnumeratePhysicalDevices(vk->instance, &count, &vk->physical) < 0 || count == 0)
        sample_fail("no Vulkan device");
    vkGetPhysicalDeviceProperties(vk->physical, &vk->properties);
    if (vk->properties.apiVersion < application.apiVersion)
        sample_unsupported("the Vulkan version that this program needs");

#define LOAD(function) ((PFN_##function)vkGetInstanceProcAddr(vk->instance, #function))
    vk->set_name = LOAD(vkSetDebugUtilsObjectNameEXT);
    vk->begin_label = LOAD(vkCmdBeginDebugUtilsLabelEXT);
    vk->end_label = LOAD(vkCmdEndDebugUtilsLabelEXT);
#undef LOAD
}

static uint32_t general_family(VkPhysicalDevice physical)
{
    const VkQueueFlags wanted = VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT;
    VkQueueFamilyProperties families[MAX_FAMILIES];
    uint32_t count = MAX_FAMILIES;
    vkGetPhysicalDeviceQueueFamilyProperties(physical, &count, families);
    for (uint32_t i = 0; i < count; i++)
        if ((families[i].queueFlags & wanted) == wanted)
            return i;
    sample_unsupported("a queue for both graphics and compute");
}

void sample_vk_init_device(struct sample_vk *vk, const struct sample_vk_options *options)
{
    vk->family = options->queues ? options->queues[0].queueFamilyIndex : general_family(vk->physical);
    VkDeviceQueueCreateInfo one_queue = {
        .sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
        .queueFamilyIndex = vk->family,
        .queueCount = 1,
        .pQueuePriorities = &(float){1.0f},
    };
    VkDeviceCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
        .pNext = options->features,
        .pEnabledFeatures = options->core_features,
        .queueCreateInfoCount = options->queues ? options->queue_count : 1,
        .pQueueCreateInfos = options->queues ? options->queues : &one_queue,
        .enabledExtensionCount = count_names(options->device_extensions),
        .ppEnabledExtensionNames = options->device_extensions,
    };
    check_supported(vkCreateDevice(vk->physical, &info, NULL, &vk->device));
    vkGetDeviceQueue(vk->device, vk->family, 0, &vk->queue);

    VkCommandPoolCreateInfo pool = {
        .sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
        .flags = VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT,
        .queueFamilyIndex = vk->family,
    };
    SAMPLE_CHECK(vkCreateCommandPool(vk->device, &pool, NULL, &vk->pool));
    VkFenceCreateInfo fence = {.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
    SAMPLE_CHECK(vkCreateFence(vk->device, &fence, NULL, &vk->fence));
}

void sample_vk_init(struct sample_vk *vk, const struct sample_vk_options *options)
{
    sample_vk_init_instance(vk, options);
    sample_vk_init_device(vk, options);
}

void sample_vk_finish(struct sample_vk *vk)
{
    if (vk->device) {
        vkDestroyFence(vk->device, vk->fence, NULL);
        vkDestroyCommandPool(vk->device, vk->pool, NULL);
        vkDestroyDevice(vk->device, NULL);
    }
    vkDestroyInstance(vk->instance, NULL);
    *vk = (struct sample_vk){0};
}

void sample_vk_name(const struct sample_vk *vk, VkObjectType type, uint64_t handle, const char *name)
{
    VkDebugUtilsObjectNameInfoEXT info = {
        .sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_OBJECT_NAME_INFO_EXT,
        .objectType = type,
        .objectHandle = handle,
        .pObjectName = name,
    };
    if (name)
        SAMPLE_CHECK(vk->set_name(vk->device, &info));
}

void sample_vk_begin_label(const struct sample_vk *vk, VkCommandBuffer commands, const char *label)
{
    VkDebugUtilsLabelEXT info = {.sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_LABEL_EXT, .pLabelName = label};
    vk->begin_label(commands, &info);
}

VkCommandBuffer sample_vk_allocate(const struct sample_vk *vk, VkCommandBufferLevel level)
{
    VkCommandBufferAllocateInfo info = {
        .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
        .commandPool = vk->pool,
        .level = level,
        .commandBufferCount = 1,
    };
    VkCommandBuffer commands;
    SAMPLE_CHECK(vkAllocateCommandBuffers(vk->device, &info, &commands));
    return commands;
}

VkCommandBuffer sample_vk_begin(const struct sample_vk *vk, VkCommandBufferUsageFlags usage)
{
    VkCommandBuffer commands = sample_vk_allocate(vk, VK_COMMAND_BUFFER_LEVEL_PRIMARY);
    VkCommandBufferBeginInfo info = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO, .flags = usage};
    SAMPLE_CHECK(vkBeginCommandBuffer(commands, &info));
    return commands;
}

void sample_vk_barrier(VkCommandBuffer commands)
{
    VkMemoryBarrier barrier = {
        .sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
        .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
        .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT,
    };
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                         VK_PIPELINE_STAGE_ALL_COMMANDS_BIT | VK_PIPELINE_STAGE_HOST_BIT, 0, 1, &barrier, 0,
                         NULL, 0, NULL);
}

static void wait_and_reset(const struct sample_vk *vk)
{
    SAMPLE_CHECK(vkWaitForFences(vk->device, 1, &vk->fence, VK_TRUE, UINT64_MAX));
    SAMPLE_CHECK(vkResetFences(vk->device, 1, &vk->fence));
}

void sample_vk_submit(const struct sample_vk *vk, VkCommandBuffer commands)
{
    VkSubmitInfo info = {
        .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
        .commandBufferCount = 1,
        .pCommandBuffers = &commands,
    };
    SAMPLE_CHECK(vkQueueSubmit(vk->queue, 1, &info, vk->fence));
    wait_and_reset(vk);
}

void sample_vk_submit2(const struct sample_vk *vk, VkCommandBuffer commands)
{
    VkCommandBufferSubmitInfo buffer = {
        .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_SUBMIT_INFO,
        .commandBuffer = commands,
    };
    VkSubmitInfo2 info = {
        .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO_2,
        .commandBufferInfoCount = 1,
        .pCommandBufferInfos = &buffer,
    };
    SAMPLE_CHECK(vkQueueSubmit2(vk->queue, 1, &info, vk->fence));
    wait_and_reset(vk);
}
