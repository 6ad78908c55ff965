/* The counters of one command or sample, as its record's `counter_names` and `counter_values` hold them. */
#ifndef GS_COUNTER_VALUES_H
#define GS_COUNTER_VALUES_H

#include "core/buffer.h"
#include "core/record.h"

enum gs_number_type {
    GS_VALUE_UNSIGNED,
    GS_VALUE_SIGNED,
    GS_VALUE_DOUBLE
};

/* How a counter's values over many commands become one. */
enum gs_value_total {
    GS_TOTAL_SUM,
    GS_TOTAL_MEAN_OVER_TIME
};

struct gs_value {
    enum gs_number_type type;
    enum gs_value_total total;
    union {
        uint64_t as_unsigned;
        int64_t as_signed;
        double as_double;
    };
};

/* Builds the two texts. Starts zeroed, and keeps its memory from one command to the next. */
struct gs_counter_values {
    struct gs_buffer names, values;
    struct gs_text names_text, values_text;
};

void gs_counter_values_clear(struct gs_counter_values *builder);
void gs_counter_values_add(struct gs_counter_values *builder, const struct gs_text *name,
                           struct gs_value value);
/* Points a command or sample at what was added, or at nothing, until the builder next changes. */
#define GS_COUNTER_VALUES_ATTACH(builder, record) \
    gs_counter_values_attach(builder, &(record)->counter_names, &(record)->counter_values)
void gs_counter_values_attach(struct gs_counter_values *builder, const struct gs_text **names,
                              const struct gs_text **values);
void gs_counter_values_free(struct gs_counter_values *builder);

/* Reads the counters of a command or sample in order. Start with GS_COUNTERS_OF. */
struct gs_counter_cursor {
    const struct gs_text *names, *values;
    uint32_t name_at, value_at;
    struct gs_text name; /* borrows from the record */
    struct gs_value value;
};

#define GS_COUNTERS_OF(record) \
    ((struct gs_counter_cursor){.names = (record)->counter_names, .values = (record)->counter_values})

/* False at the end, and where either text is malformed. */
bool gs_counter_next(struct gs_counter_cursor *cursor);
/* Its two halves. A value's `total` comes with its name. */
bool gs_counter_next_name(struct gs_counter_cursor *cursor);
bool gs_counter_next_value(struct gs_counter_cursor *cursor);

static inline double gs_value_to_double(struct gs_value value)
{
    if (value.type == GS_VALUE_DOUBLE)
        return value.as_double;
    return value.type == GS_VALUE_SIGNED ? (double)value.as_signed : (double)value.as_unsigned;
}

/* Exactly, in any locale. JSON has no NaN or infinity, so these become null. */
void gs_value_json(struct gs_buffer *out, struct gs_value value);

#endif
