/* The general CSV export has a row for each command, so it would be empty here. This has a row for each
 * sample and a column for each counter. A layout's keys are identifiers, which need no quoting. */
#include "cli/oa/samples.h"

struct table {
    struct gs_encoder encoder;
    const struct gs_text *columns[GS_OA_COUNTER_LIMIT + GS_OA_METRIC_LIMIT];
    size_t column_count;
    bool has_titles;
};

static void put_titles(struct gs_encoder *encoder)
{
    struct table *table = GS_CONTAINER(encoder, struct table, encoder);
    if (table->has_titles)
        return;
    table->has_titles = true;
    gs_buffer_puts(&encoder->bytes, "start_ns,end_ns");
    for (size_t i = 0; i < table->column_count; i++)
        gs_buffer_printf(&encoder->bytes, ",%s", table->columns[i]->bytes);
    gs_buffer_puts(&encoder->bytes, "\r\n");
}

/* A sample has its counters in the order of the columns, but lacks a metric that divided by zero. */
static void put_row(struct table *table, const struct gs_sample *sample)
{
    struct gs_buffer *out = &table->encoder.bytes;
    put_titles(&table->encoder);
    gs_buffer_decimal(out, sample->start_ns);
    gs_buffer_puts(out, ",");
    gs_buffer_decimal(out, sample->end_ns);
    struct gs_counter_cursor cursor = GS_COUNTERS_OF(sample);
    bool has_value = gs_counter_next(&cursor);
    for (size_t i = 0; i < table->column_count; i++) {
        gs_buffer_puts(out, ",");
        if (has_value && gs_text_is(&cursor.name, table->columns[i]->bytes)) {
            gs_value_json(out, cursor.value);
            has_value = gs_counter_next(&cursor);
        }
    }
    gs_buffer_puts(out, "\r\n");
}

static void encode(struct gs_encoder *encoder, enum gs_type type, const void *record)
{
    struct table *table = GS_CONTAINER(encoder, struct table, encoder);
    if (type == GS_COUNTER)
        table->columns[table->column_count++] = ((const struct gs_counter_record *)record)->name;
    else if (type == GS_SAMPLE)
        put_row(table, record);
}

const struct gs_format gs_oa_format_csv = {".csv", sizeof(struct table), encode, .finish = put_titles};
