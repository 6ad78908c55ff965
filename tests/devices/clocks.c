/* Work whose true times a test can compare with the records. */
#include "tests/vulkan/scenario.h"

#include <inttypes.h>
#include <unistd.h>

/* A long dispatch, a barrier and a short one, with four timestamps. The host's times around each round go to
 * stderr. */
static void run_rounds(uint32_t count, uint32_t pause_us)
{
    struct fixture fixture;
    fixture_init(&fixture, NULL);
    VkCommandBuffer commands = sample_vk_begin(&fixture.vk, 0);
    fixture_dispatch(&fixture, commands, KERNEL_SLOW, 1);
    sample_vk_barrier(commands);
    fixture_dispatch(&fixture, commands, KERNEL_FIRST, 1);
    fixture_end(commands);
    for (uint32_t i = 0; i < count; i++) {
        uint64_t before_ns = sample_clock_ns(CLOCK_MONOTONIC);
        sample_vk_submit(&fixture.vk, commands);
        fprintf(stderr, "round %" PRIu64 " %" PRIu64 "\n", before_ns, sample_clock_ns(CLOCK_MONOTONIC));
        usleep(pause_us);
    }
    fixture_finish(&fixture);
}

static void rounds(const char *count)
{
    run_rounds(sample_parse_count(count), 10000);
}

static void idle_between(const char *pause_ms)
{
    run_rounds(2, sample_parse_count(pause_ms) * 1000);
}

/* Of an extension that is newer than some headers. Both commands take a struct with only a type. */
static void switch_per_tile(const struct fixture *fixture, VkCommandBuffer commands, const char *name,
                            int type)
{
    typedef void VKAPI_PTR command(VkCommandBuffer commands, const void *info);
    ((command *)vkGetDeviceProcAddr(fixture->vk.device, name))(
        commands, &(VkBaseInStructure){(VkStructureType)type, NULL});
}

/* Two draws; with an argument, that many more between them, under per-tile execution. */
static void draws(const char *per_tile)
{
    struct fixture fixture;
    fixture_init(&fixture, NULL);
    fixture_init_target(&fixture);
    VkPipeline pipeline = fixture_graphics(&fixture, KERNEL_FIRST, VK_NULL_HANDLE, 0, 0);
    VkCommandBuffer commands = sample_vk_begin(&fixture.vk, 0);
    fixture_begin_rendering(&fixture, commands, 0, 0);
    fixture_draw(&fixture, commands, pipeline, KERNEL_FIRST, 1);
    if (*per_tile) {
        switch_per_tile(&fixture, commands, "vkCmdBeginPerTileExecutionQCOM", 1000309003);
        fixture_draw(&fixture, commands, pipeline, KERNEL_FIRST, sample_parse_count(per_tile));
        switch_per_tile(&fixture, commands, "vkCmdEndPerTileExecutionQCOM", 1000309004);
    }
    fixture_draw(&fixture, commands, pipeline, KERNEL_FIRST, 1);
    vkCmdEndRendering(commands);
    sample_vk_submit(&fixture.vk, fixture_end(commands));
    fixture_finish(&fixture);
}

SCENARIO_MAIN(SCENARIO(rounds), SCENARIO(idle_between), SCENARIO(draws))
