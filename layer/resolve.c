#include "layer/resolve.h"

#include "layer/emit.h"
#include "layer/host_reader.h"

static void resolve_first(struct queue *queue, const struct gs_text *failure)
{
    struct execution *execution = queue->pending.first;
    queue->pending.first = execution->next;
    if (!queue->pending.first)
        executions_init(&queue->pending);
    emit_execution(queue, execution, failure);
    queue->pending_records -= GS_MAX(execution->recording->records, 1);
    execution_free(execution);
}

static bool take_submitted(struct queue *queue)
{
    pthread_mutex_lock(&queue->handover_lock);
    executions_move(&queue->pending, &queue->submitted);
    pthread_mutex_unlock(&queue->handover_lock);
    return queue->pending.first != NULL;
}

static bool sample_clock(void *context, struct gs_clock_sample *sample)
{
    const struct device *device = context;
    static const VkCalibratedTimestampInfoEXT domains[] = {
        {VK_STRUCTURE_TYPE_CALIBRATED_TIMESTAMP_INFO_EXT, NULL, VK_TIME_DOMAIN_DEVICE_EXT},
        {VK_STRUCTURE_TYPE_CALIBRATED_TIMESTAMP_INFO_EXT, NULL, VK_TIME_DOMAIN_CLOCK_MONOTONIC_EXT},
    };
    uint64_t values[2] = {0};
    VkResult result = device->vk.GetCalibratedTimestampsEXT(
        device->handle, device->calibrates_monotonic ? 2 : 1, domains, values, &sample->deviation_ns);
    sample->ticks = values[0];
    sample->host_ns = values[1];
    return result == VK_SUCCESS;
}

bool resolve_poll(struct gs_source *source)
{
    struct device *device = GS_CONTAINER(source, struct device, source);
    if (gs_session_exiting())
        host_reader_sync(device);
    bool busy = false;
    for (struct queue *queue = device->queues; queue; queue = queue->next) {
        if (!take_submitted(queue))
            continue;
        busy = true;
        gs_session_allow_faults();
        uint64_t now_ns = gs_now_ns();
        if (device->can_calibrate && !device->lost && !queue->family->untimed)
            gs_clock_calibrate(&queue->family->clock, sample_clock, device, now_ns);
        /* A queue's work finishes in order, so the first that has not ends the search. */
        while (queue->pending.first && !device->lost && readback_poll(queue->pending.first))
            resolve_first(queue, NULL);
        if (queue->pending.first && !queue->family->host_read)
            queue->pending.first->unfinished_ns = now_ns;
    }
    if (device->lost)
        resolve_abandon(source, reason_text(REASON_DEVICE_LOST));
    return busy;
}

void resolve_abandon(struct gs_source *source, const struct gs_text *reason)
{
    struct device *device = GS_CONTAINER(source, struct device, source);
    for (struct queue *queue = device->queues; queue; queue = queue->next) {
        take_submitted(queue);
        while (queue->pending.first)
            resolve_first(queue, readback_give_up(queue->pending.first) ? NULL : reason);
    }
}
