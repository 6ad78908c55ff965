/* A program that uses performance queries itself: rightly, or breaking the one rule that its argument names.
 */
#include "tests/vulkan/scenario.h"

#include <inttypes.h>

/* The fake device's numbers, in a family with graphics. */
enum {
    WORK = 0,
    BYTES = 4,
    CYCLES = 9,
    TILES = 10,
    COUNTERS
};

static struct fixture f;
static const char *fault;

static bool breaks(const char *rule)
{
    return strcmp(fault, rule) == 0;
}

/* Validation knows only the counters that the program has asked about. */
static void list_counters(void)
{
    VkPerformanceCounterKHR counters[COUNTERS];
    for (int i = 0; i < COUNTERS; i++)
        counters[i] = (VkPerformanceCounterKHR){.sType = VK_STRUCTURE_TYPE_PERFORMANCE_COUNTER_KHR};
    PFN_vkVoidFunction list = vkGetInstanceProcAddr(
        f.vk.instance, "vkEnumeratePhysicalDeviceQueueFamilyPerformanceQueryCountersKHR");
    SAMPLE_CHECK(((PFN_vkEnumeratePhysicalDeviceQueueFamilyPerformanceQueryCountersKHR)list)(
        f.vk.physical, 0, &(uint32_t){COUNTERS}, counters, NULL));
}

static void init(const char *argument)
{
    static const char *const extensions[] = {VK_KHR_PERFORMANCE_QUERY_EXTENSION_NAME, NULL};
    static VkPhysicalDevicePerformanceQueryFeaturesKHR features = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PERFORMANCE_QUERY_FEATURES_KHR};
    fault = argument;
    fixture_init(&f, &(struct sample_vk_options){.device_extensions = extensions,
                                                 .features = breaks("feature") ? NULL : &features});
    list_counters();
    VkAcquireProfilingLockInfoKHR lock = {VK_STRUCTURE_TYPE_ACQUIRE_PROFILING_LOCK_INFO_KHR,
                                          .timeout = UINT64_MAX};
    if (!breaks("no_lock"))
        SAMPLE_CHECK(FIXTURE_LOAD(&f, vkAcquireProfilingLockKHR)(f.vk.device, &lock));
}

static void finish(void)
{
    if (!breaks("early_unlock"))
        SAMPLE_CHECK(vkResetCommandPool(f.vk.device, f.vk.pool, 0));
    FIXTURE_LOAD(&f, vkReleaseProfilingLockKHR)(f.vk.device);
    fixture_finish(&f);
}

/* Of two queries, which are reset. */
static VkQueryPool create_pool(const uint32_t *counters, uint32_t count)
{
    VkQueryPoolPerformanceCreateInfoKHR chosen = {VK_STRUCTURE_TYPE_QUERY_POOL_PERFORMANCE_CREATE_INFO_KHR,
                                                  NULL, breaks("family"), count, counters};
    VkQueryPoolCreateInfo info = {VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO, &chosen, 0,
                                  VK_QUERY_TYPE_PERFORMANCE_QUERY_KHR,      2,       0};
    VkQueryPool pool;
    SAMPLE_CHECK(vkCreateQueryPool(f.vk.device, &info, NULL, &pool));
    FIXTURE_OWN(&f, QUERY_POOL, pool);
    VkCommandBuffer commands = sample_vk_begin(&f.vk, 0);
    vkCmdResetQueryPool(commands, pool, 0, breaks("no_reset") ? 1 : 2);
    sample_vk_submit(&f.vk, fixture_end(commands));
    return pool;
}

static void submit_pass(VkCommandBuffer commands, uint32_t index)
{
    VkPerformanceQuerySubmitInfoKHR pass = {VK_STRUCTURE_TYPE_PERFORMANCE_QUERY_SUBMIT_INFO_KHR, NULL, index};
    VkSubmitInfo info = {VK_STRUCTURE_TYPE_SUBMIT_INFO, &pass, .commandBufferCount = 1,
                         .pCommandBuffers = &commands};
    SAMPLE_CHECK(vkQueueSubmit(f.vk.queue, 1, &info, VK_NULL_HANDLE));
    SAMPLE_CHECK(vkQueueWaitIdle(f.vk.queue));
}

static VkPerformanceCounterResultKHR read_first(VkQueryPool pool)
{
    VkPerformanceCounterResultKHR value;
    SAMPLE_CHECK(vkGetQueryPoolResults(f.vk.device, pool, 0, 1, sizeof value, &value, sizeof value, 0));
    return value;
}

static void count_dispatches(VkCommandBuffer commands, VkQueryPool pool, uint32_t query, uint32_t count)
{
    vkCmdBeginQuery(commands, pool, query, 0);
    fixture_dispatch(&f, commands, KERNEL_FIRST, count);
    vkCmdEndQuery(commands, pool, query);
}

/* One query in a primary and one in its secondary, over two passes. */
static void command_scope(const char *argument)
{
    init(argument);
    const uint32_t counters[] = {WORK, breaks("counter") ? COUNTERS : BYTES};
    VkQueryPool pool = create_pool(counters, 2);
    VkCommandBuffer child = fixture_begin_secondary(&f, 0, NULL), commands = sample_vk_begin(&f.vk, 0);
    count_dispatches(child, breaks("two_pools") ? create_pool(counters, 2) : pool, 1, 3);
    SAMPLE_CHECK(vkEndCommandBuffer(child));
    if (breaks("reset_here") || breaks("reset_in_parent"))
        vkCmdResetQueryPool(commands, pool, breaks("reset_in_parent"), 1);
    if (breaks("nested") || breaks("across_secondary"))
        vkCmdBeginQuery(commands, pool, 0, 0);
    if (!breaks("across_secondary"))
        count_dispatches(commands, pool, 0, 2);
    vkCmdExecuteCommands(commands, 1, &child);
    if (breaks("copy"))
        vkCmdCopyQueryPoolResults(commands, pool, 0, 1, f.counts.handle, 0, 16, 0);
    submit_pass(fixture_end(commands), 0);
    if (!breaks("missing_pass"))
        submit_pass(commands, breaks("pass_index") ? 2 : 1);
    VkPerformanceCounterResultKHR values[2][2] = {0};
    VkQueryResultFlags flags = (breaks("wide") ? VK_QUERY_RESULT_64_BIT : 0) |
                               (breaks("availability") ? VK_QUERY_RESULT_WITH_AVAILABILITY_BIT : 0);
    SAMPLE_CHECK(vkGetQueryPoolResults(f.vk.device, pool, 0, breaks("two_pools") ? 1 : 2,
                                       sizeof values - breaks("size"), values,
                                       breaks("stride") ? sizeof **values : sizeof *values, flags));
    for (int i = 0; i < 2; i++)
        printf("%" PRIu64 " %" PRIu64 "\n", values[i][0].uint64, values[i][1].uint64);
    finish();
}

static void pass_scope(const char *argument)
{
    init(argument);
    fixture_init_target(&f);
    VkPipeline pipeline = fixture_graphics(&f, KERNEL_FIRST, VK_NULL_HANDLE, 0, 0);
    VkQueryPool pool = create_pool(&(uint32_t){TILES}, 1);
    VkCommandBuffer commands = sample_vk_begin(&f.vk, 0);
    if (!breaks("begin_inside"))
        vkCmdBeginQuery(commands, pool, 0, 0);
    fixture_begin_rendering(&f, commands, 0, 0);
    if (breaks("begin_inside"))
        vkCmdBeginQuery(commands, pool, 0, 0);
    fixture_draw(&f, commands, pipeline, KERNEL_FIRST, 2);
    if (breaks("end_inside"))
        vkCmdEndQuery(commands, pool, 0);
    vkCmdEndRendering(commands);
    if (!breaks("no_end"))
        vkCmdEndQuery(commands, pool, 0);
    submit_pass(fixture_end(commands), 0);
    printf("%u\n", read_first(pool).uint32);
    finish();
}

static void buffer_scope(const char *argument)
{
    init(argument);
    VkQueryPool pool = create_pool(&(uint32_t){CYCLES}, 1),
                stamps = fixture_queries(&f, VK_QUERY_TYPE_TIMESTAMP, 1);
    VkCommandBuffer commands = sample_vk_begin(&f.vk, 0);
    if (breaks("not_first"))
        vkCmdResetQueryPool(commands, stamps, 0, 1);
    count_dispatches(commands, pool, 0, 2);
    if (breaks("not_last"))
        vkCmdWriteTimestamp(commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, stamps, 0);
    SAMPLE_CHECK(vkEndCommandBuffer(commands));
    submit_pass(commands, 0);
    sample_vk_submit(&f.vk, fixture_end(sample_vk_begin(&f.vk, 0)));
    printf("%" PRIu64 "\n", read_first(pool).uint64);
    finish();
}

static void shader_statistics(const char *argument)
{
    static const char *const extensions[] = {VK_KHR_PIPELINE_EXECUTABLE_PROPERTIES_EXTENSION_NAME, NULL};
    VkPhysicalDevicePipelineExecutablePropertiesFeaturesKHR features = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PIPELINE_EXECUTABLE_PROPERTIES_FEATURES_KHR};
    fault = argument;
    fixture_init(&f, &(struct sample_vk_options){.device_extensions = extensions,
                                                 .features = breaks("feature") ? NULL : &features});
    VkPipelineExecutableInfoKHR info = {VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_INFO_KHR, NULL,
                                        f.kernels[KERNEL_FIRST], 0};
    SAMPLE_CHECK(
        FIXTURE_LOAD(&f, vkGetPipelineExecutableStatisticsKHR)(f.vk.device, &info, &(uint32_t){0}, NULL));
    fixture_finish(&f);
}

SCENARIO_MAIN(SCENARIO(command_scope), SCENARIO(pass_scope), SCENARIO(buffer_scope),
              SCENARIO(shader_statistics))
