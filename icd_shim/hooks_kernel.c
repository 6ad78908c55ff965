/* Enqueueing kernels. */
#include "icd_shim/enqueue.h"
#include "icd_shim/kernel.h"

static inline void record(const struct gs_cl_enqueue *enqueue, const struct gs_cl_call *call,
                          cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                          const size_t *global_size, const size_t *group_size)
{
    struct gs_cl_work work = {.kernel = gs_cl_kernel_describe(enqueue->queue->device, queue, kernel),
                              .handle = kernel};
#pragma GCC unroll 3
    for (cl_uint i = 0; i < 3; i++) {
        work.size[i] = i >= dimensions ? 1 : global_size ? global_size[i] : 0;
        work.group_size[i] = !group_size ? 0 : i < dimensions ? (uint32_t)group_size[i] : 1;
    }
    gs_cl_enqueue_record(enqueue, call, &work);
}

cl_int CL_API_CALL gs_clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                                             const size_t *offset, const size_t *global_size,
                                             const size_t *group_size, cl_uint wait_count,
                                             const cl_event *waits, cl_event *event)
{
    GS_CL_CALL(clEnqueueNDRangeKernel, DISPATCH, GS_HAS_GLOBAL_SIZE);
    struct gs_cl_enqueue enqueue;
    gs_cl_enqueue_begin(&enqueue, &call, queue, kernel, event);
    cl_int status = enqueue.next->clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, global_size,
                                                         group_size, wait_count, waits, enqueue.event);
    if (gs_cl_enqueue_counts(&enqueue, status))
        record(&enqueue, &call, queue, kernel, dimensions, global_size, group_size);
    return status;
}

cl_int CL_API_CALL gs_clEnqueueTask(cl_command_queue queue, cl_kernel kernel, cl_uint wait_count,
                                    const cl_event *waits, cl_event *event)
{
    GS_CL_CALL(clEnqueueTask, DISPATCH, GS_HAS_GLOBAL_SIZE);
    static const size_t one = 1;
    struct gs_cl_enqueue enqueue;
    gs_cl_enqueue_begin(&enqueue, &call, queue, kernel, event);
    cl_int status = enqueue.next->clEnqueueTask(queue, kernel, wait_count, waits, enqueue.event);
    if (gs_cl_enqueue_counts(&enqueue, status))
        record(&enqueue, &call, queue, kernel, 1, &one, &one);
    return status;
}

cl_int CL_API_CALL gs_clEnqueueNativeKernel(cl_command_queue queue, void(CL_CALLBACK *function)(void *),
                                            void *arguments, size_t size, cl_uint count,
                                            const cl_mem *objects, const void **places, cl_uint wait_count,
                                            const cl_event *waits, cl_event *event)
{
    GS_CL_CALL(clEnqueueNativeKernel, DISPATCH, 0);
    struct gs_cl_enqueue enqueue;
    gs_cl_enqueue_begin(&enqueue, &call, queue, NULL, event);
    cl_int status = enqueue.next->clEnqueueNativeKernel(queue, function, arguments, size, count, objects,
                                                        places, wait_count, waits, enqueue.event);
    return gs_cl_enqueue_end(&enqueue, &call, status, 0, CL_FALSE);
}
