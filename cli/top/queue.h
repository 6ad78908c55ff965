/* How busy one queue is, and how fast its dispatches and frames come. */
#ifndef GS_TOP_QUEUE_H
#define GS_TOP_QUEUE_H

#include "cli/report/spans.h"
#include "cli/top/meter.h"
#include "core/record.h"

struct gs_live_queue {
    uint64_t pid, device, number;
    const struct gs_text *name, *device_name; /* interned, or null */
    uint64_t name_key;                        /* finds its debug name */
    struct gs_pace pace, frame_pace;
    struct gs_meter dispatches, commands, frames;
    uint64_t first_ns, submit, submit_start_ns, frame, frame_start_ns;

    /* Busy time is a union of intervals. The latest wait here for others that overlap them. */
    struct gs_spans spans;
    struct gs_meter retired;
    uint64_t retired_ns;
};

/* The interval is the command's, on the common timeline. */
void gs_live_queue_add(struct gs_live_queue *queue, const struct gs_command *command, struct gs_window time);
/* Frees the intervals and keeps their time. */
void gs_live_queue_retire(struct gs_live_queue *queue);
/* Both are shares from 0 to 1. The second is from the queue's first command to its last. */
double gs_live_queue_busy(struct gs_live_queue *queue, struct gs_window window);
double gs_live_queue_overall(struct gs_live_queue *queue);

#endif
