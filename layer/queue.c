#include "layer/queue.h"

#include <stdlib.h>

#include "layer/counters.h"

static struct gs_handle_map queues = GS_HANDLE_MAP_INIT;

struct queue *queue_find(VkQueue handle)
{
    return gs_handle_map_get(&queues, HANDLE_KEY(handle));
}

void execution_free(struct execution *execution)
{
    recording_release(execution->recording);
    free(execution->ticks);
    free(execution->results);
    free(execution);
}

static void follow(struct device *device, VkQueue handle, uint32_t family)
{
    if (!handle || family >= device->family_count)
        return;
    pthread_mutex_lock(&device->lock);
    struct queue *queue = queue_find(handle) ? NULL : malloc(sizeof *queue);
    if (queue) {
        *queue = (struct queue){
            .handle = handle,
            .family = &device->families[family],
            .next = device->queues,
            .submit_lock = PTHREAD_MUTEX_INITIALIZER,
            .handover_lock = PTHREAD_MUTEX_INITIALIZER,
        };
        executions_init(&queue->submitted);
        executions_init(&queue->pending);
        if (gs_handle_map_put(&queues, HANDLE_KEY(handle), queue))
            device->queues = queue;
        else
            free(queue);
    }
    pthread_mutex_unlock(&device->lock);
}

void hook_GetDeviceQueue(VkDevice device, uint32_t queueFamilyIndex, uint32_t queueIndex, VkQueue *pQueue)
{
    struct device *state = device_find(device);
    state->vk.GetDeviceQueue(device, queueFamilyIndex, queueIndex, pQueue);
    follow(state, *pQueue, queueFamilyIndex);
}

void hook_GetDeviceQueue2(VkDevice device, const VkDeviceQueueInfo2 *pQueueInfo, VkQueue *pQueue)
{
    struct device *state = device_find(device);
    state->vk.GetDeviceQueue2(device, pQueueInfo, pQueue);
    follow(state, *pQueue, pQueueInfo->queueFamilyIndex);
}

static const struct gs_text *family_name(VkQueueFlags flags)
{
    static const struct {
        VkQueueFlags flags;
        struct gs_text name;
    } names[] = {
        {VK_QUEUE_GRAPHICS_BIT, GS_TEXT("graphics")},
        {VK_QUEUE_COMPUTE_BIT, GS_TEXT("compute")},
        {VK_QUEUE_VIDEO_DECODE_BIT_KHR, GS_TEXT("video decode")},
        {LAYER_QUEUE_VIDEO_ENCODE_BIT, GS_TEXT("video encode")},
        {0, GS_TEXT("transfer")},
    };
    size_t i = 0;
    while ((flags & names[i].flags) != names[i].flags)
        i++;
    return &names[i].name;
}

void queue_announce(struct queue *queue)
{
    struct device *device = queue->family->device;
    if (!atomic_exchange(&device->announced, true)) {
        gs_post(GS_DEVICE, &device->record);
        counters_announce(device);
    }
    queue->announced = true;
    queue->record = (struct gs_queue){
        .device = device->record.device,
        .queue = gs_next_queue_number(),
        .family = queue->family->index,
        .handle = HANDLE_KEY(queue->handle),
        .api = &gs_api_vulkan,
        .name = family_name(queue->family->flags),
    };
    gs_post(GS_QUEUE, &queue->record);
}

VkResult hook_QueuePresentKHR(VkQueue queue, const VkPresentInfoKHR *pPresentInfo)
{
    static const struct gs_text call = GS_TEXT("vkQueuePresentKHR");
    struct device *device = device_find(queue);
    uint64_t start_ns = gs_now_ns();
    VkResult result = device->vk.QueuePresentKHR(queue, pPresentInfo);
    device->frame++;
    device_end_call(device, &call, start_ns, result);
    return result;
}

void queues_free(struct device *device)
{
    struct queue *queue, *next;
    LL_FOREACH_SAFE (device->queues, queue, next) {
        gs_handle_map_remove(&queues, HANDLE_KEY(queue->handle));
        /* Left only if the session ended first, as it has in a forked child. */
        executions_move(&queue->pending, &queue->submitted);
        struct execution *execution, *following;
        LL_FOREACH_SAFE (queue->pending.first, execution, following) {
            readback_give_up(execution);
            execution_free(execution);
        }
        gs_labels_free(&queue->labels);
        gs_labels_free(&queue->buffer_labels);
        gs_buffer_free(&queue->all_labels);
        gs_buffer_free(&queue->args);
        gs_counter_values_free(&queue->counter_values);
        gs_counter_values_free(&queue->batch_counter_values);
        gs_buffer_free(&queue->insertions);
        gs_buffer_free(&queue->followers);
        gs_buffer_free(&queue->reset_recordings);
        gs_buffer_free(&queue->dirty_recordings);
        free(queue);
    }
}
