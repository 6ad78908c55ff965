/* Runs a benchmark's loop on several threads at once. */
#ifndef BENCH_THREADS_H
#define BENCH_THREADS_H

#include <stdint.h>

#define BENCH_MAX_THREADS 64

/* Calls `loop` with each number below `count`: 0 on this thread, and each other on a thread of its own.
 * Prints "thread_ns" and the CPU time that the calls took in all. */
void bench_run_threads(uint32_t count, void (*loop)(uint32_t thread));

#endif
