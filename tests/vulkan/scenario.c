#include "tests/vulkan/scenario.h"

#include "count.comp.h"

enum {
    MAX_BATCHES = 16,
    SLOW_ROUNDS = 60000, /* lavapipe ends any loop after 65,535 */
};

int scenario_run(int argc, char **argv, const struct scenario *scenarios, uint32_t count)
{
    setvbuf(stdout, NULL, _IOLBF, 0);
    for (uint32_t i = 0; argc > 1 && i < count; i++) {
        if (strcmp(argv[1], scenarios[i].name) == 0) {
            scenarios[i].run(argc > 2 ? argv[2] : "");
            return 0;
        }
    }
    sample_fail("expected the name of a scenario, and its argument if it has one");
}

void scenario_require(bool present, const char *what)
{
    if (!present)
        sample_unsupported(what);
}

static void require_extensions(VkPhysicalDevice physical, const char *const *names)
{
    uint32_t count = 0;
    SAMPLE_CHECK(vkEnumerateDeviceExtensionProperties(physical, NULL, &count, NULL));
    VkExtensionProperties *offered = calloc(count + 1, sizeof *offered);
    SAMPLE_CHECK(vkEnumerateDeviceExtensionProperties(physical, NULL, &count, offered));
    for (; names && *names; names++) {
        uint32_t i = 0;
        while (i < count && strcmp(offered[i].extensionName, *names) != 0)
            i++;
        scenario_require(i < count, *names);
    }
    free(offered);
}

static void choose_features(struct fixture *fixture, struct sample_vk_options *options)
{
    if (options->api_version && options->api_version < VK_API_VERSION_1_3)
        return;
    fixture->features.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2;
    fixture->features.pNext = &fixture->features11;
    fixture->features11.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES;
    fixture->features11.pNext = &fixture->features12;
    fixture->features12.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES;
    fixture->features12.pNext = &fixture->features13;
    fixture->features13.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES;
    fixture->features13.pNext = (void *)options->features;
    vkGetPhysicalDeviceFeatures2(fixture->vk.physical, &fixture->features);
    fixture->features.features.robustBufferAccess = fixture->features13.robustImageAccess = VK_FALSE;
    fixture->features11.protectedMemory = fixture->features12.hostQueryReset = VK_FALSE;
    options->features = &fixture->features;
}

const char *fixture_kernel_name(enum kernel kernel)
{
    static const char *const names[KERNELS] = {"first", "second", "blocked", "slow"};
    return names[kernel];
}

void fixture_init(struct fixture *fixture, const struct sample_vk_options *options)
{
    struct sample_vk_options chosen = options ? *options : (struct sample_vk_options){0};
    *fixture = (struct fixture){0};
    sample_vk_init_instance(&fixture->vk, &chosen);
    require_extensions(fixture->vk.physical, chosen.device_extensions);
    choose_features(fixture, &chosen);
    /* Validation objects to a family that the program has not asked about. */
    vkGetPhysicalDeviceQueueFamilyProperties(fixture->vk.physical, &(uint32_t){0}, NULL);
    sample_vk_init_device(&fixture->vk, &chosen);
    fixture->counts = sample_buffer_create(&fixture->vk, (KERNELS + 1) * sizeof(uint32_t));
    memset(fixture->counts.data, 0, (KERNELS + 1) * sizeof(uint32_t));
    fixture->bindings = sample_bindings_create(&fixture->vk, &fixture->counts, 1);
    for (enum kernel kernel = 0; kernel < KERNELS; kernel++) {
        fixture->kernels[kernel] = sample_vk_compute_pipeline(
            &fixture->vk, fixture->bindings.layout, fixture_kernel_name(kernel), SAMPLE_SPIRV(count_comp));
        FIXTURE_OWN(fixture, PIPELINE, fixture->kernels[kernel]);
    }
}

void fixture_own(struct fixture *fixture, VkObjectType type, uint64_t handle)
{
    if (fixture->owned_count == FIXTURE_OBJECTS)
        sample_fail("too many objects");
    fixture->owned[fixture->owned_count].type = type;
    fixture->owned[fixture->owned_count++].handle = handle;
}

static void destroy(VkDevice device, VkObjectType type, uint64_t handle)
{
#define DESTROY(TYPE, Type)                              \
    case VK_OBJECT_TYPE_##TYPE:                          \
        vkDestroy##Type(device, (Vk##Type)handle, NULL); \
        break
    switch (type) {
        DESTROY(BUFFER, Buffer);
        DESTROY(COMMAND_POOL, CommandPool);
        DESTROY(EVENT, Event);
        DESTROY(FENCE, Fence);
        DESTROY(FRAMEBUFFER, Framebuffer);
        DESTROY(IMAGE, Image);
        DESTROY(IMAGE_VIEW, ImageView);
        DESTROY(PIPELINE, Pipeline);
        DESTROY(QUERY_POOL, QueryPool);
        DESTROY(RENDER_PASS, RenderPass);
        DESTROY(SEMAPHORE, Semaphore);
        DESTROY(SHADER_MODULE, ShaderModule);
    case VK_OBJECT_TYPE_DEVICE_MEMORY:
        vkFreeMemory(device, (VkDeviceMemory)handle, NULL);
        break;
    default:
        sample_fail("cannot destroy an object of type %d", type);
    }
#undef DESTROY
}

void fixture_print_counts(const struct fixture *fixture)
{
    const uint32_t *counts = fixture->counts.data;
    printf("%u %u %u %u\n", counts[KERNEL_FIRST], counts[KERNEL_SECOND], counts[KERNEL_BLOCKED],
           counts[KERNEL_SLOW]);
}

void fixture_finish(struct fixture *fixture)
{
    SAMPLE_CHECK(vkDeviceWaitIdle(fixture->vk.device));
    fixture_print_counts(fixture);
    for (uint32_t i = fixture->owned_count; i--;)
        destroy(fixture->vk.device, fixture->owned[i].type, fixture->owned[i].handle);
    sample_bindings_destroy(&fixture->vk, &fixture->bindings);
    sample_buffer_destroy(&fixture->vk, &fixture->counts);
    sample_vk_finish(&fixture->vk);
}

void fixture_begin(VkCommandBuffer commands, VkCommandBufferUsageFlags usage)
{
    VkCommandBufferBeginInfo info = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO, NULL, usage, NULL};
    SAMPLE_CHECK(vkBeginCommandBuffer(commands, &info));
}

VkCommandBuffer fixture_begin_secondary(const struct fixture *fixture, VkCommandBufferUsageFlags usage,
                                        const VkCommandBufferInheritanceInfo *inheritance)
{
    VkCommandBufferInheritanceInfo nothing = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_INFO};
    VkCommandBufferBeginInfo info = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO, NULL, usage,
                                     inheritance ? inheritance : &nothing};
    VkCommandBuffer commands = sample_vk_allocate(&fixture->vk, VK_COMMAND_BUFFER_LEVEL_SECONDARY);
    SAMPLE_CHECK(vkBeginCommandBuffer(commands, &info));
    return commands;
}

/* As narrow as can be, so that it hides no barrier that the profiler lacks. */
VkCommandBuffer fixture_end(VkCommandBuffer commands)
{
    VkMemoryBarrier barrier = {VK_STRUCTURE_TYPE_MEMORY_BARRIER, NULL, VK_ACCESS_SHADER_WRITE_BIT,
                               VK_ACCESS_HOST_READ_BIT};
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, VK_PIPELINE_STAGE_HOST_BIT, 0, 1,
                         &barrier, 0, NULL, 0, NULL);
    SAMPLE_CHECK(vkEndCommandBuffer(commands));
    return commands;
}

void fixture_bind(const struct fixture *fixture, VkCommandBuffer commands, VkPipelineBindPoint point,
                  VkPipeline pipeline, enum kernel kernel)
{
    uint32_t constants[] = {kernel, kernel == KERNEL_SLOW ? SLOW_ROUNDS : 0};
    vkCmdBindPipeline(commands, point, pipeline);
    sample_bindings_bind(&fixture->bindings, commands, point);
    vkCmdPushConstants(commands, fixture->bindings.layout, VK_SHADER_STAGE_ALL, 0, sizeof constants,
                       constants);
}

void fixture_dispatch(const struct fixture *fixture, VkCommandBuffer commands, enum kernel kernel,
                      uint32_t count)
{
    fixture_bind(fixture, commands, VK_PIPELINE_BIND_POINT_COMPUTE, fixture->kernels[kernel], kernel);
    for (uint32_t i = 0; i < count; i++)
        vkCmdDispatch(commands, 1, 1, 1);
}

VkCommandBuffer fixture_record(const struct fixture *fixture, VkCommandBufferUsageFlags usage,
                               enum kernel kernel, uint32_t count)
{
    VkCommandBuffer commands = sample_vk_begin(&fixture->vk, usage);
    fixture_dispatch(fixture, commands, kernel, count);
    return fixture_end(commands);
}

void fixture_submit_batches(VkQueue queue, const struct fixture_batch *batches, uint32_t count)
{
    static const VkPipelineStageFlags everything = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
    VkTimelineSemaphoreSubmitInfo values[MAX_BATCHES];
    VkSubmitInfo infos[MAX_BATCHES];
    if (count > MAX_BATCHES)
        sample_fail("too many batches");
    for (uint32_t i = 0; i < count; i++) {
        const struct fixture_batch *batch = &batches[i];
        uint32_t waits = batch->wait ? 1 : 0, signals = batch->signal ? 1 : 0;
        values[i] = (VkTimelineSemaphoreSubmitInfo){
            .sType = VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO,
            .waitSemaphoreValueCount = waits,
            .pWaitSemaphoreValues = &batch->wait_value,
            .signalSemaphoreValueCount = signals,
            .pSignalSemaphoreValues = &batch->signal_value,
        };
        infos[i] = (VkSubmitInfo){
            .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
            .pNext = waits || signals ? &values[i] : NULL,
            .waitSemaphoreCount = waits,
            .pWaitSemaphores = &batch->wait,
            .pWaitDstStageMask = &everything,
            .commandBufferCount = batch->count,
            .pCommandBuffers = batch->buffers,
            .signalSemaphoreCount = signals,
            .pSignalSemaphores = &batch->signal,
        };
    }
    SAMPLE_CHECK(vkQueueSubmit(queue, count, infos, VK_NULL_HANDLE));
}

void fixture_submit(VkQueue queue, VkCommandBuffer commands)
{
    fixture_submit_batches(queue, &(struct fixture_batch){.buffers = &commands, .count = 1}, 1);
}

VkSemaphore fixture_timeline(struct fixture *fixture)
{
    VkSemaphoreTypeCreateInfo type = {VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO, NULL,
                                      VK_SEMAPHORE_TYPE_TIMELINE, 0};
    VkSemaphoreCreateInfo info = {VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO, &type, 0};
    VkSemaphore timeline;
    SAMPLE_CHECK(vkCreateSemaphore(fixture->vk.device, &info, NULL, &timeline));
    FIXTURE_OWN(fixture, SEMAPHORE, timeline);
    return timeline;
}

void fixture_signal(const struct fixture *fixture, VkSemaphore timeline, uint64_t value)
{
    VkSemaphoreSignalInfo info = {VK_STRUCTURE_TYPE_SEMAPHORE_SIGNAL_INFO, NULL, timeline, value};
    SAMPLE_CHECK(vkSignalSemaphore(fixture->vk.device, &info));
}

void fixture_wait(const struct fixture *fixture, VkSemaphore timeline, uint64_t value)
{
    VkSemaphoreWaitInfo info = {VK_STRUCTURE_TYPE_SEMAPHORE_WAIT_INFO, NULL, 0, 1, &timeline, &value};
    SAMPLE_CHECK(vkWaitSemaphores(fixture->vk.device, &info, UINT64_MAX));
}

VkQueryPool fixture_queries(struct fixture *fixture, VkQueryType type, uint32_t count)
{
    VkQueryPoolCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO, .queryType = type, .queryCount = count};
    if (type == VK_QUERY_TYPE_PIPELINE_STATISTICS)
        info.pipelineStatistics = VK_QUERY_PIPELINE_STATISTIC_COMPUTE_SHADER_INVOCATIONS_BIT;
    VkQueryPool pool;
    SAMPLE_CHECK(vkCreateQueryPool(fixture->vk.device, &info, NULL, &pool));
    FIXTURE_OWN(fixture, QUERY_POOL, pool);
    return pool;
}
