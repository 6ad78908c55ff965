/* Runs whatever loads foreign code in a child process with a time limit, so that a driver that crashes or
 * hangs costs one finding. The doctor's own process loads no driver and so has one thread, which lets the
 * child do without an exec. The child reports through shared memory, which outlives its crash. */
#ifndef GS_PROBE_H
#define GS_PROBE_H

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define GS_PROBE_DEVICE_LIMIT 64
#define GS_PROBE_COMPLAINT_LIMIT 8
#define GS_PROBE_TEXT_BYTES 640

struct gs_probe {
    char failure[GS_PROBE_TEXT_BYTES]; /* empty if the job ran to its end and the child exited normally */
    char step[64];                     /* what the child did last, as in "in clFinish" */
    char said[GS_PROBE_TEXT_BYTES];    /* the last line of its output */
    bool finished;

    char loader[PATH_MAX];     /* empty if there is none */
    char other_copy[PATH_MAX]; /* of libgpustamp.so, if one was loaded */
    size_t device_count, complaint_count;
    char devices[GS_PROBE_DEVICE_LIMIT][GS_PROBE_TEXT_BYTES];
    char complaints[GS_PROBE_COMPLAINT_LIMIT][GS_PROBE_TEXT_BYTES]; /* the loader's */

    /* From the trace that the child left. */
    unsigned dispatches;
    uint64_t duration_ns;
    char unmeasured[GS_PROBE_TEXT_BYTES];
};

const char *gs_temporary_folder(void);

/* Between these two, traces and drivers' caches go to a private folder in `temporary`, which an interrupt
 * removes too. False, with errno set, if it cannot be made. */
bool gs_probes_begin(const char *temporary, uint64_t time_limit_s);
void gs_probes_end(void);

/* True if there was no failure. */
bool gs_probe_run(struct gs_probe *probe, void (*job)(const void *context), const void *context);

/* The rest is for the child. */
extern struct gs_probe *gs_probing;
__attribute__((format(printf, 1, 2))) _Noreturn void gs_probe_fail(const char *format, ...);

#endif
