/* run --replay: one run of the program for each counter pass, merged into the records of the first. */
#ifndef GS_REPLAY_H
#define GS_REPLAY_H

#include "cli/capture.h"
#include "cli/child.h"
#include "config/configuration.h"

struct gs_replay {
    struct gs_configuration *configuration;
    char **command;
    off_t input_offset; /* negative if stdin cannot be rewound */
};

/* Before the first run, which collects pass 0. Returns false after saying why. */
bool gs_replay_prepare(struct gs_replay *replay, struct gs_configuration *configuration, char **command);

/* After the first run. Whatever fails, the capture keeps that run's records. If the user interrupts a later
 * run, `first` takes its status. */
void gs_replay_remaining(const struct gs_replay *replay, struct gs_child *first, struct gs_capture *capture);

#endif
