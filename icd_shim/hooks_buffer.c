/* Transfers of buffers, and commands on memory objects of any type. */
#include "icd_shim/enqueue.h"

cl_int CL_API_CALL gs_clEnqueueReadBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking,
                                          size_t offset, size_t size, void *host, cl_uint wait_count,
                                          const cl_event *waits, cl_event *event)
{
    GS_CL_CALL(clEnqueueReadBuffer, COPY, GS_HAS_BYTES);
    struct gs_cl_enqueue enqueue;
    gs_cl_enqueue_begin(&enqueue, &call, queue, NULL, event);
    cl_int status = enqueue.next->clEnqueueReadBuffer(queue, buffer, blocking, offset, size, host, wait_count,
                                                      waits, enqueue.event);
    return gs_cl_enqueue_end(&enqueue, &call, status, size, blocking);
}

cl_int CL_API_CALL gs_clEnqueueWriteBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking,
                                           size_t offset, size_t size, const void *host, cl_uint wait_count,
                                           const cl_event *waits, cl_event *event)
{
    GS_CL_CALL(clEnqueueWriteBuffer, COPY, GS_HAS_BYTES);
    struct gs_cl_enqueue enqueue;
    gs_cl_enqueue_begin(&enqueue, &call, queue, NULL, event);
    cl_int status = enqueue.next->clEnqueueWriteBuffer(queue, buffer, blocking, offset, size, host,
                                                       wait_count, waits, enqueue.event);
    return gs_cl_enqueue_end(&enqueue, &call, status, size, blocking);
}

cl_int CL_API_CALL gs_clEnqueueCopyBuffer(cl_command_queue queue, cl_mem from, cl_mem to, size_t from_offset,
                                          size_t to_offset, size_t size, cl_uint wait_count,
                                          const cl_event *waits, cl_event *event)
{
    GS_CL_CALL(clEnqueueCopyBuffer, COPY, GS_HAS_BYTES);
    struct gs_cl_enqueue enqueue;
    gs_cl_enqueue_begin(&enqueue, &call, queue, NULL, event);
    cl_int status = enqueue.next->clEnqueueCopyBuffer(queue, from, to, from_offset, to_offset, size,
                                                      wait_count, waits, enqueue.event);
    return gs_cl_enqueue_end(&enqueue, &call, status, size, CL_FALSE);
}

cl_int CL_API_CALL gs_clEnqueueFillBuffer(cl_command_queue queue, cl_mem buffer, const void *pattern,
                                          size_t pattern_size, size_t offset, size_t size, cl_uint wait_count,
                                          const cl_event *waits, cl_event *event)
{
    GS_CL_CALL(clEnqueueFillBuffer, FILL, GS_HAS_BYTES);
    struct gs_cl_enqueue enqueue;
    gs_cl_enqueue_begin(&enqueue, &call, queue, NULL, event);
    cl_int status = enqueue.next->clEnqueueFillBuffer(queue, buffer, pattern, pattern_size, offset, size,
                                                      wait_count, waits, enqueue.event);
    return gs_cl_enqueue_end(&enqueue, &call, status, size, CL_FALSE);
}

cl_int CL_API_CALL gs_clEnqueueReadBufferRect(cl_command_queue queue, cl_mem buffer, cl_bool blocking,
                                              const size_t *origin, const size_t *host_origin,
                                              const size_t *region, size_t row_pitch, size_t slice_pitch,
                                              size_t host_row_pitch, size_t host_slice_pitch, void *host,
                                              cl_uint wait_count, const cl_event *waits, cl_event *event)
{
    GS_CL_CALL(clEnqueueReadBufferRect, COPY, GS_HAS_BYTES);
    struct gs_cl_enqueue enqueue;
    gs_cl_enqueue_begin(&enqueue, &call, queue, NULL, event);
    cl_int status = enqueue.next->clEnqueueReadBufferRect(
        queue, buffer, blocking, origin, host_origin, region, row_pitch, slice_pitch, host_row_pitch,
        host_slice_pitch, host, wait_count, waits, enqueue.event);
    return gs_cl_enqueue_end(&enqueue, &call, status, gs_cl_region_volume(&enqueue, status, region),
                             blocking);
}

cl_int CL_API_CALL gs_clEnqueueWriteBufferRect(cl_command_queue queue, cl_mem buffer, cl_bool blocking,
                                               const size_t *origin, const size_t *host_origin,
                                               const size_t *region, size_t row_pitch, size_t slice_pitch,
                                               size_t host_row_pitch, size_t host_slice_pitch,
                                               const void *host, cl_uint wait_count, const cl_event *waits,
                                               cl_event *event)
{
    GS_CL_CALL(clEnqueueWriteBufferRect, COPY, GS_HAS_BYTES);
    struct gs_cl_enqueue enqueue;
    gs_cl_enqueue_begin(&enqueue, &call, queue, NULL, event);
    cl_int status = enqueue.next->clEnqueueWriteBufferRect(
        queue, buffer, blocking, origin, host_origin, region, row_pitch, slice_pitch, host_row_pitch,
        host_slice_pitch, host, wait_count, waits, enqueue.event);
    return gs_cl_enqueue_end(&enqueue, &call, status, gs_cl_region_volume(&enqueue, status, region),
                             blocking);
}

cl_int CL_API_CALL gs_clEnqueueCopyBufferRect(cl_command_queue queue, cl_mem from, cl_mem to,
                                              const size_t *from_origin, const size_t *to_origin,
                                              const size_t *region, size_t from_row_pitch,
                                              size_t from_slice_pitch, size_t to_row_pitch,
                                              size_t to_slice_pitch, cl_uint wait_count,
                                              const cl_event *waits, cl_event *event)
{
    GS_CL_CALL(clEnqueueCopyBufferRect, COPY, GS_HAS_BYTES);
    struct gs_cl_enqueue enqueue;
    gs_cl_enqueue_begin(&enqueue, &call, queue, NULL, event);
    cl_int status = enqueue.next->clEnqueueCopyBufferRect(queue, from, to, from_origin, to_origin, region,
                                                          from_row_pitch, from_slice_pitch, to_row_pitch,
                                                          to_slice_pitch, wait_count, waits, enqueue.event);
    return gs_cl_enqueue_end(&enqueue, &call, status, gs_cl_region_volume(&enqueue, status, region),
                             CL_FALSE);
}

void *CL_API_CALL gs_clEnqueueMapBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking,
                                        cl_map_flags flags, size_t offset, size_t size, cl_uint wait_count,
                                        const cl_event *waits, cl_event *event, cl_int *status_out)
{
    GS_CL_CALL(clEnqueueMapBuffer, MAP, GS_HAS_BYTES);
    struct gs_cl_enqueue enqueue;
    gs_cl_enqueue_begin(&enqueue, &call, queue, NULL, event);
    cl_int status;
    void *mapped = enqueue.next->clEnqueueMapBuffer(queue, buffer, blocking, flags, offset, size, wait_count,
                                                    waits, enqueue.event, &status);
    gs_cl_set_status(status_out, gs_cl_enqueue_end(&enqueue, &call, status, size, blocking));
    return mapped;
}

cl_int CL_API_CALL gs_clEnqueueUnmapMemObject(cl_command_queue queue, cl_mem object, void *mapped,
                                              cl_uint wait_count, const cl_event *waits, cl_event *event)
{
    GS_CL_CALL(clEnqueueUnmapMemObject, MAP, 0);
    struct gs_cl_enqueue enqueue;
    gs_cl_enqueue_begin(&enqueue, &call, queue, NULL, event);
    cl_int status =
        enqueue.next->clEnqueueUnmapMemObject(queue, object, mapped, wait_count, waits, enqueue.event);
    return gs_cl_enqueue_end(&enqueue, &call, status, 0, CL_FALSE);
}

cl_int CL_API_CALL gs_clEnqueueMigrateMemObjects(cl_command_queue queue, cl_uint count, const cl_mem *objects,
                                                 cl_mem_migration_flags flags, cl_uint wait_count,
                                                 const cl_event *waits, cl_event *event)
{
    GS_CL_CALL(clEnqueueMigrateMemObjects, COPY, 0);
    struct gs_cl_enqueue enqueue;
    gs_cl_enqueue_begin(&enqueue, &call, queue, NULL, event);
    cl_int status = enqueue.next->clEnqueueMigrateMemObjects(queue, count, objects, flags, wait_count, waits,
                                                             enqueue.event);
    return gs_cl_enqueue_end(&enqueue, &call, status, 0, CL_FALSE);
}

cl_int CL_API_CALL gs_clEnqueueAcquireGLObjects(cl_command_queue queue, cl_uint count, const cl_mem *objects,
                                                cl_uint wait_count, const cl_event *waits, cl_event *event)
{
    GS_CL_CALL(clEnqueueAcquireGLObjects, OTHER, 0);
    struct gs_cl_enqueue enqueue;
    gs_cl_enqueue_begin(&enqueue, &call, queue, NULL, event);
    cl_int status =
        enqueue.next->clEnqueueAcquireGLObjects(queue, count, objects, wait_count, waits, enqueue.event);
    return gs_cl_enqueue_end(&enqueue, &call, status, 0, CL_FALSE);
}

cl_int CL_API_CALL gs_clEnqueueReleaseGLObjects(cl_command_queue queue, cl_uint count, const cl_mem *objects,
                                                cl_uint wait_count, const cl_event *waits, cl_event *event)
{
    GS_CL_CALL(clEnqueueReleaseGLObjects, OTHER, 0);
    struct gs_cl_enqueue enqueue;
    gs_cl_enqueue_begin(&enqueue, &call, queue, NULL, event);
    cl_int status =
        enqueue.next->clEnqueueReleaseGLObjects(queue, count, objects, wait_count, waits, enqueue.event);
    return gs_cl_enqueue_end(&enqueue, &call, status, 0, CL_FALSE);
}

cl_int CL_API_CALL gs_clEnqueueAcquireEGLObjectsKHR(cl_command_queue queue, cl_uint count,
                                                    const cl_mem *objects, cl_uint wait_count,
                                                    const cl_event *waits, cl_event *event)
{
    GS_CL_CALL(clEnqueueAcquireEGLObjectsKHR, OTHER, 0);
    struct gs_cl_enqueue enqueue;
    gs_cl_enqueue_begin(&enqueue, &call, queue, NULL, event);
    cl_int status =
        enqueue.next->clEnqueueAcquireEGLObjectsKHR(queue, count, objects, wait_count, waits, enqueue.event);
    return gs_cl_enqueue_end(&enqueue, &call, status, 0, CL_FALSE);
}

cl_int CL_API_CALL gs_clEnqueueReleaseEGLObjectsKHR(cl_command_queue queue, cl_uint count,
                                                    const cl_mem *objects, cl_uint wait_count,
                                                    const cl_event *waits, cl_event *event)
{
    GS_CL_CALL(clEnqueueReleaseEGLObjectsKHR, OTHER, 0);
    struct gs_cl_enqueue enqueue;
    gs_cl_enqueue_begin(&enqueue, &call, queue, NULL, event);
    cl_int status =
        enqueue.next->clEnqueueReleaseEGLObjectsKHR(queue, count, objects, wait_count, waits, enqueue.event);
    return gs_cl_enqueue_end(&enqueue, &call, status, 0, CL_FALSE);
}
