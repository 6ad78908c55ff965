/* Runs a kernel and its clone with other arguments, and prints the sum that they made. */
#include "samples/support/cl.h"

#include <stdio.h>

/* Reading this much is a slow call on any machine. */
static cl_int result[1 << 22];

static void run(const struct sample_cl *cl, cl_kernel kernel)
{
    SAMPLE_CHECK(clEnqueueNDRangeKernel(cl->queue, kernel, 1, NULL, &(size_t){1}, NULL, 0, NULL, NULL));
}

int main(void)
{
    struct sample_cl cl;
    sample_cl_init(&cl, 0);
    cl_mem sum = sample_cl_buffer(&cl, sizeof result);
    cl_program program = sample_cl_program(
        &cl, "kernel void add(global int *n, int keep, int more) { *n = *n * keep + more; }",
        "-cl-kernel-arg-info");
    cl_kernel kernel = sample_cl_kernel(program, "add", &sum, 1);
    SAMPLE_CHECK(clSetKernelArg(kernel, 1, sizeof(cl_int), &(cl_int){0}));
    SAMPLE_CHECK(clSetKernelArg(kernel, 2, sizeof(cl_int), &(cl_int){5}));
    cl_int status;
    cl_kernel clone = clCloneKernel(kernel, &status);
    SAMPLE_CHECK(status);
    SAMPLE_CHECK(clSetKernelArg(clone, 1, sizeof(cl_int), &(cl_int){2}));
    run(&cl, kernel);
    run(&cl, clone);
    SAMPLE_CHECK(clEnqueueReadBuffer(cl.queue, sum, CL_TRUE, 0, sizeof result, result, 0, NULL, NULL));
    printf("%d\n", result[0]);
    SAMPLE_CHECK(clReleaseKernel(clone));
    SAMPLE_CHECK(clReleaseKernel(kernel));
    SAMPLE_CHECK(clReleaseProgram(program));
    SAMPLE_CHECK(clReleaseMemObject(sum));
    sample_cl_finish(&cl);
    return 0;
}
