/* Reads the traces that the user names. Failures and damage are said on stderr. */
#ifndef GS_INPUT_H
#define GS_INPUT_H

#include "core/sink.h"

/* Reads from the descriptor's position. Adds the bytes that were left out to `damaged_bytes`; if that is
 * NULL, damage has been reported before and is not said again. */
bool gs_input_read(int fd, const char *path, struct gs_sink *sink, uint64_t *damaged_bytes);

/* `paths` ends with NULL. Stops at the first that cannot be read. */
bool gs_input_read_all(char *const *paths, struct gs_sink *sink, uint64_t *damaged_bytes);

#endif
