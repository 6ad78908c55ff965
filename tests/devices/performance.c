/* Commands that each do a different amount of work, so that a counter on the wrong one shows. */
#include "tests/vulkan/scenario.h"

enum {
    SUBMISSIONS = 5
};

static struct fixture f;
static uint32_t commands_recorded;

/* The program's Nth dispatch, from 1, has N workgroups. */
static void dispatch(VkCommandBuffer commands, enum kernel kernel)
{
    fixture_dispatch(&f, commands, kernel, 0);
    vkCmdDispatch(commands, ++commands_recorded, 1, 1);
}

/* Its Nth draw has N triangles. */
static void draw(VkCommandBuffer commands, VkPipeline pipeline)
{
    fixture_draw(&f, commands, pipeline, KERNEL_FIRST, 0);
    vkCmdDraw(commands, 3, ++commands_recorded, 0, 0);
}

static VkCommandBuffer record_pair(VkCommandBuffer commands, VkCommandBufferUsageFlags usage)
{
    fixture_begin(commands, usage);
    dispatch(commands, KERNEL_FIRST);
    dispatch(commands, KERNEL_SECOND);
    return fixture_end(commands);
}

static VkCommandBuffer primary(void)
{
    return sample_vk_allocate(&f.vk, VK_COMMAND_BUFFER_LEVEL_PRIMARY);
}

static void record_again_and_again(const char *recordings)
{
    VkCommandBuffer commands = primary();
    for (uint32_t i = sample_parse_count(recordings); i > 0; i--)
        sample_vk_submit(&f.vk, record_pair(commands, VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT));
    fixture_finish(&f);
}

static void dispatches(const char *recordings)
{
    fixture_init(&f, NULL);
    record_again_and_again(recordings);
}

static void second_family(const char *recordings)
{
    VkDeviceQueueCreateInfo queue = {VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, NULL, 0, 1, 1, &(float){1}};
    fixture_init(&f, &(struct sample_vk_options){.queues = &queue, .queue_count = 1});
    record_again_and_again(recordings);
}

/* Eight recordings in one batch. */
static void together(const char *unused)
{
    (void)unused;
    fixture_init(&f, NULL);
    VkCommandBuffer buffers[8];
    for (uint32_t i = 0; i < SAMPLE_COUNT(buffers); i++)
        buffers[i] = record_pair(primary(), 0);
    fixture_submit_batches(f.vk.queue,
                           &(struct fixture_batch){.buffers = buffers, .count = SAMPLE_COUNT(buffers)}, 1);
    fixture_finish(&f);
}

static void resubmitted(const char *second_call)
{
    fixture_init(&f, NULL);
    VkCommandBuffer commands = record_pair(primary(), 0);
    for (int i = 0; i < SUBMISSIONS; i++)
        (*second_call ? sample_vk_submit2 : sample_vk_submit)(&f.vk, commands);
    fixture_finish(&f);
}

/* One long recording, and an ordinary one after the first is freed. */
static void crowded(const char *count)
{
    fixture_init(&f, NULL);
    VkCommandBuffer commands = fixture_record(&f, 0, KERNEL_FIRST, sample_parse_count(count));
    sample_vk_submit(&f.vk, commands);
    vkFreeCommandBuffers(f.vk.device, f.vk.pool, 1, &commands);
    SAMPLE_CHECK(vkDeviceWaitIdle(f.vk.device));
    sample_vk_submit(&f.vk, record_pair(primary(), 0));
    fixture_finish(&f);
}

/* One recording twice in a batch, and then an ordinary one. */
static void simultaneous(const char *unused)
{
    (void)unused;
    fixture_init(&f, NULL);
    VkCommandBuffer commands = record_pair(primary(), VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT);
    VkCommandBuffer twice[] = {commands, commands};
    fixture_submit_batches(f.vk.queue, &(struct fixture_batch){.buffers = twice, .count = 2}, 1);
    sample_vk_submit(&f.vk, record_pair(primary(), 0));
    fixture_finish(&f);
}

/* Dispatch 1 is in a secondary, which each primary runs between two of its own. Each is submitted twice. */
static void secondaries(const char *recordings)
{
    fixture_init(&f, NULL);
    VkCommandBuffer child = fixture_begin_secondary(&f, 0, NULL), commands = primary();
    dispatch(child, KERNEL_SECOND);
    SAMPLE_CHECK(vkEndCommandBuffer(child));
    for (uint32_t i = sample_parse_count(recordings); i > 0; i--) {
        fixture_begin(commands, 0);
        dispatch(commands, KERNEL_FIRST);
        vkCmdExecuteCommands(commands, 1, &child);
        dispatch(commands, KERNEL_FIRST);
        sample_vk_submit(&f.vk, fixture_end(commands));
        sample_vk_submit(&f.vk, commands);
    }
    fixture_finish(&f);
}

/* Each recording has two render passes of two draws. */
static void draws(const char *recordings)
{
    fixture_init(&f, NULL);
    fixture_init_target(&f);
    VkPipeline pipeline = fixture_graphics(&f, KERNEL_FIRST, VK_NULL_HANDLE, 0, 0);
    for (uint32_t i = sample_parse_count(recordings); i > 0; i--) {
        VkCommandBuffer commands = sample_vk_begin(&f.vk, 0);
        for (int pass = 0; pass < 2; pass++) {
            fixture_begin_rendering(&f, commands, 0, 0);
            draw(commands, pipeline);
            draw(commands, pipeline);
            vkCmdEndRendering(commands);
        }
        sample_vk_submit(&f.vk, fixture_end(commands));
    }
    fixture_finish(&f);
}

SCENARIO_MAIN(SCENARIO(dispatches), SCENARIO(second_family), SCENARIO(together), SCENARIO(resubmitted),
              SCENARIO(simultaneous), SCENARIO(secondaries), SCENARIO(draws), SCENARIO(crowded))
