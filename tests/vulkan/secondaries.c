/* Secondary command buffers. */
#include "tests/vulkan/nested.h"

#define SIMULTANEOUS VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT

static struct fixture f;

static VkCommandBuffer ended(VkCommandBuffer commands)
{
    SAMPLE_CHECK(vkEndCommandBuffer(commands));
    return commands;
}

static VkCommandBuffer dispatches(VkCommandBufferUsageFlags usage, enum kernel kernel, uint32_t count)
{
    VkCommandBuffer commands = fixture_begin_secondary(&f, usage, NULL);
    fixture_dispatch(&f, commands, kernel, count);
    return ended(commands);
}

static VkCommandBuffer draws(VkCommandBufferUsageFlags usage, enum kernel kernel, uint32_t count)
{
    VkCommandBuffer commands = fixture_continue_rendering(&f, usage, 0, 0);
    fixture_draw(&f, commands, fixture_graphics(&f, kernel, VK_NULL_HANDLE, 0, 0), kernel, count);
    return ended(commands);
}

static VkCommandBuffer executing(VkCommandBuffer parent, const VkCommandBuffer *children, uint32_t count)
{
    vkCmdExecuteCommands(parent, count, children);
    return parent;
}

/* One secondary outlives ten recordings of its primary. The argument is a minor version of Vulkan. */
static void reused(const char *argument)
{
    fixture_init(&f, &(struct sample_vk_options){
                         .api_version = VK_MAKE_API_VERSION(0, 1, sample_parse_count(argument), 0)});
    VkCommandBuffer child = dispatches(0, KERNEL_SECOND, 2);
    VkCommandBuffer parent = sample_vk_allocate(&f.vk, VK_COMMAND_BUFFER_LEVEL_PRIMARY);
    for (int i = 0; i < 10; i++) {
        fixture_begin(parent, 0);
        fixture_dispatch(&f, parent, KERNEL_FIRST, 1);
        vkCmdExecuteCommands(parent, 1, &child);
        fixture_dispatch(&f, parent, KERNEL_FIRST, 1);
        sample_vk_submit(&f.vk, fixture_end(parent));
        sample_vk_submit(&f.vk, parent);
    }
    fixture_finish(&f);
}

/* In one call and in two, in one primary and in two, and with the primary itself repeated. */
static void executed_twice(const char *argument)
{
    (void)argument;
    fixture_init(&f, NULL);
    VkCommandBuffer again = dispatches(SIMULTANEOUS, KERNEL_FIRST, 2);
    VkCommandBuffer children[] = {again, dispatches(SIMULTANEOUS, KERNEL_SECOND, 1), again};
    VkCommandBuffer plain = executing(executing(sample_vk_begin(&f.vk, 0), children, 3), children, 1);
    VkCommandBuffer twice = fixture_end(executing(sample_vk_begin(&f.vk, SIMULTANEOUS), children, 3));
    VkCommandBuffer parents[] = {twice, fixture_end(plain), twice};
    for (int i = 0; i < 2; i++) {
        fixture_submit_batches(f.vk.queue, &(struct fixture_batch){.buffers = parents, .count = 3}, 1);
        SAMPLE_CHECK(vkQueueWaitIdle(f.vk.queue));
    }
    fixture_finish(&f);
}

static void in_pass(const char *argument)
{
    fixture_init(&f, NULL);
    fixture_init_target(&f);
    bool repeats = strcmp(argument, "simultaneous") == 0;
    VkCommandBuffer children[] = {draws(repeats ? SIMULTANEOUS : 0, KERNEL_FIRST, 2), VK_NULL_HANDLE};
    children[1] = repeats ? children[0] : draws(0, KERNEL_FIRST, 2);
    VkCommandBuffer parent = sample_vk_begin(&f.vk, 0);
    fixture_begin_rendering(&f, parent, VK_RENDERING_CONTENTS_SECONDARY_COMMAND_BUFFERS_BIT, 0);
    vkCmdEndRendering(executing(parent, children, 2));
    sample_vk_submit(&f.vk, fixture_end(parent));
    sample_vk_submit(&f.vk, parent);
    fixture_finish(&f);
}

/* Both primaries of a suspended pass run the same secondary, on either side of it. */
static void around_suspension(const char *argument)
{
    (void)argument;
    fixture_init(&f, NULL);
    fixture_init_target(&f);
    VkCommandBuffer child = dispatches(SIMULTANEOUS, KERNEL_FIRST, 2);
    VkCommandBuffer parents[] = {sample_vk_begin(&f.vk, 0), sample_vk_begin(&f.vk, 0)};
    fixture_begin_rendering(&f, executing(parents[0], &child, 1), VK_RENDERING_SUSPENDING_BIT, 0);
    vkCmdEndRendering(parents[0]);
    ended(parents[0]);
    fixture_begin_rendering(&f, parents[1], VK_RENDERING_RESUMING_BIT, 0);
    vkCmdEndRendering(parents[1]);
    fixture_end(executing(parents[1], &child, 1));
    fixture_submit_batches(f.vk.queue, &(struct fixture_batch){.buffers = parents, .count = 2}, 1);
    fixture_finish(&f);
}

/* The innermost runs directly and through a secondary that is not itself for simultaneous use; with the
 * argument "twice", it runs twice in there. */
static void nested(const char *argument)
{
    scenario_require(nested_init(&f), "nested command buffers, or the headers do");
    VkCommandBuffer inner = dispatches(SIMULTANEOUS, KERNEL_FIRST, 1);
    VkCommandBuffer middle = fixture_begin_secondary(&f, 0, NULL);
    fixture_dispatch(&f, middle, KERNEL_SECOND, 1);
    ended(executing(middle, (VkCommandBuffer[]){inner, inner}, strcmp(argument, "twice") == 0 ? 2 : 1));
    VkCommandBuffer children[] = {inner, middle, inner};
    sample_vk_submit(&f.vk, fixture_end(executing(sample_vk_begin(&f.vk, 0), children, 3)));
    fixture_finish(&f);
}

/* For a run without the profiler. */
static void own_stamp_pending_twice(const char *argument)
{
    (void)argument;
    fixture_init(&f, NULL);
    VkQueryPool pool = fixture_queries(&f, VK_QUERY_TYPE_TIMESTAMP, 1);
    VkCommandBuffer child = fixture_begin_secondary(&f, SIMULTANEOUS, NULL);
    vkCmdResetQueryPool(child, pool, 0, 1);
    vkCmdWriteTimestamp(child, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, pool, 0);
    ended(child);
    VkCommandBuffer parent = fixture_end(executing(sample_vk_begin(&f.vk, SIMULTANEOUS), &child, 1));
    struct fixture_batch batch = {.buffers = &parent, .count = 1};
    fixture_submit_batches(f.vk.queue, (struct fixture_batch[]){batch, batch}, 2);
    fixture_finish(&f);
}

SCENARIO_MAIN(SCENARIO(reused), SCENARIO(executed_twice), SCENARIO(in_pass), SCENARIO(around_suspension),
              SCENARIO(nested), SCENARIO(own_stamp_pending_twice))
