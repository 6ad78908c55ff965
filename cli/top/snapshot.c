#include "cli/top/snapshot.h"

#include <inttypes.h>
#include <stdlib.h>

/* A first command alone must not look like a busy queue. */
#define SHORTEST_LIVE_WINDOW_NS (100 * GS_MS)
/* Any less, and the reader is only between two slices. */
#define CATCHING_UP_BYTES (4 << 20)
#define FALLING(a, b) (((a) < (b)) - ((a) > (b)))

const char *const gs_top_order_names[GS_TOP_ORDERS] = {"recent", "total", "rate", "count",
                                                       "mean",   "max",   "name"};

struct moment {
    struct gs_snapshot *snapshot;
    struct gs_live *live;
    uint64_t now_ns;
    bool is_live;
};

/* The meter, if any, may be shared with a queue that is further ahead. */
static struct gs_window window_of(const struct moment *moment, const struct gs_live_queue *queue,
                                  const struct gs_meter *meter)
{
    uint64_t end_ns = moment->is_live ? GS_MAX(gs_pace_horizon(&queue->pace, moment->now_ns),
                                               moment->live->first_ns + SHORTEST_LIVE_WINDOW_NS)
                                      : moment->now_ns;
    return gs_window_ending(GS_MAX(end_ns, meter->last_ns), moment->live->first_ns);
}

/* An instant has no rate. */
static double rate_in(const struct gs_meter *meter, struct gs_window window)
{
    if (window.end_ns - window.start_ns <= 1)
        return 0;
    return gs_meter_since(meter, window.start_ns) * 1e9 / (double)(window.end_ns - window.start_ns);
}

static void add_kernel(const struct moment *moment, const struct gs_live_kernel *kernel)
{
    const struct gs_row *row = kernel->row;
    struct gs_window window = window_of(moment, kernel->queue, &kernel->commands);
    struct gs_kernel_figures figures = {
        .name = row->name,
        .variant = gs_row_shown_variant(row),
        .kind = row->kind,
        .count = gs_row_commands(row),
        .total_ns = row->durations.sum,
        .mean_ns = gs_histogram_mean(&row->durations),
        .max_ns = row->durations.max,
        .rate = rate_in(&kernel->commands, window),
        .ns_rate = rate_in(&kernel->time_ns, window),
        .is_timed = row->durations.count > 0,
    };
    moment->snapshot->ns_rate += figures.ns_rate;
    gs_buffer_append(&moment->snapshot->kernels, &figures, sizeof figures);
}

static void add_queue(const struct moment *moment, struct gs_live_queue *queue)
{
    struct gs_snapshot *snapshot = moment->snapshot;
    struct gs_window window = window_of(moment, queue, &queue->commands);
    struct gs_window frames =
        gs_window_ending(gs_pace_horizon(&queue->frame_pace, moment->now_ns), queue->frames.first_ns);
    struct gs_queue_figures figures = {
        .name = gs_live_queue_name(moment->live, queue),
        .device_name = queue->device_name,
        .pid = queue->pid,
        .device = queue->device,
        .number = queue->number,
        .quiet_ns = moment->now_ns - GS_MIN(queue->pace.last_ns, moment->now_ns),
        .busy = gs_live_queue_busy(queue, window),
        .overall = gs_live_queue_overall(queue),
        .dispatch_rate = rate_in(&queue->dispatches, window),
        .command_rate = rate_in(&queue->commands, window),
        .frame_rate = queue->frames.last_ns ? rate_in(&queue->frames, frames) : -1,
        .position = snapshot->queues.length,
    };
    snapshot->dispatch_rate += figures.dispatch_rate;
    snapshot->command_rate += figures.command_rate;
    snapshot->frame_rate = GS_MAX(snapshot->frame_rate, figures.frame_rate);
    gs_buffer_append(&snapshot->queues, &figures, sizeof figures);
}

/* Samples cover their time without gaps, so their rates are over just that. */
static void add_counter(const struct moment *moment, const struct gs_live_counter *counter)
{
    struct gs_window window = counter->queue
                                  ? window_of(moment, counter->queue, &counter->amount)
                                  : gs_window_ending(gs_pace_horizon(&counter->pace, moment->now_ns), 0);
    double covered_ns = counter->queue && !counter->is_level
                            ? (double)(window.end_ns - window.start_ns)
                            : gs_meter_since(&counter->time_ns, window.start_ns);
    double per_ns = covered_ns > 0 ? gs_meter_since(&counter->amount, window.start_ns) / covered_ns : 0;
    struct gs_counter_figures figures = {
        .name = counter->name,
        .source = counter->source,
        .unit = gs_live_unit(moment->live, counter->name),
        .pid = counter->pid,
        .device = counter->device,
        .is_level = counter->is_level,
        .is_sampled = !counter->queue,
        .has_recent = covered_ns > 0,
        .recent = counter->is_level ? per_ns : per_ns * 1e9,
        .total = counter->is_level ? counter->total / counter->total_ns : counter->total,
        .position = moment->snapshot->counters.length,
    };
    gs_buffer_append(&moment->snapshot->counters, &figures, sizeof figures);
}

/* Lines keep their places, but for those that have gone quiet. */
static int compare_queues(const void *left, const void *right)
{
    const struct gs_queue_figures *a = left, *b = right;
    int by_use = FALLING(GS_MAX(b->quiet_ns, GS_QUIET_NS), GS_MAX(a->quiet_ns, GS_QUIET_NS));
    return by_use ? by_use : FALLING(b->position, a->position);
}

/* Those of commands come first, since the user asked for them. */
static int compare_counters(const void *left, const void *right)
{
    const struct gs_counter_figures *a = left, *b = right;
    int by_use = FALLING(2 * a->has_recent + !a->is_sampled, 2 * b->has_recent + !b->is_sampled);
    return by_use ? by_use : FALLING(b->position, a->position);
}

static uint64_t note_tallies(struct gs_buffer *notes, const struct gs_buffer *tallies, const char *what)
{
    uint64_t sum = 0;
    GS_EACH (tally, tallies, const struct gs_tally) {
        sum += tally->count;
        gs_buffer_printf(notes, "%" PRIu64 " %s: ", tally->count, what);
        gs_print_text(notes, tally->reason);
        gs_buffer_puts(notes, "\n");
    }
    return sum;
}

static void add_notes(struct gs_snapshot *snapshot, const struct gs_follower *follower)
{
    const struct gs_stats *stats = &follower->live.stats;
    struct gs_buffer *notes = &snapshot->notes;
    uint64_t damaged_bytes = gpustamp_trace_damaged_bytes(follower->trace);
    if (follower->live.failed || stats->failed)
        gs_buffer_puts(notes, "Memory ran out, so these figures are incomplete.\n");
    snapshot->lost = note_tallies(notes, &stats->lost, "lost");
    snapshot->unmeasured = note_tallies(notes, &stats->unmeasured, "unmeasured");
    if (damaged_bytes)
        gs_buffer_printf(notes, "%" PRIu64 " bytes of the trace are torn or damaged.\n", damaged_bytes);
    if (stats->rotated_passes > 1)
        gs_buffer_printf(notes,
                         "Counters take turns in %" PRIu64 " passes, so each covers only some commands.\n",
                         stats->rotated_passes);
    if (snapshot->state == GS_TRACE_FINISHED && stats->ended_processes < stats->processes)
        gs_buffer_printf(notes, "%" PRIu64 " of %" PRIu64 " processes did not reach a normal exit.\n",
                         stats->processes - stats->ended_processes, stats->processes);
}

void gs_snapshot_take(struct gs_snapshot *snapshot, struct gs_follower *follower)
{
    struct gs_live *live = &follower->live;
    struct moment moment = {snapshot, live, gs_follower_now_ns(follower), follower->state == GS_TRACE_LIVE};
    uint64_t size = GS_MAX((uint64_t)follower->file.st_size, GS_MAX(follower->read_bytes, 1));
    gs_snapshot_free(snapshot);
    *snapshot = (struct gs_snapshot){
        .state = follower->state,
        .is_catching_up =
            follower->state == GS_TRACE_BEHIND && size - follower->read_bytes > CATCHING_UP_BYTES,
        .read_share = (double)follower->read_bytes / (double)size,
        .processes = live->stats.processes,
        .commands = live->stats.commands,
        .total_ns = live->stats.total_ns,
        .span_ns = live->first_ns ? GS_MAX(moment.now_ns, live->last_command_ns) - live->first_ns : 0,
        .frame_rate = -1,
    };
    GS_EACH (kernel, &live->kernels, struct gs_live_kernel *)
        add_kernel(&moment, *kernel);
    GS_EACH (queue, &live->queues, struct gs_live_queue *) {
        if ((*queue)->first_ns)
            add_queue(&moment, *queue);
    }
    GS_EACH (counter, &live->counters, struct gs_live_counter *)
        add_counter(&moment, *counter);
    gs_buffer_sort(&snapshot->queues, sizeof(struct gs_queue_figures), compare_queues);
    gs_buffer_sort(&snapshot->counters, sizeof(struct gs_counter_figures), compare_counters);
    add_notes(snapshot, follower);
}

static double key_of(const struct gs_kernel_figures *kernel, enum gs_top_order order)
{
    const double keys[GS_TOP_ORDERS] = {[GS_BY_RECENT] = kernel->ns_rate,
                                        [GS_BY_TOTAL] = (double)kernel->total_ns,
                                        [GS_BY_RATE] = kernel->rate,
                                        [GS_BY_COUNT] = (double)kernel->count,
                                        [GS_BY_MEAN] = (double)kernel->mean_ns,
                                        [GS_BY_MAX] = (double)kernel->max_ns};
    return keys[order];
}

static int compare_kernels(const void *left, const void *right, void *context)
{
    const struct gs_kernel_figures *a = left, *b = right;
    enum gs_top_order order = *(const enum gs_top_order *)context;
    int sign = FALLING(key_of(a, order), key_of(b, order));
    if (!sign && order != GS_BY_NAME)
        sign = FALLING(a->total_ns, b->total_ns);
    return sign ? sign : strcmp(a->name ? a->name->bytes : "", b->name ? b->name->bytes : "");
}

void gs_snapshot_sort(struct gs_snapshot *snapshot, enum gs_top_order order)
{
    if (snapshot->kernels.length)
        qsort_r(snapshot->kernels.bytes, GS_ITEM_COUNT(&snapshot->kernels, struct gs_kernel_figures),
                sizeof(struct gs_kernel_figures), compare_kernels, &order);
}

void gs_snapshot_free(struct gs_snapshot *snapshot)
{
    gs_buffer_free(&snapshot->kernels);
    gs_buffer_free(&snapshot->queues);
    gs_buffer_free(&snapshot->counters);
    gs_buffer_free(&snapshot->notes);
}
