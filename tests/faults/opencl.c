#include "samples/support/cl.h"
#include "tests/faults/api.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static struct sample_cl cl;
static cl_program program;
static cl_kernel kernel;
static cl_mem buffer;
/* A CPU device works on this memory itself, so reading it needs no command. */
static _Alignas(4096) uint32_t counter[1024];

void api_open(void)
{
    cl_int status;
    counter[0] = 0;
    sample_cl_init(&cl, 0);
    cl_device_type type;
    SAMPLE_CHECK(clGetDeviceInfo(cl.device, CL_DEVICE_TYPE, sizeof type, &type, NULL));
    if (!(type & CL_DEVICE_TYPE_CPU))
        sample_unsupported("buffers in the host's memory");
    program = sample_cl_program(&cl, "kernel void first(global int *n) { atomic_inc(n); }", NULL);
    buffer = clCreateBuffer(cl.context, CL_MEM_USE_HOST_PTR, sizeof counter, counter, &status);
    SAMPLE_CHECK(status);
    kernel = sample_cl_kernel(program, "first", &buffer, 1);
}

static void enqueue(cl_event gate, cl_event *event)
{
    const size_t one = 1;
    SAMPLE_CHECK(clEnqueueNDRangeKernel(cl.queue, kernel, 1, NULL, &one, &one, gate ? 1 : 0,
                                        gate ? &gate : NULL, event));
}

void api_run(uint32_t dispatches)
{
    for (uint32_t i = 0; i < dispatches; i++)
        enqueue(NULL, NULL);
    SAMPLE_CHECK(clFinish(cl.queue));
}

void api_run_beside_blocked(void)
{
    static cl_event gate;
    if (!gate) {
        cl_int status;
        gate = clCreateUserEvent(cl.context, &status);
        SAMPLE_CHECK(status);
        cl_command_queue held = clCreateCommandQueue(cl.context, cl.device, 0, &status);
        SAMPLE_CHECK(status);
        SAMPLE_CHECK(clEnqueueFillBuffer(held, sample_cl_buffer(&cl, 1), "", 1, 0, 1, 1, &gate, NULL));
    }
    api_run(1);
}

uint32_t api_counter(void)
{
    return counter[0];
}

void api_close(void)
{
    SAMPLE_CHECK(clReleaseKernel(kernel));
    SAMPLE_CHECK(clReleaseProgram(program));
    SAMPLE_CHECK(clReleaseMemObject(buffer));
    sample_cl_finish(&cl);
}

static void CL_CALLBACK exit_on_event(cl_event event, cl_int status, void *unused)
{
    (void)event, (void)unused;
    exit(status);
}

static void CL_CALLBACK exit_on_destruction(cl_mem memory, void *unused)
{
    (void)memory, (void)unused;
    exit(0);
}

/* Whichever thread lets go of the buffer last runs its destructor, and that may be the profiler's. */
void api_exit_in_callback(const char *kind)
{
    cl_int status;
    cl_event event, gate = clCreateUserEvent(cl.context, &status);
    SAMPLE_CHECK(status);
    enqueue(gate, &event);
    if (strcmp(kind, "event") == 0)
        SAMPLE_CHECK(clSetEventCallback(event, CL_COMPLETE, exit_on_event, NULL));
    else
        SAMPLE_CHECK(clSetMemObjectDestructorCallback(buffer, exit_on_destruction, NULL));
    SAMPLE_CHECK(clReleaseEvent(event));
    SAMPLE_CHECK(clReleaseKernel(kernel));
    SAMPLE_CHECK(clReleaseMemObject(buffer));
    SAMPLE_CHECK(clFlush(cl.queue));
    SAMPLE_CHECK(clSetUserEventStatus(gate, CL_COMPLETE));
    for (;;)
        pause();
}
