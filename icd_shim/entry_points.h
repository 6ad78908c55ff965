/* Every OpenCL function that the shim hooks or calls. The hook for clName is gs_clName. */
#ifndef GS_CL_ENTRY_POINTS_H
#define GS_CL_ENTRY_POINTS_H

#include "icd_shim/opencl.h"

/* clang-format off */

#define GS_CL_HOOKS(X)                                                                                  \
    X(clCreateCommandQueue) X(clCreateCommandQueueWithProperties) X(clRetainCommandQueue)               \
    X(clReleaseCommandQueue) X(clGetCommandQueueInfo) X(clSetCommandQueueProperty)                      \
    X(clReleaseContext) X(clGetContextInfo)                                                             \
    X(clFinish) X(clWaitForEvents) X(clGetEventInfo) X(clGetEventProfilingInfo) X(clSetEventCallback)   \
    X(clCreateProgramWithSource) X(clCreateProgramWithBinary) X(clCreateProgramWithIL)                  \
    X(clCreateProgramWithBuiltInKernels) X(clBuildProgram) X(clCompileProgram) X(clLinkProgram)         \
    X(clCreateKernel) X(clCreateKernelsInProgram) X(clCloneKernel) X(clSetKernelArg)                    \
    X(clSetKernelArgSVMPointer) X(clEnqueueNDRangeKernel) X(clEnqueueTask) X(clEnqueueNativeKernel)     \
    X(clEnqueueReadBuffer) X(clEnqueueWriteBuffer) X(clEnqueueCopyBuffer) X(clEnqueueFillBuffer)        \
    X(clEnqueueReadBufferRect) X(clEnqueueWriteBufferRect) X(clEnqueueCopyBufferRect)                   \
    X(clEnqueueMapBuffer) X(clEnqueueUnmapMemObject) X(clEnqueueMigrateMemObjects)                      \
    X(clEnqueueReadImage) X(clEnqueueWriteImage) X(clEnqueueCopyImage) X(clEnqueueFillImage)            \
    X(clEnqueueCopyImageToBuffer) X(clEnqueueCopyBufferToImage) X(clEnqueueMapImage)                    \
    X(clEnqueueSVMMemcpy) X(clEnqueueSVMMemFill) X(clEnqueueSVMMap) X(clEnqueueSVMUnmap)                \
    X(clEnqueueSVMMigrateMem) X(clEnqueueSVMFree)                                                       \
    X(clEnqueueAcquireGLObjects) X(clEnqueueReleaseGLObjects)                                           \
    X(clEnqueueAcquireEGLObjectsKHR) X(clEnqueueReleaseEGLObjectsKHR)                                   \
    X(clGetExtensionFunctionAddressForPlatform)

/* These have no slot in a dispatch table: programs ask for their addresses. */
#define GS_CL_EXTENSION_HOOKS(X)                                                                        \
    X(clCreateCommandQueueWithPropertiesKHR) X(clCreateProgramWithILKHR)                                \
    X(clCreateCommandBufferKHR) X(clEnqueueCommandBufferKHR)                                            \
    X(clEnqueueMemcpyINTEL) X(clEnqueueMemFillINTEL) X(clEnqueueMemsetINTEL) X(clEnqueueMigrateMemINTEL)

#define GS_CL_UNHOOKED(X)                                                                               \
    X(clGetPlatformInfo) X(clGetDeviceInfo) X(clGetDeviceAndHostTimer) X(clGetHostTimer)                \
    X(clGetKernelInfo) X(clGetProgramBuildInfo) X(clGetImageInfo) X(clRetainEvent) X(clReleaseEvent)     \
    X(clGetKernelWorkGroupInfo) X(clGetKernelArgInfo)

/* clang-format on */

#define GS_CL_DECLARE_HOOK(name) __typeof__(name) gs_##name;
GS_CL_HOOKS(GS_CL_DECLARE_HOOK)
GS_CL_EXTENSION_HOOKS(GS_CL_DECLARE_HOOK)

#define GS_CL_NEXT_MEMBER(name) __typeof__(name) *name;

/* Where hooks forward to. A function that the driver lacks is null, and its hook is never handed out. */
struct gs_cl_next {
    GS_CL_HOOKS(GS_CL_NEXT_MEMBER)
    GS_CL_EXTENSION_HOOKS(GS_CL_NEXT_MEMBER)
    GS_CL_UNHOOKED(GS_CL_NEXT_MEMBER)
};

#endif
