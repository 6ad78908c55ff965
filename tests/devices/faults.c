/* Programs under which the device, or the host's memory, gives out. */
#include "tests/vulkan/scenario.h"

#include "tests/devices/fake_device/trigger.h"

#define SIMULTANEOUS VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT

static VkResult try_submit(const struct fixture *fixture, VkCommandBuffer commands)
{
    VkSubmitInfo info = {VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1,
                         .pCommandBuffers = &commands};
    return vkQueueSubmit(fixture->vk.queue, 1, &info, VK_NULL_HANDLE);
}

/* After the trigger, only the profiler allocates. Each buffer runs as often as the argument says. */
static void work(const char *runs)
{
    struct fixture fixture;
    fixture_init(&fixture, NULL);
    VkCommandBuffer secondary = fixture_begin_secondary(&fixture, 0, NULL);
    VkCommandBuffer plain = sample_vk_begin(&fixture.vk, 0),
                    repeating = sample_vk_begin(&fixture.vk, SIMULTANEOUS);
    fake_device_trigger(fixture.vk.device);
    fixture_dispatch(&fixture, secondary, KERNEL_FIRST, 2);
    SAMPLE_CHECK(vkEndCommandBuffer(secondary));
    fixture_dispatch(&fixture, plain, KERNEL_FIRST, 18);
    vkCmdExecuteCommands(plain, 1, &secondary);
    fixture_end(plain);
    fixture_dispatch(&fixture, repeating, KERNEL_SECOND, 3);
    fixture_end(repeating);
    for (uint32_t i = sample_parse_count(runs); i--;) {
        sample_vk_submit(&fixture.vk, plain);
        sample_vk_submit(&fixture.vk, repeating);
    }
    fixture_finish(&fixture);
}

/* Tries each of a plain and a simultaneous-use buffer three times, and prints the results. */
static void submits(const char *unused)
{
    (void)unused;
    struct fixture fixture;
    fixture_init(&fixture, NULL);
    VkCommandBuffer buffers[] = {fixture_record(&fixture, 0, KERNEL_FIRST, 2),
                                 fixture_record(&fixture, SIMULTANEOUS, KERNEL_SECOND, 2)};
    fake_device_trigger(fixture.vk.device);
    for (int i = 0; i < 6; i++) {
        printf("%d\n", try_submit(&fixture, buffers[i % 2]));
        SAMPLE_CHECK(vkQueueWaitIdle(fixture.vk.queue));
    }
    fixture_finish(&fixture);
}

/* Three runs of a buffer finish, and a fourth is still waiting when the device is lost. Each run's results
 * were saved when the next was submitted, whether or not the worker has looked since. */
static void loss(const char *unused)
{
    (void)unused;
    struct fixture fixture;
    fixture_init(&fixture, NULL);
    VkSemaphore gate = fixture_timeline(&fixture);
    VkCommandBuffer commands = fixture_record(&fixture, 0, KERNEL_FIRST, 2);
    VkCommandBuffer late = fixture_record(&fixture, 0, KERNEL_SECOND, 1);
    for (int i = 0; i < 3; i++)
        sample_vk_submit(&fixture.vk, commands);
    fixture_submit_batches(fixture.vk.queue,
                           &(struct fixture_batch){&commands, 1, .wait = gate, .wait_value = 1}, 1);
    fake_device_trigger(fixture.vk.device);
    printf("%d\n", try_submit(&fixture, late));
    fixture_signal(&fixture, gate, 1);
    fixture_finish(&fixture);
}

/* Records the given number of dispatches, then takes nine tenths of the allocations that the device allows.
 */
static void crowded(const char *dispatches)
{
    struct fixture fixture;
    fixture_init(&fixture, NULL);
    sample_vk_submit(&fixture.vk, fixture_record(&fixture, 0, KERNEL_FIRST, sample_parse_count(dispatches)));
    for (uint32_t i = fixture.vk.properties.limits.maxMemoryAllocationCount * 9 / 10; i--;) {
        VkMemoryAllocateInfo info = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, NULL, 64, 0};
        VkDeviceMemory memory;
        SAMPLE_CHECK(vkAllocateMemory(fixture.vk.device, &info, NULL, &memory));
        FIXTURE_OWN(&fixture, DEVICE_MEMORY, memory);
    }
    fixture_finish(&fixture);
}

SCENARIO_MAIN(SCENARIO(work), SCENARIO(submits), SCENARIO(loss), SCENARIO(crowded))
