/* Sampled counters for a terminal: their totals, then what each row was given. */
#include <inttypes.h>

#include "cli/report/text.h"
#include "core/summary.h"

#define SHOWN_SAMPLED 64
#define SAMPLED_COLUMNS 6

static void add_mean(struct gs_table *table, const struct gs_figure *figure, const struct gs_text *unit)
{
    bool is_sum = figure->value.total == GS_TOTAL_SUM;
    gs_print_quantity(&table->text, gs_value_to_double(is_sum ? gs_figure_rate(figure) : figure->value), unit,
                      is_sum);
    gs_table_end_cell(table, GS_PLAIN);
}

static void add_sampled(struct gs_table *table, struct gs_report *report, const struct gs_series *series,
                        const struct gs_figure *figure)
{
    struct gs_counter_words words = gs_samples_words(&report->samples, series, figure->name);
    bool is_sum = figure->value.total == GS_TOTAL_SUM;
    gs_table_text(table, figure->name);
    gs_buffer_printf(&table->text, "%s, device %" PRIu64, series->source ? series->source->bytes : "?",
                     series->device);
    if (report->stats.processes > 1) {
        gs_buffer_puts(&table->text, ", ");
        gs_process_name(&table->text, &series->process);
    }
    gs_table_end_cell(table, GS_PLAIN);
    gs_table_number(table, figure->commands);
    if (is_sum)
        gs_print_quantity(&table->text, gs_value_to_double(figure->value), words.unit, false);
    gs_table_string(table, is_sum ? "" : "-");
    add_mean(table, figure, words.unit);
    gs_table_text(table, words.description ? words.description : &(struct gs_text)GS_TEXT(""));
}

static void print_totals(struct gs_buffer *out, struct gs_report *report, struct gs_terminal terminal)
{
    static const struct gs_column columns[] = {{"sampled counter", true, 0}, {"source", true, 1},
                                               {"samples", false, 3},        {"total", false, 0},
                                               {"mean", false, 0},           {"meaning", true, 2}};
    struct gs_table table = {0};
    size_t count = 0;
    gs_table_add_columns(&table, columns, GS_COUNT(columns));
    GS_EACH (series, &report->samples.series, const struct gs_series) {
        GS_EACH (figure, &series->figures, const struct gs_figure) {
            if (count++ < SHOWN_SAMPLED)
                add_sampled(&table, report, series, figure);
        }
    }
    gs_report_end_table(out, &table, count - GS_MIN(count, SHOWN_SAMPLED), "counter", terminal);
}

struct sampled_columns {
    struct gs_sampled_figure of[SAMPLED_COLUMNS];
    size_t count;
    bool has_more;
};

static struct sampled_columns choose_columns(const struct gs_samples *samples)
{
    struct sampled_columns columns = {0};
    GS_EACH (entry, &samples->telling, const struct gs_sampled_figure) {
        size_t place = 0;
        while (place < columns.count && columns.of[place].figure->name != entry->figure->name)
            place++;
        if (place == SAMPLED_COLUMNS)
            columns.has_more = true;
        else if (place == columns.count)
            columns.of[columns.count++] = *entry;
    }
    return columns;
}

static void add_attributed(struct gs_table *table, const struct sampled_columns *columns,
                           const struct gs_row *row)
{
    struct gs_buffer figures = {0};
    gs_counter_totals_figures(&row->sampled, &figures);
    uint64_t covered_ns = 0;
    GS_EACH (figure, &figures, const struct gs_figure)
        covered_ns = GS_MAX(covered_ns, figure->covered_ns);
    gs_row_append_name(&table->text, row);
    gs_table_string(table, row->counted ? "" : " (container)");
    gs_table_share(table, gs_row_share_of_time(row, covered_ns));
    for (size_t i = 0; i < columns->count; i++) {
        const struct gs_figure *found = NULL;
        GS_EACH (figure, &figures, const struct gs_figure)
            found = figure->name == columns->of[i].figure->name ? figure : found;
        if (found)
            add_mean(table, found, columns->of[i].unit);
        else
            gs_table_string(table, "-");
    }
    table->text.failed |= figures.failed;
    gs_buffer_free(&figures);
}

static void print_attributed(struct gs_buffer *out, struct gs_report *report, struct gs_terminal terminal)
{
    struct sampled_columns columns = choose_columns(&report->samples);
    struct gs_table table = {0};
    gs_table_add_columns(&table, (struct gs_column[]){{"sampled during", true, 0}, {"covers", false, 0}}, 2);
    for (unsigned i = 0; i < columns.count; i++)
        gs_table_add_columns(&table, &(struct gs_column){columns.of[i].figure->name->bytes, false, i}, 1);
    struct gs_buffer shown = {0};
    size_t judged = 0, unjudged = 0;
    gs_summary_choose_rows(&shown, &report->stats, report->max_rows);
    GS_EACH (row, &shown, const struct gs_row *) {
        bool has_figures = (*row)->sampled.counters.length;
        judged += has_figures;
        unjudged += !has_figures && (*row)->counted;
        if (has_figures)
            add_attributed(&table, &columns, *row);
    }
    out->failed |= shown.failed;
    gs_buffer_free(&shown);
    size_t start = out->length;
    gs_report_end_table(out, &table, 0, NULL, terminal);
    size_t from = out->length = judged ? out->length : start;
    if (judged && columns.has_more)
        gs_buffer_puts(out, "--json and --html have the other counters.\n");
    if (unjudged)
        gs_buffer_printf(out, "%zu row%s no sampled figures, never having had two samples nearly to %s.\n",
                         unjudged, unjudged == 1 ? " has" : "s have",
                         unjudged == 1 ? "itself" : "themselves");
    gs_wrap(out, from, terminal.columns);
}

void gs_report_print_sampled(struct gs_buffer *out, struct gs_report *report, struct gs_terminal terminal)
{
    if (!report->samples.series.length)
        return;
    print_totals(out, report, terminal);
    print_attributed(out, report, terminal);
}
