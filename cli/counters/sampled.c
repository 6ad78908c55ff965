#include "cli/counters/sampled.h"

#include <stdlib.h>

#include "core/json.h"
#include "core/sampler/source.h"

#define KEY "sampled_sources"
#define NAME_COLUMNS 21
#define UNIT_COLUMNS 11

static void write_counters(struct gs_buffer *out, const struct gs_sampler_source *source)
{
    gs_json_open(out, "counters", '[');
    for (size_t i = 0; i < source->quantity_count; i++) {
        const struct gs_quantity *quantity = &source->quantities[i];
        gs_json_open(out, NULL, '{');
        gs_json_string(out, "name", gs_sampled_counter_of(quantity, quantity->part).name);
        gs_json_string(out, "unit", quantity->unit);
        gs_json_string(out, "description", quantity->description);
        gs_json_close(out, '}');
    }
    gs_json_close(out, ']');
}

static void write_source(struct gs_buffer *out, const struct gs_sampler_source *source,
                         const struct gs_identity *identity)
{
    struct gs_reading reading = {0};
    void *state = calloc(1, source->state_size);
    bool available =
        state ? source->open(state, identity, &reading) : gs_reading_remark(&reading, "out of memory");
    if (state && source->close)
        source->close(state);
    free(state);
    gs_json_open(out, NULL, '{');
    gs_json_text(out, "name", &source->name);
    gs_json_string(out, "scope", source->scope);
    gs_json_flag(out, "available", available);
    if (*reading.remark)
        gs_json_string(out, "remark", reading.remark);
    if (available)
        write_counters(out, source);
    gs_json_close(out, '}');
}

void gs_write_sampled_sources(struct gs_buffer *out, const struct gs_identity *identity)
{
    gs_json_open(out, KEY, '[');
    for (const struct gs_sampler_source *const *source = gs_sampler_sources; *source; source++) {
        if ((*source)->suits(identity))
            write_source(out, *source, identity);
    }
    gs_json_close(out, ']');
}

/* The inventory may come from a file, so any value may be missing or of another type. */
static size_t put(struct gs_buffer *out, const char *before, const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    gs_buffer_puts(out, before);
    return gs_buffer_printable(out, text ? text : "-", text ? strlen(text) : 1, SIZE_MAX);
}

static void put_cell(struct gs_buffer *out, const json_t *object, const char *key, size_t columns)
{
    size_t width = put(out, "  ", object, key);
    gs_buffer_printf(out, "%*s", (int)(GS_MAX(columns, width) - width), "");
}

static void describe_source(struct gs_buffer *out, const char *before, const json_t *source)
{
    put(out, before, source, "name");
    if (json_is_true(json_object_get(source, "available")))
        put(out, ", for the whole ", source, "scope");
    else
        gs_buffer_puts(out, ", not available");
    if (json_object_get(source, "remark"))
        put(out, ": ", source, "remark");
    gs_buffer_puts(out, "\n");
}

void gs_describe_sampled_sources(struct gs_buffer *out, const json_t *inventory)
{
    const json_t *sources = json_object_get(inventory, KEY);
    for (size_t i = 0; i < json_array_size(sources); i++)
        describe_source(out, "  sampled source    ", json_array_get(sources, i));
}

void gs_list_sampled_counters(struct gs_buffer *out, const json_t *inventory)
{
    const json_t *sources = json_object_get(inventory, KEY);
    for (size_t i = 0; i < json_array_size(sources); i++) {
        const json_t *source = json_array_get(sources, i), *counters = json_object_get(source, "counters");
        describe_source(out, "sampled source ", source);
        for (size_t j = 0; j < json_array_size(counters); j++) {
            put_cell(out, json_array_get(counters, j), "name", NAME_COLUMNS);
            put_cell(out, json_array_get(counters, j), "unit", UNIT_COLUMNS);
            put(out, "  ", json_array_get(counters, j), "description");
            gs_buffer_puts(out, "\n");
        }
    }
}
