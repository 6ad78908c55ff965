/* cl_khr_command_buffer. The recording calls changed between its revisions, so only whole buffers get
 * records. */
#include "core/io.h"
#include "icd_shim/enqueue.h"

/* Each buffer's first queue, which PoCL 3.1 cannot be asked for. An entry outlives its buffer, until a new
 * one takes the address. */
static struct gs_handle_map recorded_queues = GS_HANDLE_MAP_INIT;

cl_command_buffer_khr CL_API_CALL
gs_clCreateCommandBufferKHR(cl_uint count, const cl_command_queue *queues,
                            const cl_command_buffer_properties_khr *properties, cl_int *status)
{
    cl_command_queue queue = count && queues ? queues[0] : NULL;
    cl_command_buffer_khr buffer =
        GS_CL_EXTENSION(queue, clCreateCommandBufferKHR)(count, queues, properties, status);
    if (buffer && !gs_handle_map_put(&recorded_queues, (uintptr_t)buffer, queue)) {
        gs_handle_map_remove(&recorded_queues, (uintptr_t)buffer);
        GS_SAY_ONCE("out of memory; not profiling an OpenCL command buffer");
    }
    return buffer;
}

cl_int CL_API_CALL gs_clEnqueueCommandBufferKHR(cl_uint count, cl_command_queue *queues,
                                                cl_command_buffer_khr buffer, cl_uint wait_count,
                                                const cl_event *waits, cl_event *event)
{
    GS_CL_CALL(clEnqueueCommandBufferKHR, BATCH, GS_STANDS_IN);
    cl_command_queue queue =
        count && queues ? queues[0] : gs_handle_map_get(&recorded_queues, (uintptr_t)buffer);
    struct gs_cl_enqueue enqueue;
    gs_cl_enqueue_begin(&enqueue, &call, queue, NULL, event);
    cl_int status = GS_CL_EXTENSION(queue, clEnqueueCommandBufferKHR)(count, queues, buffer, wait_count,
                                                                      waits, enqueue.event);
    return gs_cl_enqueue_end(&enqueue, &call, status, 0, CL_FALSE);
}
