/* Reads the traces that the user names. Failures and damage are said on stderr. */
#ifndef GS_INPUT_H
#define GS_INPUT_H

#include "cli/alignment.h"
#include "cli/progress.h"

/* Any number of traces, as they were when opened, on one timeline. */
struct gs_inputs {
    uint64_t damaged_bytes; /* left out; complete after the first read */
    size_t hosts;           /* distinct host names */
    size_t clocks;          /* distinct boots; with more than one, times are aligned by wall clock */

    struct gs_buffer traces;
    uint64_t total_bytes;
    int spool; /* holds what came from pipes */
    bool has_spool, was_read;
    struct gs_alignment alignment;
    struct gs_progress progress;
};

/* Checks every trace. `paths` ends with NULL and must outlive the inputs. After a failure, closing is allowed
 * but not needed. */
bool gs_inputs_open(struct gs_inputs *inputs, char *const *paths);
/* Gives the same records each time, even from a pipe or from a file that is still growing, or else fails. */
bool gs_inputs_read(struct gs_inputs *inputs, struct gs_sink *sink);
/* Also takes zeroed inputs. The counts stay. */
void gs_inputs_close(struct gs_inputs *inputs);

/* Reads one trace as it is, from the descriptor's position. Adds the bytes that were left out to
 * `damaged_bytes`; if that is NULL, damage has been reported before and is not said again. */
bool gs_input_read(int fd, const char *path, struct gs_sink *sink, uint64_t *damaged_bytes);

#endif
