/* Enqueues empty kernels, on a queue for each thread. With "floor" it times them by hand and keeps nothing: a
 * profiling queue, and for each kernel an event, four profiling queries and a release. With "pending" they
 * all wait for one event until the last is enqueued. */
#include <pthread.h>
#include <stdbool.h>
#include <string.h>
#include <unistd.h>

#include "samples/support/cl.h"
#include "tests/bench/threads.h"

enum {
    MAX_PER_FINISH = 10000,
};

static struct {
    uint32_t per_finish, finishes;
    bool floor, pending;
    struct sample_cl cl;
    cl_command_queue queues[BENCH_MAX_THREADS];
    cl_kernel kernels[BENCH_MAX_THREADS];
    cl_mem buffers[BENCH_MAX_THREADS];
} bench;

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

static void run_batch(cl_command_queue queue, cl_kernel kernel, cl_event *events)
{
    const size_t one = 1;
    for (uint32_t i = 0; i < bench.per_finish; i++)
        SAMPLE_CHECK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &one, &one, 0, NULL,
                                            bench.floor ? &events[i] : NULL));
    if (!bench.pending)
        SAMPLE_CHECK(clFinish(queue));
    for (uint32_t i = 0; bench.floor && i < bench.per_finish; i++)
        read_and_release(events[i]);
}

static void loop(uint32_t thread)
{
    cl_event events[MAX_PER_FINISH] = {0};
    cl_event gate = bench.pending ? clCreateUserEvent(bench.cl.context, NULL) : NULL;
    if (gate)
        SAMPLE_CHECK(clEnqueueBarrierWithWaitList(bench.queues[thread], 1, &gate, NULL));
    for (uint32_t i = 0; i < bench.finishes; i++)
        run_batch(bench.queues[thread], bench.kernels[thread], events);
    if (gate) {
        SAMPLE_CHECK(clSetUserEventStatus(gate, CL_COMPLETE));
        SAMPLE_CHECK(clFinish(bench.queues[thread]));
        SAMPLE_CHECK(clReleaseEvent(gate));
    }
}

int main(int argc, char **argv)
{
    if (argc != 5)
        sample_fail("usage: bench-opencl PER-FINISH FINISHES THREADS bare|floor|pending");
    bench.per_finish = sample_parse_count(argv[1]);
    bench.finishes = sample_parse_count(argv[2]);
    uint32_t threads = sample_parse_count(argv[3]);
    bench.floor = strcmp(argv[4], "floor") == 0;
    bench.pending = strcmp(argv[4], "pending") == 0;
    if (bench.per_finish > MAX_PER_FINISH || threads > BENCH_MAX_THREADS)
        sample_fail("at most %d kernels a clFinish, and %d threads", MAX_PER_FINISH, BENCH_MAX_THREADS);

    pthread_t thread;
    SAMPLE_CHECK(pthread_create(&thread, NULL, idle, NULL));
    SAMPLE_CHECK(pthread_detach(thread));

    struct sample_cl *cl = &bench.cl;
    cl_command_queue_properties properties = bench.floor ? CL_QUEUE_PROFILING_ENABLE : 0;
    sample_cl_init(cl, properties);
    cl_program program = sample_cl_program(cl, "kernel void empty(global int *unused) {}", NULL);
    for (uint32_t i = 0; i < threads; i++) {
        bench.queues[i] = i ? clCreateCommandQueue(cl->context, cl->device, properties, NULL) : cl->queue;
        bench.buffers[i] = sample_cl_buffer(cl, sizeof(cl_int));
        bench.kernels[i] = sample_cl_kernel(program, "empty", &bench.buffers[i], 1);
    }

    bench_run_threads(threads, loop);

    for (uint32_t i = 0; i < threads; i++) {
        SAMPLE_CHECK(clReleaseKernel(bench.kernels[i]));
        SAMPLE_CHECK(clReleaseMemObject(bench.buffers[i]));
        SAMPLE_CHECK(i ? clReleaseCommandQueue(bench.queues[i]) : CL_SUCCESS);
    }
    SAMPLE_CHECK(clReleaseProgram(program));
    sample_cl_finish(cl);
    return 0;
}
