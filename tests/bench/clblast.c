/* bench-clblast STEPS: a small network's steps in CLBlast, each a product, a sum and a norm that is read
 * back. */
#include "samples/support/cl.h"

#include <clblast_c.h>

#define SIZE ((size_t)96)

int main(int argc, char **argv)
{
    if (argc != 2)
        sample_fail("usage: bench-clblast STEPS");
    struct sample_cl cl;
    sample_cl_init(&cl, 0);
    cl_mem buffers[4];
    for (size_t i = 0; i < SAMPLE_COUNT(buffers); i++) {
        buffers[i] = sample_cl_buffer(&cl, SIZE * SIZE * sizeof(float));
        SAMPLE_CHECK(clEnqueueFillBuffer(cl.queue, buffers[i], &(float){1}, sizeof(float), 0,
                                         SIZE * SIZE * sizeof(float), 0, NULL, NULL));
    }
    for (uint32_t step = sample_parse_count(argv[1]); step; step--) {
        float norm;
        SAMPLE_CHECK(CLBlastSgemm(CLBlastLayoutRowMajor, CLBlastTransposeNo, CLBlastTransposeNo, SIZE, SIZE,
                                  SIZE, 1, buffers[0], 0, SIZE, buffers[1], 0, SIZE, 0, buffers[2], 0, SIZE,
                                  &cl.queue, NULL));
        SAMPLE_CHECK(CLBlastSaxpy(SIZE * SIZE, 2, buffers[0], 0, 1, buffers[2], 0, 1, &cl.queue, NULL));
        SAMPLE_CHECK(CLBlastSnrm2(SIZE * SIZE, buffers[3], 0, buffers[2], 0, 1, &cl.queue, NULL));
        SAMPLE_CHECK(
            clEnqueueReadBuffer(cl.queue, buffers[3], CL_TRUE, 0, sizeof norm, &norm, 0, NULL, NULL));
    }
    for (size_t i = 0; i < SAMPLE_COUNT(buffers); i++)
        SAMPLE_CHECK(clReleaseMemObject(buffers[i]));
    SAMPLE_CHECK(CLBlastClearCache());
    sample_cl_finish(&cl);
    return 0;
}
