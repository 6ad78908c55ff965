/* Several queues on the driver's one. A batch is held back until the timeline values that it waits for are
 * reached, so that a blocked queue does not block the others. Of the calls that take a queue, only
 * vkQueueSubmit and vkQueueWaitIdle are served.
 *
 * FAMILIES      switches this on
 * READS_BLOCK   vkGetQueryPoolResults waits for all queues, as lavapipe's does
 *
 * Logs "read THREAD" for each vkGetQueryPoolResults. */
#include "tests/devices/fake_device/fake.h"

#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>
#include <utlist.h>

#define THIS_MODULE fake_queues
#define POLL_US 500

struct batch {
    VkSubmitInfo info;
    VkTimelineSemaphoreSubmitInfo values;
    VkFence fence;
    struct batch *next;
};

struct queue {
    void *loader_data;
    struct batch *held;
};

static struct {
    pthread_mutex_t lock;
    VkDevice device;
    VkQueue real;
    struct queue queues[FAKE_FAMILIES * FAKE_QUEUES];
    pthread_t thread;
    atomic_bool stopping;
} state = {.lock = PTHREAD_MUTEX_INITIALIZER};

static void *copy_array(const void *items, uint32_t count, size_t size)
{
    return count ? memcpy(fake_allocate(count * size), items, count * size) : NULL;
}
#define OWN(array, count) ((array) = copy_array(array, count, sizeof *(array)))

static struct batch *copy_batch(const VkSubmitInfo *info, VkFence fence)
{
    struct batch *batch = fake_allocate(sizeof *batch);
    const VkTimelineSemaphoreSubmitInfo *values =
        fake_find(info->pNext, VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO);
    *batch = (struct batch){*info, .fence = fence};
    batch->info.pNext = values ? &batch->values : NULL;
    if (values)
        batch->values = *values;
    batch->values.pNext = NULL;
    OWN(batch->info.pWaitSemaphores, info->waitSemaphoreCount);
    OWN(batch->info.pWaitDstStageMask, info->waitSemaphoreCount);
    OWN(batch->info.pCommandBuffers, info->commandBufferCount);
    OWN(batch->info.pSignalSemaphores, info->signalSemaphoreCount);
    OWN(batch->values.pWaitSemaphoreValues, batch->values.waitSemaphoreValueCount);
    OWN(batch->values.pSignalSemaphoreValues, batch->values.signalSemaphoreValueCount);
    return batch;
}

static void free_batch(struct batch *batch)
{
    const void *arrays[] = {batch->info.pWaitSemaphores,        batch->info.pWaitDstStageMask,
                            batch->info.pCommandBuffers,        batch->info.pSignalSemaphores,
                            batch->values.pWaitSemaphoreValues, batch->values.pSignalSemaphoreValues};
    for (size_t i = 0; i < GS_COUNT(arrays); i++)
        free((void *)arrays[i]);
    free(batch);
}

static bool can_run(const struct batch *batch)
{
    for (uint32_t i = 0; i < batch->values.waitSemaphoreValueCount; i++) {
        uint64_t value = 0;
        FAKE_NEXT(vkGetSemaphoreCounterValue)(state.device, batch->info.pWaitSemaphores[i], &value);
        if (value < batch->values.pWaitSemaphoreValues[i])
            return false;
    }
    return true;
}

/* Returns whether the queue, or any if it is null, still holds a batch. */
static bool release_batches(const struct queue *watched)
{
    bool holding = false;
    pthread_mutex_lock(&state.lock);
    for (struct queue *queue = state.queues; queue < state.queues + GS_COUNT(state.queues); queue++) {
        while (queue->held && can_run(queue->held)) {
            struct batch *batch = queue->held;
            queue->held = batch->next;
            if (FAKE_NEXT(vkQueueSubmit)(state.real, 1, &batch->info, batch->fence) != VK_SUCCESS)
                abort();
            free_batch(batch);
        }
        holding |= queue->held && (!watched || queue == watched);
    }
    pthread_mutex_unlock(&state.lock);
    return holding;
}

static void *keep_releasing(void *unused)
{
    for (; !state.stopping; usleep(POLL_US))
        release_batches(NULL);
    return unused;
}

static VkResult create_device(VkPhysicalDevice physical, const VkDeviceCreateInfo *info,
                              const VkAllocationCallbacks *allocator, VkDevice *device)
{
    VkResult result = FAKE_NEXT(vkCreateDevice)(physical, info, allocator, device);
    if (result != VK_SUCCESS)
        return result;
    state.device = *device;
    state.stopping = false;
    FAKE_NEXT(vkGetDeviceQueue)(*device, 0, 0, &state.real);
    if (pthread_create(&state.thread, NULL, keep_releasing, NULL) != 0)
        abort();
    return result;
}

static void destroy_device(VkDevice device, const VkAllocationCallbacks *allocator)
{
    state.stopping = true;
    pthread_join(state.thread, NULL);
    FAKE_NEXT(vkDestroyDevice)(device, allocator);
}

static void get_queue(VkDevice device, uint32_t family, uint32_t index, VkQueue *handle)
{
    struct queue *queue = &state.queues[family * FAKE_QUEUES + index];
    queue->loader_data = *(void **)device;
    *handle = (VkQueue)queue;
}

static void get_queue2(VkDevice device, const VkDeviceQueueInfo2 *info, VkQueue *handle)
{
    get_queue(device, info->queueFamilyIndex, info->queueIndex, handle);
}

static VkResult submit(VkQueue handle, uint32_t count, const VkSubmitInfo *batches, VkFence fence)
{
    static const VkSubmitInfo empty = {.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO};
    struct queue *queue = (struct queue *)handle;
    pthread_mutex_lock(&state.lock);
    for (uint32_t i = 0; i < GS_MAX(count, 1); i++) {
        struct batch *batch =
            copy_batch(count ? &batches[i] : &empty, i + 1 < count ? VK_NULL_HANDLE : fence);
        LL_APPEND(queue->held, batch);
    }
    pthread_mutex_unlock(&state.lock);
    release_batches(NULL);
    return VK_SUCCESS;
}

/* A null queue stands for all. */
static VkResult wait_for_queue(VkQueue handle)
{
    while (release_batches((struct queue *)handle))
        usleep(POLL_US);
    pthread_mutex_lock(&state.lock);
    VkResult result = FAKE_NEXT(vkQueueWaitIdle)(state.real);
    pthread_mutex_unlock(&state.lock);
    return result;
}

static VkResult wait_for_device(VkDevice device)
{
    (void)device;
    return wait_for_queue(NULL);
}

static VkResult get_results(VkDevice device, VkQueryPool pool, uint32_t first, uint32_t count, size_t size,
                            void *data, VkDeviceSize stride, VkQueryResultFlags flags)
{
    fake_log("read %d", gettid());
    if (fake_text("READS_BLOCK"))
        wait_for_device(device);
    /* The driver may use its queue for this. */
    pthread_mutex_lock(&state.lock);
    VkResult result = FAKE_NEXT(vkGetQueryPoolResults)(device, pool, first, count, size, data, stride, flags);
    pthread_mutex_unlock(&state.lock);
    return result;
}

static const struct fake_hook hooks[] = {
    FAKE_HOOK(vkCreateDevice, create_device),
    FAKE_HOOK(vkDestroyDevice, destroy_device),
    FAKE_HOOK(vkGetDeviceQueue, get_queue),
    FAKE_HOOK(vkGetDeviceQueue2, get_queue2),
    FAKE_HOOK(vkQueueSubmit, submit),
    FAKE_HOOK(vkQueueWaitIdle, wait_for_queue),
    FAKE_HOOK(vkDeviceWaitIdle, wait_for_device),
    FAKE_HOOK(vkGetQueryPoolResults, get_results),
    {0},
};
const struct fake_module fake_queues = {"FAMILIES", hooks};
