/* The end of a program's output, as lines of printable text. */
#ifndef GS_TOP_TAIL_H
#define GS_TOP_TAIL_H

#include "core/buffer.h"

/* Of the file's first `length` bytes. Colours and cursor movements are dropped, and a line that was written
 * over shows its last state. */
void gs_tail_print(struct gs_buffer *out, int fd, uint64_t length);

#endif
