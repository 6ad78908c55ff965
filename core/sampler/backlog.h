/* Samples that wait to be written, oldest first. Their number is bounded: past the limit the oldest two
 * become one, so detail is lost but no total. */
#ifndef GS_BACKLOG_H
#define GS_BACKLOG_H

#include "core/sampler/source.h"

#define GS_BACKLOG_LIMIT 1024

struct gs_waiting {
    struct gs_waiting *prev, *next;
    uint64_t start_ns, end_ns;
    uint64_t present; /* as in struct gs_reading */
    struct gs_value values[];
};

/* Starts zeroed. */
struct gs_backlog {
    struct gs_waiting *first;
    size_t count;
};

/* A reading's count never falls. False when out of memory. */
bool gs_backlog_add(struct gs_backlog *backlog, uint64_t start_ns, uint64_t end_ns,
                    const struct gs_reading *reading);
/* The oldest, for the caller to free. There must be one. */
struct gs_waiting *gs_backlog_take(struct gs_backlog *backlog);

#endif
