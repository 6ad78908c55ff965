/* The shapes that submissions take. */
#include "tests/vulkan/scenario.h"

#include <signal.h>
#include <unistd.h>

#define SIMULTANEOUS VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT

static struct fixture f;

static VkCommandBufferUsageFlags usage_named(const char *name)
{
    return strcmp(name, "simultaneous") == 0 ? SIMULTANEOUS : 0;
}

/* The argument is a minor version of Vulkan. */
static void resubmit(const char *argument)
{
    fixture_init(&f, &(struct sample_vk_options){
                         .api_version = VK_MAKE_API_VERSION(0, 1, sample_parse_count(argument), 0)});
    VkCommandBuffer commands = fixture_record(&f, 0, KERNEL_FIRST, 3);
    for (int i = 0; i < 200; i++)
        sample_vk_submit(&f.vk, commands);
    fixture_finish(&f);
}

static void simultaneous(const char *argument)
{
    fixture_init(&f, &(struct sample_vk_options){
                         .api_version = VK_MAKE_API_VERSION(0, 1, sample_parse_count(argument), 0)});
    VkCommandBuffer commands = fixture_record(&f, SIMULTANEOUS, KERNEL_FIRST, 3);
    for (int i = 0; i < 200; i++)
        fixture_submit(f.vk.queue, commands);
    fixture_finish(&f);
}

static void repeated(const char *argument)
{
    (void)argument;
    fixture_init(&f, NULL);
    VkCommandBuffer again = fixture_record(&f, SIMULTANEOUS, KERNEL_FIRST, 1);
    VkCommandBuffer buffers[] = {again, again, fixture_record(&f, 0, KERNEL_SECOND, 1), again};
    struct fixture_batch batches[] = {
        {.buffers = buffers, .count = 4}, {.count = 0}, {.buffers = buffers, .count = 2}};
    for (int i = 0; i < 2; i++) {
        fixture_submit_batches(f.vk.queue, batches, SAMPLE_COUNT(batches));
        fixture_submit_batches(f.vk.queue, NULL, 0);
        SAMPLE_CHECK(vkQueueWaitIdle(f.vk.queue));
    }
    fixture_finish(&f);
}

/* The program waits only for its compute stage before it records the buffer again. */
static void narrow_signal(const char *argument)
{
    fixture_init(&f, &(struct sample_vk_options){.device_extensions = (const char *[]){
                                                     VK_KHR_SYNCHRONIZATION_2_EXTENSION_NAME, NULL}});
    VkCommandBufferSubmitInfo buffer = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_SUBMIT_INFO, NULL,
                                        sample_vk_allocate(&f.vk, VK_COMMAND_BUFFER_LEVEL_PRIMARY), 0};
    VkSemaphoreSubmitInfo signal = {.sType = VK_STRUCTURE_TYPE_SEMAPHORE_SUBMIT_INFO,
                                    .semaphore = fixture_timeline(&f),
                                    .stageMask = VK_PIPELINE_STAGE_2_COMPUTE_SHADER_BIT};
    VkSubmitInfo2 info = {VK_STRUCTURE_TYPE_SUBMIT_INFO_2, NULL, 0, 0, NULL, 1, &buffer, 1, &signal};
    for (signal.value = 1; signal.value <= 100; signal.value++) {
        fixture_begin(buffer.commandBuffer, usage_named(argument));
        fixture_dispatch(&f, buffer.commandBuffer, KERNEL_FIRST, 2);
        fixture_end(buffer.commandBuffer);
        PFN_vkQueueSubmit2 submit = signal.value % 2 ? vkQueueSubmit2 : FIXTURE_LOAD(&f, vkQueueSubmit2KHR);
        SAMPLE_CHECK(submit(f.vk.queue, 1, &info, VK_NULL_HANDLE));
        fixture_wait(&f, signal.semaphore, signal.value);
    }
    if (signal.stageMask != VK_PIPELINE_STAGE_2_COMPUTE_SHADER_BIT || info.pCommandBufferInfos != &buffer)
        sample_fail("the submit info was changed");
    fixture_finish(&f);
}

/* The chain is in read-only memory, with the group's struct behind another. */
static void device_group(const char *argument)
{
    (void)argument;
    static const uint32_t masks[] = {1, 1, 1};
    static const VkDeviceGroupSubmitInfo group = {.sType = VK_STRUCTURE_TYPE_DEVICE_GROUP_SUBMIT_INFO,
                                                  .commandBufferCount = 3,
                                                  .pCommandBufferDeviceMasks = masks};
    static const VkProtectedSubmitInfo front = {VK_STRUCTURE_TYPE_PROTECTED_SUBMIT_INFO, &group, VK_FALSE};
    fixture_init(&f, NULL);
    VkCommandBuffer again = fixture_record(&f, SIMULTANEOUS, KERNEL_FIRST, 1);
    VkCommandBuffer buffers[] = {again, fixture_record(&f, 0, KERNEL_SECOND, 1), again};
    VkSubmitInfo info = {.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                         .pNext = &front,
                         .commandBufferCount = 3,
                         .pCommandBuffers = buffers};
    SAMPLE_CHECK(vkQueueSubmit(f.vk.queue, 1, &info, VK_NULL_HANDLE));
    fixture_finish(&f);
}

static void submit_gated(VkCommandBuffer commands, VkSemaphore gate)
{
    fixture_submit_batches(
        f.vk.queue, &(struct fixture_batch){.buffers = &commands, .count = 1, .wait = gate, .wait_value = 1},
        1);
}

/* 300 submissions of 100 dispatches wait for a signal that comes after them. One more follows once they are
 * over. */
static void wait_before_signal(const char *argument)
{
    fixture_init(&f, NULL);
    VkSemaphore gate = fixture_timeline(&f);
    VkCommandBuffer commands = VK_NULL_HANDLE;
    for (int i = 0; i < 300; i++) {
        if (!commands || !usage_named(argument))
            commands = fixture_record(&f, usage_named(argument), KERNEL_FIRST, 100);
        submit_gated(commands, gate);
    }
    printf("%llu\n", (unsigned long long)sample_clock_ns(CLOCK_MONOTONIC));
    fixture_signal(&f, gate, 1);
    SAMPLE_CHECK(vkQueueWaitIdle(f.vk.queue));
    usleep(300000);
    fixture_submit(f.vk.queue, commands);
    fixture_finish(&f);
}

/* Work finishes ahead of a "submit" or "batch" that never will. */
static void killed_while_blocked(const char *argument)
{
    fixture_init(&f, NULL);
    VkCommandBuffer buffers[] = {fixture_record(&f, 0, KERNEL_FIRST, 3),
                                 fixture_record(&f, SIMULTANEOUS, KERNEL_SECOND, 2),
                                 fixture_record(&f, 0, KERNEL_BLOCKED, 1)};
    struct fixture_batch batches[] = {
        {.buffers = buffers, .count = 2, .signal = fixture_timeline(&f), .signal_value = 1},
        {.buffers = buffers + 1, .count = 2, .wait = fixture_timeline(&f), .wait_value = 1},
    };
    bool together = strcmp(argument, "batch") == 0;
    fixture_submit_batches(f.vk.queue, batches, together ? 2 : 1);
    if (!together)
        fixture_submit_batches(f.vk.queue, batches + 1, 1);
    fixture_wait(&f, batches[0].signal, 1);
    fixture_print_counts(&f);
    usleep(500000);
    raise(SIGKILL);
}

/* Two waits time out after 20 ms each. */
static void slow_calls(const char *argument)
{
    (void)argument;
    fixture_init(&f, NULL);
    VkSemaphore gate = fixture_timeline(&f);
    submit_gated(fixture_record(&f, 0, KERNEL_FIRST, 1), gate);
    VkSemaphoreWaitInfo wait = {VK_STRUCTURE_TYPE_SEMAPHORE_WAIT_INFO, NULL, 0, 1, &gate, &(uint64_t){1}};
    printf("%d\n", vkWaitSemaphores(f.vk.device, &wait, 20000000));
    printf("%d\n", vkWaitForFences(f.vk.device, 1, &f.vk.fence, VK_TRUE, 20000000));
    fixture_signal(&f, gate, 1);
    fixture_submit(f.vk.queue, fixture_record(&f, 0, KERNEL_SLOW, 100));
    SAMPLE_CHECK(vkQueueWaitIdle(f.vk.queue));
    /* Memory that has been touched is slow to give back. */
    struct sample_buffer large = sample_buffer_create(&f.vk, 64 << 20);
    memset(large.data, 1, 64 << 20);
    sample_buffer_destroy(&f.vk, &large);
    fixture_finish(&f);
}

SCENARIO_MAIN(SCENARIO(resubmit), SCENARIO(simultaneous), SCENARIO(repeated), SCENARIO(narrow_signal),
              SCENARIO(device_group), SCENARIO(wait_before_signal), SCENARIO(killed_while_blocked),
              SCENARIO(slow_calls))
