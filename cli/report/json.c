/* The report as one JSON object. docs/report.md lists its keys. */
#include "core/json.h"
#include "cli/report/report.h"
#include "core/summary.h"

static void write_ratio(struct gs_buffer *out, const char *key, uint64_t part, uint64_t whole)
{
    gs_json_key(out, key);
    gs_buffer_fixed(out, whole ? (uint64_t)GS_MIN((double)part / (double)whole * 1e6 + 0.5, 1e18) : 0, 6);
}

static void write_spread(struct gs_buffer *out, const struct gs_histogram *times)
{
    gs_json_number(out, "mean_ns", gs_histogram_mean(times));
    gs_json_number(out, "median_ns", gs_histogram_percentile(times, 50));
    gs_json_number(out, "p99_ns", gs_histogram_percentile(times, 99));
    gs_json_number(out, "max_ns", times->max);
}

static void write_times(struct gs_buffer *out, const struct gs_row *row, uint64_t total_ns)
{
    const struct gs_histogram *durations = &row->durations;
    gs_json_number(out, "total_ns", durations->sum);
    if (row->counted && total_ns)
        write_ratio(out, "share", GS_MIN(durations->sum, total_ns), total_ns);
    write_spread(out, durations);
}

static void write_figures(struct gs_buffer *out, const struct gs_buffer *figures, bool derived,
                          uint64_t row_commands)
{
    bool opened = false;
    GS_EACH (figure, figures, const struct gs_figure) {
        if (figure->is_derived != derived)
            continue;
        if (!opened)
            gs_json_open(out, derived ? "metrics" : "counters", '{');
        opened = true;
        gs_json_foreign_key(out, figure->name);
        gs_json_open(out, NULL, '{');
        gs_json_key(out, "value");
        gs_value_json(out, figure->value);
        if (!derived)
            gs_json_string(out, "total", figure->value.total == GS_TOTAL_SUM ? "sum" : "mean");
        gs_json_number(out, "commands", figure->commands);
        gs_json_key(out, "coverage");
        gs_value_json(out, (struct gs_value){GS_VALUE_DOUBLE,
                                             .as_double = (double)figure->commands / (double)row_commands});
        gs_json_close(out, '}');
    }
    if (opened)
        gs_json_close(out, '}');
}

static void write_sampled_figure(struct gs_buffer *out, const struct gs_figure *figure)
{
    gs_json_key(out, "value");
    gs_value_json(out, figure->value);
    gs_json_string(out, "total", figure->value.total == GS_TOTAL_SUM ? "sum" : "mean");
    gs_json_number(out, "samples", figure->commands);
    gs_json_number(out, "covered_ns", figure->covered_ns);
    if (figure->value.total == GS_TOTAL_SUM) {
        gs_json_key(out, "per_second");
        gs_value_json(out, gs_figure_rate(figure));
    }
}

static void write_sampled(struct gs_buffer *out, const struct gs_row *row)
{
    struct gs_buffer figures = {0};
    gs_counter_totals_figures(&row->sampled, &figures);
    if (figures.length)
        gs_json_open(out, "sampled", '{');
    GS_EACH (figure, &figures, const struct gs_figure) {
        gs_json_foreign_key(out, figure->name);
        gs_json_open(out, NULL, '{');
        write_sampled_figure(out, figure);
        write_ratio(out, "coverage", GS_MIN(figure->covered_ns, row->durations.sum), row->durations.sum);
        gs_json_close(out, '}');
    }
    if (figures.length)
        gs_json_close(out, '}');
    out->failed |= figures.failed;
    gs_buffer_free(&figures);
}

static void write_samples(struct gs_buffer *out, struct gs_samples *samples)
{
    gs_json_open(out, "samples", '[');
    GS_EACH (series, &samples->series, const struct gs_series) {
        GS_EACH (figure, &series->figures, const struct gs_figure) {
            gs_json_open(out, NULL, '{');
            gs_process_write_json(out, &series->process);
            gs_json_number(out, "device", series->device);
            gs_json_text(out, "source", series->source);
            gs_json_text(out, "name", figure->name);
            struct gs_counter_words words = gs_samples_words(samples, series, figure->name);
            gs_json_text(out, "unit", words.unit);
            gs_json_text(out, "description", words.description);
            write_sampled_figure(out, figure);
            gs_json_close(out, '}');
        }
    }
    gs_json_close(out, ']');
}

static void write_counters(struct gs_buffer *out, const struct gs_stats *stats, const struct gs_row *row)
{
    struct gs_buffer figures = {0};
    gs_totaller_figures(&stats->totaller, &row->counters, &figures);
    write_figures(out, &figures, false, gs_row_commands(row));
    write_figures(out, &figures, true, gs_row_commands(row));
    out->failed |= figures.failed;
    gs_buffer_free(&figures);
}

static void write_rows(struct gs_buffer *out, const struct gs_stats *stats, size_t max_rows)
{
    struct gs_buffer shown = {0};
    gs_summary_choose_rows(&shown, stats, max_rows);
    out->failed |= shown.failed;
    gs_json_open(out, "rows", '[');
    GS_EACH (item, &shown, struct gs_row *) {
        const struct gs_row *row = *item;
        gs_json_open(out, NULL, '{');
        if (row->keys) {
            gs_group_write_json(out, row);
        } else {
            gs_json_text(out, "name", row->name);
            gs_json_text(out, "variant", row->variant);
            gs_json_text(out, "api", row->api);
            gs_json_string(out, "kind", gs_kind_name(row->kind));
        }
        gs_json_flag(out, "counted", row->counted);
        gs_json_number(out, "count", gs_row_commands(row));
        gs_json_number(out, "unmeasured", row->unmeasured);
        if (row->durations.count)
            write_times(out, row, stats->total_ns);
        write_counters(out, stats, row);
        write_sampled(out, row);
        gs_json_close(out, '}');
    }
    gs_json_close(out, ']');
    gs_buffer_free(&shown);
}

static void write_devices(struct gs_buffer *out, const struct gs_stats *stats)
{
    gs_json_open(out, "devices", '[');
    GS_EACH (device, &stats->devices, const struct gs_device) {
        gs_json_open(out, NULL, '{');
        gs_json_text(out, "api", device->api);
        gs_json_text(out, "name", device->name);
        gs_json_text(out, "driver", device->driver);
        gs_json_close(out, '}');
    }
    gs_json_close(out, ']');
}

static void write_tallies(struct gs_buffer *out, const char *key, const struct gs_buffer *tallies)
{
    gs_json_open(out, key, '[');
    GS_EACH (tally, tallies, const struct gs_tally) {
        gs_json_open(out, NULL, '{');
        gs_json_text(out, "reason", tally->reason);
        gs_json_number(out, "count", tally->count);
        gs_json_close(out, '}');
    }
    gs_json_close(out, ']');
}

static void write_distribution(struct gs_buffer *out, const char *key, const struct gs_histogram *times)
{
    if (!times->count)
        return;
    gs_json_open(out, key, '{');
    gs_json_number(out, "count", times->count);
    write_spread(out, times);
    gs_json_close(out, '}');
}

static void write_interval(struct gs_buffer *out, uint64_t start_ns, uint64_t end_ns)
{
    gs_json_number(out, "start_ns", start_ns);
    gs_json_number(out, "end_ns", end_ns);
}

static void write_queues(struct gs_buffer *out, const struct gs_findings *findings)
{
    gs_json_open(out, "queues", '[');
    GS_EACH (item, &findings->queues, const struct gs_queue_use *) {
        const struct gs_queue_use *queue = *item;
        gs_json_open(out, NULL, '{');
        gs_process_write_json(out, &queue->process->about);
        gs_json_number(out, "device", queue->device);
        gs_json_number(out, "queue", queue->queue);
        gs_json_text(out, "api", queue->api);
        gs_json_text(out, "name", queue->name);
        gs_json_number(out, "commands", queue->commands);
        if (queue->end_ns) {
            write_interval(out, queue->start_ns, queue->end_ns);
            gs_json_number(out, "busy_ns", queue->busy_ns);
            gs_json_number(out, "idle_ns", queue->end_ns - queue->start_ns - queue->busy_ns);
            gs_json_flag(out, "estimated", queue->busy.estimated);
        }
        write_distribution(out, "latency", &queue->latency);
        write_distribution(out, "idle_latency", &queue->idle_latency);
        gs_json_close(out, '}');
    }
    gs_json_close(out, ']');
}

static void write_causes(struct gs_buffer *out, const struct gs_cause *causes)
{
    gs_json_open(out, "causes", '[');
    for (const struct gs_cause *cause = causes; cause < causes + GS_GAP_CAUSES && cause->total_ns; cause++) {
        gs_json_open(out, NULL, '{');
        gs_json_text(out, "call", cause->call);
        gs_json_text(out, "name", cause->name);
        gs_json_number(out, "total_ns", cause->total_ns);
        gs_json_close(out, '}');
    }
    gs_json_close(out, ']');
}

static void write_gaps(struct gs_buffer *out, const struct gs_findings *findings)
{
    gs_json_open(out, "gaps", '[');
    for (const struct gs_gap *gap = findings->gaps; gap < findings->gaps + findings->gap_count; gap++) {
        gs_json_open(out, NULL, '{');
        gs_process_write_json(out, &gap->process->about);
        write_interval(out, gap->start_ns, gap->end_ns);
        gs_json_flag(out, "start_up", gap->is_start_up);
        gs_json_text(out, "before", gap->next ? gap->next->name : NULL);
        gs_json_number(out, "queued_ns", gap->queued_ns);
        write_causes(out, gap->causes);
        gs_json_close(out, '}');
    }
    gs_json_close(out, ']');
}

static void write_frame(struct gs_buffer *out, const struct gs_frame_use *use, const struct gs_frame *frame)
{
    struct gs_cause causes[GS_GAP_CAUSES];
    gs_find_causes(use->process, frame->start_ns, frame->end_ns, false, causes);
    gs_json_open(out, NULL, '{');
    gs_json_number(out, "frame", frame->number);
    write_interval(out, frame->start_ns, frame->end_ns);
    gs_json_number(out, "device_ns", frame->device_ns);
    gs_json_text(out, "longest", frame->longest);
    gs_json_number(out, "longest_ns", frame->longest_ns);
    write_causes(out, causes);
    gs_json_close(out, '}');
}

static void write_frames(struct gs_buffer *out, const struct gs_activity *activity)
{
    gs_json_open(out, "frames", '[');
    GS_EACH (use, &activity->frame_uses, const struct gs_frame_use) {
        gs_json_open(out, NULL, '{');
        gs_process_write_json(out, &use->process->about);
        gs_json_number(out, "device", use->device);
        write_distribution(out, "time", &use->times);
        write_distribution(out, "device_time", &use->device_times);
        gs_json_open(out, "worst", '[');
        for (size_t i = 0; i < GS_WORST_FRAMES && use->worst[i].commands; i++)
            write_frame(out, use, &use->worst[i]);
        gs_buffer_puts(out, "]}");
    }
    gs_json_close(out, ']');
}

static void write_tiny_runs(struct gs_buffer *out, const struct gs_activity *activity)
{
    const struct gs_tiny_run *longest = &activity->tiny_runs.longest;
    gs_json_open(out, "launch_bound", '{');
    gs_json_number(out, "runs", activity->tiny_runs.count);
    gs_json_number(out, "dispatches", activity->tiny_runs.dispatches);
    gs_json_number(out, "total_ns", activity->tiny_runs.total_ns);
    gs_json_number(out, "busy_ns", activity->tiny_runs.busy_ns);
    if (longest->dispatches) {
        gs_json_open(out, "longest", '{');
        gs_json_text(out, "name", longest->first ? longest->first->name : NULL);
        gs_json_number(out, "dispatches", longest->dispatches);
        write_interval(out, longest->start_ns, longest->end_ns);
        gs_json_close(out, '}');
    }
    gs_json_close(out, '}');
}

static void write_transfers(struct gs_buffer *out, const struct gs_activity *activity)
{
    gs_json_open(out, "transfers", '{');
    gs_json_number(out, "commands", activity->transfers.commands);
    gs_json_number(out, "total_ns", activity->transfers.total_ns);
    write_ratio(out, "share", activity->transfers.total_ns, activity->device_ns);
    gs_json_number(out, "bytes", activity->transfers.bytes);
    gs_json_close(out, '}');
}

static void write_first_runs(struct gs_buffer *out, const struct gs_findings *findings)
{
    gs_json_open(out, "first_runs", '[');
    GS_EACH (kernel, &findings->first_runs, const struct gs_kernel_use *) {
        gs_json_open(out, NULL, '{');
        gs_process_write_json(out, &(*kernel)->process->about);
        gs_json_text(out, "name", (*kernel)->name);
        gs_json_text(out, "variant", (*kernel)->variant);
        gs_json_number(out, "first_ns", (*kernel)->first_run.duration_ns);
        gs_json_number(out, "later_mean_ns", gs_later_mean_ns(&(*kernel)->first_run));
        gs_json_close(out, '}');
    }
    gs_json_close(out, ']');
}

static void write_ranks(struct gs_buffer *out, const struct gs_findings *findings)
{
    gs_json_open(out, "ranks", '[');
    GS_EACH (rank, &findings->ranks, const struct gs_rank) {
        gs_json_open(out, NULL, '{');
        gs_json_text(out, "rank", rank->rank);
        gs_json_text(out, "host", rank->host);
        gs_json_number(out, "processes", rank->processes);
        gs_json_number(out, "commands", rank->commands);
        gs_json_number(out, "device_ns", rank->device_ns);
        gs_json_number(out, "busy_ns", rank->busy_ns);
        gs_json_close(out, '}');
    }
    gs_json_close(out, ']');
    if (!findings->imbalance.slowest)
        return;
    gs_json_open(out, "imbalance", '{');
    gs_json_text(out, "slowest", findings->imbalance.slowest->rank);
    gs_json_text(out, "fastest", findings->imbalance.fastest->rank);
    write_ratio(out, "above_mean", findings->imbalance.slowest->device_ns - findings->imbalance.mean_ns,
                findings->imbalance.mean_ns);
    gs_json_text(out, "name", findings->imbalance.kernel);
    gs_json_number(out, "name_ns", findings->imbalance.kernel_ns);
    gs_json_close(out, '}');
}

static void write_findings(struct gs_buffer *out, const struct gs_findings *findings)
{
    gs_json_number(out, "origin_ns", findings->origin_ns);
    write_queues(out, findings);
    write_gaps(out, findings);
    write_frames(out, &findings->activity);
    write_tiny_runs(out, &findings->activity);
    write_transfers(out, &findings->activity);
    write_first_runs(out, findings);
    write_distribution(out, "latency", &findings->activity.latency);
    write_distribution(out, "idle_latency", &findings->activity.idle_latency);
    write_ranks(out, findings);
    gs_json_open(out, "findings", '[');
    GS_EACH (finding, &findings->sentences, const struct gs_finding) {
        gs_json_open(out, NULL, '{');
        gs_json_string(out, "topic", finding->topic);
        gs_json_text(out, "text", finding->text);
        gs_json_close(out, '}');
    }
    gs_json_close(out, ']');
}

void gs_report_write_json(struct gs_buffer *out, struct gs_report *report)
{
    const struct gs_stats *stats = &report->stats;
    gs_json_open(out, NULL, '{');
    gs_json_number(out, "commands", stats->commands);
    gs_json_number(out, "total_ns", stats->total_ns);
    gs_json_number(out, "processes", stats->processes);
    gs_json_number(out, "unfinished_processes", stats->processes - stats->ended_processes);
    gs_json_number(out, "damaged_bytes", report->inputs.damaged_bytes);
    gs_json_number(out, "clocks", report->inputs.clocks);
    write_devices(out, stats);
    write_rows(out, stats, report->max_rows);
    write_tallies(out, "unmeasured", &stats->unmeasured);
    write_tallies(out, "lost", &stats->lost);
    write_samples(out, &report->samples);
    write_findings(out, &report->findings);
    gs_buffer_puts(out, "}\n");
}
