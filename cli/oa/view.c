#include "cli/oa/view.h"

#include <inttypes.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "core/counter_values.h"
#include "core/io.h"
#include "core/json.h"

static void print_json_name(struct gs_buffer *out, const struct gs_oa_label *label)
{
    if (!label->name)
        return;
    gs_json_foreign_key(out, label->key);
    gs_json_text(out, NULL, label->name);
}

static void print_json_figures(struct gs_buffer *out, const struct gs_oa_decoder *decoder)
{
    const struct gs_oa_layout *layout = &decoder->layout;
    struct gs_oa_rises totals;
    gs_oa_totals(decoder, &totals);
    gs_json_open(out, "totals", '{');
    for (size_t i = 0; i < layout->counter_count; i++) {
        gs_json_foreign_key(out, layout->counters[i].label.key);
        gs_json_number(out, NULL, totals.counters[i]);
    }
    gs_json_close(out, '}');
    gs_json_open(out, "names", '{');
    for (size_t i = 0; i < layout->counter_count; i++)
        print_json_name(out, &layout->counters[i].label);
    gs_json_close(out, '}');
    gs_json_open(out, "metrics", '{');
    for (size_t i = 0; i < layout->metric_count; i++) {
        struct gs_value value = {.type = GS_VALUE_DOUBLE};
        if (gs_oa_evaluate(decoder, &layout->metrics[i], &totals, &value.as_double)) {
            gs_json_foreign_key(out, layout->metrics[i].label.key);
            gs_value_json(out, value);
        }
    }
    gs_json_close(out, '}');
}

void gs_oa_print_json(struct gs_buffer *out, const struct gs_oa_decoder *decoder)
{
    gs_json_open(out, NULL, '{');
    gs_json_number(out, "reports", decoder->reports);
    print_json_figures(out, decoder);
    gs_json_string(out, "layout", decoder->layout.name);
    gs_json_text(out, "metric_set", decoder->metric_set);
    if (decoder->has_device)
        gs_json_number(out, "device_id", decoder->device_id);
    if (decoder->eu_count)
        gs_json_number(out, "eu_count", decoder->eu_count);
    if (decoder->timestamp_hz)
        gs_json_number(out, "duration_ns", gs_oa_duration_ns(decoder, decoder->clock.total));
    gs_json_open(out, "losses", '{');
    for (size_t i = 0; i < GS_OA_LOSS_KINDS; i++)
        gs_json_number(out, gs_oa_loss_words[i].key, decoder->losses[i]);
    gs_json_close(out, '}');
    gs_json_flag(out, "damaged", decoder->state == GS_OA_DAMAGED);
    gs_buffer_puts(out, "}\n");
}

static void print_heading(struct gs_buffer *out, const struct gs_oa_decoder *decoder, size_t columns)
{
    size_t start = out->length;
    gs_oa_print_device(out, decoder);
    if (decoder->eu_count)
        gs_buffer_printf(out, ", %" PRIu64 " EUs", decoder->eu_count);
    gs_buffer_puts(out, decoder->metric_set ? ", metric set " : "");
    gs_print_text(out, decoder->metric_set);
    gs_buffer_puts(out, ", layout ");
    gs_buffer_printable(out, decoder->layout.name, strlen(decoder->layout.name), SIZE_MAX);
    gs_buffer_printf(out, "\n%" PRIu64 " report%s", decoder->reports, gs_plural(decoder->reports));
    if (decoder->timestamp_hz) {
        gs_buffer_puts(out, " over ");
        gs_print_time(out, gs_oa_duration_ns(decoder, decoder->clock.total));
    }
    uint64_t losses = 0;
    for (size_t i = 0; i < GS_OA_LOSS_KINDS; i++)
        losses += decoder->losses[i];
    if (losses)
        gs_buffer_printf(out, ", with %" PRIu64 " gap%s", losses, gs_plural(losses));
    gs_buffer_puts(out, "\n\n");
    gs_wrap(out, start, columns);
}

static void add_metric_cell(struct gs_table *table, const struct gs_oa_decoder *decoder,
                            const struct gs_oa_metric *metric, const struct gs_oa_rises *rises)
{
    double value;
    if (gs_oa_evaluate(decoder, metric, rises, &value))
        gs_print_quantity(&table->text, value, metric->label.unit, false);
    else
        gs_buffer_puts(&table->text, "-");
    gs_table_end_cell(table, GS_BOLD);
}

static void add_rate_cell(struct gs_table *table, const struct gs_text *unit, uint64_t amount,
                          uint64_t duration_ns)
{
    if (duration_ns)
        gs_print_quantity(&table->text, (double)amount * 1e9 / (double)duration_ns, unit, true);
    else
        gs_buffer_puts(&table->text, "-");
    gs_table_end_cell(table, GS_PLAIN);
}

/* The last column shows what came after `since`; without that, the counters' mean rates. */
static void print_table(struct gs_buffer *out, const struct gs_oa_view *view, const struct gs_oa_rises *since,
                        struct gs_terminal terminal)
{
    const struct gs_oa_decoder *decoder = view->decoder;
    const struct gs_oa_layout *layout = &decoder->layout;
    struct gs_oa_rises totals, recent = {0};
    gs_oa_totals(decoder, &totals);
    recent.ticks = totals.ticks - (since ? since->ticks : 0);
    for (size_t i = 0; i < layout->counter_count; i++)
        recent.counters[i] = totals.counters[i] - (since ? since->counters[i] : 0);
    const struct gs_column columns[] = {
        {"counter", true, 0}, {"meaning", true, 1}, {"total", false, 0}, {since ? "now" : "rate", false, 0}};
    struct gs_table table = {0};
    gs_table_add_columns(&table, columns, GS_COUNT(columns));
    for (const struct gs_oa_metric *metric = layout->metrics; metric < layout->metrics + layout->metric_count;
         metric++) {
        gs_table_text(&table, metric->label.key);
        gs_table_text(&table, metric->label.name);
        add_metric_cell(&table, decoder, metric, &totals);
        if (since)
            add_metric_cell(&table, decoder, metric, &recent);
        else
            gs_table_string(&table, "");
    }
    for (size_t i = 0; i < layout->counter_count; i++) {
        if (!view->all_counters && !layout->counters[i].label.name)
            continue;
        gs_table_text(&table, layout->counters[i].label.key);
        gs_table_text(&table, layout->counters[i].label.name);
        gs_table_number(&table, totals.counters[i]);
        add_rate_cell(&table, layout->counters[i].label.unit, recent.counters[i],
                      gs_oa_duration_ns(decoder, recent.ticks));
    }
    print_heading(out, decoder, terminal.columns);
    gs_table_print(out, &table, terminal);
}

void gs_oa_print_totals(struct gs_buffer *out, const struct gs_oa_view *view, struct gs_terminal terminal)
{
    print_table(out, view, NULL, terminal);
}

/* Takes the place of the last drawing. Lines that scrolled away could not be taken back, so they are cut. */
static void replace_drawing(struct gs_oa_view *view, bool with_table)
{
    struct gs_buffer out = {0};
    if (view->lines)
        gs_buffer_printf(&out, "\r\033[%zuA\033[J", view->lines);
    size_t end = out.length;
    if (with_table)
        print_table(&out, view, &view->drawn, gs_terminal_of(STDOUT_FILENO));
    struct winsize size = {0};
    ioctl(STDOUT_FILENO, TIOCGWINSZ, &size);
    size_t rows = size.ws_row ? size.ws_row : 24;
    for (view->lines = 0; end < out.length && view->lines + 1 < rows; end++)
        view->lines += out.bytes[end] == '\n';
    gs_write_all(STDOUT_FILENO, out.bytes, end);
    gs_buffer_free(&out);
}

void gs_oa_draw_live(struct gs_oa_view *view)
{
    replace_drawing(view, true);
    gs_oa_totals(view->decoder, &view->drawn);
}

void gs_oa_wipe_live(struct gs_oa_view *view)
{
    if (view->lines)
        replace_drawing(view, false);
}
