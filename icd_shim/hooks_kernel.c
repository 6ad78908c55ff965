/* Kernels are described at their first enqueue, which tells the device. */
#include <stdlib.h>

#include "icd_shim/enqueue.h"
#include "icd_shim/program.h"

/* Each value is what gs_cl_entry calls `kernel`. It outlives its kernel, until a new one takes the address.
 */
static struct gs_handle_map kernels = GS_HANDLE_MAP_INIT;

static cl_kernel forget(cl_kernel kernel)
{
    if (kernel)
        gs_handle_map_remove(&kernels, (uintptr_t)kernel);
    return kernel;
}

cl_kernel CL_API_CALL gs_clCreateKernel(cl_program program, const char *name, cl_int *status)
{
    return forget(gs_cl_next(program)->clCreateKernel(program, name, status));
}

cl_kernel CL_API_CALL gs_clCloneKernel(cl_kernel kernel, cl_int *status)
{
    return forget(gs_cl_next(kernel)->clCloneKernel(kernel, status));
}

cl_int CL_API_CALL gs_clCreateKernelsInProgram(cl_program program, cl_uint capacity, cl_kernel *created,
                                               cl_uint *count)
{
    cl_uint own_count = 0;
    if (created && !count)
        count = &own_count;
    cl_int status = gs_cl_next(program)->clCreateKernelsInProgram(program, capacity, created, count);
    for (cl_uint i = 0; status == CL_SUCCESS && created && i < GS_MIN(*count, capacity); i++)
        forget(created[i]);
    return status;
}

struct subject {
    const struct gs_cl_next *next;
    cl_kernel kernel;
    cl_program program;
    cl_device_id device;
};

typedef cl_int text_query(const struct subject *subject, size_t size, char *text, size_t *size_out);

static cl_int query_name(const struct subject *subject, size_t size, char *text, size_t *size_out)
{
    return subject->next->clGetKernelInfo(subject->kernel, CL_KERNEL_FUNCTION_NAME, size, text, size_out);
}

static cl_int query_options(const struct subject *subject, size_t size, char *text, size_t *size_out)
{
    return subject->next->clGetProgramBuildInfo(subject->program, subject->device, CL_PROGRAM_BUILD_OPTIONS,
                                                size, text, size_out);
}

static const struct gs_text *read_text(text_query *query, const struct subject *subject)
{
    size_t size = 0;
    char *text = query(subject, 0, NULL, &size) == CL_SUCCESS && size ? calloc(size + 1, 1) : NULL;
    const struct gs_text *interned =
        text && query(subject, size, text, NULL) == CL_SUCCESS ? gs_intern_name(text) : NULL;
    free(text);
    return interned;
}

static const struct gs_text *describe(const struct gs_cl_next *next, cl_command_queue queue, cl_kernel kernel)
{
    struct subject subject = {.next = next, .kernel = kernel};
    next->clGetKernelInfo(kernel, CL_KERNEL_PROGRAM, sizeof subject.program, &subject.program, NULL);
    next->clGetCommandQueueInfo(queue, CL_QUEUE_DEVICE, sizeof subject.device, &subject.device, NULL);
    struct gs_cl_kernel facts = {read_text(query_name, &subject), read_text(query_options, &subject),
                                 gs_cl_program_hash(subject.program)};
    const struct gs_text *interned = gs_intern((const char *)&facts, sizeof facts);
    if (interned)
        gs_handle_map_put(&kernels, (uintptr_t)kernel, (void *)interned);
    return interned;
}

static inline void record(const struct gs_cl_enqueue *enqueue, const struct gs_cl_call *call,
                          cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                          const size_t *global_size, const size_t *group_size)
{
    struct gs_cl_work work = {.kernel = gs_handle_map_get(&kernels, (uintptr_t)kernel)};
    if (!work.kernel)
        work.kernel = describe(enqueue->next, queue, kernel);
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
    gs_cl_enqueue_begin(&enqueue, queue, event);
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
    gs_cl_enqueue_begin(&enqueue, queue, event);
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
    gs_cl_enqueue_begin(&enqueue, queue, event);
    cl_int status = enqueue.next->clEnqueueNativeKernel(queue, function, arguments, size, count, objects,
                                                        places, wait_count, waits, enqueue.event);
    return gs_cl_enqueue_end(&enqueue, &call, status, 0, CL_FALSE);
}
