/* gpustamp report: where the time went. */
#include <unistd.h>

#include "cli/command.h"
#include "cli/input.h"
#include "core/io.h"
#include "core/json.h"
#include "core/summary.h"

enum {
    JSON,
    METRICS
};

static void write_flag(struct gs_buffer *out, const char *key, bool value)
{
    gs_json_key(out, key);
    gs_buffer_puts(out, value ? "true" : "false");
}

static void write_times(struct gs_buffer *out, const struct gs_row *row, uint64_t total_ns)
{
    const struct gs_histogram *durations = &row->durations;
    gs_json_number(out, "total_ns", durations->sum);
    if (row->counted && total_ns) {
        double share = (double)durations->sum / (double)total_ns;
        gs_json_key(out, "share");
        gs_buffer_fixed(out, (uint64_t)(GS_MIN(share, 1) * 1e6 + 0.5), 6);
    }
    gs_json_number(out, "mean_ns", gs_histogram_mean(durations));
    gs_json_number(out, "median_ns", gs_histogram_percentile(durations, 50));
    gs_json_number(out, "p99_ns", gs_histogram_percentile(durations, 99));
    gs_json_number(out, "max_ns", durations->max);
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

static void write_counters(struct gs_buffer *out, const struct gs_stats *stats, const struct gs_row *row)
{
    struct gs_buffer figures = {0};
    gs_totaller_figures(&stats->totaller, &row->counters, &figures);
    write_figures(out, &figures, false, gs_row_commands(row));
    write_figures(out, &figures, true, gs_row_commands(row));
    out->failed |= figures.failed;
    gs_buffer_free(&figures);
}

static void write_rows(struct gs_buffer *out, const struct gs_stats *stats)
{
    gs_json_open(out, "rows", '[');
    GS_EACH (item, &stats->rows, struct gs_row *) {
        const struct gs_row *row = *item;
        gs_json_open(out, NULL, '{');
        gs_json_text(out, "name", row->name);
        gs_json_text(out, "variant", row->variant);
        gs_json_text(out, "api", row->api);
        gs_json_string(out, "kind", gs_kind_name(row->kind));
        write_flag(out, "counted", row->counted);
        gs_json_number(out, "count", gs_row_commands(row));
        gs_json_number(out, "unmeasured", row->unmeasured);
        if (row->durations.count)
            write_times(out, row, stats->total_ns);
        write_counters(out, stats, row);
        gs_json_close(out, '}');
    }
    gs_json_close(out, ']');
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

static void write_json(struct gs_buffer *out, struct gs_stats *stats, uint64_t damaged_bytes)
{
    gs_stats_sort(stats);
    gs_json_open(out, NULL, '{');
    gs_json_number(out, "commands", stats->commands);
    gs_json_number(out, "total_ns", stats->total_ns);
    gs_json_number(out, "processes", stats->processes);
    gs_json_number(out, "unfinished_processes", stats->processes - stats->ended_processes);
    gs_json_number(out, "damaged_bytes", damaged_bytes);
    write_devices(out, stats);
    write_rows(out, stats);
    write_tallies(out, "unmeasured", &stats->unmeasured);
    write_tallies(out, "lost", &stats->lost);
    gs_buffer_puts(out, "}\n");
}

/* A misspelt input cannot be told from a counter that was not collected. */
static void say_unused(const struct gs_metrics *metrics, const char *path)
{
    GS_EACH (metric, &metrics->metrics, const struct gs_metric) {
        if (metric->line && !metric->applied)
            gs_say("%s:%zu: no command has every input of %s", path, metric->line, metric->name->bytes);
    }
}

static int report(const struct gs_arguments *arguments)
{
    struct gs_stats stats;
    gs_stats_init(&stats);
    uint64_t damaged_bytes = 0;
    int status = GS_EXIT_TROUBLE;
    const char *metrics = arguments->options[METRICS];
    if ((!metrics || gs_metrics_load(&stats.totaller.metrics, metrics, gs_say_message)) &&
        gs_input_read_all(arguments->operands, &stats.sink, &damaged_bytes)) {
        say_unused(&stats.totaller.metrics, metrics);
        struct gs_buffer out = {.failed = stats.failed};
        if (arguments->options[JSON])
            write_json(&out, &stats, damaged_bytes);
        else
            gs_summary_print(&out, &stats,
                             &(struct gs_summary_options){.columns = gs_terminal_of(STDOUT_FILENO).columns});
        status = gs_print(&out);
    }
    gs_stats_free(&stats);
    return status;
}

const struct gs_verb gs_verb_report = {
    .name = "report",
    .synopsis = "TRACE... [--json] [--metrics FILE]",
    .summary = "show where the time went",
    .details = "Prints the count, total, share, mean, median, p99 and maximum of each kernel, pipeline and\n"
               "transfer, over all the traces. Percentiles are within 1%. Counters and the metrics derived\n"
               "from them follow, each with its coverage where some commands lack it.\n",
    .examples = "  gpustamp report app.gpustamp\n"
                "  gpustamp report --json rank-*.gpustamp | jq '.rows[0]'\n",
    .operand = "a trace",
    .options = {[JSON] = {"json", 0, NULL, "Print one JSON object, with times in nanoseconds."},
                [METRICS] = {"metrics", 0, "FILE", "Add the derived metrics that this YAML file defines."}},
    .main = report,
};
