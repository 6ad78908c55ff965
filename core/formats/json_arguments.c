/* A command's arguments as JSON, for JSON Lines and Chrome's trace events. */
#include "core/counter_values.h"
#include "core/formats/arguments.h"
#include "core/json.h"

void gs_json_handle(struct gs_buffer *out, const char *key, uint64_t handle)
{
    if (!handle)
        return;
    gs_json_open(out, key, '"');
    gs_buffer_hex(out, handle);
    gs_json_close(out, '"');
}

void gs_json_counters(struct gs_buffer *out, const char *key, struct gs_counter_cursor cursor)
{
    gs_json_open(out, key, '{');
    while (gs_counter_next(&cursor)) {
        gs_json_foreign_key(out, &cursor.name);
        gs_value_json(out, cursor.value);
    }
    gs_json_close(out, '}');
}

static void put_size(struct gs_buffer *out, const char *key, struct gs_size size)
{
    gs_json_open(out, key, '[');
    char *at = gs_buffer_reserve(out, GS_COUNT(size.axes) * (GS_DECIMAL_ROOM + 1));
    if (!at)
        return;
    for (size_t i = 0; i < GS_COUNT(size.axes); i++) {
        at = gs_put_decimal(at, size.axes[i]);
        *at++ = ',';
    }
    at[-1] = ']';
    out->length = (size_t)(at - out->bytes);
}

static void put_labels(struct gs_buffer *out, const char *key, const struct gs_text *labels)
{
    gs_json_open(out, key, '[');
    for (size_t at = 0; at < labels->length;) {
        struct gs_text label = gs_label_at(labels, at);
        gs_json_text(out, NULL, &label);
        at += label.length + 1;
    }
    gs_json_close(out, ']');
}

#define put_text gs_json_text
#define put_hash gs_json_text
#define put_word gs_json_string
#define put_number gs_json_number
#define put_flag gs_json_flag
#define put_handle gs_json_handle
#define put_counters(out, key, command) gs_json_counters(out, key, GS_COUNTERS_OF(command))

/* Flattened, so that each key has a constant length and takes a move or two to copy. */
__attribute__((flatten)) void gs_json_arguments(struct gs_buffer *out, const struct gs_command *command,
                                                uint64_t pid, enum gs_role last)
{
#define PUT(key, form, role, present, value) \
    if (last >= (role) && (present))         \
        put_##form(out, #key, value);
    GS_ARGUMENTS(PUT)
}
