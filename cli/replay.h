/* run --replay: one run of the program for each counter pass, merged into the records of the first. */
#ifndef GS_REPLAY_H
#define GS_REPLAY_H

#include "cli/capture.h"
#include "cli/child.h"
#include "config/configuration.h"

/* Starts the reason of a loss that cost no times. */
#define GS_LOST_ONLY_COUNTERS "counters only; "

struct gs_replay {
    struct gs_configuration *configuration;
    const struct gs_launch *launch;
};

/* Before the first run, which collects pass 0. Returns false after saying why. */
bool gs_replay_prepare(const struct gs_replay *replay);
/* Goes back to pass 0, for the first run of another replay. */
bool gs_replay_restart(const struct gs_replay *replay);

/* After the first run. Whatever fails, the capture keeps that run's records. If the user interrupts a later
 * run, `first` takes its status and counts as interrupted. */
void gs_replay_remaining(const struct gs_replay *replay, struct gs_child *first, struct gs_capture *capture);

#endif
