/* Reads the traces that the user names. Failures and damage are said on stderr. */
#ifndef GS_INPUT_H
#define GS_INPUT_H

#include "core/sink.h"

/* Any number of traces, as they were when opened, on one timeline. */
struct gs_inputs {
    uint64_t damaged_bytes; /* left out; complete after the first read */
    size_t hosts;           /* distinct host names */
    size_t clocks;          /* distinct boots; with more than one, times are aligned by wall clock */

    struct gs_buffer traces;
    int spool; /* holds what came from pipes */
    bool was_read;
};

/* `paths` ends with NULL and must outlive the inputs. After a failure, closing is allowed but not needed. */
bool gs_inputs_open(struct gs_inputs *inputs, char *const *paths);
/* Gives the same records each time, even from a pipe or from a file that is still growing. */
bool gs_inputs_read(struct gs_inputs *inputs, struct gs_sink *sink);
/* Also takes zeroed inputs. The counts stay. */
void gs_inputs_close(struct gs_inputs *inputs);

/* Reads from the descriptor's position. Adds the bytes that were left out to `damaged_bytes`; if that is
 * NULL, damage has been reported before and is not said again. */
bool gs_input_read(int fd, const char *path, struct gs_sink *sink, uint64_t *damaged_bytes);

/* `paths` ends with NULL. Stops at the first that cannot be read. */
bool gs_input_read_all(char *const *paths, struct gs_sink *sink, uint64_t *damaged_bytes);

#endif
