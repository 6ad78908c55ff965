/* A sink that keeps, in bounded memory, what the findings are drawn from: when each queue and process was
 * busy, what the host was doing, and how kernels and frames behaved. All texts here are interned. */
#ifndef GS_ACTIVITY_H
#define GS_ACTIVITY_H

#include "cli/report/first_run.h"
#include "cli/report/frames.h"
#include "cli/report/spans.h"
#include "core/histogram.h"

/* A launch-bound run is this many dispatches in a row, each this short, with no pause this long. */
#define GS_TINY_RUN_DISPATCHES 16
#define GS_TINY_DISPATCH_NS 10000
#define GS_TINY_RUN_PAUSE_NS 1000000

#define GS_WORST_FRAMES 3

/* A name and variant in one process. */
struct gs_kernel_use {
    const struct gs_process_use *process;
    const struct gs_text *name, *variant;
    uint64_t total_ns;
    struct gs_first_run first_run;
};

struct gs_tiny_run {
    uint64_t dispatches, start_ns, end_ns, busy_ns;
    const struct gs_kernel_use *first;
};

struct gs_queue_use {
    const struct gs_process_use *process;
    uint64_t device, queue, handle;
    const struct gs_text *api, *name;
    uint64_t commands; /* containers aside */
    uint64_t start_ns, end_ns, busy_ns;
    /* From a submission to the start of its first command: of all, and of those that found the queue idle. */
    struct gs_histogram latency, idle_latency;

    struct gs_spans busy; /* owned by kernel uses */
    struct {
        uint64_t number, submit_ns, start_ns;
        bool is_open, found_idle;
    } submission;
    struct gs_tiny_run run;
};

/* A call and the name of what it made or waited for. */
struct gs_host_use {
    const struct gs_text *call, *name;
    uint64_t code_key; /* of the pipeline that it made, or 0 */
    struct gs_spans spans;
};

struct gs_process_use {
    struct gs_process about;
    uint64_t commands, device_ns, busy_ns;
    uint64_t start_ns;               /* of its first submission, slow call or frame */
    struct gs_buffer queues;         /* of struct gs_queue_use * */
    struct gs_buffer hosts, kernels; /* likewise */

    /* While one queue has had all the work, that queue's spans serve for the process. */
    struct gs_spans *busy, several;
};

/* The frames of one device of a process. */
struct gs_frame_use {
    const struct gs_process_use *process;
    uint64_t device;
    struct gs_histogram times, device_times;
    struct gs_frame worst[GS_WORST_FRAMES]; /* the longest first */
};

struct gs_activity {
    struct gs_sink sink;
    struct gs_frames frames;     /* a second sink, for each record just after the first */
    struct gs_buffer processes;  /* of struct gs_process_use * */
    struct gs_buffer frame_uses; /* of struct gs_frame_use */
    uint64_t device_ns;
    uint64_t working_ns; /* from each process's first command to its last, so not the time between runs */
    struct {
        uint64_t commands, total_ns, bytes, sized_ns;
    } transfers;
    struct {
        uint64_t count, dispatches, total_ns, busy_ns;
        struct gs_tiny_run longest;
    } tiny_runs;
    struct gs_histogram latency, idle_latency; /* over all queues */
    bool has_holes; /* commands were left out, unmeasured or lost, so idle time may have been busy */
    bool estimated; /* some busy time is not exact */
    bool failed;    /* ran out of memory */

    struct gs_id_map known;
    struct gs_process_use *process;
    struct gs_queue_use *queue;
    size_t large_sets, span_limit;
};

void gs_activity_init(struct gs_activity *activity);
/* Completes the figures. No record may follow. */
void gs_activity_finish(struct gs_activity *activity);
void gs_activity_free(struct gs_activity *activity);

#endif
