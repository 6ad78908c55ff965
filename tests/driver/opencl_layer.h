/* The loader's way into an OpenCL layer of the tests. */
#ifndef TEST_OPENCL_LAYER_H
#define TEST_OPENCL_LAYER_H

#include "icd_shim/opencl.h"

/* Each layer defines this. Entries that it leaves null go straight to the target. */
const cl_icd_dispatch *test_layer_hooks(const cl_icd_dispatch *target);

#endif
