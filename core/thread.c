#include "core/thread.h"

#include <signal.h>

#include "core/clock.h"

int gs_thread_start(pthread_t *thread, void *(*run)(void *), void *argument)
{
    sigset_t all, saved;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &saved);
    int error = pthread_create(thread, NULL, run, argument);
    pthread_sigmask(SIG_SETMASK, &saved, NULL);
    if (!error)
        pthread_setname_np(*thread, "gpustamp");
    return error;
}

bool gs_thread_wait(pthread_cond_t *condition, pthread_mutex_t *lock, uint64_t until_ns)
{
    const uint64_t second_ns = 1000 * GS_MS;
    struct timespec until = {(time_t)(until_ns / second_ns), (long)(until_ns % second_ns)};
    return pthread_cond_clockwait(condition, lock, CLOCK_MONOTONIC, &until) == 0;
}

static void add_if_handled(sigset_t *set, int number)
{
    struct sigaction action;
    if (sigaction(number, NULL, &action) == 0 && action.sa_handler != SIG_DFL && action.sa_handler != SIG_IGN)
        sigaddset(set, number);
}

bool gs_thread_allow_faults(void)
{
    sigset_t faults, pending;
    sigemptyset(&faults);
    add_if_handled(&faults, SIGSEGV);
    add_if_handled(&faults, SIGBUS);
    if (!sigismember(&faults, SIGSEGV) && !sigismember(&faults, SIGBUS))
        return false;
    sigpending(&pending);
    if (sigismember(&pending, SIGSEGV))
        sigdelset(&faults, SIGSEGV);
    if (sigismember(&pending, SIGBUS))
        sigdelset(&faults, SIGBUS);
    pthread_sigmask(SIG_UNBLOCK, &faults, NULL);
    return true;
}

void gs_thread_block_signals(void)
{
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, NULL);
}
