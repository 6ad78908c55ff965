/* Someone else's OpenCL layer. It prints a line for each fill. */
#include <stdio.h>

#include "tests/driver/opencl_layer.h"

static const cl_icd_dispatch *next;

static cl_int fill(cl_command_queue queue, cl_mem buffer, const void *pattern, size_t pattern_size,
                   size_t offset, size_t size, cl_uint wait_count, const cl_event *waits, cl_event *event)
{
    puts("the other layer saw a fill");
    return next->clEnqueueFillBuffer(queue, buffer, pattern, pattern_size, offset, size, wait_count, waits,
                                     event);
}

const cl_icd_dispatch *test_layer_hooks(const cl_icd_dispatch *target)
{
    static const cl_icd_dispatch table = {.clEnqueueFillBuffer = fill};
    next = target;
    return &table;
}
