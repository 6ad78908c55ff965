/* Runs a kernel, then builds another and runs that: a stutter with a known cause. */
#include <stdio.h>
#include <unistd.h>

#include "samples/support/cl.h"

static void build_and_run(const struct sample_cl *cl, cl_mem buffer, const char *name)
{
    /* The pid keeps the program out of the driver's cache. */
    char source[128];
    snprintf(source, sizeof source, "kernel void %s(global int *out) { *out = %d; }", name, (int)getpid());
    cl_program program = sample_cl_program(cl, source, "");
    cl_kernel kernel = sample_cl_kernel(program, name, &buffer, 1);
    SAMPLE_CHECK(clEnqueueNDRangeKernel(cl->queue, kernel, 1, NULL, &(size_t){1}, NULL, 0, NULL, NULL));
    SAMPLE_CHECK(clFinish(cl->queue));
    SAMPLE_CHECK(clReleaseKernel(kernel));
    SAMPLE_CHECK(clReleaseProgram(program));
}

int main(void)
{
    struct sample_cl cl;
    sample_cl_init(&cl, 0);
    cl_mem buffer = sample_cl_buffer(&cl, sizeof(cl_int));
    build_and_run(&cl, buffer, "early");
    build_and_run(&cl, buffer, "late");
    SAMPLE_CHECK(clReleaseMemObject(buffer));
    sample_cl_finish(&cl);
    return 0;
}
