/* A command's arguments as named strings, for a render stage's extra data and for annotations. */
#include "core/formats/perfetto.h"

struct pair {
    size_t start, value;
};

static struct pair open_pair(const struct gs_pairs *pairs, const char *key)
{
    size_t start = gs_pb_open(pairs->out, pairs->field);
    gs_pb_word(pairs->out, pairs->name_field, key);
    return (struct pair){start, gs_pb_open(pairs->out, pairs->value_field)};
}

static void close_pair(const struct gs_pairs *pairs, struct pair pair)
{
    gs_pb_close(pairs->out, pair.value);
    gs_pb_close(pairs->out, pair.start);
}

/* Defines put_FORM around a function that appends the value. */
#define FORM(form, type, append)                                                      \
    static void put_##form(const struct gs_pairs *pairs, const char *key, type value) \
    {                                                                                 \
        struct pair pair = open_pair(pairs, key);                                     \
        append(pairs->out, value);                                                    \
        close_pair(pairs, pair);                                                      \
    }

static void append_size(struct gs_buffer *out, struct gs_size size)
{
    for (size_t i = 0; i < GS_COUNT(size.axes); i++) {
        if (i)
            gs_buffer_puts(out, "x");
        gs_buffer_decimal(out, size.axes[i]);
    }
}

static void append_labels(struct gs_buffer *out, const struct gs_text *labels)
{
    gs_join_labels(out, labels, gs_pb_characters);
}

FORM(text, const struct gs_text *, gs_pb_characters)
FORM(hash, const struct gs_text *, gs_pb_characters)
FORM(word, const char *, gs_buffer_puts)
FORM(number, uint64_t, gs_buffer_decimal)
FORM(handle, uint64_t, gs_buffer_hex)
FORM(size, struct gs_size, append_size)
FORM(labels, const struct gs_text *, append_labels)

/* A key without a value. */
static void put_flag(const struct gs_pairs *pairs, const char *key, bool value)
{
    (void)value;
    size_t start = gs_pb_open(pairs->out, pairs->field);
    gs_pb_word(pairs->out, pairs->name_field, key);
    gs_pb_close(pairs->out, start);
}

static void put_counters(const struct gs_pairs *pairs, const char *key, const struct gs_command *command)
{
    struct gs_buffer *out = pairs->out;
    for (struct gs_counter_cursor cursor = GS_COUNTERS_OF(command); gs_counter_next(&cursor);) {
        struct pair pair = {.start = gs_pb_open(out, pairs->field)};
        size_t name = gs_pb_open(out, pairs->name_field);
        gs_buffer_puts(out, key);
        gs_buffer_puts(out, ".");
        gs_pb_characters(out, &cursor.name);
        gs_pb_close(out, name);
        pair.value = gs_pb_open(out, pairs->value_field);
        gs_value_json(out, cursor.value);
        close_pair(pairs, pair);
    }
}

void gs_pairs_arguments(const struct gs_pairs *pairs, const struct gs_command *command, uint64_t pid,
                        enum gs_role last)
{
#define PUT(key, form, role, present, value) \
    if (last >= (role) && (present))         \
        put_##form(pairs, #key, value);
    GS_ARGUMENTS(PUT)
}
