/* One line on stderr that says how far long work has got. It shows only on a terminal and only after a
 * moment, and it is wiped afterwards. */
#ifndef GS_PROGRESS_H
#define GS_PROGRESS_H

#include <stddef.h>
#include <stdint.h>

struct gs_progress {
    const char *activity;
    uint64_t done_bytes, total_bytes;
    uint64_t due_ns; /* of the next drawing; 0 for never */
    size_t width;    /* of what is on the screen */
};

/* The moment of silence starts here, however many steps follow. */
void gs_progress_init(struct gs_progress *progress);
/* `total_bytes` is 0 where it is unknown. */
void gs_progress_start(struct gs_progress *progress, const char *activity, uint64_t total_bytes);
void gs_progress_advance(struct gs_progress *progress, uint64_t bytes);
/* Call this before printing anything, and at the end. */
void gs_progress_wipe(struct gs_progress *progress);

#endif
