/* OpenCL set-up for the samples, test programs and benchmarks. */
#ifndef SAMPLE_CL_H
#define SAMPLE_CL_H

#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl.h>

#include "samples/support/common.h"

struct sample_cl {
    cl_platform_id platform;
    cl_device_id device;
    cl_context context;
    cl_command_queue queue;
};

/* Opens the first device that the loader lists, with one queue. */
void sample_cl_init(struct sample_cl *cl, cl_command_queue_properties queue_properties);
void sample_cl_finish(struct sample_cl *cl);

cl_program sample_cl_program(const struct sample_cl *cl, const char *source, const char *build_options);
/* The buffers become the kernel's first arguments. */
cl_kernel sample_cl_kernel(cl_program program, const char *name, const cl_mem *buffers, cl_uint count);
cl_mem sample_cl_buffer(const struct sample_cl *cl, size_t bytes);

#endif
