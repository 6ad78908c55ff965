#include "icd_shim/enqueue.h"

#define BACKLOG_CHECK_EVERY 256

void gs_cl_enqueue_record(const struct gs_cl_enqueue *enqueue, const struct gs_cl_call *call,
                          const struct gs_cl_work *work)
{
    cl_event event = *enqueue->event;
    if (enqueue->event != &enqueue->own_event)
        enqueue->next->clRetainEvent(event);
    uint32_t tid = gs_thread_id();
    struct gs_marks *marks = gs_marks_take();
    struct gs_cl_entry *entry = gs_cl_pending_reserve(&enqueue->queue->pending);
    if (!entry) {
        enqueue->next->clReleaseEvent(event);
        gs_marks_release(marks);
        return;
    }
    entry->event = event;
    entry->call = call;
    entry->kernel = work->kernel;
    entry->submit_ns = enqueue->submit_ns;
    entry->marks = marks;
    entry->tid = tid;
    memcpy(entry->size, work->size, sizeof entry->size);
    memcpy(entry->group_size, work->group_size, sizeof entry->group_size);
    bool checks_backlog = entry->submit % BACKLOG_CHECK_EVERY == 0;
    gs_cl_pending_commit(&enqueue->queue->pending);
    if (checks_backlog)
        gs_cl_queue_relieve(enqueue->queue);
}

void gs_cl_host_call(const struct gs_text *call, uint64_t start_ns)
{
    if (gs_call_was_slow(start_ns))
        gs_post_host_call(&gs_api_opencl, call, NULL, start_ns);
}

cl_int gs_cl_enqueue_end(const struct gs_cl_enqueue *enqueue, const struct gs_cl_call *call, cl_int status,
                         uint64_t bytes, cl_bool blocking)
{
    if (!gs_cl_enqueue_counts(enqueue, status))
        return status;
    gs_cl_enqueue_record(enqueue, call, &(struct gs_cl_work){.size = {bytes}});
    if (blocking) {
        gs_cl_host_call(&call->name, enqueue->submit_ns);
        gs_cl_queue_collect(enqueue->queue);
        gs_session_catch_up();
    }
    return status;
}
