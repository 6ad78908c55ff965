/* A sink that keeps totals and recent amounts. Its memory grows with the number of kernels, queues, counters
 * and processes, and not with the records.
 *
 * All times here are on one timeline: the first process's clock plus GS_LIVE_EPOCH_NS. Processes of other
 * boots join it by their wall clocks. */
#ifndef GS_TOP_LIVE_H
#define GS_TOP_LIVE_H

#include "cli/top/queue.h"
#include "core/stats.h"

/* Leaves room for what another machine did before the first process's had booted. */
#define GS_LIVE_EPOCH_NS (UINT64_C(1) << 62)

struct gs_live_process {
    uint64_t id, pid;
    uint64_t shift_ns;      /* from its times to the timeline */
    uint64_t boot_shift_ns; /* from the timeline to its CLOCK_BOOTTIME */
    uint64_t last_ns;
    bool is_local; /* of this boot, and with its times as recorded */
    bool ended;
    struct gs_buffer queues; /* of struct gs_live_queue * */
};

struct gs_live_kernel {
    const struct gs_row *row;
    const struct gs_live_queue *queue; /* where it ran last */
    struct gs_meter commands, time_ns;
};

/* Those of commands are added up by name. Sampled ones stay apart by process and device, since two processes
 * may sample one device. */
struct gs_live_counter {
    const struct gs_text *name, *source; /* the source is null for a counter of commands */
    const struct gs_live_queue *queue;   /* where it was counted last; null if it is sampled */
    uint64_t pid, device;
    bool is_level; /* its amounts are weighted by time */
    struct gs_pace pace;
    struct gs_meter amount, time_ns;
    double total, total_ns;
};

struct gs_live {
    struct gs_sink sink;
    struct gs_stats stats;
    struct gs_buffer processes, kernels, queues, counters; /* of pointers to the structs above */
    uint64_t first_ns, last_command_ns, last_ns;           /* 0 until there is one */
    bool is_local;                                         /* all processes are */
    bool failed;                                           /* ran out of memory */

    struct gs_id_map known;
    uint64_t own_boot, first_clock, first_wall_offset_ns;
    struct gs_live_process *process;
    struct gs_live_queue *queue;
};

void gs_live_init(struct gs_live *live);
/* NULL if no record has described the counter. */
const struct gs_text *gs_live_unit(struct gs_live *live, const struct gs_text *counter);
/* Its latest debug name, or else its family's. */
const struct gs_text *gs_live_queue_name(struct gs_live *live, const struct gs_live_queue *queue);
void gs_live_free(struct gs_live *live);

#endif
