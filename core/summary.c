#include "core/summary.h"

#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

#include "config/name_hints.h"
#include "core/counter_summary.h"
#include "core/io.h"
#include "core/table.h"
#include "core/tiling.h"

/* In the short summary. */
#define COUNTER_ROWS 5
#define COUNTER_LINES 20

struct summary {
    struct gs_buffer *out;
    const struct gs_stats *stats;
    const struct gs_summary_options *options;
    struct gs_buffer shown; /* of struct gs_row * */
};

static void add_time(struct gs_table *table, const struct gs_row *row, uint64_t ns)
{
    if (row->durations.count)
        gs_table_time(table, ns);
    else
        gs_table_string(table, "-");
}

static void add_row(struct summary *summary, struct gs_table *table, const struct gs_row *row)
{
    const struct gs_stats *stats = summary->stats;
    const struct gs_histogram *durations = &row->durations;
    if (stats->grouping) {
        stats->grouping->print(stats->grouping, table, row);
    } else {
        gs_row_append_name(&table->text, row);
        gs_table_end_cell(table, GS_PLAIN);
    }
    gs_table_number(table, gs_row_commands(row));
    add_time(table, row, durations->sum);
    if (row->counted && durations->count && stats->total_ns) {
        double share = GS_MIN((double)durations->sum / (double)stats->total_ns, 1);
        gs_print_share(&table->text, share);
        gs_table_end_cell(table, share >= 0.25 ? GS_RED : share >= 0.1 ? GS_YELLOW : GS_PLAIN);
    } else {
        gs_table_string(table, "-");
    }
    add_time(table, row, gs_histogram_mean(durations));
    add_time(table, row, gs_histogram_percentile(durations, 50));
    add_time(table, row, gs_histogram_percentile(durations, 99));
    add_time(table, row, durations->max);
}

/* A table that is cut keeps some room for containers, which sort last but may be the times to trust. */
void gs_summary_choose_rows(struct gs_buffer *shown, const struct gs_stats *stats, size_t max_rows)
{
    size_t room[] = {max_rows / 4, max_rows};
    GS_EACH (row, &stats->rows, struct gs_row *) {
        if (max_rows && !room[(*row)->counted])
            continue;
        room[(*row)->counted]--;
        gs_buffer_append(shown, row, sizeof *row);
    }
}

static void print_counters(struct summary *summary)
{
    struct gs_buffer *out = summary->out, figures = {0}, name = {0};
    bool is_short = summary->options->is_short;
    size_t rows = 0;
    GS_EACH (row, is_short ? &summary->stats->rows : &summary->shown, struct gs_row *) {
        gs_buffer_clear(&figures);
        gs_totaller_figures(&summary->stats->totaller, &(*row)->counters, &figures);
        out->failed |= figures.failed;
        if (!figures.length)
            continue;
        if (is_short && rows++ == COUNTER_ROWS) {
            gs_buffer_puts(out, "\nmore rows have counters; `gpustamp report` shows all\n");
            break;
        }
        gs_buffer_puts(out, "\ncounters of ");
        gs_buffer_clear(&name);
        gs_row_append_name(&name, *row);
        gs_buffer_printable(out, name.bytes, name.length, SIZE_MAX);
        if (!summary->stats->grouping || !(*row)->counted)
            gs_buffer_printf(out, " (%s)", gs_kind_name((*row)->kind));
        gs_buffer_puts(out, ":\n");
        gs_figures_print(out, &figures, *row, is_short ? COUNTER_LINES : SIZE_MAX);
    }
    gs_buffer_free(&figures);
    gs_buffer_free(&name);
}

static void print_table(struct summary *summary)
{
    static const struct gs_column name = {"name", true, 0};
    static const struct gs_column figures[] = {{"count", false, 0}, {"total", false, 0},  {"share", false, 1},
                                               {"mean", false, 5},  {"median", false, 2}, {"p99", false, 4},
                                               {"max", false, 3}};
    const struct gs_grouping *grouping = summary->stats->grouping;
    struct gs_table table = {0};
    if (grouping)
        grouping->print(grouping, &table, NULL);
    else
        gs_table_add_columns(&table, &name, 1);
    gs_table_add_columns(&table, figures, GS_COUNT(figures));
    bool in_containers = false;
    GS_EACH (row, &summary->shown, struct gs_row *) {
        if (!(*row)->counted && !in_containers) {
            gs_buffer_puts(&table.text, "containers, whose contents are counted above:");
            gs_table_end_note(&table);
        }
        in_containers = !(*row)->counted;
        add_row(summary, &table, *row);
    }
    size_t more = (summary->stats->rows.length - summary->shown.length) / sizeof(struct gs_row *);
    if (more) {
        gs_buffer_printf(&table.text, "and %zu more row%s%s", more, gs_plural(more),
                         summary->options->is_short ? "; `gpustamp report` shows all" : "");
        gs_table_end_note(&table);
    }
    gs_table_print(summary->out, &table, summary->options->terminal);
}

static void print_tallies(struct gs_buffer *out, const struct gs_buffer *tallies, const char *what)
{
    GS_EACH (tally, tallies, const struct gs_tally) {
        gs_buffer_printf(out, "%" PRIu64 " %s: ", tally->count, what);
        gs_print_text(out, tally->reason);
        gs_buffer_puts(out, "\n");
    }
}

static void print_devices(struct gs_buffer *out, const struct gs_stats *stats)
{
    GS_EACH (device, &stats->devices, const struct gs_device) {
        const struct gs_device *first = GS_ITEMS(&stats->devices, const struct gs_device);
        while (first->name != device->name || first->api != device->api)
            first++;
        if (first != device)
            continue;
        gs_buffer_puts(out, "device: ");
        gs_print_text(out, device->name);
        gs_buffer_puts(out, " (");
        gs_print_text(out, device->api);
        gs_buffer_puts(out, ")\n");
    }
}

static void print_modes(struct gs_buffer *out, const struct gs_stats *stats)
{
    bool attributed = false, isolated = false;
    GS_EACH (device, &stats->devices, const struct gs_device) {
        isolated |= device->mode != NULL;
        attributed |= !device->mode && gs_text_hash(device->api) == gs_text_hash(&gs_api_vulkan);
    }
    if (attributed)
        gs_buffer_puts(
            out, "Vulkan durations are the time each command added to its queue; no barriers were added.\n");
    if (isolated)
        gs_buffer_puts(out,
                       "Vulkan commands were isolated by barriers, but for those inside render passes.\n");
    GS_EACH (selection, &stats->selections, const struct gs_text *) {
        gs_buffer_puts(out, "captured with: ");
        gs_print_text(out, *selection);
        gs_buffer_puts(out, "\n");
    }
}

static void print_tile_note(struct gs_buffer *out, const struct gs_stats *stats)
{
    bool tiles = false;
    GS_EACH (device, &stats->devices, const struct gs_device)
        tiles |= gs_is_tile_based(device);
    if (tiles && stats->has_draws)
        gs_buffer_puts(
            out,
            "This device is tile-based: trust the times of render passes, not those of the draws in them.\n");
}

static void add_name(struct gs_buffer *names, const struct gs_text *name)
{
    if (name)
        gs_buffer_append(names, &name->bytes, sizeof name->bytes);
}

static void print_name_hint(struct gs_buffer *out, const struct gs_stats *stats)
{
    struct gs_buffer names = {0};
    GS_EACH (program, &stats->programs, const struct gs_text *)
        add_name(&names, *program);
    GS_EACH (device, &stats->devices, const struct gs_device) {
        add_name(&names, device->application);
        add_name(&names, device->engine);
    }
    char *advice = gs_name_hint(GS_ITEMS(&names, const char *), GS_ITEM_COUNT(&names, const char *));
    if (advice)
        gs_buffer_printf(out, "Most of the time is in unnamed pipelines. %s\n", advice);
    free(advice);
    gs_buffer_free(&names);
}

void gs_summary_notes(struct gs_buffer *out, const struct gs_stats *stats)
{
    print_modes(out, stats);
    gs_rotation_print(out, stats);
    print_tile_note(out, stats);
    if (stats->unnamed_ns > stats->total_ns / 2)
        print_name_hint(out, stats);
    print_tallies(out, &stats->unmeasured, "unmeasured");
    print_tallies(out, &stats->lost, "lost");
    if (stats->ended_processes < stats->processes) {
        uint64_t count = stats->processes - stats->ended_processes;
        gs_buffer_printf(
            out, "%" PRIu64 " process%s did not reach a normal exit; the last 100 ms may be missing.\n",
            count, count == 1 ? "" : "es");
    }
    if (stats->failed)
        gs_buffer_puts(out, "Memory ran out while totalling, so these figures are incomplete.\n");
}

static void print_heading(struct gs_buffer *out, const struct gs_stats *stats)
{
    if (!stats->commands && stats->stand_ins)
        gs_buffer_printf(out, "gpustamp: %" PRIu64 " %s, ", stats->stand_ins,
                         stats->stand_ins == 1 ? "pass or batch" : "passes or batches");
    else
        gs_buffer_printf(out, "gpustamp: %" PRIu64 " command%s, ", stats->commands,
                         gs_plural(stats->commands));
    gs_print_time(out, stats->total_ns);
    gs_buffer_puts(out, " of device time");
    if (stats->processes > 1)
        gs_buffer_printf(out, ", %" PRIu64 " processes", stats->processes);
    gs_buffer_puts(out, "\n");
    print_devices(out, stats);
}

void gs_summary_print(struct gs_buffer *out, struct gs_stats *stats, const struct gs_summary_options *options)
{
    struct summary summary = {.out = out, .stats = stats, .options = options};
    gs_stats_sort(stats);
    size_t prose = out->length;
    print_heading(out, stats);
    if (stats->rows.length) {
        gs_wrap(out, prose, options->terminal.columns);
        gs_buffer_puts(out, "\n");
        gs_summary_choose_rows(&summary.shown, stats, options->max_rows);
        print_table(&summary);
        prose = out->length;
        print_counters(&summary);
        gs_buffer_puts(out, "\n");
    }
    gs_summary_notes(out, stats);
    gs_wrap(out, prose, options->terminal.columns);
    if (options->trace) {
        gs_buffer_puts(out, "trace: ");
        gs_buffer_printable(out, options->trace, strlen(options->trace), SIZE_MAX);
        gs_buffer_puts(out, "\n");
    }
    out->failed |= summary.shown.failed;
    gs_buffer_free(&summary.shown);
}

bool gs_summary_show(struct gs_stats *stats, const char *trace)
{
    struct gs_summary_options options = {trace, GS_SUMMARY_ROWS, true, gs_terminal_of(STDERR_FILENO)};
    struct gs_buffer summary = {0};
    gs_summary_print(&summary, stats, &options);
    bool shown = !summary.failed;
    if (shown)
        gs_write_stderr(summary.bytes, summary.length);
    else
        gs_say("out of memory; there is no summary");
    gs_buffer_free(&summary);
    return shown;
}
