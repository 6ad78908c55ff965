#include "cli/doctor/trial_vulkan.h"

#include <stdio.h>
#include <string.h>

#include "trial.comp.h"

#define GROUP_SIZE 8 /* as in trial.comp */
#define BUFFER_BYTES (GS_TRIAL_ITEMS * sizeof(uint32_t))
#define FAMILY_LIMIT 32

/* Calls a function that returns a VkResult. */
#define MUST(name, ...) gs_trial_check(GS_CALL(name)(__VA_ARGS__))

static VkInstance instance;
static VkPhysicalDevice physical_devices[GS_PROBE_DEVICE_LIMIT];

struct work {
    VkPhysicalDevice physical;
    VkDevice device;
    uint32_t family;
    VkBuffer buffer;
    VkDeviceMemory memory;
    VkDescriptorSetLayout set_layout;
    VkDescriptorPool descriptor_pool;
    VkDescriptorSet set;
    VkPipelineLayout layout;
    VkPipeline pipeline;
    VkCommandPool command_pool;
    VkCommandBuffer commands;
};

/* Only the loader knows which manifests it read, and which of them are broken. It repeats itself. */
static VKAPI_ATTR VkBool32 VKAPI_CALL keep_complaint(VkDebugUtilsMessageSeverityFlagBitsEXT severity,
                                                     VkDebugUtilsMessageTypeFlagsEXT types,
                                                     const VkDebugUtilsMessengerCallbackDataEXT *data,
                                                     void *user)
{
    (void)severity, (void)types, (void)user;
    bool wanted = data->pMessageIdName && strcmp(data->pMessageIdName, "Loader Message") == 0 &&
                  gs_probing->complaint_count < GS_PROBE_COMPLAINT_LIMIT;
    for (size_t i = 0; wanted && i < gs_probing->complaint_count; i++)
        wanted = strncmp(gs_probing->complaints[i], data->pMessage, GS_PROBE_TEXT_BYTES - 1) != 0;
    if (wanted)
        snprintf(gs_probing->complaints[gs_probing->complaint_count++], GS_PROBE_TEXT_BYTES, "%s",
                 data->pMessage);
    return VK_FALSE;
}

static void list(void)
{
    const char *extension = VK_EXT_DEBUG_UTILS_EXTENSION_NAME;
    VkDebugUtilsMessengerCreateInfoEXT messenger = {
        .sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT,
        .messageSeverity = VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
        .messageType = VK_DEBUG_UTILS_MESSAGE_TYPE_GENERAL_BIT_EXT,
        .pfnUserCallback = keep_complaint};
    VkApplicationInfo application = {.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                     .apiVersion = GS_TRIAL_VULKAN_VERSION};
    VkInstanceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                 .pApplicationInfo = &application,
                                 .pNext = &messenger,
                                 .enabledExtensionCount = 1,
                                 .ppEnabledExtensionNames = &extension};
    VkResult result = GS_CALL(vkCreateInstance)(&info, NULL, &instance);
    if (result == VK_ERROR_INCOMPATIBLE_DRIVER)
        return;
    gs_trial_check(result);

    uint32_t count = GS_PROBE_DEVICE_LIMIT;
    result = GS_CALL(vkEnumeratePhysicalDevices)(instance, &count, physical_devices);
    /* The loader's answer when no driver has a device. */
    if (result == VK_ERROR_INITIALIZATION_FAILED)
        return;
    gs_trial_check(result == VK_INCOMPLETE ? VK_SUCCESS : result);
    for (uint32_t i = 0; i < count; i++) {
        VkPhysicalDeviceProperties properties;
        GS_CALL(vkGetPhysicalDeviceProperties)(physical_devices[i], &properties);
        gs_trial_add_device(properties.deviceName, "");
    }
}

struct gs_trial_family gs_trial_vulkan_family(size_t device)
{
    VkPhysicalDevice physical = physical_devices[device];
    VkQueueFamilyProperties families[FAMILY_LIMIT];
    uint32_t count = FAMILY_LIMIT;
    GS_CALL(vkGetPhysicalDeviceQueueFamilyProperties)(physical, &count, families);
    for (uint32_t i = 0; i < count; i++) {
        if (families[i].queueFlags & VK_QUEUE_COMPUTE_BIT)
            return (struct gs_trial_family){instance, physical, i, families[i]};
    }
    gs_probe_fail("no queue family can compute");
}

static void create_device(struct work *work)
{
    VkDeviceQueueCreateInfo queue = {.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                     .queueFamilyIndex = work->family,
                                     .queueCount = 1,
                                     .pQueuePriorities = &(float){1}};
    VkDeviceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                               .queueCreateInfoCount = 1,
                               .pQueueCreateInfos = &queue};
    MUST(vkCreateDevice, work->physical, &info, NULL, &work->device);
}

static uint32_t choose_memory(VkPhysicalDevice physical, uint32_t allowed)
{
    const VkMemoryPropertyFlags wanted =
        VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
    VkPhysicalDeviceMemoryProperties memory;
    GS_CALL(vkGetPhysicalDeviceMemoryProperties)(physical, &memory);
    for (uint32_t i = 0; i < memory.memoryTypeCount; i++) {
        if (allowed >> i & 1 && (memory.memoryTypes[i].propertyFlags & wanted) == wanted)
            return i;
    }
    gs_probe_fail("no memory is visible to the host");
}

/* Returns its mapping. */
static void *create_buffer(struct work *work)
{
    VkBufferCreateInfo info = {.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                               .size = BUFFER_BYTES,
                               .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT};
    MUST(vkCreateBuffer, work->device, &info, NULL, &work->buffer);
    VkMemoryRequirements needs;
    GS_CALL(vkGetBufferMemoryRequirements)(work->device, work->buffer, &needs);
    VkMemoryAllocateInfo allocation = {.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
                                       .allocationSize = needs.size,
                                       .memoryTypeIndex =
                                           choose_memory(work->physical, needs.memoryTypeBits)};
    MUST(vkAllocateMemory, work->device, &allocation, NULL, &work->memory);
    MUST(vkBindBufferMemory, work->device, work->buffer, work->memory, 0);
    void *mapping;
    MUST(vkMapMemory, work->device, work->memory, 0, VK_WHOLE_SIZE, 0, &mapping);
    memset(mapping, 0, BUFFER_BYTES);
    return mapping;
}

static void create_set(struct work *work)
{
    const VkDescriptorType type = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
    VkDescriptorSetLayoutCreateInfo layout = {
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
        .bindingCount = 1,
        .pBindings = &(VkDescriptorSetLayoutBinding){0, type, 1, VK_SHADER_STAGE_COMPUTE_BIT, NULL}};
    MUST(vkCreateDescriptorSetLayout, work->device, &layout, NULL, &work->set_layout);
    VkDescriptorPoolCreateInfo pool = {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                                       .maxSets = 1,
                                       .poolSizeCount = 1,
                                       .pPoolSizes = &(VkDescriptorPoolSize){type, 1}};
    MUST(vkCreateDescriptorPool, work->device, &pool, NULL, &work->descriptor_pool);
    VkDescriptorSetAllocateInfo set = {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
                                       .descriptorPool = work->descriptor_pool,
                                       .descriptorSetCount = 1,
                                       .pSetLayouts = &work->set_layout};
    MUST(vkAllocateDescriptorSets, work->device, &set, &work->set);
    VkWriteDescriptorSet write = {.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                  .dstSet = work->set,
                                  .descriptorCount = 1,
                                  .descriptorType = type,
                                  .pBufferInfo = &(VkDescriptorBufferInfo){work->buffer, 0, VK_WHOLE_SIZE}};
    GS_CALL(vkUpdateDescriptorSets)(work->device, 1, &write, 0, NULL);
}

static void create_pipeline(struct work *work)
{
    VkPipelineLayoutCreateInfo layout = {.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                         .setLayoutCount = 1,
                                         .pSetLayouts = &work->set_layout};
    MUST(vkCreatePipelineLayout, work->device, &layout, NULL, &work->layout);
    VkShaderModuleCreateInfo code = {.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                     .codeSize = sizeof trial_comp,
                                     .pCode = trial_comp};
    VkComputePipelineCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
        .stage = {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                  .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                  .pName = "main"},
        .layout = work->layout};
    MUST(vkCreateShaderModule, work->device, &code, NULL, &info.stage.module);
    MUST(vkCreateComputePipelines, work->device, VK_NULL_HANDLE, 1, &info, NULL, &work->pipeline);
    GS_CALL(vkDestroyShaderModule)(work->device, info.stage.module, NULL);
}

static void record(struct work *work)
{
    VkCommandPoolCreateInfo pool = {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                    .queueFamilyIndex = work->family};
    MUST(vkCreateCommandPool, work->device, &pool, NULL, &work->command_pool);
    VkCommandBufferAllocateInfo allocation = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                              .commandPool = work->command_pool,
                                              .commandBufferCount = 1};
    MUST(vkAllocateCommandBuffers, work->device, &allocation, &work->commands);

    const VkPipelineBindPoint compute = VK_PIPELINE_BIND_POINT_COMPUTE;
    const VkPipelineStageFlags from = VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, to = VK_PIPELINE_STAGE_HOST_BIT;
    VkCommandBufferBeginInfo begin = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
    VkMemoryBarrier barrier = {VK_STRUCTURE_TYPE_MEMORY_BARRIER, NULL, VK_ACCESS_SHADER_WRITE_BIT,
                               VK_ACCESS_HOST_READ_BIT};
    MUST(vkBeginCommandBuffer, work->commands, &begin);
    GS_CALL(vkCmdBindPipeline)(work->commands, compute, work->pipeline);
    GS_CALL(vkCmdBindDescriptorSets)(work->commands, compute, work->layout, 0, 1, &work->set, 0, NULL);
    GS_CALL(vkCmdDispatch)(work->commands, GS_TRIAL_ITEMS / GROUP_SIZE, 1, 1);
    GS_CALL(vkCmdPipelineBarrier)(work->commands, from, to, 0, 1, &barrier, 0, NULL, 0, NULL);
    MUST(vkEndCommandBuffer, work->commands);
}

static void submit_and_wait(const struct work *work)
{
    VkQueue queue;
    GS_CALL(vkGetDeviceQueue)(work->device, work->family, 0, &queue);
    VkSubmitInfo submit = {
        .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &work->commands};
    MUST(vkQueueSubmit, queue, 1, &submit, VK_NULL_HANDLE);
    MUST(vkQueueWaitIdle, queue);
}

static void destroy(const struct work *work)
{
    GS_CALL(vkDestroyCommandPool)(work->device, work->command_pool, NULL);
    GS_CALL(vkDestroyPipeline)(work->device, work->pipeline, NULL);
    GS_CALL(vkDestroyPipelineLayout)(work->device, work->layout, NULL);
    GS_CALL(vkDestroyDescriptorPool)(work->device, work->descriptor_pool, NULL);
    GS_CALL(vkDestroyDescriptorSetLayout)(work->device, work->set_layout, NULL);
    GS_CALL(vkDestroyBuffer)(work->device, work->buffer, NULL);
    GS_CALL(vkFreeMemory)(work->device, work->memory, NULL);
    GS_CALL(vkDestroyDevice)(work->device, NULL);
    GS_CALL(vkDestroyInstance)(instance, NULL);
}

static void dispatch(size_t device, uint32_t results[GS_TRIAL_ITEMS])
{
    struct work work = {.physical = physical_devices[device], .family = gs_trial_vulkan_family(device).index};
    create_device(&work);
    const void *mapping = create_buffer(&work);
    create_set(&work);
    create_pipeline(&work);
    record(&work);
    submit_and_wait(&work);
    memcpy(results, mapping, BUFFER_BYTES);
    destroy(&work);
}

const struct gs_trial_api gs_trial_vulkan = {
    .name = "Vulkan",
    .loader = "libvulkan.so.1",
    .loader_package = "libvulkan1",
    .driver_packages = "mesa-vulkan-drivers (AMD, Intel, CPU) or nvidia-vulkan-icd",
    .driver_variables = {"VK_DRIVER_FILES", "VK_ICD_FILENAMES", "VK_LOADER_DRIVERS_SELECT",
                         "VK_LOADER_DRIVERS_DISABLE"},
    .list = list,
    .dispatch = dispatch,
};
