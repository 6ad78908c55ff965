#include "tests/driver/opencl_layer.h"

#include <string.h>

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
    (void)num_entries;
    *num_entries_ret = sizeof *target_dispatch / sizeof(void *);
    *layer_dispatch_ret = test_layer_hooks(target_dispatch);
    return CL_SUCCESS;
}
