#include "tests/opencl/scenario.h"

#include <sched.h>

const char fixture_source[] = "kernel void first(global int *n) { atomic_inc(n); }\n"
                              "kernel void second(global int *n) { atomic_inc(n); }\n"
                              "kernel void blocked(global int *n) { atomic_inc(n); }\n";

void fixture_init(struct fixture *fixture, cl_command_queue_properties properties)
{
    cl_int zero = 0, status;
    sample_cl_init(&fixture->cl, properties);
    fixture->program = sample_cl_program(&fixture->cl, fixture_source, NULL);
    fixture->counter = clCreateBuffer(fixture->cl.context, CL_MEM_COPY_HOST_PTR, sizeof zero, &zero, &status);
    SAMPLE_CHECK(status);
    fixture->first = sample_cl_kernel(fixture->program, "first", &fixture->counter, 1);
    fixture->second = sample_cl_kernel(fixture->program, "second", &fixture->counter, 1);
    fixture->blocked = sample_cl_kernel(fixture->program, "blocked", &fixture->counter, 1);
}

void fixture_release_code(struct fixture *fixture)
{
    SAMPLE_CHECK(clReleaseKernel(fixture->first));
    SAMPLE_CHECK(clReleaseKernel(fixture->second));
    SAMPLE_CHECK(clReleaseKernel(fixture->blocked));
    SAMPLE_CHECK(clReleaseProgram(fixture->program));
    SAMPLE_CHECK(clReleaseMemObject(fixture->counter));
}

cl_command_queue fixture_queue(const struct fixture *fixture, cl_command_queue_properties properties)
{
    cl_int status;
    cl_command_queue queue =
        clCreateCommandQueue(fixture->cl.context, fixture->cl.device, properties, &status);
    if (status == CL_INVALID_QUEUE_PROPERTIES)
        sample_unsupported("out-of-order queues");
    SAMPLE_CHECK(status);
    return queue;
}

cl_event fixture_gate(const struct fixture *fixture)
{
    cl_int status;
    cl_event gate = clCreateUserEvent(fixture->cl.context, &status);
    SAMPLE_CHECK(status);
    return gate;
}

void fixture_print_counter(const struct fixture *fixture)
{
    cl_int count;
    SAMPLE_CHECK(clEnqueueReadBuffer(fixture->cl.queue, fixture->counter, CL_TRUE, 0, sizeof count, &count, 0,
                                     NULL, NULL));
    printf("%d\n", count);
}

void run_kernel(cl_command_queue queue, cl_kernel kernel, cl_event gate, cl_event *event)
{
    const size_t one = 1;
    SAMPLE_CHECK(
        clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &one, &one, gate ? 1 : 0, gate ? &gate : NULL, event));
}

cl_int poll_event(cl_event event)
{
    for (cl_int status;; sched_yield()) {
        SAMPLE_CHECK(clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL));
        if (status <= CL_COMPLETE)
            return status;
    }
}

int main(int argc, char **argv)
{
#define SCENARIO_ROW(name) {#name, scenario_##name},
    static const struct {
        const char *name;
        void (*run)(const char *argument);
    } scenarios[] = {SCENARIOS(SCENARIO_ROW)};
    setvbuf(stdout, NULL, _IOLBF, 0);
    for (uint32_t i = 0; argc > 1 && i < SAMPLE_COUNT(scenarios); i++) {
        if (strcmp(argv[1], scenarios[i].name) == 0) {
            scenarios[i].run(argc > 2 ? argv[2] : "");
            return 0;
        }
    }
    sample_fail("usage: opencl-scenario NAME [ARGUMENT]");
}
