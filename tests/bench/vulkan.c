/* Submits near-empty commands, and prints the CPU time in nanoseconds that this took on its own thread.
 *
 * With "floor" it times them by hand and keeps nothing: N + 1 stamps for a run of N commands, and one
 * reset and one host read per submit. */
#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

#include "samples/support/vk.h"

#include "empty.comp.h"
#include "empty.frag.h"
#include "empty.vert.h"

enum {
    SECONDARIES = 10,
    MAX_PER_SUBMIT = 10000,
    TARGET_SIZE = 16,
};

enum shape {
    DISPATCHES,
    RESUBMITTED,
    IN_SECONDARIES,
    DRAWS,
};

struct bench {
    enum shape shape;
    uint32_t per_submit;
    uint32_t stamp_count;
    struct sample_vk vk;
    struct sample_bindings bindings;
    struct sample_image target;
    VkPipeline pipeline;
    VkCommandBuffer primary, secondaries[SECONDARIES];
    VkQueryPool stamps; /* null unless this is the floor */
};

static enum shape parse_shape(const char *name)
{
    static const char *const names[] = {"dispatches", "resubmitted", "secondaries", "draws"};
    for (uint32_t i = 0; i < SAMPLE_COUNT(names); i++)
        if (strcmp(name, names[i]) == 0)
            return (enum shape)i;
    sample_fail("unknown shape '%s'", name);
}

static VkPipeline create_pipeline(const struct bench *bench)
{
    if (bench->shape != DRAWS)
        return sample_vk_compute_pipeline(&bench->vk, bench->bindings.layout, "empty",
                                          SAMPLE_SPIRV(empty_comp));
    struct sample_graphics_options options = {
        .name = "empty",
        .layout = bench->bindings.layout,
        .vertex = SAMPLE_SPIRV(empty_vert),
        .fragment = SAMPLE_SPIRV(empty_frag),
        .size = TARGET_SIZE,
    };
    return sample_vk_graphics_pipeline(&bench->vk, &options);
}

static void bench_init(struct bench *bench, bool floor)
{
    VkPhysicalDeviceVulkan13Features features = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES,
        .dynamicRendering = VK_TRUE,
    };
    struct sample_vk *vk = &bench->vk;
    sample_vk_init(vk, &(struct sample_vk_options){.features = &features});
    bench->bindings = sample_bindings_create(vk, NULL, 0);
    bench->target = sample_image_create(vk, TARGET_SIZE);
    bench->pipeline = create_pipeline(bench);
    bench->primary = sample_vk_allocate(vk, VK_COMMAND_BUFFER_LEVEL_PRIMARY);
    for (int i = 0; i < SECONDARIES; i++)
        bench->secondaries[i] = sample_vk_allocate(vk, VK_COMMAND_BUFFER_LEVEL_SECONDARY);

    bench->stamp_count = bench->per_submit + (bench->shape == IN_SECONDARIES ? SECONDARIES : 1);
    VkQueryPoolCreateInfo stamps = {
        .sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
        .queryType = VK_QUERY_TYPE_TIMESTAMP,
        .queryCount = bench->stamp_count,
    };
    if (floor)
        SAMPLE_CHECK(vkCreateQueryPool(vk->device, &stamps, NULL, &bench->stamps));
}

static void bench_finish(struct bench *bench)
{
    vkDestroyQueryPool(bench->vk.device, bench->stamps, NULL);
    vkDestroyPipeline(bench->vk.device, bench->pipeline, NULL);
    sample_image_destroy(&bench->vk, &bench->target);
    sample_bindings_destroy(&bench->vk, &bench->bindings);
    sample_vk_finish(&bench->vk);
}

static void begin(const struct bench *bench, VkCommandBuffer commands)
{
    VkCommandBufferInheritanceInfo nothing = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_INFO};
    VkCommandBufferBeginInfo info = {
        .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
        .flags = bench->shape == RESUBMITTED ? 0 : VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT,
        .pInheritanceInfo = commands == bench->primary ? NULL : &nothing,
    };
    SAMPLE_CHECK(vkBeginCommandBuffer(commands, &info));
}

static void stamp(const struct bench *bench, VkCommandBuffer commands, uint32_t slot)
{
    if (bench->stamps)
        vkCmdWriteTimestamp(commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, bench->stamps, slot);
}

static void record_run(const struct bench *bench, VkCommandBuffer commands, uint32_t count, uint32_t slot)
{
    bool draws = bench->shape == DRAWS;
    vkCmdBindPipeline(commands, draws ? VK_PIPELINE_BIND_POINT_GRAPHICS : VK_PIPELINE_BIND_POINT_COMPUTE,
                      bench->pipeline);
    stamp(bench, commands, slot);
    for (uint32_t i = 1; i <= count; i++) {
        if (draws)
            vkCmdDraw(commands, 3, 1, 0, 0);
        else
            vkCmdDispatch(commands, 1, 1, 1);
        stamp(bench, commands, slot + i);
    }
}

static void record_secondaries(const struct bench *bench)
{
    uint32_t each = bench->per_submit / SECONDARIES;
    for (uint32_t i = 0; i < SECONDARIES; i++) {
        begin(bench, bench->secondaries[i]);
        record_run(bench, bench->secondaries[i], each, i * (each + 1));
        SAMPLE_CHECK(vkEndCommandBuffer(bench->secondaries[i]));
    }
    vkCmdExecuteCommands(bench->primary, SECONDARIES, bench->secondaries);
}

static void record(const struct bench *bench)
{
    begin(bench, bench->primary);
    if (bench->stamps)
        vkCmdResetQueryPool(bench->primary, bench->stamps, 0, bench->stamp_count);
    if (bench->shape == IN_SECONDARIES) {
        record_secondaries(bench);
    } else if (bench->shape == DRAWS) {
        sample_image_begin_rendering(&bench->target, bench->primary);
        record_run(bench, bench->primary, bench->per_submit, 0);
        vkCmdEndRendering(bench->primary);
    } else {
        record_run(bench, bench->primary, bench->per_submit, 0);
    }
    SAMPLE_CHECK(vkEndCommandBuffer(bench->primary));
}

static void submit(const struct bench *bench)
{
    static uint64_t ticks[MAX_PER_SUBMIT + SECONDARIES];
    sample_vk_submit(&bench->vk, bench->primary);
    if (bench->stamps)
        SAMPLE_CHECK(vkGetQueryPoolResults(bench->vk.device, bench->stamps, 0, bench->stamp_count,
                                           sizeof(ticks), ticks, sizeof(ticks[0]),
                                           VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT));
}

int main(int argc, char **argv)
{
    if (argc != 5)
        sample_fail(
            "usage: bench-vulkan dispatches|resubmitted|secondaries|draws PER-SUBMIT SUBMITS bare|floor");
    struct bench bench = {.shape = parse_shape(argv[1]), .per_submit = sample_parse_count(argv[2])};
    uint32_t submits = sample_parse_count(argv[3]);
    if (bench.per_submit > MAX_PER_SUBMIT ||
        (bench.shape == IN_SECONDARIES && bench.per_submit % SECONDARIES))
        sample_fail("at most %d commands a submit, split evenly among any %d secondaries", MAX_PER_SUBMIT,
                    SECONDARIES);
    bench_init(&bench, strcmp(argv[4], "floor") == 0);

    uint64_t start_ns = sample_clock_ns(CLOCK_THREAD_CPUTIME_ID);
    for (uint32_t i = 0; i < submits; i++) {
        if (i == 0 || bench.shape != RESUBMITTED)
            record(&bench);
        submit(&bench);
    }
    printf("thread_ns %" PRIu64 "\n", sample_clock_ns(CLOCK_THREAD_CPUTIME_ID) - start_ns);

    bench_finish(&bench);
    return 0;
}
