/* Someone else's OpenCL layer. It prints a line for each fill. */
#include <stdio.h>
#include <string.h>

#include "icd_shim/opencl.h"

static const cl_icd_dispatch *next;

static cl_int fill(cl_command_queue queue, cl_mem buffer, const void *pattern, size_t pattern_size,
                   size_t offset, size_t size, cl_uint wait_count, const cl_event *waits, cl_event *event)
{
    puts("the other layer saw a fill");
    return next->clEnqueueFillBuffer(queue, buffer, pattern, pattern_size, offset, size, wait_count, waits,
                                     event);
}

GS_CL_EXPORT cl_int clGetLayerInfo(cl_layer_info name, size_t size, void *value, size_t *size_out)
{
    const cl_layer_api_version version = CL_LAYER_API_VERSION_100;
    if (name != CL_LAYER_API_VERSION || size < sizeof version)
        return CL_INVALID_VALUE;
    memcpy(value, &version, sizeof version);
    if (size_out)
        *size_out = sizeof version;
    return CL_SUCCESS;
}

GS_CL_EXPORT cl_int clInitLayer(cl_uint num_entries, const cl_icd_dispatch *target_dispatch,
                                cl_uint *num_entries_ret, const cl_icd_dispatch **layer_dispatch_ret)
{
    static const cl_icd_dispatch table = {.clEnqueueFillBuffer = fill};
    (void)num_entries;
    next = target_dispatch;
    *num_entries_ret = sizeof table / sizeof(void *);
    *layer_dispatch_ret = &table;
    return CL_SUCCESS;
}
