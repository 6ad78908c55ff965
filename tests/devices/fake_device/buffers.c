/* The profiling lock, and command buffers from allocation to submission, as performance queries see them.
 *
 * PERFORMANCE   switches this on
 * SUBMIT_US     how long a submitted buffer takes to reach the driver
 * LOCK_BUSY     the lock times out; the wait is not really made
 *
 * Logs "lock TIMEOUT_NS" for each attempt, and "unlock". */
#include "tests/devices/fake_device/performance.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>
#include <utlist.h>

#define THIS_MODULE fake_buffers

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct fake_buffer *buffers;
static atomic_uint lock_holders;

/* Destroyed ones stay, behind any newer one with the same handle. */
static struct command_pool {
    VkCommandPool handle;
    uint32_t family;
    struct command_pool *next;
} * command_pools;

struct fake_buffer *fake_buffer_find(VkCommandBuffer handle)
{
    struct fake_buffer *buffer;
    pthread_mutex_lock(&lock);
    LL_SEARCH_SCALAR(buffers, buffer, handle, handle);
    pthread_mutex_unlock(&lock);
    fake_require(buffer, "the command buffer exists");
    return buffer;
}

static void forget_recording(struct fake_buffer *buffer)
{
    struct fake_step *step, *following;
    DL_FOREACH_SAFE (buffer->recording.steps, step, following)
        free(step);
    buffer->recording = (struct fake_recording){0};
}

/* One buffer, or with a null handle all of the pool's. */
static void discard(VkCommandPool pool, VkCommandBuffer handle, bool frees)
{
    pthread_mutex_lock(&lock);
    for (struct fake_buffer **link = &buffers; *link;) {
        struct fake_buffer *buffer = *link;
        bool chosen = handle ? buffer->handle == handle : buffer->pool == pool;
        if (chosen)
            forget_recording(buffer);
        if (chosen && frees) {
            *link = buffer->next;
            free(buffer);
        } else {
            link = &buffer->next;
        }
    }
    pthread_mutex_unlock(&lock);
}

static VkResult acquire_lock(VkDevice device, const VkAcquireProfilingLockInfoKHR *info)
{
    (void)device;
    fake_require(fake_performance_enabled.extension, "the extension is enabled");
    fake_log("lock %" PRIu64, info->timeout);
    if (fake_text("LOCK_BUSY")) {
        fake_require(info->timeout != UINT64_MAX, "the wait for a busy lock ends");
        return VK_TIMEOUT;
    }
    lock_holders++;
    return VK_SUCCESS;
}

static void release_lock(VkDevice device)
{
    (void)device;
    fake_log("unlock");
    unsigned holders = lock_holders--;
    fake_require(holders, "only a held lock is released");
    pthread_mutex_lock(&lock);
    for (const struct fake_buffer *buffer = buffers; buffer && holders == 1; buffer = buffer->next) {
        for (const struct fake_step *step = buffer->recording.steps; step; step = step->next)
            fake_require(step->resets || !step->pool->handle, "the lock is held while a query is executable");
    }
    pthread_mutex_unlock(&lock);
}

static VkResult create_pool(VkDevice device, const VkCommandPoolCreateInfo *info,
                            const VkAllocationCallbacks *allocator, VkCommandPool *handle)
{
    VkResult result = FAKE_NEXT(vkCreateCommandPool)(device, info, allocator, handle);
    if (result != VK_SUCCESS)
        return result;
    struct command_pool *pool = fake_allocate(sizeof *pool);
    *pool = (struct command_pool){*handle, .family = info->queueFamilyIndex};
    pthread_mutex_lock(&lock);
    LL_PREPEND(command_pools, pool);
    pthread_mutex_unlock(&lock);
    return result;
}

static VkResult reset_pool(VkDevice device, VkCommandPool pool, VkCommandPoolResetFlags flags)
{
    discard(pool, NULL, false);
    return FAKE_NEXT(vkResetCommandPool)(device, pool, flags);
}

static void destroy_pool(VkDevice device, VkCommandPool pool, const VkAllocationCallbacks *allocator)
{
    discard(pool, NULL, true);
    FAKE_NEXT(vkDestroyCommandPool)(device, pool, allocator);
}

static VkResult allocate(VkDevice device, const VkCommandBufferAllocateInfo *info, VkCommandBuffer *handles)
{
    VkResult result = FAKE_NEXT(vkAllocateCommandBuffers)(device, info, handles);
    struct command_pool *pool;
    pthread_mutex_lock(&lock);
    LL_SEARCH_SCALAR(command_pools, pool, handle, info->commandPool);
    for (uint32_t i = 0; pool && result == VK_SUCCESS && i < info->commandBufferCount; i++) {
        struct fake_buffer *buffer = fake_allocate(sizeof *buffer);
        *buffer = (struct fake_buffer){handles[i], pool->handle, pool->family,
                                       .secondary = info->level == VK_COMMAND_BUFFER_LEVEL_SECONDARY};
        LL_PREPEND(buffers, buffer);
    }
    pthread_mutex_unlock(&lock);
    return result;
}

static void free_buffers(VkDevice device, VkCommandPool pool, uint32_t count, const VkCommandBuffer *handles)
{
    for (uint32_t i = 0; i < count; i++)
        discard(VK_NULL_HANDLE, handles[i], true);
    FAKE_NEXT(vkFreeCommandBuffers)(device, pool, count, handles);
}

static VkResult reset_buffer(VkCommandBuffer handle, VkCommandBufferResetFlags flags)
{
    discard(VK_NULL_HANDLE, handle, false);
    return FAKE_NEXT(vkResetCommandBuffer)(handle, flags);
}

static VkResult begin(VkCommandBuffer handle, const VkCommandBufferBeginInfo *info)
{
    discard(VK_NULL_HANDLE, handle, false);
    struct fake_buffer *buffer = fake_buffer_find(handle);
    buffer->recording = (struct fake_recording){
        .locked_at_begin = lock_holders,
        .one_time = info->flags & VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT,
        .in_pass = buffer->secondary && info->flags & VK_COMMAND_BUFFER_USAGE_RENDER_PASS_CONTINUE_BIT,
    };
    return FAKE_NEXT(vkBeginCommandBuffer)(handle, info);
}

static VkResult end(VkCommandBuffer handle)
{
    fake_require(!fake_buffer_find(handle)->recording.active, "a query ends in its command buffer");
    return FAKE_NEXT(vkEndCommandBuffer)(handle);
}

static void execute(VkCommandBuffer handle, const void *submit_chain)
{
    const VkPerformanceQuerySubmitInfoKHR *pass =
        fake_find(submit_chain, VK_STRUCTURE_TYPE_PERFORMANCE_QUERY_SUBMIT_INFO_KHR);
    struct fake_buffer *buffer = fake_buffer_find(handle);
    usleep((useconds_t)fake_number("SUBMIT_US", 0));
    pthread_mutex_lock(&lock);
    buffer->recording.executions++;
    for (struct fake_step *step = buffer->recording.steps; step; step = step->next) {
        fake_require(step->pool->handle, "a submitted query's pool exists");
        step->tally.execution = buffer->recording.executions;
        if (step->resets)
            fake_pool_reset(step->pool, step->first, step->count);
        else
            fake_pool_store(step->pool, step->first, pass ? pass->counterPassIndex : 0, step->tally);
    }
    if (buffer->recording.one_time)
        forget_recording(buffer);
    pthread_mutex_unlock(&lock);
}

static VkResult submit(VkQueue queue, uint32_t count, const VkSubmitInfo *batches, VkFence fence)
{
    for (const VkSubmitInfo *batch = batches; count && batch < batches + count; batch++) {
        for (uint32_t i = 0; i < batch->commandBufferCount; i++)
            execute(batch->pCommandBuffers[i], batch->pNext);
    }
    return FAKE_NEXT(vkQueueSubmit)(queue, count, batches, fence);
}

static VkResult submit2(VkQueue queue, uint32_t count, const VkSubmitInfo2 *batches, VkFence fence)
{
    for (const VkSubmitInfo2 *batch = batches; count && batch < batches + count; batch++) {
        for (uint32_t i = 0; i < batch->commandBufferInfoCount; i++)
            execute(batch->pCommandBufferInfos[i].commandBuffer, batch->pNext);
    }
    return FAKE_NEXT(vkQueueSubmit2)(queue, count, batches, fence);
}

static const struct fake_hook hooks[] = {
    FAKE_HOOK(vkAcquireProfilingLockKHR, acquire_lock),
    FAKE_HOOK(vkReleaseProfilingLockKHR, release_lock),
    FAKE_HOOK(vkCreateCommandPool, create_pool),
    FAKE_HOOK(vkResetCommandPool, reset_pool),
    FAKE_HOOK(vkDestroyCommandPool, destroy_pool),
    FAKE_HOOK(vkAllocateCommandBuffers, allocate),
    FAKE_HOOK(vkFreeCommandBuffers, free_buffers),
    FAKE_HOOK(vkResetCommandBuffer, reset_buffer),
    FAKE_HOOK(vkBeginCommandBuffer, begin),
    FAKE_HOOK(vkEndCommandBuffer, end),
    FAKE_HOOK(vkQueueSubmit, submit),
    FAKE_HOOK(vkQueueSubmit2, submit2),
    FAKE_HOOK(vkQueueSubmit2KHR, submit2),
    {0},
};
const struct fake_module fake_buffers = {"PERFORMANCE", hooks};
