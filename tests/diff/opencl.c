#include "samples/support/cl.h"
#include "tests/diff/workload.h"

static const char source[] = "#define SPIN(name) kernel void name(global uint *values, uint steps) {\\\n"
                             "    uint value = get_global_id(0);\\\n"
                             "    for (uint i = 0; i < steps; i++)\\\n"
                             "        value = (value ^ (value >> 7)) * 2654435761u + 1u;\\\n"
                             "    values[get_global_id(0)] = value; }\n"
                             "SPIN(first) SPIN(second) SPIN(third) SPIN(fourth) SPIN(fifth) SPIN(sixth)\n";

int main(int argc, char **argv)
{
    const size_t group_size = GROUP_SIZE, size = GROUPS * group_size;
    struct sample_cl cl;
    sample_cl_init(&cl, 0);
    cl_program program = sample_cl_program(&cl, source, NULL);
    cl_mem values = sample_cl_buffer(&cl, size * sizeof(cl_uint));
    cl_kernel kernels[KERNELS];
    for (int i = 0; i < KERNELS; i++) {
        cl_uint steps = steps_of(i, argc, argv);
        kernels[i] = sample_cl_kernel(program, kernel_names[i], &values, 1);
        SAMPLE_CHECK(clSetKernelArg(kernels[i], 1, sizeof steps, &steps));
    }
    for (int i = 0; i < ROUNDS * KERNELS; i++)
        SAMPLE_CHECK(clEnqueueNDRangeKernel(cl.queue, kernels[i % KERNELS], 1, NULL, &size, &group_size, 0,
                                            NULL, NULL));
    SAMPLE_CHECK(clFinish(cl.queue));

    for (int i = 0; i < KERNELS; i++)
        SAMPLE_CHECK(clReleaseKernel(kernels[i]));
    SAMPLE_CHECK(clReleaseMemObject(values));
    SAMPLE_CHECK(clReleaseProgram(program));
    sample_cl_finish(&cl);
    return 0;
}
