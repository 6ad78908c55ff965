/* Enqueues empty kernels. With "floor" it times them by hand and keeps nothing: a profiling queue, and for
 * each kernel an event, four profiling queries and a release. */
#include <pthread.h>
#include <stdbool.h>
#include <string.h>
#include <unistd.h>

#include "samples/support/cl.h"

enum {
    MAX_PER_FINISH = 10000,
};

/* A process's first extra thread makes the C library's locks dearer. Real programs pay that already, so
 * it must not be charged to a profiler's worker. */
static void *idle(void *unused)
{
    pause();
    return unused;
}

static void read_and_release(cl_event event)
{
    for (cl_profiling_info point = CL_PROFILING_COMMAND_QUEUED; point <= CL_PROFILING_COMMAND_END; point++) {
        cl_ulong time_ns;
        SAMPLE_CHECK(clGetEventProfilingInfo(event, point, sizeof(time_ns), &time_ns, NULL));
    }
    SAMPLE_CHECK(clReleaseEvent(event));
}

static void run_batch(cl_command_queue queue, cl_kernel kernel, uint32_t count, bool floor)
{
    static cl_event events[MAX_PER_FINISH];
    const size_t one = 1;
    for (uint32_t i = 0; i < count; i++)
        SAMPLE_CHECK(
            clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &one, &one, 0, NULL, floor ? &events[i] : NULL));
    SAMPLE_CHECK(clFinish(queue));
    for (uint32_t i = 0; floor && i < count; i++)
        read_and_release(events[i]);
}

int main(int argc, char **argv)
{
    if (argc != 4)
        sample_fail("usage: bench-opencl PER-FINISH FINISHES bare|floor");
    uint32_t per_finish = sample_parse_count(argv[1]), finishes = sample_parse_count(argv[2]);
    bool floor = strcmp(argv[3], "floor") == 0;
    if (per_finish > MAX_PER_FINISH)
        sample_fail("at most %d kernels a clFinish", MAX_PER_FINISH);

    pthread_t thread;
    SAMPLE_CHECK(pthread_create(&thread, NULL, idle, NULL));
    SAMPLE_CHECK(pthread_detach(thread));

    struct sample_cl cl;
    sample_cl_init(&cl, floor ? CL_QUEUE_PROFILING_ENABLE : 0);
    cl_program program = sample_cl_program(&cl, "kernel void empty(global int *unused) {}", NULL);
    cl_mem buffer = sample_cl_buffer(&cl, sizeof(cl_int));
    cl_kernel kernel = sample_cl_kernel(program, "empty", &buffer, 1);

    for (uint32_t i = 0; i < finishes; i++)
        run_batch(cl.queue, kernel, per_finish, floor);

    SAMPLE_CHECK(clReleaseKernel(kernel));
    SAMPLE_CHECK(clReleaseMemObject(buffer));
    SAMPLE_CHECK(clReleaseProgram(program));
    sample_cl_finish(&cl);
    return 0;
}
