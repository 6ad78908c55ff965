#include "tests/bench/threads.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>

#include "samples/support/common.h"

static void (*timed_loop)(uint32_t thread);
static pthread_barrier_t start;
static _Atomic uint64_t total_ns;

static void *run(void *thread)
{
    pthread_barrier_wait(&start);
    uint64_t start_ns = sample_clock_ns(CLOCK_THREAD_CPUTIME_ID);
    timed_loop((uint32_t)(uintptr_t)thread);
    total_ns += sample_clock_ns(CLOCK_THREAD_CPUTIME_ID) - start_ns;
    return NULL;
}

void bench_run_threads(uint32_t count, void (*loop)(uint32_t thread))
{
    pthread_t threads[BENCH_MAX_THREADS];
    timed_loop = loop;
    SAMPLE_CHECK(pthread_barrier_init(&start, NULL, count));
    for (uintptr_t i = 1; i < count; i++)
        SAMPLE_CHECK(pthread_create(&threads[i], NULL, run, (void *)i));
    run(NULL);
    for (uint32_t i = 1; i < count; i++)
        SAMPLE_CHECK(pthread_join(threads[i], NULL));
    printf("thread_ns %" PRIu64 "\n", (uint64_t)total_ns);
}
