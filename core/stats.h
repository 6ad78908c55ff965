/* A sink that totals commands by name, variant and kind. Its memory grows with the number of rows only. */
#ifndef GS_STATS_H
#define GS_STATS_H

#include "core/counter_totals.h"
#include "core/histogram.h"
#include "core/id_map.h"
#include "core/sink.h"

/* All texts here are interned. */
struct gs_row {
    const struct gs_text *api, *name, *variant;
    uint64_t kind;
    bool counted; /* in the total: not a container, or one that stands in for its contents */
    uint64_t unmeasured;
    struct gs_histogram durations;
    struct gs_counter_totals counters;
};

static inline uint64_t gs_row_commands(const struct gs_row *row)
{
    return row->durations.count + row->unmeasured;
}

struct gs_tally {
    const struct gs_text *reason;
    uint64_t count;
};

struct gs_stats {
    struct gs_sink sink;
    struct gs_buffer rows;             /* of struct gs_row * */
    struct gs_buffer unmeasured, lost; /* of struct gs_tally */
    struct gs_buffer devices;          /* of struct gs_device, without repeats */
    struct gs_buffer programs;         /* of const struct gs_text *, without repeats */
    struct gs_buffer selections;       /* likewise */
    uint64_t commands;                 /* containers aside */
    uint64_t total_ns, unnamed_ns;
    uint64_t processes, ended_processes; /* the others crashed, were killed or are still running */
    uint64_t rotated_passes;             /* the most of any device whose passes took turns */
    struct gs_totaller totaller;         /* load the user's metrics into it before the first record */
    bool failed;                         /* ran out of memory, so the figures are incomplete */

    struct gs_id_map known; /* from a hash of anything above to its place */
    uint64_t process_id;
    bool process_rotates;
    struct gs_row *last_row;
    uint64_t last_keys[4];
};

void gs_stats_init(struct gs_stats *stats);
/* Orders the rows: counted ones first, then by falling total time. */
void gs_stats_sort(struct gs_stats *stats);
void gs_stats_free(struct gs_stats *stats);

#endif
