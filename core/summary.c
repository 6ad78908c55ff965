#include "core/summary.h"

#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

#include "config/name_hints.h"
#include "core/counter_summary.h"
#include "core/io.h"
#include "core/table.h"

#define COUNT_COLUMNS 9
#define TIME_COLUMNS 9
#define SHARE_COLUMNS 7
#define FIGURE_COLUMNS (COUNT_COLUMNS + SHARE_COLUMNS + 5 * TIME_COLUMNS)
#define MIN_NAME_COLUMNS 16
/* Longer names push their own row's figures right and leave the other rows alone. */
#define MAX_NAME_COLUMNS 60
/* In the short summary. */
#define COUNTER_ROWS 5
#define COUNTER_LINES 20

struct table {
    struct gs_buffer *out;
    const struct gs_stats *stats;
    struct gs_id_map rows_by_name; /* how many rows share each name */
    struct gs_buffer cell;
    size_t name_columns, cut_columns;
};

/* Moves the cell into the table, right-aligned. */
static void end_cell(struct table *table, int columns)
{
    gs_buffer_printf(table->out, " %*.*s", columns - 1, (int)table->cell.length,
                     table->cell.length ? table->cell.bytes : "");
    gs_buffer_clear(&table->cell);
}

static void time_cell(struct table *table, const struct gs_row *row, uint64_t ns)
{
    if (row->durations.count)
        gs_print_time(&table->cell, ns);
    else
        gs_buffer_puts(&table->cell, "-");
    end_cell(table, TIME_COLUMNS);
}

static uint64_t *rows_named(struct table *table, const struct gs_row *row)
{
    return gs_id_map_at(&table->rows_by_name, gs_text_hash(row->name) | 1);
}

/* The variant shows only where it tells rows apart. Returns the columns used. */
static size_t print_name(struct table *table, struct gs_buffer *out, const struct gs_row *row)
{
    struct gs_buffer *name = &table->cell;
    if (row->name)
        gs_buffer_append(name, row->name->bytes, row->name->length);
    const uint64_t *namesakes = rows_named(table, row);
    if (row->variant && (!namesakes || *namesakes > 1))
        gs_buffer_printf(name, " [%s]", row->variant->bytes);
    size_t columns = gs_buffer_printable(out, name->bytes, name->length, table->cut_columns);
    gs_buffer_clear(name);
    return columns;
}

static void print_row(struct table *table, const struct gs_row *row)
{
    const struct gs_histogram *durations = &row->durations;
    size_t used = print_name(table, table->out, row);
    gs_buffer_printf(table->out, "%*s", (int)(table->name_columns - GS_MIN(used, table->name_columns)), "");
    gs_buffer_decimal(&table->cell, gs_row_commands(row));
    end_cell(table, COUNT_COLUMNS);
    time_cell(table, row, durations->sum);
    if (row->counted && durations->count && table->stats->total_ns) {
        double share = (double)durations->sum / (double)table->stats->total_ns;
        gs_buffer_fixed(&table->cell, (uint64_t)(GS_MIN(share, 1) * 1000 + 0.5), 1);
        gs_buffer_puts(&table->cell, "%");
    } else {
        gs_buffer_puts(&table->cell, "-");
    }
    end_cell(table, SHARE_COLUMNS);
    time_cell(table, row, gs_histogram_mean(durations));
    time_cell(table, row, gs_histogram_percentile(durations, 50));
    time_cell(table, row, gs_histogram_percentile(durations, 99));
    time_cell(table, row, durations->max);
    gs_buffer_puts(table->out, "\n");
}

/* A short summary keeps some room for containers, which sort last but may be the times to trust. */
static void choose_rows(struct gs_buffer *chosen, const struct gs_stats *stats, size_t max_rows)
{
    size_t room[] = {max_rows / 4, max_rows};
    GS_EACH (row, &stats->rows, struct gs_row *) {
        if (max_rows && !room[(*row)->counted])
            continue;
        room[(*row)->counted]--;
        gs_buffer_append(chosen, row, sizeof *row);
    }
}

static void measure_names(struct table *table, struct gs_row *const *rows, size_t shown)
{
    GS_EACH (row, &table->stats->rows, struct gs_row *) {
        uint64_t *namesakes = rows_named(table, *row);
        if (namesakes)
            ++*namesakes;
    }
    struct gs_buffer scratch = {0};
    table->name_columns = strlen("name");
    for (size_t i = 0; i < shown; i++) {
        size_t columns = print_name(table, &scratch, rows[i]);
        table->name_columns = GS_MAX(table->name_columns, GS_MIN(columns, MAX_NAME_COLUMNS));
        gs_buffer_clear(&scratch);
    }
    gs_buffer_free(&scratch);
}

static void print_counters(struct table *table, bool is_short)
{
    size_t rows = 0;
    struct gs_buffer figures = {0};
    GS_EACH (row, &table->stats->rows, struct gs_row *) {
        gs_buffer_clear(&figures);
        gs_totaller_figures(&table->stats->totaller, &(*row)->counters, &figures);
        table->out->failed |= figures.failed;
        if (!figures.length)
            continue;
        if (is_short && rows++ == COUNTER_ROWS) {
            gs_buffer_puts(table->out, "\nmore rows have counters; `gpustamp report` shows all\n");
            break;
        }
        gs_buffer_puts(table->out, "\ncounters of ");
        print_name(table, table->out, *row);
        gs_buffer_printf(table->out, " (%s):\n", gs_kind_name((*row)->kind));
        gs_figures_print(table->out, &figures, gs_row_commands(*row), is_short ? COUNTER_LINES : SIZE_MAX);
    }
    gs_buffer_free(&figures);
}

static void print_table(struct gs_buffer *out, const struct gs_stats *stats,
                        const struct gs_summary_options *options)
{
    struct gs_buffer chosen = {0};
    choose_rows(&chosen, stats, options->max_rows);
    struct gs_row *const *rows = GS_ITEMS(&chosen, struct gs_row *);
    size_t count = GS_ITEM_COUNT(&stats->rows, struct gs_row *);
    size_t shown = GS_ITEM_COUNT(&chosen, struct gs_row *);
    struct table table = {.out = out, .stats = stats, .cut_columns = SIZE_MAX};
    if (options->columns)
        table.cut_columns = GS_MAX(options->columns, FIGURE_COLUMNS + MIN_NAME_COLUMNS) - FIGURE_COLUMNS;
    measure_names(&table, rows, shown);
    gs_buffer_printf(out, "\n%-*s%*s%*s%*s%*s%*s%*s%*s\n", (int)table.name_columns, "name", COUNT_COLUMNS,
                     "count", TIME_COLUMNS, "total", SHARE_COLUMNS, "share", TIME_COLUMNS, "mean",
                     TIME_COLUMNS, "median", TIME_COLUMNS, "p99", TIME_COLUMNS, "max");
    for (size_t i = 0; i < shown; i++) {
        if (!rows[i]->counted && (i == 0 || rows[i - 1]->counted))
            gs_buffer_puts(out, "containers, whose contents are counted above:\n");
        print_row(&table, rows[i]);
    }
    if (shown < count)
        gs_buffer_printf(out, "and %zu more row%s; `gpustamp report` shows all\n", count - shown,
                         gs_plural(count - shown));
    print_counters(&table, options->max_rows != 0);
    gs_buffer_puts(out, "\n");
    gs_id_map_free(&table.rows_by_name);
    gs_buffer_free(&table.cell);
    gs_buffer_free(&chosen);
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

static bool name_starts(const struct gs_device *device, const char *prefix)
{
    return device->name && strncmp(device->name->bytes, prefix, strlen(prefix)) == 0;
}

/* These run a render pass tile by tile, so the draws in it take turns. Two have Mesa's vendor id, not their
 * own. */
static bool is_tile_based(const struct gs_device *device)
{
    enum {
        IMAGINATION = 0x1010,
        APPLE = 0x106b,
        ARM = 0x13b5,
        BROADCOM = 0x14e4,
        QUALCOMM = 0x5143
    };
    uint64_t id = device->vendor_id;
    return id == IMAGINATION || id == APPLE || id == ARM || id == BROADCOM || id == QUALCOMM ||
           name_starts(device, "Apple ") || name_starts(device, "llvmpipe");
}

static void print_tile_note(struct gs_buffer *out, const struct gs_stats *stats)
{
    bool tiles = false, draws = false;
    GS_EACH (device, &stats->devices, const struct gs_device)
        tiles |= is_tile_based(device);
    GS_EACH (row, &stats->rows, struct gs_row *)
        draws |= (*row)->kind == GS_KIND_DRAW;
    if (tiles && draws)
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

void gs_summary_print(struct gs_buffer *out, struct gs_stats *stats, const struct gs_summary_options *options)
{
    gs_stats_sort(stats);
    gs_buffer_printf(out, "gpustamp: %" PRIu64 " command%s, ", stats->commands, gs_plural(stats->commands));
    gs_print_time(out, stats->total_ns);
    gs_buffer_puts(out, " of device time");
    if (stats->processes > 1)
        gs_buffer_printf(out, ", %" PRIu64 " processes", stats->processes);
    gs_buffer_puts(out, "\n");
    print_devices(out, stats);
    if (stats->rows.length)
        print_table(out, stats, options);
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
    if (options->trace) {
        gs_buffer_puts(out, "trace: ");
        gs_buffer_printable(out, options->trace, strlen(options->trace), SIZE_MAX);
        gs_buffer_puts(out, "\n");
    }
}

void gs_summary_show(struct gs_stats *stats, const char *trace)
{
    struct gs_summary_options options = {trace, GS_SUMMARY_ROWS, gs_terminal_of(STDERR_FILENO).columns};
    struct gs_buffer summary = {0};
    gs_summary_print(&summary, stats, &options);
    gs_write_all(STDERR_FILENO, summary.bytes, summary.length);
    gs_buffer_free(&summary);
}
