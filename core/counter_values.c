/* Names and values are kept apart because the names seldom change, so a chunk stores them once.
 * docs/trace-format.md describes both texts. */
#include "core/counter_values.h"

#include <math.h>

#include "core/scalar.h"

enum {
    SUM_MARK = 's',
    MEAN_MARK = 'm',
    TYPE_SHIFT = 4,
    SIZE_MASK = 15
};

void gs_counter_values_clear(struct gs_counter_values *builder)
{
    gs_buffer_clear(&builder->names);
    gs_buffer_clear(&builder->values);
}

void gs_counter_values_add(struct gs_counter_values *builder, const struct gs_text *name,
                           struct gs_value value)
{
    if (!name)
        return;
    gs_buffer_append(&builder->names, &(char){value.total == GS_TOTAL_SUM ? SUM_MARK : MEAN_MARK}, 1);
    gs_buffer_append(&builder->names, name->bytes, strnlen(name->bytes, name->length));
    gs_buffer_append(&builder->names, "", 1);
    uint8_t bytes[1 + sizeof value.as_unsigned];
    unsigned size = 0;
    for (uint64_t bits = value.as_unsigned; bits; bits >>= 8)
        bytes[++size] = (uint8_t)bits;
    bytes[0] = (uint8_t)((unsigned)value.type << TYPE_SHIFT | size);
    gs_buffer_append(&builder->values, bytes, 1 + size);
}

/* Neither text is ever printed whole, so it is not worth finding out whether it is plain. */
static struct gs_text as_text(const struct gs_buffer *buffer)
{
    return (struct gs_text){buffer->bytes, (uint32_t)buffer->length, false,
                            gs_hash(buffer->bytes, buffer->length)};
}

void gs_counter_values_attach(struct gs_counter_values *builder, const struct gs_text **names,
                              const struct gs_text **values)
{
    *names = *values = NULL;
    if (!builder->names.length || builder->names.failed || builder->values.failed)
        return;
    builder->names_text = as_text(&builder->names);
    builder->values_text = as_text(&builder->values);
    *names = &builder->names_text;
    *values = &builder->values_text;
}

void gs_counter_values_free(struct gs_counter_values *builder)
{
    gs_buffer_free(&builder->names);
    gs_buffer_free(&builder->values);
}

bool gs_counter_next_name(struct gs_counter_cursor *cursor)
{
    const struct gs_text *names = cursor->names;
    if (!names || cursor->name_at >= names->length)
        return false;
    const char *mark = names->bytes + cursor->name_at;
    const char *end = memchr(mark, 0, names->length - cursor->name_at);
    if (!end || (*mark != SUM_MARK && *mark != MEAN_MARK))
        return false;
    cursor->name = gs_text_view(mark + 1, (size_t)(end - mark - 1));
    cursor->value.total = *mark == SUM_MARK ? GS_TOTAL_SUM : GS_TOTAL_MEAN_OVER_TIME;
    cursor->name_at += cursor->name.length + 2;
    return true;
}

bool gs_counter_next_value(struct gs_counter_cursor *cursor)
{
    const struct gs_text *values = cursor->values;
    if (!values || cursor->value_at >= values->length)
        return false;
    const uint8_t *bytes = (const uint8_t *)values->bytes + cursor->value_at;
    unsigned type = (unsigned)bytes[0] >> TYPE_SHIFT, size = bytes[0] & (unsigned)SIZE_MASK;
    if (type > GS_VALUE_DOUBLE || size > sizeof(uint64_t) || size >= values->length - cursor->value_at)
        return false;
    cursor->value.type = (enum gs_number_type)type;
    cursor->value.as_unsigned = 0;
    for (unsigned i = size; i; i--)
        cursor->value.as_unsigned = cursor->value.as_unsigned << 8 | bytes[i];
    cursor->value_at += 1 + size;
    return true;
}

bool gs_counter_next(struct gs_counter_cursor *cursor)
{
    return gs_counter_next_name(cursor) && gs_counter_next_value(cursor);
}

void gs_value_json(struct gs_buffer *out, struct gs_value value)
{
    static const enum gs_scalar scalars[] = {
        [GS_VALUE_UNSIGNED] = GS_UNSIGNED, [GS_VALUE_SIGNED] = GS_SIGNED, [GS_VALUE_DOUBLE] = GS_FLOAT};
    if (isfinite(gs_value_to_double(value)))
        gs_scalar_print(out, scalars[value.type], &value.as_unsigned, sizeof value.as_unsigned);
    else
        gs_buffer_puts(out, "null");
}
