/* Queues get profiling switched on, and then answer as if they had not. */
#include "icd_shim/enqueue.h"

/* A longer list, of which no driver has the keys, is passed on unchanged. */
#define PROPERTY_LIMIT 64

/* Undoes a creation that cannot be disguised, so that the caller can repeat it as the program asked. */
static cl_command_queue keep_disguised(cl_command_queue handle, const struct gs_text *properties)
{
    if (!handle || gs_cl_queue_track(handle, (struct gs_cl_disguise){true, properties}))
        return handle;
    gs_cl_next(handle)->clReleaseCommandQueue(handle);
    return NULL;
}

static cl_command_queue keep_plain(cl_command_queue handle)
{
    if (handle)
        gs_cl_queue_track(handle, (struct gs_cl_disguise){0});
    return handle;
}

cl_command_queue CL_API_CALL gs_clCreateCommandQueue(cl_context context, cl_device_id device,
                                                     cl_command_queue_properties properties, cl_int *status)
{
    cl_api_clCreateCommandQueue create = gs_cl_next(context)->clCreateCommandQueue;
    cl_command_queue handle = NULL;
    if (!(properties & (CL_QUEUE_PROFILING_ENABLE | CL_QUEUE_ON_DEVICE)))
        handle =
            keep_disguised(create(context, device, properties | CL_QUEUE_PROFILING_ENABLE, status), NULL);
    return handle ? handle : keep_plain(create(context, device, properties, status));
}

/* Copies the list with profiling added. Returns the original's bytes, or NULL if it must be left as it is. */
static const struct gs_text *add_profiling(const cl_queue_properties *list, cl_queue_properties *copy)
{
    size_t length = 0, at = SIZE_MAX;
    for (; list && list[length]; length += 2) {
        if (length == PROPERTY_LIMIT)
            return NULL;
        memcpy(&copy[length], &list[length], 2 * sizeof *list);
        if (list[length] == CL_QUEUE_PROPERTIES)
            at = length;
    }
    at = GS_MIN(at, length);
    if (copy[at + 1] & (CL_QUEUE_PROFILING_ENABLE | CL_QUEUE_ON_DEVICE))
        return NULL;
    copy[at] = CL_QUEUE_PROPERTIES;
    copy[at + 1] |= CL_QUEUE_PROFILING_ENABLE;
    return list ? gs_intern((const char *)list, (length + 1) * sizeof *list) : gs_intern("", 0);
}

static cl_command_queue create_with_list(cl_api_clCreateCommandQueueWithProperties create, cl_context context,
                                         cl_device_id device, const cl_queue_properties *list, cl_int *status)
{
    cl_queue_properties copy[PROPERTY_LIMIT + 3] = {0};
    const struct gs_text *original = add_profiling(list, copy);
    cl_command_queue handle =
        original ? keep_disguised(create(context, device, copy, status), original) : NULL;
    return handle ? handle : keep_plain(create(context, device, list, status));
}

cl_command_queue CL_API_CALL gs_clCreateCommandQueueWithProperties(cl_context context, cl_device_id device,
                                                                   const cl_queue_properties *list,
                                                                   cl_int *status)
{
    return create_with_list(gs_cl_next(context)->clCreateCommandQueueWithProperties, context, device, list,
                            status);
}

cl_command_queue CL_API_CALL gs_clCreateCommandQueueWithPropertiesKHR(cl_context context, cl_device_id device,
                                                                      const cl_queue_properties_khr *list,
                                                                      cl_int *status)
{
    return create_with_list(GS_CL_EXTENSION(context, clCreateCommandQueueWithPropertiesKHR), context, device,
                            list, status);
}

cl_int CL_API_CALL gs_clRetainCommandQueue(cl_command_queue handle)
{
    cl_int status = gs_cl_next(handle)->clRetainCommandQueue(handle);
    struct gs_cl_queue *queue = gs_cl_queue_find(handle);
    if (queue && status == CL_SUCCESS)
        queue->references++;
    return status;
}

cl_int CL_API_CALL gs_clReleaseCommandQueue(cl_command_queue handle)
{
    struct gs_cl_queue *queue = gs_cl_queue_find(handle);
    bool last = queue && queue->references && --queue->references == 0;
    cl_int status = gs_cl_next(handle)->clReleaseCommandQueue(handle);
    /* Afterwards, since a release flushes, and on some drivers finishes, the queue. */
    if (last)
        gs_cl_queue_settle(queue);
    gs_session_catch_up();
    return status;
}

static cl_int echo_properties(const struct gs_text *list, size_t size, void *value, size_t *size_out)
{
    if (value && size < list->length)
        return CL_INVALID_VALUE;
    if (value)
        memcpy(value, list->bytes, list->length);
    if (size_out)
        *size_out = list->length;
    return CL_SUCCESS;
}

cl_int CL_API_CALL gs_clGetCommandQueueInfo(cl_command_queue handle, cl_command_queue_info name, size_t size,
                                            void *value, size_t *size_out)
{
    cl_api_clGetCommandQueueInfo get_info = gs_cl_next(handle)->clGetCommandQueueInfo;
    struct gs_cl_queue *queue = gs_cl_queue_find(handle);
    if (name == CL_QUEUE_REFERENCE_COUNT)
        gs_cl_queue_settle(queue);
    if (name == CL_QUEUE_PROPERTIES_ARRAY && queue && queue->properties) {
        cl_int known = get_info(handle, name, 0, NULL, &(size_t){0});
        return known == CL_SUCCESS ? echo_properties(queue->properties, size, value, size_out) : known;
    }
    cl_int status = get_info(handle, name, size, value, size_out);
    if (name == CL_QUEUE_PROPERTIES && status == CL_SUCCESS && value && queue && queue->hide_profiling) {
        cl_command_queue_properties properties;
        memcpy(&properties, value, sizeof properties);
        properties &= ~(cl_command_queue_properties)CL_QUEUE_PROFILING_ENABLE;
        memcpy(value, &properties, sizeof properties);
    }
    return status;
}

cl_int CL_API_CALL gs_clSetCommandQueueProperty(cl_command_queue handle,
                                                cl_command_queue_properties properties, cl_bool enable,
                                                cl_command_queue_properties *old)
{
    cl_api_clSetCommandQueueProperty set = gs_cl_next(handle)->clSetCommandQueueProperty;
    struct gs_cl_queue *queue = gs_cl_queue_find(handle);
    cl_int status = set(handle, properties, enable, old);
    if (status != CL_SUCCESS || !queue)
        return status;
    if (old && queue->hide_profiling)
        *old &= ~(cl_command_queue_properties)CL_QUEUE_PROFILING_ENABLE;
    if (properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE && enable)
        queue->out_of_order = true;
    if (properties & CL_QUEUE_PROFILING_ENABLE)
        queue->hide_profiling =
            !enable && set(handle, CL_QUEUE_PROFILING_ENABLE, CL_TRUE, NULL) == CL_SUCCESS;
    return status;
}

/* The events of a released queue may be all that keeps the context alive. */
cl_int CL_API_CALL gs_clReleaseContext(cl_context context)
{
    gs_cl_context_settle(context, true);
    gs_session_catch_up();
    gs_cl_context_save(context);
    return gs_cl_next(context)->clReleaseContext(context);
}

cl_int CL_API_CALL gs_clGetContextInfo(cl_context context, cl_context_info name, size_t size, void *value,
                                       size_t *size_out)
{
    if (name == CL_CONTEXT_REFERENCE_COUNT)
        gs_cl_context_settle(context, false);
    return gs_cl_next(context)->clGetContextInfo(context, name, size, value, size_out);
}
