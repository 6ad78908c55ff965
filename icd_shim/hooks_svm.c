/* Transfers of shared virtual memory, and of Intel's unified shared memory. */
#include "icd_shim/enqueue.h"

typedef void CL_CALLBACK free_callback(cl_command_queue queue, cl_uint count, void *pointers[], void *data);

cl_int CL_API_CALL gs_clEnqueueSVMMemcpy(cl_command_queue queue, cl_bool blocking, void *to, const void *from,
                                         size_t size, cl_uint wait_count, const cl_event *waits,
                                         cl_event *event)
{
    GS_CL_CALL(clEnqueueSVMMemcpy, COPY, GS_HAS_BYTES);
    struct gs_cl_enqueue enqueue;
    gs_cl_enqueue_begin(&enqueue, &call, queue, NULL, event);
    cl_int status =
        enqueue.next->clEnqueueSVMMemcpy(queue, blocking, to, from, size, wait_count, waits, enqueue.event);
    return gs_cl_enqueue_end(&enqueue, &call, status, size, blocking);
}

cl_int CL_API_CALL gs_clEnqueueSVMMemFill(cl_command_queue queue, void *to, const void *pattern,
                                          size_t pattern_size, size_t size, cl_uint wait_count,
                                          const cl_event *waits, cl_event *event)
{
    GS_CL_CALL(clEnqueueSVMMemFill, FILL, GS_HAS_BYTES);
    struct gs_cl_enqueue enqueue;
    gs_cl_enqueue_begin(&enqueue, &call, queue, NULL, event);
    cl_int status = enqueue.next->clEnqueueSVMMemFill(queue, to, pattern, pattern_size, size, wait_count,
                                                      waits, enqueue.event);
    return gs_cl_enqueue_end(&enqueue, &call, status, size, CL_FALSE);
}

cl_int CL_API_CALL gs_clEnqueueSVMMap(cl_command_queue queue, cl_bool blocking, cl_map_flags flags,
                                      void *pointer, size_t size, cl_uint wait_count, const cl_event *waits,
                                      cl_event *event)
{
    GS_CL_CALL(clEnqueueSVMMap, MAP, GS_HAS_BYTES);
    struct gs_cl_enqueue enqueue;
    gs_cl_enqueue_begin(&enqueue, &call, queue, NULL, event);
    cl_int status = enqueue.next->clEnqueueSVMMap(queue, blocking, flags, pointer, size, wait_count, waits,
                                                  enqueue.event);
    return gs_cl_enqueue_end(&enqueue, &call, status, size, blocking);
}

cl_int CL_API_CALL gs_clEnqueueSVMUnmap(cl_command_queue queue, void *pointer, cl_uint wait_count,
                                        const cl_event *waits, cl_event *event)
{
    GS_CL_CALL(clEnqueueSVMUnmap, MAP, 0);
    struct gs_cl_enqueue enqueue;
    gs_cl_enqueue_begin(&enqueue, &call, queue, NULL, event);
    cl_int status = enqueue.next->clEnqueueSVMUnmap(queue, pointer, wait_count, waits, enqueue.event);
    return gs_cl_enqueue_end(&enqueue, &call, status, 0, CL_FALSE);
}

cl_int CL_API_CALL gs_clEnqueueSVMMigrateMem(cl_command_queue queue, cl_uint count, const void **pointers,
                                             const size_t *sizes, cl_mem_migration_flags flags,
                                             cl_uint wait_count, const cl_event *waits, cl_event *event)
{
    GS_CL_CALL(clEnqueueSVMMigrateMem, COPY, 0);
    struct gs_cl_enqueue enqueue;
    gs_cl_enqueue_begin(&enqueue, &call, queue, NULL, event);
    cl_int status = enqueue.next->clEnqueueSVMMigrateMem(queue, count, pointers, sizes, flags, wait_count,
                                                         waits, enqueue.event);
    return gs_cl_enqueue_end(&enqueue, &call, status, 0, CL_FALSE);
}

cl_int CL_API_CALL gs_clEnqueueSVMFree(cl_command_queue queue, cl_uint count, void *pointers[],
                                       free_callback *callback, void *data, cl_uint wait_count,
                                       const cl_event *waits, cl_event *event)
{
    GS_CL_CALL(clEnqueueSVMFree, OTHER, 0);
    struct gs_cl_enqueue enqueue;
    gs_cl_enqueue_begin(&enqueue, &call, queue, NULL, event);
    cl_int status = enqueue.next->clEnqueueSVMFree(queue, count, pointers, callback, data, wait_count, waits,
                                                   enqueue.event);
    return gs_cl_enqueue_end(&enqueue, &call, status, 0, CL_FALSE);
}

cl_int CL_API_CALL gs_clEnqueueMemcpyINTEL(cl_command_queue queue, cl_bool blocking, void *to,
                                           const void *from, size_t size, cl_uint wait_count,
                                           const cl_event *waits, cl_event *event)
{
    GS_CL_CALL(clEnqueueMemcpyINTEL, COPY, GS_HAS_BYTES);
    struct gs_cl_enqueue enqueue;
    gs_cl_enqueue_begin(&enqueue, &call, queue, NULL, event);
    cl_int status = GS_CL_EXTENSION(queue, clEnqueueMemcpyINTEL)(queue, blocking, to, from, size, wait_count,
                                                                 waits, enqueue.event);
    return gs_cl_enqueue_end(&enqueue, &call, status, size, blocking);
}

cl_int CL_API_CALL gs_clEnqueueMemFillINTEL(cl_command_queue queue, void *to, const void *pattern,
                                            size_t pattern_size, size_t size, cl_uint wait_count,
                                            const cl_event *waits, cl_event *event)
{
    GS_CL_CALL(clEnqueueMemFillINTEL, FILL, GS_HAS_BYTES);
    struct gs_cl_enqueue enqueue;
    gs_cl_enqueue_begin(&enqueue, &call, queue, NULL, event);
    cl_int status = GS_CL_EXTENSION(queue, clEnqueueMemFillINTEL)(queue, to, pattern, pattern_size, size,
                                                                  wait_count, waits, enqueue.event);
    return gs_cl_enqueue_end(&enqueue, &call, status, size, CL_FALSE);
}

cl_int CL_API_CALL gs_clEnqueueMemsetINTEL(cl_command_queue queue, void *to, cl_int value, size_t size,
                                           cl_uint wait_count, const cl_event *waits, cl_event *event)
{
    GS_CL_CALL(clEnqueueMemsetINTEL, FILL, GS_HAS_BYTES);
    struct gs_cl_enqueue enqueue;
    gs_cl_enqueue_begin(&enqueue, &call, queue, NULL, event);
    cl_int status = GS_CL_EXTENSION(queue, clEnqueueMemsetINTEL)(queue, to, value, size, wait_count, waits,
                                                                 enqueue.event);
    return gs_cl_enqueue_end(&enqueue, &call, status, size, CL_FALSE);
}

cl_int CL_API_CALL gs_clEnqueueMigrateMemINTEL(cl_command_queue queue, const void *pointer, size_t size,
                                               cl_mem_migration_flags flags, cl_uint wait_count,
                                               const cl_event *waits, cl_event *event)
{
    GS_CL_CALL(clEnqueueMigrateMemINTEL, COPY, GS_HAS_BYTES);
    struct gs_cl_enqueue enqueue;
    gs_cl_enqueue_begin(&enqueue, &call, queue, NULL, event);
    cl_int status = GS_CL_EXTENSION(queue, clEnqueueMigrateMemINTEL)(queue, pointer, size, flags, wait_count,
                                                                     waits, enqueue.event);
    return gs_cl_enqueue_end(&enqueue, &call, status, size, CL_FALSE);
}
