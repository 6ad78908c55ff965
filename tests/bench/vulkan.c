/* Records and submits near-empty commands.
 *
 * With "floor" it times them by hand and keeps nothing: N + 1 stamps for a run of N commands, and one
 * reset and one host read per submit. "statistics" adds a pipeline statistics query for each command. */
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

#include "samples/support/vk.h"
#include "tests/bench/threads.h"

#include "empty.comp.h"
#include "empty.frag.h"
#include "empty.vert.h"

enum {
    SECONDARIES = 10,
    MAX_PER_SUBMIT = 10000,
    MAX_OBJECTS = 10000,
    TARGET_SIZE = 16,
};

/* The last three take turns with COUNT pipelines, command buffers or threads. */
enum shape {
    DISPATCHES,
    RESUBMITTED,
    IN_SECONDARIES,
    DRAWS,
    PIPELINES,
    BUFFERS,
    RECORDING, /* never submits, as one queue would make the threads wait for each other */
};

static struct {
    enum shape shape;
    uint32_t per_submit, submits, count, stamp_count;
    struct sample_vk vk;
    struct sample_bindings bindings;
    struct sample_image target;
    uint32_t pipeline_count, turns;
    VkPipeline pipelines[MAX_OBJECTS];
    VkCommandPool pools[BENCH_MAX_THREADS];
    VkCommandBuffer primaries[MAX_OBJECTS], secondaries[SECONDARIES];
    VkQueryPool stamps, statistics; /* null unless the mode has them */
} bench;

static enum shape parse_shape(const char *name)
{
    static const char *const names[] = {"dispatches", "resubmitted", "secondaries", "draws",
                                        "pipelines",  "buffers",     "recording"};
    for (uint32_t i = 0; i < SAMPLE_COUNT(names); i++)
        if (strcmp(name, names[i]) == 0)
            return (enum shape)i;
    sample_fail("unknown shape '%s'", name);
}

static VkPipeline create_pipeline(uint32_t number)
{
    char name[32];
    snprintf(name, sizeof name, "empty_%u", number);
    if (bench.shape != DRAWS)
        return sample_vk_compute_pipeline(&bench.vk, bench.bindings.layout, name, SAMPLE_SPIRV(empty_comp));
    struct sample_graphics_options options = {
        .name = name,
        .layout = bench.bindings.layout,
        .vertex = SAMPLE_SPIRV(empty_vert),
        .fragment = SAMPLE_SPIRV(empty_frag),
        .size = TARGET_SIZE,
    };
    return sample_vk_graphics_pipeline(&bench.vk, &options);
}

static VkQueryPool create_queries(VkQueryType type, uint32_t count)
{
    VkQueryPoolCreateInfo info = {
        VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO, .queryType = type, .queryCount = count,
        .pipelineStatistics = VK_QUERY_PIPELINE_STATISTIC_COMPUTE_SHADER_INVOCATIONS_BIT};
    VkQueryPool pool;
    SAMPLE_CHECK(vkCreateQueryPool(bench.vk.device, &info, NULL, &pool));
    return pool;
}

static void create_buffers(void)
{
    for (uint32_t i = 0; i < bench.count; i++) {
        struct sample_vk own = bench.vk;
        VkCommandPoolCreateInfo info = {VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, NULL,
                                        VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT, own.family};
        if (bench.shape == RECORDING) {
            SAMPLE_CHECK(vkCreateCommandPool(own.device, &info, NULL, &bench.pools[i]));
            own.pool = bench.pools[i];
        }
        if (i == 0 || bench.shape != PIPELINES)
            bench.primaries[i] = sample_vk_allocate(&own, VK_COMMAND_BUFFER_LEVEL_PRIMARY);
    }
    for (int i = 0; i < SECONDARIES; i++)
        bench.secondaries[i] = sample_vk_allocate(&bench.vk, VK_COMMAND_BUFFER_LEVEL_SECONDARY);
}

static void start(const char *mode)
{
    bool counts = strcmp(mode, "statistics") == 0;
    VkPhysicalDeviceVulkan13Features features = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES,
        .dynamicRendering = VK_TRUE,
    };
    sample_vk_init(&bench.vk, &(struct sample_vk_options){.features = &features,
                                                          .core_features = &(VkPhysicalDeviceFeatures){
                                                              .pipelineStatisticsQuery = counts}});
    bench.bindings = sample_bindings_create(&bench.vk, NULL, 0);
    bench.target = sample_image_create(&bench.vk, TARGET_SIZE);
    bench.pipeline_count = bench.shape == PIPELINES ? bench.count : 1;
    for (uint32_t i = 0; i < bench.pipeline_count; i++)
        bench.pipelines[i] = create_pipeline(i);
    create_buffers();
    bench.stamp_count = bench.per_submit + (bench.shape == IN_SECONDARIES ? SECONDARIES : 1);
    if (counts || strcmp(mode, "floor") == 0)
        bench.stamps = create_queries(VK_QUERY_TYPE_TIMESTAMP, bench.stamp_count);
    if (counts)
        bench.statistics = create_queries(VK_QUERY_TYPE_PIPELINE_STATISTICS, bench.per_submit);
}

static void finish(void)
{
    VkDevice device = bench.vk.device;
    vkDestroyQueryPool(device, bench.stamps, NULL);
    vkDestroyQueryPool(device, bench.statistics, NULL);
    for (uint32_t i = 0; i < BENCH_MAX_THREADS; i++)
        vkDestroyCommandPool(device, bench.pools[i], NULL);
    for (uint32_t i = 0; i < bench.pipeline_count; i++)
        vkDestroyPipeline(device, bench.pipelines[i], NULL);
    sample_image_destroy(&bench.vk, &bench.target);
    sample_bindings_destroy(&bench.vk, &bench.bindings);
    sample_vk_finish(&bench.vk);
}

static void begin(VkCommandBuffer commands, bool is_secondary)
{
    VkCommandBufferInheritanceInfo nothing = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_INFO};
    VkCommandBufferBeginInfo info = {
        .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
        .flags = bench.shape == RESUBMITTED ? 0 : VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT,
        .pInheritanceInfo = is_secondary ? &nothing : NULL,
    };
    SAMPLE_CHECK(vkBeginCommandBuffer(commands, &info));
}

static void stamp(VkCommandBuffer commands, uint32_t slot)
{
    if (bench.stamps)
        vkCmdWriteTimestamp(commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, bench.stamps, slot);
}

/* A few hundred take turns at a time: with over 1,024 in use, lavapipe compiles for every dispatch. */
static VkPipeline next_pipeline(void)
{
    enum {
        AT_A_TIME = 500,
        TURNS = 100
    };
    uint32_t turn = bench.turns++;
    return bench
        .pipelines[(turn / (AT_A_TIME * TURNS) * AT_A_TIME + turn % AT_A_TIME) % bench.pipeline_count];
}

static void record_run(VkCommandBuffer commands, uint32_t count, uint32_t slot)
{
    bool draws = bench.shape == DRAWS;
    vkCmdBindPipeline(commands, draws ? VK_PIPELINE_BIND_POINT_GRAPHICS : VK_PIPELINE_BIND_POINT_COMPUTE,
                      bench.pipelines[0]);
    stamp(commands, slot);
    for (uint32_t i = 0; i < count; i++) {
        if (bench.shape == PIPELINES)
            vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, next_pipeline());
        if (bench.statistics)
            vkCmdBeginQuery(commands, bench.statistics, i, 0);
        if (draws)
            vkCmdDraw(commands, 3, 1, 0, 0);
        else
            vkCmdDispatch(commands, 1, 1, 1);
        if (bench.statistics)
            vkCmdEndQuery(commands, bench.statistics, i);
        stamp(commands, slot + i + 1);
    }
}

static void record_secondaries(VkCommandBuffer primary)
{
    uint32_t each = bench.per_submit / SECONDARIES;
    for (uint32_t i = 0; i < SECONDARIES; i++) {
        begin(bench.secondaries[i], true);
        record_run(bench.secondaries[i], each, i * (each + 1));
        SAMPLE_CHECK(vkEndCommandBuffer(bench.secondaries[i]));
    }
    vkCmdExecuteCommands(primary, SECONDARIES, bench.secondaries);
}

static void record(VkCommandBuffer primary)
{
    begin(primary, false);
    if (bench.stamps)
        vkCmdResetQueryPool(primary, bench.stamps, 0, bench.stamp_count);
    if (bench.statistics)
        vkCmdResetQueryPool(primary, bench.statistics, 0, bench.per_submit);
    if (bench.shape == IN_SECONDARIES) {
        record_secondaries(primary);
    } else if (bench.shape == DRAWS) {
        sample_image_begin_rendering(&bench.target, primary);
        record_run(primary, bench.per_submit, 0);
        vkCmdEndRendering(primary);
    } else {
        record_run(primary, bench.per_submit, 0);
    }
    SAMPLE_CHECK(vkEndCommandBuffer(primary));
}

static void read_queries(VkQueryPool pool, uint32_t count)
{
    static uint64_t values[MAX_PER_SUBMIT + SECONDARIES];
    if (pool)
        SAMPLE_CHECK(vkGetQueryPoolResults(bench.vk.device, pool, 0, count, sizeof values, values,
                                           sizeof *values,
                                           VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT));
}

static void loop(uint32_t thread)
{
    for (uint32_t i = 0; i < bench.submits; i++) {
        VkCommandBuffer primary = bench.primaries[bench.shape == BUFFERS ? i % bench.count : thread];
        if (i == 0 || bench.shape != RESUBMITTED)
            record(primary);
        if (bench.shape == RECORDING)
            continue;
        sample_vk_submit(&bench.vk, primary);
        read_queries(bench.stamps, bench.stamp_count);
        read_queries(bench.statistics, bench.per_submit);
    }
}

int main(int argc, char **argv)
{
    if (argc != 6)
        sample_fail(
            "usage: bench-vulkan dispatches|resubmitted|secondaries|draws|pipelines|buffers|recording "
            "PER-SUBMIT SUBMITS COUNT bare|floor|statistics");
    bench.shape = parse_shape(argv[1]);
    bench.per_submit = sample_parse_count(argv[2]);
    bench.submits = sample_parse_count(argv[3]);
    bench.count = sample_parse_count(argv[4]);
    if (bench.per_submit > MAX_PER_SUBMIT ||
        (bench.shape == IN_SECONDARIES && bench.per_submit % SECONDARIES))
        sample_fail("at most %d commands a submit, split evenly among any %d secondaries", MAX_PER_SUBMIT,
                    SECONDARIES);
    if (bench.count > (bench.shape == RECORDING ? BENCH_MAX_THREADS : MAX_OBJECTS))
        sample_fail("at most %d threads, or %d pipelines or buffers", BENCH_MAX_THREADS, MAX_OBJECTS);
    start(argv[5]);
    bench_run_threads(bench.shape == RECORDING ? bench.count : 1, loop);
    finish();
    return 0;
}
