#include "icd_shim/enqueue.h"

#include "core/printer.h"

#define BACKLOG_CHECK_EVERY 256

static struct gs_match match_name(struct gs_cl_queue *queue, const struct gs_cl_call *call,
                                  cl_command_queue handle, cl_kernel kernel)
{
    const struct gs_cl_kernel *facts =
        gs_selection.filters ? gs_cl_kernel_describe(queue->device, handle, kernel) : NULL;
    if (facts)
        return facts->match;
    return kernel && gs_selection.filters ? gs_match_unknown() : gs_match_name(&call->name);
}

bool gs_cl_enqueue_admit(struct gs_cl_queue *queue, const struct gs_cl_call *call, cl_command_queue handle,
                         cl_kernel kernel)
{
    struct gs_match match = match_name(queue, call, handle, kernel);
    uint64_t starts = match.flags & GS_MATCH_STARTS_FRAME ? 1 : 0, frame = gs_frames_advance(starts) + starts;
    struct gs_marks *marks = gs_marks_take();
    if (marks)
        match = gs_match_either(match, marks->match);
    gs_marks_release(marks);
    uint64_t submit = gs_cl_pending_next_number(&queue->pending, false);
    if (gs_printing.submissions)
        gs_print_submission(&queue->device->record, &(struct gs_queue){.queue = queue->number}, submit);
    if (gs_window_admits(submit, frame, frame, gs_now_ns()) && gs_selects(call->kind, match))
        return true;
    gs_cl_pending_next_number(&queue->pending, true);
    return false;
}

void gs_cl_enqueue_record(const struct gs_cl_enqueue *enqueue, const struct gs_cl_call *call,
                          const struct gs_cl_work *work)
{
    cl_event event = *enqueue->event;
    if (enqueue->event != &enqueue->own_event)
        enqueue->next->clRetainEvent(event);
    uint32_t tid = gs_thread_id();
    struct gs_marks *marks = gs_marks_take();
    if (work->handle && enqueue->queue->device->records_args)
        marks = gs_cl_kernel_add_args(marks, work->handle);
    struct gs_cl_entry *entry = gs_cl_pending_reserve(&enqueue->queue->pending);
    if (!entry) {
        enqueue->next->clReleaseEvent(event);
        gs_marks_release(marks);
        return;
    }
    entry->event = event;
    entry->shape.call = call;
    entry->shape.kernel = work->kernel;
    entry->submit_ns = enqueue->submit_ns;
    entry->shape.marks = marks;
    entry->shape.tid = tid;
    memcpy(entry->shape.size, work->size, sizeof entry->shape.size);
    memcpy(entry->shape.group_size, work->group_size, sizeof entry->shape.group_size);
    /* Not by `submit`, whose multiples may all fall on commands that are left out. */
    bool checks_backlog = enqueue->queue->pending.appended % BACKLOG_CHECK_EVERY == 0;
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
    if (gs_cl_enqueue_counts(enqueue, status))
        gs_cl_enqueue_record(enqueue, call, &(struct gs_cl_work){.size = {bytes}});
    /* A transfer that is left out still waits for the commands that are not. */
    struct gs_cl_queue *queue = enqueue->queue ? enqueue->queue : enqueue->left_out_of;
    if (blocking && queue && status == CL_SUCCESS) {
        gs_cl_host_call(&call->name, enqueue->submit_ns);
        gs_cl_queue_collect(queue);
        gs_session_catch_up();
    }
    return status;
}
