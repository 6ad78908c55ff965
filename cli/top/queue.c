#include "cli/top/queue.h"

/* Folding would blur old time into recent time, so spans move to a meter instead. An interval that comes
 * after half this many later ones counts only from where they were cut. */
#define SPAN_LIMIT 8192
#define NEVER_FOLD SIZE_MAX

static void retire_all_but(struct gs_live_queue *queue, size_t kept)
{
    gs_spans_settle(&queue->spans, NEVER_FOLD);
    struct gs_span *spans = GS_ITEMS(&queue->spans.list, struct gs_span);
    size_t count = GS_ITEM_COUNT(&queue->spans.list, struct gs_span);
    if (count <= kept)
        return;
    for (const struct gs_span *span = spans; span < spans + count - kept; span++) {
        gs_meter_add(&queue->retired, span->start_ns, span->end_ns, (double)span->covered_ns);
        queue->retired_ns += span->covered_ns;
    }
    queue->spans.list.length = kept * sizeof *spans;
    memmove(spans, spans + count - kept, queue->spans.list.length);
}

void gs_live_queue_retire(struct gs_live_queue *queue)
{
    retire_all_but(queue, 0);
    gs_spans_free(&queue->spans);
}

static void add_busy_time(struct gs_live_queue *queue, struct gs_window time)
{
    uint64_t start_ns = GS_MAX(time.start_ns, queue->retired.last_ns);
    if (start_ns >= time.end_ns)
        return;
    gs_spans_add(&queue->spans,
                 &(struct gs_span){start_ns, time.end_ns, .covered_ns = time.end_ns - start_ns}, NEVER_FOLD);
    if (GS_ITEM_COUNT(&queue->spans.list, struct gs_span) >= SPAN_LIMIT)
        retire_all_but(queue, SPAN_LIMIT / 2);
}

/* By frame number, so frames in which this queue had no work count too. */
static void add_frame(struct gs_live_queue *queue, uint64_t frame, uint64_t start_ns)
{
    if (queue->frame_start_ns && (frame <= queue->frame || start_ns < queue->frame_start_ns))
        return;
    if (queue->frame_start_ns) {
        gs_meter_add(&queue->frames, queue->frame_start_ns, start_ns, (double)(frame - queue->frame));
        gs_pace_note(&queue->frame_pace, queue->frame_start_ns, start_ns);
    }
    queue->frame = frame;
    queue->frame_start_ns = start_ns;
}

void gs_live_queue_add(struct gs_live_queue *queue, const struct gs_command *command, struct gs_window time)
{
    bool counted = gs_is_counted(command);
    if (command->kind == GS_KIND_BATCH && !counted)
        return;
    /* A submission's commands are reported together. */
    if (!queue->first_ns || command->submit != queue->submit || time.start_ns < queue->submit_start_ns)
        queue->submit_start_ns = time.start_ns;
    queue->submit = command->submit;
    queue->first_ns = queue->first_ns ? GS_MIN(queue->first_ns, time.start_ns) : time.start_ns;
    gs_pace_note(&queue->pace, queue->submit_start_ns, time.end_ns);
    add_busy_time(queue, time);
    if (counted)
        gs_meter_add(&queue->commands, time.start_ns, time.end_ns, 1);
    if (command->kind == GS_KIND_DISPATCH)
        gs_meter_add(&queue->dispatches, time.start_ns, time.end_ns, 1);
    if (command->flags & GS_HAS_FRAME)
        add_frame(queue, command->frame, time.start_ns);
}

static double busy_share(struct gs_live_queue *queue, struct gs_window window, double retired_ns)
{
    gs_spans_settle(&queue->spans, NEVER_FOLD);
    double busy_ns = retired_ns + (double)gs_spans_cover(&queue->spans, window.start_ns, window.end_ns);
    return GS_MIN(busy_ns / (double)GS_MAX(window.end_ns - window.start_ns, 1), 1);
}

double gs_live_queue_busy(struct gs_live_queue *queue, struct gs_window window)
{
    return busy_share(queue, window, gs_meter_since(&queue->retired, window.start_ns));
}

double gs_live_queue_overall(struct gs_live_queue *queue)
{
    return busy_share(queue, (struct gs_window){queue->first_ns, queue->pace.last_ns},
                      (double)queue->retired_ns);
}
