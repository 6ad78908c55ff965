/* The report for a terminal: the summary's table, then the queues, ranks, sampled counters and the findings.
 */
#include "cli/report/text.h"

#include <inttypes.h>

#include "core/summary.h"

#define SHOWN_QUEUES 16
#define SHOWN_RANKS 64

static void add_queue(struct gs_table *table, const struct gs_queue_use *queue, bool names_process)
{
    if (names_process) {
        gs_process_name(&table->text, &queue->process->about);
        gs_table_end_cell(table, GS_PLAIN);
    }
    gs_buffer_printf(&table->text, "%" PRIu64 "%s%s", queue->queue, queue->name ? " " : "",
                     queue->name ? queue->name->bytes : "");
    gs_table_end_cell(table, GS_PLAIN);
    gs_table_number(table, queue->commands);
    uint64_t whole_ns = queue->end_ns - queue->start_ns;
    gs_table_time(table, queue->busy_ns);
    gs_table_time(table, whole_ns - queue->busy_ns);
    gs_table_share(table, whole_ns ? (double)queue->busy_ns / (double)whole_ns : 0);
    gs_table_time(table, gs_histogram_percentile(&queue->latency, 50));
}

void gs_report_end_table(struct gs_buffer *out, struct gs_table *table, size_t more, const char *noun,
                         struct gs_terminal terminal)
{
    if (more) {
        gs_buffer_printf(&table->text, "and %zu more %s%s; --json has all", more, noun, gs_plural(more));
        gs_table_end_note(table);
    }
    gs_buffer_puts(out, "\n");
    gs_table_print(out, table, terminal);
}

static void print_queues(struct gs_buffer *out, const struct gs_report *report, struct gs_terminal terminal)
{
    static const struct gs_column columns[] = {
        {"process", true, 0}, {"queue", true, 0},       {"commands", false, 2}, {"busy", false, 0},
        {"idle", false, 0},   {"busy share", false, 1}, {"latency", false, 3}};
    struct gs_buffer timed = {0};
    GS_EACH (queue, &report->findings.queues, const struct gs_queue_use *) {
        if ((*queue)->end_ns)
            gs_buffer_append(&timed, queue, sizeof *queue);
    }
    size_t count = GS_ITEM_COUNT(&timed, struct gs_queue_use *), shown = GS_MIN(count, SHOWN_QUEUES);
    if (shown < count)
        gs_buffer_sort(&timed, sizeof(struct gs_queue_use *), gs_compare_busy_times);
    if (count) {
        bool names_process = report->stats.processes > 1;
        struct gs_table table = {0};
        gs_table_add_columns(&table, columns + !names_process, GS_COUNT(columns) - !names_process);
        for (size_t i = 0; i < shown; i++)
            add_queue(&table, GS_ITEMS(&timed, const struct gs_queue_use *)[i], names_process);
        gs_report_end_table(out, &table, count - shown, "queue", terminal);
    }
    gs_buffer_free(&timed);
}

static void print_ranks(struct gs_buffer *out, const struct gs_findings *findings,
                        struct gs_terminal terminal)
{
    static const struct gs_column columns[] = {{"rank", true, 0},      {"host", true, 2},
                                               {"commands", false, 3}, {"device time", false, 0},
                                               {"busy", false, 1},     {"of mean", false, 0}};
    if (!findings->imbalance.slowest)
        return;
    size_t count = GS_ITEM_COUNT(&findings->ranks, struct gs_rank), shown = GS_MIN(count, SHOWN_RANKS);
    struct gs_table table = {0};
    gs_table_add_columns(&table, columns, GS_COUNT(columns));
    for (size_t i = 0; i < shown; i++) {
        const struct gs_rank *rank = &GS_ITEMS(&findings->ranks, struct gs_rank)[i];
        gs_table_text(&table, rank->rank);
        gs_table_text(&table, rank->host);
        gs_table_number(&table, rank->commands);
        gs_table_time(&table, rank->device_ns);
        gs_table_time(&table, rank->busy_ns);
        gs_print_share(&table.text, (double)rank->device_ns / (double)GS_MAX(findings->imbalance.mean_ns, 1));
        gs_table_end_cell(&table, rank == findings->imbalance.slowest ? GS_RED : GS_PLAIN);
    }
    gs_report_end_table(out, &table, count - shown, "rank", terminal);
}

void gs_report_write_text(struct gs_buffer *out, struct gs_report *report, struct gs_terminal terminal)
{
    gs_summary_print(out, &report->stats,
                     &(struct gs_summary_options){.max_rows = report->max_rows, .terminal = terminal});
    while (out->length >= 2 && out->bytes[out->length - 2] == '\n')
        out->length--;
    print_queues(out, report, terminal);
    print_ranks(out, &report->findings, terminal);
    gs_report_print_sampled(out, report, terminal);
    if (!report->findings.sentences.length)
        return;
    gs_buffer_puts(out, "\n");
    gs_print_style(out, terminal, GS_BOLD);
    gs_buffer_puts(out, "findings");
    gs_print_style(out, terminal, GS_PLAIN);
    gs_buffer_puts(out, "\n");
    size_t from = out->length;
    GS_EACH (finding, &report->findings.sentences, const struct gs_finding)
        gs_buffer_printf(out, "- %s\n", finding->text->bytes);
    gs_wrap(out, from, terminal.columns);
}
