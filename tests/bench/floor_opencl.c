/* The floor for real OpenCL programs: a layer that makes queues profile and gives each command an event,
 * which it never reads. It knows only the calls that the benchmark's programs make, and says at exit how many
 * it saw. */
#include <stdio.h>

#include "tests/driver/opencl_layer.h"

static const cl_icd_dispatch *next;
static unsigned long commands;

__attribute__((destructor)) static void say_count(void)
{
    fprintf(stderr, "floor: %lu commands\n", commands);
}

static cl_command_queue create_queue(cl_context context, cl_device_id device,
                                     cl_command_queue_properties properties, cl_int *status)
{
    return next->clCreateCommandQueue(context, device, properties | CL_QUEUE_PROFILING_ENABLE, status);
}

static cl_int release(cl_int status, const cl_event *own)
{
    commands++;
    return *own ? next->clReleaseEvent(*own) : status;
}

#define WITH_EVENT(call, parameters, ...)                                                         \
    static cl_int with_event_##call parameters                                                    \
    {                                                                                             \
        cl_event own = NULL;                                                                      \
        return release(next->call(queue, __VA_ARGS__, count, waits, event ? event : &own), &own); \
    }
#define ENQUEUE(...) \
    (cl_command_queue queue, __VA_ARGS__, cl_uint count, const cl_event *waits, cl_event *event)

/* clang-format off */
WITH_EVENT(clEnqueueNDRangeKernel,
           ENQUEUE(cl_kernel kernel, cl_uint axes, const size_t *offset, const size_t *size, const size_t *group),
           kernel, axes, offset, size, group)
WITH_EVENT(clEnqueueReadBuffer, ENQUEUE(cl_mem buffer, cl_bool blocks, size_t offset, size_t size, void *to),
           buffer, blocks, offset, size, to)
WITH_EVENT(clEnqueueFillBuffer, ENQUEUE(cl_mem buffer, const void *pattern, size_t length, size_t offset, size_t size),
           buffer, pattern, length, offset, size)
WITH_EVENT(clEnqueueReadImage,
           ENQUEUE(cl_mem image, cl_bool blocks, const size_t *origin, const size_t *region, size_t row, size_t slice, void *to),
           image, blocks, origin, region, row, slice, to)
WITH_EVENT(clEnqueueWriteImage,
           ENQUEUE(cl_mem image, cl_bool blocks, const size_t *origin, const size_t *region, size_t row, size_t slice, const void *from),
           image, blocks, origin, region, row, slice, from)
/* clang-format on */

const cl_icd_dispatch *test_layer_hooks(const cl_icd_dispatch *target)
{
#define HOOK(call) .call = with_event_##call
    static const cl_icd_dispatch table = {.clCreateCommandQueue = create_queue,
                                          HOOK(clEnqueueNDRangeKernel),
                                          HOOK(clEnqueueReadBuffer),
                                          HOOK(clEnqueueFillBuffer),
                                          HOOK(clEnqueueReadImage),
                                          HOOK(clEnqueueWriteImage)};
    next = target;
    return &table;
}
