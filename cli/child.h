/* The profiled program, as the launcher's child. It is forked first and held, because the trace's name may
 * contain its pid. From the fork on the launcher blocks signals, so that it lives to finish the trace. */
#ifndef GS_CHILD_H
#define GS_CHILD_H

#include <signal.h>

#include "cli/witness.h"

struct gs_child {
    pid_t pid;
    int socket; /* carries the trace's path there, and the error of a failed exec back */
    sigset_t relayed;
    struct gs_witness witness;
    bool exited;
    bool interrupted; /* the launcher was asked to stop */
    int status;       /* from waitpid */
};

/* What it takes to run the program, once or more. */
struct gs_launch {
    char **command;     /* the tail of the launcher's argv */
    off_t input_offset; /* where stdin stood before the first run; negative if it cannot be rewound */
    void (*prepare)(void *context); /* optional: called in the program's process, before exec */
    void *context;
};

/* Returns false after saying why. */
bool gs_child_fork(struct gs_child *child, const struct gs_launch *launch);
/* Lets the program run, appending to the trace at this absolute path, as a run of its own. Returns 0 or
 * exec's errno value. */
int gs_child_release(struct gs_child *child, const char *trace);
/* Ends a child that was never released. */
void gs_child_cancel(struct gs_child *child);

/* Waits for a signal, and forwards it if the program did not get it too. A null timeout is none. */
void gs_child_wait(struct gs_child *child, const struct timespec *timeout);
/* Runs the program to its end, on the first run's input. Returns false after saying why there is no run, and
 * leaves `child` alone then. */
bool gs_child_run_again(struct gs_child *child, const struct gs_launch *launch, const char *trace);
/* Returns the program's exit status, or dies of its signal. */
int gs_child_imitate(const struct gs_child *child);
/* Even if the signal is blocked. Returns the status that a shell would report, should it be harmless. */
int gs_die_of(int signal_number);

#endif
