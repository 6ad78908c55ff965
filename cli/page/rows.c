#include "cli/page/rows.h"

#include <math.h>

#include "cli/page/budget.h"
#include "core/phrases.h"

#define MAX_BARS 40
/* Of log(1 + duration). A bar spans at least this, which is three buckets of a histogram or more. */
#define BAR_WIDTH 0.048
/* What a counter's entry takes besides its texts, and what they may take. */
#define COUNTER_BYTES 80
#define UNIT_BYTES 30

/* Texts are interned. */
struct counter {
    const struct gs_text *name, *unit, *description;
    const char *how;
};

static void write_histogram(struct gs_buffer *out, const struct gs_histogram *durations)
{
    uint64_t bars[MAX_BARS] = {0};
    double low = log1p((double)durations->min), width = log1p((double)durations->max) - low;
    size_t count = durations->count ? GS_MIN((size_t)(width / BAR_WIDTH) + 1, MAX_BARS) : 0;
    for (struct gs_histogram_cursor cursor = {.histogram = durations}; count && gs_histogram_each(&cursor);) {
        double place = count > 1 ? (log1p((double)cursor.value) - low) / width * (double)count : 0;
        bars[GS_MIN((size_t)GS_MAX(place, 0), count - 1)] += cursor.count;
    }
    gs_json_open(out, "histogram", '[');
    for (size_t i = 0; i < count; i++)
        gs_json_number(out, NULL, bars[i]);
    gs_json_close(out, ']');
}

/* Charges a text to the counters' budget. NULL if that has no room for it. */
static const struct gs_text *afford(struct gs_page_rows *rows, const struct gs_text *text, size_t limit)
{
    struct gs_buffer json = {0};
    gs_page_text(&json, NULL, text, limit);
    bool fits = text && rows->counter_bytes + json.length <= GS_PAGE_COUNTER_BYTES;
    rows->counter_bytes += fits ? json.length : 0;
    gs_buffer_free(&json);
    return fits ? gs_intern(text->bytes, text->length) : NULL;
}

static uint32_t number_counter(struct gs_page_rows *rows, const struct gs_figure *figure)
{
    bool is_new;
    if (rows->counter_bytes + COUNTER_BYTES + (size_t)2 * GS_PAGE_SHORT_NAME_BYTES > GS_PAGE_COUNTER_BYTES)
        rows->counters.limit = gs_page_index_count(&rows->counters);
    uint32_t number = gs_page_index_of(&rows->counters, gs_text_hash(figure->name), &is_new);
    if (is_new) {
        struct counter counter = {afford(rows, figure->name, GS_PAGE_SHORT_NAME_BYTES),
                                  .how = gs_figure_how(figure)};
        rows->counter_bytes += COUNTER_BYTES;
        gs_buffer_append(&rows->counter_list, &counter, sizeof counter);
    }
    return number;
}

static void write_figures(struct gs_page_rows *rows, const struct gs_stats *stats, const struct gs_row *row,
                          struct gs_buffer *out)
{
    struct gs_buffer figures = {0};
    gs_totaller_figures(&stats->totaller, &row->counters, &figures);
    gs_counter_totals_figures(&row->sampled, &figures);
    gs_json_open(out, "figures", '[');
    GS_EACH (figure, &figures, const struct gs_figure) {
        uint32_t number = number_counter(rows, figure);
        if (!number)
            continue;
        struct gs_buffer value = {0};
        gs_value_json(&value, figure->value);
        gs_json_open(out, NULL, '{');
        gs_json_number(out, "counter", number - 1);
        gs_page_take_text(out, "value", &value, SIZE_MAX);
        gs_json_number(out, "commands", figure->commands);
        if (figure->is_sampled)
            gs_json_number(out, "covered_ns", figure->covered_ns);
        gs_json_close(out, '}');
    }
    gs_json_close(out, ']');
    out->failed |= figures.failed;
    gs_buffer_free(&figures);
}

static void write_row(struct gs_page_rows *rows, const struct gs_stats *stats, const struct gs_row *row,
                      size_t name_bytes, struct gs_buffer *out)
{
    static const struct gs_text unnamed = GS_TEXT("(unnamed)");
    gs_json_open(out, NULL, '{');
    gs_page_text(out, "name", row->name ? row->name : &unnamed, name_bytes);
    gs_page_text(out, "variant", row->variant, name_bytes);
    gs_page_text(out, "api", row->api, UNIT_BYTES);
    gs_json_string(out, "kind", stats->grouping && row->counted ? "group" : gs_kind_name(row->kind));
    gs_json_flag(out, "counted", row->counted);
    gs_json_number(out, "count", row->durations.count);
    gs_json_number(out, "unmeasured", row->unmeasured);
    gs_json_number(out, "total_ns", row->durations.sum);
    gs_json_number(out, "min_ns", row->durations.min);
    gs_json_number(out, "median_ns", gs_histogram_percentile(&row->durations, 50));
    gs_json_number(out, "p95_ns", gs_histogram_percentile(&row->durations, 95));
    gs_json_number(out, "max_ns", row->durations.max);
    write_histogram(out, &row->durations);
    write_figures(rows, stats, row, out);
    gs_json_close(out, '}');
}

/* The report's own order follows --sort; ties keep it. */
static int compare_places(const void *left, const void *right)
{
    struct gs_row *const *a = *(struct gs_row *const *const *)left, *const *b =
                                                                        *(struct gs_row *const *const *)right;
    if ((*a)->durations.sum != (*b)->durations.sum)
        return (*a)->durations.sum < (*b)->durations.sum ? 1 : -1;
    return (a > b) - (a < b);
}

/* Containers have a share of their own, so that neither sort of row crowds the other out. */
static void write_sort(struct gs_page_rows *rows, const struct gs_stats *stats, bool counted,
                       struct gs_buffer *out, struct gs_buffer *folds)
{
    struct gs_buffer places = {0}, rest = {0};
    GS_EACH (row, &stats->rows, struct gs_row *) {
        if ((*row)->counted == counted)
            gs_buffer_append(&places, &row, sizeof row);
    }
    gs_buffer_sort(&places, sizeof(struct gs_row **), compare_places);
    size_t count = GS_ITEM_COUNT(&places, struct gs_row **), written = 0;
    size_t budget = counted ? GS_PAGE_ROW_BYTES : GS_PAGE_CONTAINER_ROW_BYTES, end = out->length + budget;
    size_t name_bytes = GS_MAX(budget / 4 / (count + 1), GS_PAGE_SHORT_NAME_BYTES);
    for (bool is_new; written < GS_MIN(count, counted ? GS_PAGE_ROWS : GS_PAGE_CONTAINER_ROWS); written++) {
        const struct gs_row *row = *GS_ITEMS(&places, struct gs_row **)[written];
        size_t mark = out->length;
        write_row(rows, stats, row, name_bytes, out);
        if (!gs_page_fits(out, mark, end))
            break;
        gs_page_index_of(&rows->rows, (uintptr_t)row, &is_new);
    }
    uint64_t rest_ns = 0;
    for (size_t i = written; i < count; i++)
        rest_ns += (*GS_ITEMS(&places, struct gs_row **)[i])->durations.sum;
    gs_buffer_puts(&rest, "left out of the table, from the least time up: ");
    gs_print_time(&rest, rest_ns);
    gs_buffer_printf(&rest, " in all. They are grey on the timeline; `gpustamp report` lists them.");
    if (!rest.failed)
        gs_page_fold(folds, count - written, counted ? "row" : "container row", rest.bytes);
    out->failed |= places.failed || rest.failed;
    gs_buffer_free(&places);
    gs_buffer_free(&rest);
}

void gs_page_rows_write(struct gs_page_rows *rows, const struct gs_stats *stats, struct gs_buffer *out,
                        struct gs_buffer *folds)
{
    rows->rows.limit = GS_PAGE_ROWS + GS_PAGE_CONTAINER_ROWS;
    rows->counters.limit = GS_PAGE_COUNTERS;
    gs_json_number(out, "row_count", GS_ITEM_COUNT(&stats->rows, struct gs_row *));
    gs_json_open(out, "rows", '[');
    write_sort(rows, stats, true, out, folds);
    write_sort(rows, stats, false, out, folds);
    gs_json_close(out, ']');
    gs_page_fold(folds, rows->counters.refusals, "counter total", "left out; `gpustamp report` lists them.");
    rows->rows.limit = gs_page_index_count(&rows->rows);
    rows->counters.limit = gs_page_index_count(&rows->counters);
}

uint16_t gs_page_rows_number(struct gs_page_rows *rows, const struct gs_row *row)
{
    bool is_new;
    return row ? (uint16_t)gs_page_index_of(&rows->rows, (uintptr_t)row, &is_new) : 0;
}

void gs_page_rows_describe_counter(struct gs_page_rows *rows, const struct gs_counter_record *record)
{
    bool is_new;
    uint32_t number =
        record->name ? gs_page_index_of(&rows->counters, gs_text_hash(record->name), &is_new) : 0;
    if (!number || rows->counter_list.failed)
        return;
    struct counter *counter = &GS_ITEMS(&rows->counter_list, struct counter)[number - 1];
    if (!counter->unit)
        counter->unit = afford(rows, record->unit, UNIT_BYTES);
    if (!counter->description)
        counter->description = afford(rows, record->description, GS_PAGE_SHORT_NAME_BYTES);
}

void gs_page_rows_finish(struct gs_page_rows *rows, struct gs_buffer *out)
{
    gs_json_open(out, "counters", '[');
    GS_EACH (counter, &rows->counter_list, const struct counter) {
        out->failed |= !counter->name;
        gs_json_open(out, NULL, '{');
        gs_page_text(out, "name", counter->name, GS_PAGE_SHORT_NAME_BYTES);
        gs_json_string(out, "how", counter->how);
        gs_page_text(out, "unit", counter->unit, UNIT_BYTES);
        gs_page_text(out, "description", counter->description, GS_PAGE_SHORT_NAME_BYTES);
        gs_json_close(out, '}');
    }
    gs_json_close(out, ']');
    out->failed |= rows->counter_list.failed || rows->rows.keys.failed || rows->counters.keys.failed;
    gs_buffer_free(&rows->counter_list);
    gs_page_index_free(&rows->rows);
    gs_page_index_free(&rows->counters);
}
