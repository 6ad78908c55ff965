#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl_ext.h>

#include "cli/doctor/trial.h"

#define PLATFORM_LIMIT 32
#define NAME_BYTES 256

static cl_device_id devices[GS_PROBE_DEVICE_LIMIT];

/* A platform without devices answers with an error, and costs only itself. */
static void list_platform(cl_platform_id platform)
{
    char driver[NAME_BYTES] = "";
    GS_CALL(clGetPlatformInfo)(platform, CL_PLATFORM_NAME, sizeof driver - 1, driver, NULL);
    cl_device_id *found = devices + gs_probing->device_count;
    cl_uint room = (cl_uint)(GS_PROBE_DEVICE_LIMIT - gs_probing->device_count), count = 0;
    if (GS_CALL(clGetDeviceIDs)(platform, CL_DEVICE_TYPE_ALL, room, found, &count) != CL_SUCCESS)
        return;
    for (cl_uint i = 0; i < count && i < room; i++) {
        char name[NAME_BYTES] = "";
        GS_CALL(clGetDeviceInfo)(found[i], CL_DEVICE_NAME, sizeof name - 1, name, NULL);
        gs_trial_add_device(name, driver);
    }
}

static void list(void)
{
    cl_platform_id platforms[PLATFORM_LIMIT];
    cl_uint count = 0;
    cl_int status = GS_CALL(clGetPlatformIDs)(PLATFORM_LIMIT, platforms, &count);
    if (status == CL_PLATFORM_NOT_FOUND_KHR)
        return;
    gs_trial_check(status);
    for (cl_uint i = 0; i < count && i < PLATFORM_LIMIT; i++)
        list_platform(platforms[i]);
}

void *gs_trial_opencl_device(size_t device)
{
    return devices[device];
}

static cl_kernel build_kernel(cl_context context)
{
    const char *source = "kernel void trial(global uint *results)\n"
                         "{ uint i = get_global_id(0); results[i] = i * 3 + 1; }\n";
    cl_int status;
    cl_program program = GS_CALL(clCreateProgramWithSource)(context, 1, &source, NULL, &status);
    gs_trial_check(status);
    gs_trial_check(GS_CALL(clBuildProgram)(program, 0, NULL, "", NULL, NULL));
    cl_kernel kernel = GS_CALL(clCreateKernel)(program, "trial", &status);
    gs_trial_check(status);
    GS_CALL(clReleaseProgram)(program);
    return kernel;
}

static void dispatch(size_t device, uint32_t results[GS_TRIAL_ITEMS])
{
    const size_t items = GS_TRIAL_ITEMS, bytes = items * sizeof *results;
    cl_int status;
    cl_context context = GS_CALL(clCreateContext)(NULL, 1, &devices[device], NULL, NULL, &status);
    gs_trial_check(status);
    cl_command_queue queue = GS_CALL(clCreateCommandQueue)(context, devices[device], 0, &status);
    gs_trial_check(status);
    cl_kernel kernel = build_kernel(context);
    cl_mem buffer =
        GS_CALL(clCreateBuffer)(context, CL_MEM_COPY_HOST_PTR | CL_MEM_READ_WRITE, bytes, results, &status);
    gs_trial_check(status);

    gs_trial_check(GS_CALL(clSetKernelArg)(kernel, 0, sizeof buffer, &buffer));
    gs_trial_check(GS_CALL(clEnqueueNDRangeKernel)(queue, kernel, 1, NULL, &items, NULL, 0, NULL, NULL));
    gs_trial_check(GS_CALL(clFinish)(queue));
    gs_trial_check(GS_CALL(clEnqueueReadBuffer)(queue, buffer, CL_TRUE, 0, bytes, results, 0, NULL, NULL));

    GS_CALL(clReleaseMemObject)(buffer);
    GS_CALL(clReleaseKernel)(kernel);
    GS_CALL(clReleaseCommandQueue)(queue);
    GS_CALL(clReleaseContext)(context);
}

const struct gs_trial_api gs_trial_opencl = {
    .name = "OpenCL",
    .loader = "libOpenCL.so.1",
    .loader_package = "ocl-icd-libopencl1",
    .driver_packages =
        "intel-opencl-icd (Intel), mesa-opencl-icd (AMD), nvidia-opencl-icd or pocl-opencl-icd (CPU)",
    .driver_variables = {"OCL_ICD_VENDORS", "OPENCL_VENDOR_PATH"},
    .list = list,
    .dispatch = dispatch,
};
