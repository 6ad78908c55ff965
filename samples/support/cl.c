#include "samples/support/cl.h"

enum {
    MAX_PLATFORMS = 16,
    BUILD_LOG_BYTES = 65536,
};

static void find_device(struct sample_cl *cl)
{
    cl_platform_id platforms[MAX_PLATFORMS];
    cl_uint count = 0;
    if (clGetPlatformIDs(MAX_PLATFORMS, platforms, &count) != CL_SUCCESS)
        sample_fail("no OpenCL platform");
    for (cl_uint i = 0; i < count && i < MAX_PLATFORMS; i++) {
        cl->platform = platforms[i];
        if (clGetDeviceIDs(cl->platform, CL_DEVICE_TYPE_ALL, 1, &cl->device, NULL) == CL_SUCCESS)
            return;
    }
    sample_fail("no OpenCL device");
}

void sample_cl_init(struct sample_cl *cl, cl_command_queue_properties queue_properties)
{
    cl_int status;
    find_device(cl);
    cl->context = clCreateContext(NULL, 1, &cl->device, NULL, NULL, &status);
    SAMPLE_CHECK(status);
    cl->queue = clCreateCommandQueue(cl->context, cl->device, queue_properties, &status);
    SAMPLE_CHECK(status);
}

void sample_cl_finish(struct sample_cl *cl)
{
    SAMPLE_CHECK(clReleaseCommandQueue(cl->queue));
    SAMPLE_CHECK(clReleaseContext(cl->context));
    *cl = (struct sample_cl){0};
}

cl_program sample_cl_program(const struct sample_cl *cl, const char *source, const char *build_options)
{
    cl_int status;
    cl_program program = clCreateProgramWithSource(cl->context, 1, &source, NULL, &status);
    SAMPLE_CHECK(status);
    if (clBuildProgram(program, 1, &cl->device, build_options, NULL, NULL) != CL_SUCCESS) {
        char log[BUILD_LOG_BYTES] = "";
        clGetProgramBuildInfo(program, cl->device, CL_PROGRAM_BUILD_LOG, sizeof(log), log, NULL);
        sample_fail("the kernels do not build:\n%s", log);
    }
    return program;
}

cl_kernel sample_cl_kernel(cl_program program, const char *name, const cl_mem *buffers, cl_uint count)
{
    cl_int status;
    cl_kernel kernel = clCreateKernel(program, name, &status);
    SAMPLE_CHECK(status);
    for (cl_uint i = 0; i < count; i++)
        SAMPLE_CHECK(clSetKernelArg(kernel, i, sizeof(cl_mem), &buffers[i]));
    return kernel;
}

cl_mem sample_cl_buffer(const struct sample_cl *cl, size_t bytes)
{
    cl_int status;
    cl_mem buffer = clCreateBuffer(cl->context, CL_MEM_READ_WRITE, bytes, NULL, &status);
    SAMPLE_CHECK(status);
    return buffer;
}
