/* A sink that totals commands by name, variant and kind, or as a grouping says. Its memory grows with the
 * number of rows only. */
#ifndef GS_STATS_H
#define GS_STATS_H

#include "core/counter_totals.h"
#include "core/histogram.h"
#include "core/id_map.h"
#include "core/sink.h"
#include "core/table.h"

/* Texts are interned, but for a grouping's names. */
struct gs_row {
    const struct gs_text *api, *name, *variant; /* under a grouping there is only a name, made of its keys */
    void *keys; /* the grouping's own, which holds the name too and is freed with the row */
    uint64_t kind;
    bool counted; /* in the total: not a container, or one that stands in for its contents */
    bool has_namesake;
    uint64_t unmeasured;
    struct gs_histogram durations;
    struct gs_counter_totals counters;
    struct gs_counter_totals sampled; /* filled by whoever attributes samples */
};

static inline uint64_t gs_row_commands(const struct gs_row *row)
{
    return row->durations.count + row->unmeasured;
}

/* The variant shows only where it tells rows apart. */
static inline const struct gs_text *gs_row_shown_variant(const struct gs_row *row)
{
    return row->has_namesake ? row->variant : NULL;
}

/* With that variant. It is not made safe. */
void gs_row_append_name(struct gs_buffer *out, const struct gs_row *row);

static inline double gs_row_share_of_time(const struct gs_row *row, uint64_t ns)
{
    return ns < row->durations.sum ? (double)ns / (double)row->durations.sum : 1;
}

/* Another way to put commands in rows. Containers keep rows of their own. */
struct gs_grouping {
    /* Equal for the commands of one row. */
    uint64_t (*key)(struct gs_grouping *grouping, const struct gs_command *command);
    /* Sets the name and keys of a new row. False when out of memory. */
    bool (*describe)(struct gs_grouping *grouping, struct gs_row *row, const struct gs_command *command);
    /* Adds a row's leading cells or, for a null row, their columns. */
    void (*print)(const struct gs_grouping *grouping, struct gs_table *table, const struct gs_row *row);
    struct gs_process process; /* of the command in hand */
};

struct gs_tally {
    const struct gs_text *reason;
    uint64_t count;
};

struct gs_stats {
    struct gs_sink sink;
    struct gs_grouping *grouping; /* optional; set it before the first record */
    /* Optional: negative if `a` comes first. */
    int (*order)(const struct gs_row *a, const struct gs_row *b);
    struct gs_buffer rows;             /* of struct gs_row * */
    struct gs_buffer unmeasured, lost; /* of struct gs_tally */
    struct gs_buffer devices;          /* of struct gs_device, without repeats */
    struct gs_buffer programs;         /* of const struct gs_text *, without repeats */
    struct gs_buffer selections;       /* likewise */
    uint64_t commands;                 /* containers aside */
    uint64_t stand_ins;                /* containers that count in place of their contents */
    uint64_t total_ns, unnamed_ns;
    uint64_t processes, ended_processes; /* the others crashed, were killed or are still running */
    uint64_t rotated_passes;             /* the most of any device whose passes took turns */
    struct gs_totaller totaller;         /* load the user's metrics into it before the first record */
    bool has_draws;
    bool is_sorted; /* no command came since gs_stats_sort */
    bool failed;    /* ran out of memory, so the figures are incomplete */

    struct gs_id_map known; /* from a hash of anything above to its place */
    uint64_t process_id;
    bool process_rotates;
    struct gs_row *last_row; /* a program often repeats one command */
    uint64_t last_keys[4];
};

void gs_stats_init(struct gs_stats *stats);
/* For a second reading of the same records: enter each process, and find each command's row or NULL. */
void gs_stats_enter(struct gs_stats *stats, const struct gs_process *process);
struct gs_row *gs_stats_row_of(struct gs_stats *stats, const struct gs_command *command);
/* Orders the rows: counted ones first, then by `order`, then by falling total time. */
void gs_stats_sort(struct gs_stats *stats);
void gs_stats_free(struct gs_stats *stats);

#endif
