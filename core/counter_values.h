/* The counters of one command, as its record's `counter_names` and `counter_values` hold them. */
#ifndef GS_COUNTER_VALUES_H
#define GS_COUNTER_VALUES_H

#include "core/buffer.h"
#include "core/record.h"

enum gs_value_type {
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
    enum gs_value_type type;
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
void gs_counter_values_add(struct gs_counter_values *builder, const struct gs_text *name, struct gs_value value);
/* Points the command at what was added, or at nothing, until the builder next changes. */
void gs_counter_values_attach(struct gs_counter_values *builder, struct gs_command *command);
void gs_counter_values_free(struct gs_counter_values *builder);

#endif
