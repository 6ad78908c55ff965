/* A stack of open debug labels. Programs forget to close labels, so it is bounded: a label that repeats the
 * innermost one is only counted, and so are those beyond the depth limit. A zeroed stack is empty. */
#ifndef GS_LABELS_H
#define GS_LABELS_H

#include "core/buffer.h"

#define GS_LABEL_DEPTH 32
#define GS_LABEL_LIMIT 1024 /* bytes; longer labels are cut */

struct gs_labels {
    struct gs_buffer joined; /* in the form of a command's `labels` */
    unsigned depth;
    struct {
        size_t offset;
        uint64_t hidden; /* labels opened after this one that do not show */
    } levels[GS_LABEL_DEPTH];
};

/* The bytes hold no NUL. */
void gs_labels_push(struct gs_labels *labels, const char *bytes, size_t length);
/* Does nothing on an empty stack. */
void gs_labels_pop(struct gs_labels *labels);
void gs_labels_free(struct gs_labels *labels);

#endif
