/* run --repeat: further runs of the program, each with a run id of its own, in the trace of the first. */
#ifndef GS_REPEAT_H
#define GS_REPEAT_H

#include "cli/replay.h"

#define GS_REPEAT_LIMIT 10000

/* 0 unless the text is a number from 1 to GS_REPEAT_LIMIT. */
unsigned gs_repeat_parse(const char *text);

/* After the first run, whose `child` ends up as that of the last. Stops when a run fails or the user
 * interrupts; the capture keeps all that was recorded. `replay` is NULL unless each run is to be replayed.
 * Returns false if a run that was due could not be made or kept. */
bool gs_repeat_remaining(unsigned runs, const struct gs_launch *launch, const struct gs_replay *replay,
                         struct gs_child *child, struct gs_capture *capture);

#endif
