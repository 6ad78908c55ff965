/* How a fake OpenCL driver or layer answers a query. */
#ifndef TEST_OPENCL_ANSWER_H
#define TEST_OPENCL_ANSWER_H

#include <string.h>

#include "icd_shim/opencl.h"

static inline cl_int answer(const void *bytes, size_t length, size_t size, void *value, size_t *size_out)
{
    if (value && size < length)
        return CL_INVALID_VALUE;
    if (value)
        memcpy(value, bytes, length);
    if (size_out)
        *size_out = length;
    return CL_SUCCESS;
}

#define ANSWER(type, ...) answer(&(type){__VA_ARGS__}, sizeof(type), size, value, size_out)

#endif
