/* The figures of one moment. It stands alone, so a paused display can still be sorted and resized. */
#ifndef GS_TOP_SNAPSHOT_H
#define GS_TOP_SNAPSHOT_H

#include "cli/top/follower.h"

/* A queue that has finished nothing for this long has gone quiet. */
#define GS_QUIET_NS (1000 * GS_MS)

/* Texts are interned or null. Rates are recent, and per second. */
struct gs_kernel_figures {
    const struct gs_text *name, *variant; /* the variant only where it tells rows apart */
    uint64_t kind, count, total_ns, mean_ns, max_ns;
    double rate, ns_rate;
    bool is_timed;
};

struct gs_queue_figures {
    const struct gs_text *name, *device_name;
    uint64_t pid, device, number, quiet_ns;
    double busy, overall, dispatch_rate, command_rate;
    double frame_rate; /* negative where there are no frames */
    size_t position;
};

struct gs_counter_figures {
    const struct gs_text *name, *source, *unit;
    uint64_t pid, device;
    bool is_level, is_sampled, has_recent;
    double recent, total; /* a rate and a sum or, for a level, two means */
    size_t position;
};

struct gs_snapshot {
    enum gs_trace_state state;
    bool is_catching_up;
    double read_share;
    struct gs_buffer kernels, queues, counters; /* of the structs above; queues and counters are in order */
    struct gs_buffer notes;                     /* printable lines on what the figures lack */
    uint64_t processes, commands, unmeasured, lost, total_ns, span_ns;
    double ns_rate, dispatch_rate, command_rate;
    double frame_rate; /* of the fastest queue; negative where there are no frames */
};

enum gs_top_order {
    GS_BY_RECENT,
    GS_BY_TOTAL,
    GS_BY_RATE,
    GS_BY_COUNT,
    GS_BY_MEAN,
    GS_BY_MAX,
    GS_BY_NAME,
    GS_TOP_ORDERS
};

extern const char *const gs_top_order_names[GS_TOP_ORDERS];

/* Replaces what the snapshot held. It starts zeroed. */
void gs_snapshot_take(struct gs_snapshot *snapshot, struct gs_follower *follower);
void gs_snapshot_sort(struct gs_snapshot *snapshot, enum gs_top_order order);
void gs_snapshot_free(struct gs_snapshot *snapshot);

#endif
