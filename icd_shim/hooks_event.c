/* Waits and event queries. A thread that has waited collects what finished: it has the events in its cache,
 * and the driver can reuse their memory at once. */
#include "icd_shim/enqueue.h"

/* NULL for a user event. */
static struct gs_cl_queue *queue_of(const struct gs_cl_next *next, cl_event event)
{
    cl_command_queue handle = NULL;
    next->clGetEventInfo(event, CL_EVENT_COMMAND_QUEUE, sizeof handle, &handle, NULL);
    return gs_cl_queue_find(handle);
}

cl_int CL_API_CALL gs_clFinish(cl_command_queue handle)
{
    static const struct gs_text call = GS_TEXT("clFinish");
    struct gs_cl_queue *queue = gs_cl_queue_find(handle);
    /* Collecting first overlaps with the device's work. If that leaves nothing, there is no wait to time. */
    bool waits = !gs_cl_queue_collect(queue);
    uint64_t start_ns = waits ? gs_now_ns() : 0;
    cl_int status = gs_cl_next(handle)->clFinish(handle);
    if (waits) {
        gs_cl_host_call(&call, start_ns);
        gs_cl_queue_collect(queue);
    }
    gs_session_catch_up();
    return status;
}

cl_int CL_API_CALL gs_clWaitForEvents(cl_uint count, const cl_event *events)
{
    static const struct gs_text call = GS_TEXT("clWaitForEvents");
    const struct gs_cl_next *next = gs_cl_next(count && events ? events[0] : NULL);
    uint64_t start_ns = gs_now_ns();
    cl_int status = next->clWaitForEvents(count, events);
    gs_cl_host_call(&call, start_ns);
    struct gs_cl_queue *previous = NULL;
    for (cl_uint i = 0; status == CL_SUCCESS && events && i < count; i++) {
        struct gs_cl_queue *queue = queue_of(next, events[i]);
        if (!queue || queue == previous)
            continue;
        if (queue->references)
            gs_cl_queue_collect(queue);
        else
            gs_cl_queue_settle(queue);
        previous = queue;
    }
    gs_session_catch_up();
    return status;
}

cl_int CL_API_CALL gs_clGetEventInfo(cl_event event, cl_event_info name, size_t size, void *value,
                                     size_t *size_out)
{
    const struct gs_cl_next *next = gs_cl_next(event);
    if (name == CL_EVENT_REFERENCE_COUNT)
        gs_cl_queue_settle(queue_of(next, event));
    cl_int status = next->clGetEventInfo(event, name, size, value, size_out);
    if (name == CL_EVENT_COMMAND_EXECUTION_STATUS && status == CL_SUCCESS && value &&
        *(const cl_int *)value <= CL_COMPLETE)
        gs_session_catch_up();
    return status;
}

cl_int CL_API_CALL gs_clGetEventProfilingInfo(cl_event event, cl_profiling_info name, size_t size,
                                              void *value, size_t *size_out)
{
    const struct gs_cl_next *next = gs_cl_next(event);
    const struct gs_cl_queue *queue = queue_of(next, event);
    if (queue && queue->hide_profiling)
        return CL_PROFILING_INFO_NOT_AVAILABLE;
    return next->clGetEventProfilingInfo(event, name, size, value, size_out);
}
