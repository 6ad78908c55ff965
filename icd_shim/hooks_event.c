/* Waits and event queries. A thread that has waited collects what finished: it has the events in its cache,
 * and the driver can reuse their memory at once. */
#include <stdlib.h>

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
        *(const cl_int *)value <= CL_COMPLETE && !gs_cl_callback_depth)
        gs_session_catch_up();
    return status;
}

/* A driver that only pretends to profile answers alike on every queue. */
static bool gives_placeholders(const struct gs_cl_next *next, cl_event event)
{
    cl_ulong ticks;
    return !next->clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof ticks, &ticks, NULL) &&
           ticks && ticks < GS_CL_PLACEHOLDER_TICKS;
}

cl_int CL_API_CALL gs_clGetEventProfilingInfo(cl_event event, cl_profiling_info name, size_t size,
                                              void *value, size_t *size_out)
{
    const struct gs_cl_next *next = gs_cl_next(event);
    const struct gs_cl_queue *queue = queue_of(next, event);
    if (queue && queue->hide_profiling && !gives_placeholders(next, event))
        return CL_PROFILING_INFO_NOT_AVAILABLE;
    return next->clGetEventProfilingInfo(event, name, size, value, size_out);
}

typedef void CL_CALLBACK event_callback(cl_event event, cl_int status, void *data);

struct callback {
    event_callback *function;
    void *data;
};

static void CL_CALLBACK call_back(cl_event event, cl_int status, void *data)
{
    struct callback callback = *(struct callback *)data;
    free(data);
    gs_cl_callback_depth++;
    callback.function(event, status, callback.data);
    gs_cl_callback_depth--;
}

cl_int CL_API_CALL gs_clSetEventCallback(cl_event event, cl_int when, event_callback *function, void *data)
{
    struct callback *callback = function ? malloc(sizeof *callback) : NULL;
    if (!callback)
        return gs_cl_next(event)->clSetEventCallback(event, when, function, data);
    *callback = (struct callback){function, data};
    cl_int status = gs_cl_next(event)->clSetEventCallback(event, when, call_back, callback);
    if (status != CL_SUCCESS)
        free(callback);
    return status;
}
