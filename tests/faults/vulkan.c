#include "tests/faults/api.h"
#include "tests/vulkan/scenario.h"

static struct fixture fixture;
static VkCommandBuffer commands;

void api_open(void)
{
    fixture_init(&fixture, NULL);
    commands = sample_vk_allocate(&fixture.vk, VK_COMMAND_BUFFER_LEVEL_PRIMARY);
}

void api_run(uint32_t dispatches)
{
    fixture_begin(commands, 0);
    sample_vk_begin_label(&fixture.vk, commands, "step");
    fixture_dispatch(&fixture, commands, KERNEL_FIRST, dispatches);
    fixture.vk.end_label(commands);
    sample_vk_submit(&fixture.vk, fixture_end(commands));
}

static void submit_gated(VkSemaphore gate, VkSemaphore done, uint64_t number)
{
    fixture_submit_batches(fixture.vk.queue,
                           &(struct fixture_batch){&commands, 1, gate, done, number, number}, 1);
}

void api_run_beside_blocked(void)
{
    static VkSemaphore gate, done;
    static uint64_t number;
    if (!number++) {
        gate = fixture_timeline(&fixture);
        done = fixture_timeline(&fixture);
        commands = fixture_record(&fixture, VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT, KERNEL_FIRST, 1);
        submit_gated(gate, done, number);
    }
    submit_gated(gate, done, number + 1);
    fixture_signal(&fixture, gate, number);
    fixture_wait(&fixture, done, number);
}

uint32_t api_counter(void)
{
    return ((const uint32_t *)fixture.counts.data)[KERNEL_FIRST];
}

void api_close(void)
{
    fixture_finish(&fixture);
}

void api_exit_in_callback(const char *kind)
{
    sample_fail("Vulkan has no %s callback", kind);
}
