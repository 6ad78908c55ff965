/* Starts a program with the profiler in it, and gathers all its processes in one trace. */
#ifndef GS_LAUNCHER_H
#define GS_LAUNCHER_H

#include "cli/capture.h"
#include "cli/child.h"
#include "cli/configure.h"
#include "cli/replay.h"

#define GS_OUTPUT_OPTION                                                                     \
    {                                                                                        \
        "output", 'o', "FILE",                                                               \
            "The trace to write or replace. The extension picks the format; %p is the pid, " \
            "%e the program, %h the host, %r the MPI rank."                                  \
    }

/* Work for the launcher to do during the program's first run. */
struct gs_companion {
    /* Returns how long the launcher may sleep: under a second, or UINT64_MAX for until a signal. */
    uint64_t (*step)(struct gs_companion *companion, const struct gs_child *child,
                     const struct gs_capture *capture);
    /* The program has ended, and the launcher has said nothing yet. Not called if it never started. */
    void (*finish)(struct gs_companion *companion);
};

struct gs_launcher {
    struct gs_configuration configuration;
    struct gs_launch launch;
    const char *output; /* from -o, or NULL */
    unsigned runs;
    const struct gs_replay *replay; /* optional */
    struct gs_companion *companion; /* optional */
};

/* For one plain run. Returns false after saying what is wrong with the settings. */
bool gs_launcher_init(struct gs_launcher *launcher, const struct gs_arguments *arguments, const char *output);
/* Prints the summary. Returns the program's exit status, or dies of its signal. */
int gs_launcher_run(const struct gs_launcher *launcher);

#endif
