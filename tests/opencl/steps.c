/* Scenarios for the settings that choose what is measured. */
#include "tests/opencl/scenario.h"

#include <gpustamp/markers.h>

#include "tests/driver/outside.h"

static void run_step(const struct fixture *fixture, const char *word, const char *text)
{
    if (strcmp(word, "first") == 0 || strcmp(word, "second") == 0)
        run_kernel(fixture->cl.queue, *word == 'f' ? fixture->first : fixture->second, NULL, NULL);
    else if (strcmp(word, "label") == 0 && *text)
        gpustamp_push(text);
    else if (strcmp(word, "label") == 0)
        gpustamp_pop();
    else if (strcmp(word, "frame") == 0)
        gpustamp_frame();
    else if (!outside_step(word, text))
        sample_fail("no step %s", word);
}

/* Does what the words say: WORD or WORD=TEXT, with spaces between. Ends by reading the counter. */
void scenario_steps(const char *steps)
{
    struct fixture fixture;
    fixture_init(&fixture, 0);
    char copy[4096], *rest = copy;
    snprintf(copy, sizeof copy, "%s", steps);
    for (char *text; (text = strsep(&rest, " "));) {
        const char *word = strsep(&text, "=");
        run_step(&fixture, word, text ? text : "");
    }
    fixture_print_counter(&fixture);
}

#define SET(index, type, ...) SAMPLE_CHECK(clSetKernelArg(kernel, index, sizeof(type), &(type){__VA_ARGS__}))

void scenario_arguments(const char *options)
{
    struct fixture fixture;
    fixture_init(&fixture, 0);
    cl_program program = sample_cl_program(&fixture.cl,
                                           "kernel void gemm(global int *n, int rows, ulong columns, float "
                                           "alpha, int2 tile, local int *spare) { ++*n; }",
                                           options);
    cl_kernel kernel = sample_cl_kernel(program, "gemm", &fixture.counter, 1);
    SET(1, cl_int, -3);
    SET(2, cl_ulong, 4096);
    SET(3, cl_float, 0.1f);
    SET(4, cl_int2, {8, 16});
    SAMPLE_CHECK(clSetKernelArg(kernel, 5, 64, NULL));
    run_kernel(fixture.cl.queue, kernel, NULL, NULL);
    SET(1, cl_int, 512);
    run_kernel(fixture.cl.queue, kernel, NULL, NULL);
    fixture_print_counter(&fixture);
}
