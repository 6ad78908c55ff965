/* What a trace shows beyond its totals: first as figures, then as sentences. */
#ifndef GS_FINDINGS_H
#define GS_FINDINGS_H

#include "cli/report/activity.h"

#define GS_LONGEST_GAPS 5
#define GS_GAP_CAUSES 3

/* The time in one API call, over all its uses in an interval. */
struct gs_cause {
    const struct gs_text *call;
    const struct gs_text *name; /* of the use that took the most */
    uint64_t uses, total_ns, name_ns;
};

/* An interval in which no queue of a process was busy. */
struct gs_gap {
    const struct gs_process_use *process;
    const struct gs_kernel_use *next;
    uint64_t start_ns, end_ns;
    uint64_t queued_ns; /* its last part, when the next command had been submitted already */
    bool is_start_up;   /* it ends with the process's first command */
    struct gs_cause causes[GS_GAP_CAUSES]; /* of the rest, the largest first; unused ones have no time */
};

struct gs_rank {
    const struct gs_text *rank, *host;
    uint64_t processes, commands, device_ns, busy_ns;
};

struct gs_finding {
    const char *topic;          /* a key of the findings in JSON */
    const struct gs_text *text; /* printable, interned */
    uint64_t start_ns, end_ns;  /* what it is about; both 0 for no interval */
};

struct gs_findings {
    struct gs_activity activity;
    uint64_t origin_ns;        /* the traces' first moment, which times are stated from */
    uint64_t start_ns, end_ns; /* of the chosen work */
    struct gs_buffer queues;   /* of const struct gs_queue_use *; those with commands */
    struct gs_gap gaps[GS_LONGEST_GAPS];
    size_t gap_count;
    struct gs_buffer first_runs; /* of const struct gs_kernel_use *, by falling excess */
    struct gs_buffer ranks;      /* of struct gs_rank, in order */
    struct {
        const struct gs_rank *slowest, *fastest; /* null with fewer than two ranks */
        uint64_t mean_ns;
        const struct gs_text *kernel; /* that differs most between the two */
        uint64_t kernel_ns;
    } imbalance;
    struct gs_buffer sentences; /* of struct gs_finding */
    bool failed;
};

/* Call once the activity has had every record. `from_start` says that first runs were not filtered out. */
void gs_findings_draw(struct gs_findings *findings, uint64_t origin_ns, bool from_start);
void gs_findings_free(struct gs_findings *findings);

/* The slow calls that cover a tenth of the interval or more. Waits for the device are left out on request. */
void gs_find_causes(const struct gs_process_use *process, uint64_t start_ns, uint64_t end_ns, bool with_waits,
                    struct gs_cause causes[GS_GAP_CAUSES]);

/* For sorting pointers to queues, the busiest first. */
int gs_compare_busy_times(const void *left, const void *right);

#endif
