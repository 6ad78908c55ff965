/* Multiplies two matrices in a slow way and a faster one, and checks both against the host. Like most
 * programs, it asks for neither events nor profiling. */
#include <stdio.h>
#include <string.h>

#include <gpustamp/markers.h>

#include "samples/support/cl.h"

enum {
    SIZE = 256,
    CELLS = SIZE * SIZE,
    ROUNDS = 5,
};

enum {
    LEFT,
    RIGHT,
    RIGHT_TRANSPOSED,
    PRODUCT,
    BUFFER_COUNT,
};

static const char source[] =
    "#define MATRICES global const int *left, global const int *right, global int *transposed, \\\n"
    "                 global int *product\n"
    "kernel void multiply_strided(MATRICES) {\n"
    "    int x = get_global_id(0), y = get_global_id(1), size = get_global_size(0), sum = 0;\n"
    "    for (int i = 0; i < size; i++)\n"
    "        sum += left[y * size + i] * right[i * size + x];\n"
    "    product[y * size + x] = sum;\n"
    "}\n"
    "kernel void transpose(MATRICES) {\n"
    "    int x = get_global_id(0), y = get_global_id(1), size = get_global_size(0);\n"
    "    transposed[x * size + y] = right[y * size + x];\n"
    "}\n"
    "kernel void multiply_rows(MATRICES) {\n"
    "    int x = get_global_id(0), y = get_global_id(1), size = get_global_size(0), sum = 0;\n"
    "    for (int i = 0; i < size; i++)\n"
    "        sum += left[y * size + i] * transposed[x * size + i];\n"
    "    product[y * size + x] = sum;\n"
    "}\n";

struct app {
    struct sample_cl cl;
    cl_program program;
    cl_mem buffers[BUFFER_COUNT];
};

static cl_int left[CELLS], right[CELLS], expected[CELLS];

static void host_prepare(void)
{
    for (int i = 0; i < CELLS; i++) {
        left[i] = i % 13 - 6;
        right[i] = i % 7 - 3;
    }
    for (int y = 0; y < SIZE; y++)
        for (int i = 0; i < SIZE; i++)
            for (int x = 0; x < SIZE; x++)
                expected[y * SIZE + x] += left[y * SIZE + i] * right[i * SIZE + x];
}

static void upload(const struct app *app, int buffer, const cl_int *cells)
{
    SAMPLE_CHECK(clEnqueueWriteBuffer(app->cl.queue, app->buffers[buffer], CL_FALSE, 0,
                                      sizeof(cl_int) * CELLS, cells, 0, NULL, NULL));
}

static void launch(const struct app *app, const char *name, int times)
{
    const size_t global[] = {SIZE, SIZE}, group[] = {8, 8};
    cl_kernel kernel = sample_cl_kernel(app->program, name, app->buffers, BUFFER_COUNT);
    for (int i = 0; i < times; i++)
        SAMPLE_CHECK(clEnqueueNDRangeKernel(app->cl.queue, kernel, 2, NULL, global, group, 0, NULL, NULL));
    SAMPLE_CHECK(clReleaseKernel(kernel));
}

static void multiply(const struct app *app, const char *name)
{
    static cl_int product[CELLS];
    cl_command_queue queue = app->cl.queue;
    cl_mem result = app->buffers[PRODUCT];
    const cl_int zero = 0;
    SAMPLE_CHECK(clEnqueueFillBuffer(queue, result, &zero, sizeof(zero), 0, sizeof(product), 0, NULL, NULL));
    launch(app, name, ROUNDS);
    SAMPLE_CHECK(clEnqueueReadBuffer(queue, result, CL_TRUE, 0, sizeof(product), product, 0, NULL, NULL));
    if (memcmp(product, expected, sizeof(product)) != 0)
        sample_fail("%s differs from the host's product", name);
}

int main(void)
{
    host_prepare();

    struct app app;
    sample_cl_init(&app.cl, 0);
    app.program = sample_cl_program(&app.cl, source, NULL);
    for (int i = 0; i < BUFFER_COUNT; i++)
        app.buffers[i] = sample_cl_buffer(&app.cl, sizeof(cl_int) * CELLS);

    upload(&app, LEFT, left);
    upload(&app, RIGHT, right);
    gpustamp_push("naive");
    multiply(&app, "multiply_strided");
    gpustamp_pop();
    gpustamp_push("transposed");
    launch(&app, "transpose", 1);
    multiply(&app, "multiply_rows");
    gpustamp_pop();

    for (int i = 0; i < BUFFER_COUNT; i++)
        SAMPLE_CHECK(clReleaseMemObject(app.buffers[i]));
    SAMPLE_CHECK(clReleaseProgram(app.program));
    sample_cl_finish(&app.cl);
    printf("opencl: %d multiplications, products correct\n", 2 * ROUNDS);
    return 0;
}
