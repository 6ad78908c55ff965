#include "tests/opencl/scenario.h"

#include <gpustamp/markers.h>
#include <pthread.h>

static void *enqueue_elsewhere(void *argument)
{
    const struct fixture *fixture = argument;
    run_kernel(fixture->cl.queue, fixture->blocked, NULL, NULL);
    gpustamp_push("left open by a thread that ends");
    run_kernel(fixture->cl.queue, fixture->blocked, NULL, NULL);
    return NULL;
}

/* The first label is opened before the loader has started. */
void scenario_markers(const char *argument)
{
    (void)argument;
    gpustamp_pop();
    gpustamp_push("whole run");
    struct fixture fixture;
    fixture_init(&fixture, 0);
    run_kernel(fixture.cl.queue, fixture.first, NULL, NULL);
    for (int step = 0; step < 2; step++) {
        char label[16];
        snprintf(label, sizeof label, "step %d", step);
        gpustamp_frame();
        gpustamp_push(label);
        memset(label, 0, sizeof label);
        run_kernel(fixture.cl.queue, fixture.second, NULL, NULL);
        gpustamp_pop();
    }
    pthread_t thread;
    if (pthread_create(&thread, NULL, enqueue_elsewhere, &fixture) || pthread_join(thread, NULL))
        sample_fail("cannot run a thread");
    gpustamp_pop();
    fixture_print_counter(&fixture);
}
