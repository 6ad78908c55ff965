/* One program, opencl-scenario NAME [ARGUMENT], holds the situations that the suites put the shim in. Each
 * prints only what must be the same with and without the profiler, unless it says otherwise. */
#ifndef SCENARIO_H
#define SCENARIO_H

#define CL_USE_DEPRECATED_OPENCL_1_0_APIS
#include "samples/support/cl.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* clang-format off */
#define SCENARIOS(X)                                                                                 \
    X(platforms) X(queue_queries) X(references) X(errors) X(late_destructor) X(toggle_profiling)     \
    X(own_timing) X(transfers) X(images) X(svm) X(kernels) X(sub_device) X(command_buffer)           \
    X(gated) X(failed_gate) X(many_gated) X(threads) X(callbacks) X(unfinished) X(short_queues)      \
    X(poll_and_exit) X(work_at_exit) X(forks) X(fills) X(device_queue)                            \
    X(mangled) X(resources) X(programs) X(native_kernel) X(unified_memory) X(markers) X(gl_objects)    \
    X(steps) X(arguments)
/* clang-format on */

#define DECLARE_SCENARIO(name) void scenario_##name(const char *argument);
SCENARIOS(DECLARE_SCENARIO)

/* Kernels `first`, `second` and `blocked` each add one to `counter`. */
struct fixture {
    struct sample_cl cl;
    cl_program program;
    cl_mem counter;
    cl_kernel first, second, blocked;
};

extern const char fixture_source[];

void fixture_init(struct fixture *fixture, cl_command_queue_properties properties);
/* Releases all but the queue and the context. */
void fixture_release_code(struct fixture *fixture);
cl_command_queue fixture_queue(const struct fixture *fixture, cl_command_queue_properties properties);
cl_event fixture_gate(const struct fixture *fixture);
void fixture_print_counter(const struct fixture *fixture);

/* One work item, after `gate` if that is not null. */
void run_kernel(cl_command_queue queue, cl_kernel kernel, cl_event gate, cl_event *event);
/* Spins, as a program that never blocks does. Returns the final status. */
cl_int poll_event(cl_event event);

#endif
