/* Work that is blocked, fails, piles up or is cut short. */
#include "tests/opencl/scenario.h"

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static struct fixture fixture;

static void run_and_poll(cl_command_queue queue, cl_kernel kernel)
{
    cl_event event;
    run_kernel(queue, kernel, NULL, &event);
    SAMPLE_CHECK(clFlush(queue));
    SAMPLE_CHECK(poll_event(event));
    SAMPLE_CHECK(clReleaseEvent(event));
}

/* Drivers order commands that share a buffer, even across queues. */
static void give_blocked_its_own_buffer(void)
{
    cl_mem buffer = sample_cl_buffer(&fixture.cl, sizeof(cl_int));
    SAMPLE_CHECK(clSetKernelArg(fixture.blocked, 0, sizeof(cl_mem), &buffer));
}

/* 200 commands never start. Beside and behind them 200 finish. Then "exit", "kill", "abort" or "_exit". */
void scenario_gated(const char *ending)
{
    fixture_init(&fixture, 0);
    give_blocked_its_own_buffer();
    cl_event gate = fixture_gate(&fixture);
    cl_command_queue held = fixture_queue(&fixture, 0);
    cl_command_queue unordered = fixture_queue(&fixture, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    for (int i = 0; i < 100; i++) {
        run_kernel(held, fixture.blocked, gate, NULL);
        run_kernel(unordered, fixture.blocked, gate, NULL);
        run_and_poll(fixture.cl.queue, fixture.first);
        run_and_poll(unordered, fixture.second);
    }
    if (strcmp(ending, "exit") == 0)
        return;
    /* Far more than the promised 100 ms, for a loaded machine. */
    sleep(1);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
    if (strcmp(ending, "_exit") == 0)
        _exit(0);
    if (strcmp(ending, "kill") == 0)
        raise(SIGKILL);
    abort();
}

void scenario_failed_gate(const char *argument)
{
    (void)argument;
    cl_event event;
    fixture_init(&fixture, 0);
    give_blocked_its_own_buffer();
    cl_event gate = fixture_gate(&fixture);
    cl_command_queue doomed = fixture_queue(&fixture, 0);
    run_kernel(doomed, fixture.blocked, gate, &event);
    SAMPLE_CHECK(clFlush(doomed));
    SAMPLE_CHECK(clSetUserEventStatus(gate, -1));
    printf("%d\n", poll_event(event) < 0);
    run_and_poll(fixture.cl.queue, fixture.first);
}

void scenario_many_gated(const char *count)
{
    fixture_init(&fixture, 0);
    cl_event gate = fixture_gate(&fixture);
    for (uint32_t i = 0; i < sample_parse_count(count); i++)
        run_kernel(fixture.cl.queue, fixture.blocked, i ? NULL : gate, NULL);
    SAMPLE_CHECK(clSetUserEventStatus(gate, CL_COMPLETE));
    SAMPLE_CHECK(clFinish(fixture.cl.queue));
    cl_int total;
    SAMPLE_CHECK(clEnqueueReadBuffer(fixture_queue(&fixture, 0), fixture.counter, CL_TRUE, 0, sizeof total,
                                     &total, 0, NULL, NULL));
    printf("%d\n", total);
}

static void *enqueue_many(void *unused)
{
    cl_command_queue own = fixture_queue(&fixture, 0);
    cl_mem buffer = sample_cl_buffer(&fixture.cl, sizeof(cl_int));
    for (int i = 0; i < 500; i++) {
        SAMPLE_CHECK(clEnqueueFillBuffer(own, buffer, "", 1, 0, 1, 0, NULL, NULL));
        run_kernel(fixture.cl.queue, fixture.first, NULL, NULL);
        if (i % 50 == 0)
            SAMPLE_CHECK(clFinish(fixture.cl.queue));
    }
    SAMPLE_CHECK(clFinish(own));
    SAMPLE_CHECK(clReleaseCommandQueue(own));
    return unused;
}

void scenario_threads(const char *argument)
{
    (void)argument;
    pthread_t threads[4];
    fixture_init(&fixture, 0);
    run_and_poll(fixture.cl.queue, fixture.second);
    for (uint32_t i = 0; i < SAMPLE_COUNT(threads); i++)
        SAMPLE_CHECK(pthread_create(&threads[i], NULL, enqueue_many, NULL));
    for (uint32_t i = 0; i < SAMPLE_COUNT(threads); i++)
        SAMPLE_CHECK(pthread_join(threads[i], NULL));
    fixture_print_counter(&fixture);
}

static atomic_int callbacks;
static cl_command_queue callback_queue;

static void CL_CALLBACK enqueue_more(cl_event event, cl_int status, void *unused)
{
    (void)unused;
    cl_uint references;
    SAMPLE_CHECK(status);
    SAMPLE_CHECK(clGetEventInfo(event, CL_EVENT_REFERENCE_COUNT, sizeof references, &references, NULL));
    run_kernel(callback_queue, fixture.blocked, NULL, NULL);
    callbacks++;
}

void scenario_callbacks(const char *argument)
{
    (void)argument;
    fixture_init(&fixture, 0);
    give_blocked_its_own_buffer();
    callback_queue = fixture_queue(&fixture, 0);
    for (int i = 1; i <= 100; i++) {
        cl_event event, gate = fixture_gate(&fixture);
        run_kernel(fixture.cl.queue, fixture.first, gate, &event);
        SAMPLE_CHECK(clSetEventCallback(event, CL_COMPLETE, enqueue_more, NULL));
        SAMPLE_CHECK(clSetUserEventStatus(gate, CL_COMPLETE));
        SAMPLE_CHECK(clFinish(fixture.cl.queue));
        while (callbacks < i)
            sched_yield();
    }
    SAMPLE_CHECK(clFinish(callback_queue));
    fixture_print_counter(&fixture);
}

static void print_peak_kib(void)
{
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    printf("%ld\n", usage.ru_maxrss);
}

/* Prints the peak memory after a tenth of the kernels and after all. Polling paces it, so that the driver's
 * own backlog stays small without any call that waits. */
void scenario_unfinished(const char *count)
{
    fixture_init(&fixture, 0);
    for (uint32_t i = 1, total = sample_parse_count(count); i <= total; i++) {
        if (i % 100)
            run_kernel(fixture.cl.queue, fixture.first, NULL, NULL);
        else
            run_and_poll(fixture.cl.queue, fixture.first);
        if (i == total / 10 || i == total)
            print_peak_kib();
    }
}

void scenario_short_queues(const char *argument)
{
    (void)argument;
    fixture_init(&fixture, 0);
    for (int i = 0; i < 1000; i++) {
        cl_command_queue queue = fixture_queue(&fixture, 0);
        run_and_poll(queue, fixture.first);
        SAMPLE_CHECK(clReleaseCommandQueue(queue));
    }
    fixture_print_counter(&fixture);
}

void scenario_poll_and_exit(const char *argument)
{
    (void)argument;
    fixture_init(&fixture, 0);
    for (int i = 0; i < 100; i++)
        run_and_poll(fixture.cl.queue, fixture.first);
}

static void work_late(void)
{
    run_and_poll(fixture.cl.queue, fixture.first);
    fixture_print_counter(&fixture);
    run_kernel(fixture.cl.queue, fixture.first, NULL, NULL);
    SAMPLE_CHECK(clFinish(fixture.cl.queue));
}

/* The handler is registered before the profiler's, and so runs after it. */
void scenario_work_at_exit(const char *argument)
{
    (void)argument;
    cl_uint platforms;
    SAMPLE_CHECK(clGetPlatformIDs(0, NULL, &platforms));
    SAMPLE_CHECK(atexit(work_late));
    fixture_init(&fixture, 0);
    run_and_poll(fixture.cl.queue, fixture.first);
}

/* For the fake driver, since real ones do not survive a fork. The child uses the parent's queue, which is not
 * profiled there, and then one of its own. */
void scenario_forks(const char *argument)
{
    (void)argument;
    struct sample_cl cl;
    int status;
    sample_cl_init(&cl, 0);
    SAMPLE_CHECK(clEnqueueFillBuffer(cl.queue, NULL, "", 1, 0, 1, 0, NULL, NULL));
    pid_t child = fork();
    SAMPLE_CHECK(clEnqueueFillBuffer(cl.queue, NULL, "", 1, 0, 2, 0, NULL, NULL));
    if (!child) {
        sample_cl_init(&cl, 0);
        SAMPLE_CHECK(clEnqueueFillBuffer(cl.queue, NULL, "", 1, 0, 3, 0, NULL, NULL));
        return;
    }
    waitpid(child, &status, 0);
    printf("%d\n", status);
}
