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

/* `command` is the tail of the launcher's argv. Returns false after saying why. */
bool gs_child_fork(struct gs_child *child, char **command);
/* Lets the program run, appending to the trace at this absolute path. Returns 0 or exec's errno value. */
int gs_child_release(struct gs_child *child, const char *trace);
/* Ends a child that was never released. */
void gs_child_cancel(struct gs_child *child);

/* Waits for a signal, and forwards it if the program did not get it too. A null timeout is none. */
void gs_child_wait(struct gs_child *child, const struct timespec *timeout);
/* Returns the program's exit status, or dies of its signal. */
int gs_child_imitate(const struct gs_child *child);

#endif
