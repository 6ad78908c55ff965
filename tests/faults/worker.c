/* faults-worker NAME: what a driver or a capture tool may do on the worker's thread, and no driver here does.
 * Ten commands finish first. */
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "tests/unit/fake_source.h"

static struct fake_source fake;
static volatile char *guarded;
static atomic_uint polls, faults;
static bool exits;

static void unguard(int number)
{
    (void)number;
    faults++;
    mprotect((void *)guarded, 1, PROT_READ);
}

static void handle(int number)
{
    sigaction(number, &(struct sigaction){.sa_handler = unguard}, NULL);
}

static bool poll_driver(struct gs_source *source)
{
    (void)source;
    if (gs_session_exiting())
        return false;
    gs_session_allow_faults();
    if (exits && fake.emitted == 10)
        exit(0);
    polls += guarded ? 1u + (unsigned)*guarded : 1;
    return true;
}

static void abandon_nothing(struct gs_source *source, const struct gs_text *reason)
{
    (void)source, (void)reason;
}

/* The program means to take the signal itself, in its own time. */
static bool signal_waits_for_the_program(int number, bool handled)
{
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, number);
    pthread_sigmask(SIG_BLOCK, &set, NULL);
    kill(getpid(), number);
    /* Only now, or the worker might be in a poll that began before the signal was sent. */
    if (handled)
        handle(number);
    for (unsigned until = polls + 3; polls < until;)
        usleep(1000);
    return sigtimedwait(&set, NULL, &(struct timespec){0}) == number;
}

int main(int argc, char **argv)
{
    static struct gs_source driver = {.poll = poll_driver, .abandon = abandon_nothing};
    const char *name = argc > 1 ? argv[1] : "";
    exits = strcmp(name, "exit") == 0;
    signal(SIGSEGV, SIG_DFL);
    signal(SIGBUS, SIG_DFL);
    if (strcmp(name, "guard") == 0) {
        guarded = mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        handle(SIGSEGV);
    }
    fake_source_start(&fake, "kernel");
    gs_session_add(&driver);
    fake_source_run(&fake, 10);
    while (exits || !polls)
        usleep(1000);
    if (guarded)
        return faults != 1;
    return !signal_waits_for_the_program(SIGBUS, false) || !signal_waits_for_the_program(SIGSEGV, true);
}
