/* The profiler's own threads, which take none of the program's signals. */
#ifndef GS_THREAD_H
#define GS_THREAD_H

#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>

/* Starts a thread with every signal blocked. Returns 0 or an errno value. */
int gs_thread_start(pthread_t *thread, void *(*run)(void *), void *argument);

/* Waits for the condition, and returns false once that time on CLOCK_MONOTONIC has come. */
bool gs_thread_wait(pthread_cond_t *condition, pthread_mutex_t *lock, uint64_t until_ns);

/* A fault that is blocked kills the process, and capture tools and language runtimes rely on handlers for
 * theirs. So this unblocks SIGSEGV and SIGBUS, but only one that has a handler and is not waiting for the
 * program to take it. Returns whether gs_thread_block_signals must follow. */
bool gs_thread_allow_faults(void);
void gs_thread_block_signals(void);

#endif
