/* Dispatches and draws whose pipeline statistics are known. */
#include "tests/vulkan/scenario.h"

#include "sixteen.comp.h"

static struct fixture f;
static VkPipeline sixteen;

static void start(const struct sample_vk_options *options)
{
    fixture_init(&f, options);
    sixteen = sample_vk_compute_pipeline(&f.vk, f.bindings.layout, "sixteen", SAMPLE_SPIRV(sixteen_comp));
    FIXTURE_OWN(&f, PIPELINE, sixteen);
}

static void dispatch(VkCommandBuffer commands, uint32_t groups)
{
    fixture_bind(&f, commands, VK_PIPELINE_BIND_POINT_COMPUTE, sixteen, KERNEL_FIRST);
    vkCmdDispatch(commands, groups, 1, 1);
}

/* The program does not enable statistics. The argument says how it names its features. */
static void resubmitted(const char *argument)
{
    VkPhysicalDeviceFeatures2 features = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2};
    start(&(struct sample_vk_options){.api_version = VK_API_VERSION_1_1,
                                      .features = strcmp(argument, "chain") ? NULL : &features,
                                      .core_features = strcmp(argument, "core") ? NULL : &features.features});
    VkCommandBuffer commands = sample_vk_begin(&f.vk, 0);
    dispatch(commands, 128);
    dispatch(commands, 3);
    fixture_end(commands);
    for (int i = 0; i < 3; i++)
        sample_vk_submit(&f.vk, commands);
    if (features.features.pipelineStatisticsQuery)
        sample_fail("the program's features were changed");
    fixture_finish(&f);
}

/* More queries than one range holds. */
static void many(const char *argument)
{
    start(NULL);
    VkCommandBuffer commands = sample_vk_begin(&f.vk, 0);
    for (uint32_t i = 0; i < sample_parse_count(argument); i++)
        dispatch(commands, i % 7 + 1);
    sample_vk_submit(&f.vk, fixture_end(commands));
    fixture_finish(&f);
}

/* The argument is a view mask. Draw n has n instances, and a dispatch comes before each pass. */
static void draws(const char *argument)
{
    uint32_t view_mask = (uint32_t)strtoul(argument, NULL, 10);
    start(NULL);
    fixture_init_target(&f);
    VkPipeline pipeline = fixture_graphics(&f, KERNEL_SECOND, VK_NULL_HANDLE, 0, view_mask);
    VkCommandBuffer commands = sample_vk_begin(&f.vk, 0);
    for (uint32_t instances = 1; instances <= 4; instances += 2) {
        dispatch(commands, instances);
        fixture_begin_rendering(&f, commands, 0, view_mask);
        fixture_draw(&f, commands, pipeline, KERNEL_SECOND, 0);
        vkCmdDraw(commands, 3, instances, 0, 0);
        vkCmdDraw(commands, 3, instances + 1, 0, 0);
        vkCmdEndRendering(commands);
    }
    sample_vk_submit(&f.vk, fixture_end(commands));
    fixture_finish(&f);
}

/* Dispatches of 1 to 4 groups: before the program's query, inside it, in a secondary that may inherit it, and
 * inside a query of another type. */
static void own_queries(const char *argument)
{
    (void)argument;
    start(NULL);
    fixture_init_target(&f);
    VkQueryPool statistics = fixture_queries(&f, VK_QUERY_TYPE_PIPELINE_STATISTICS, 1);
    VkQueryPool occlusion = fixture_queries(&f, VK_QUERY_TYPE_OCCLUSION, 1);
    VkCommandBuffer child = fixture_begin_secondary(
        &f, 0,
        &(VkCommandBufferInheritanceInfo){.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_INFO,
                                          .pipelineStatistics =
                                              VK_QUERY_PIPELINE_STATISTIC_COMPUTE_SHADER_INVOCATIONS_BIT});
    dispatch(child, 3);
    SAMPLE_CHECK(vkEndCommandBuffer(child));

    VkCommandBuffer commands = sample_vk_begin(&f.vk, 0);
    vkCmdResetQueryPool(commands, statistics, 0, 1);
    vkCmdResetQueryPool(commands, occlusion, 0, 1);
    /* Lavapipe 22.3 crashes on these queries unless both kinds of pipeline are bound. */
    fixture_draw(&f, commands, fixture_graphics(&f, KERNEL_SECOND, VK_NULL_HANDLE, 0, 0), KERNEL_SECOND, 0);
    dispatch(commands, 1);
    vkCmdBeginQuery(commands, statistics, 0, 0);
    dispatch(commands, 2);
    vkCmdEndQuery(commands, statistics, 0);
    vkCmdExecuteCommands(commands, 1, &child);
    vkCmdBeginQuery(commands, occlusion, 0, 0);
    dispatch(commands, 4);
    vkCmdEndQuery(commands, occlusion, 0);
    sample_vk_submit(&f.vk, fixture_end(commands));
    uint32_t invocations;
    SAMPLE_CHECK(vkGetQueryPoolResults(f.vk.device, statistics, 0, 1, sizeof invocations, &invocations,
                                       sizeof invocations, VK_QUERY_RESULT_WAIT_BIT));
    printf("%u\n", invocations);
    fixture_finish(&f);
}

SCENARIO_MAIN(SCENARIO(resubmitted), SCENARIO(many), SCENARIO(draws), SCENARIO(own_queries))
