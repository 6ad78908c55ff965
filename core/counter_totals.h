/* Totals of the counters of a row of commands, and the metrics derived from them.
 *
 * A metric keeps its own totals of its inputs, over just the commands that have them all. So it never divides
 * one pass's count by every pass's time. */
#ifndef GS_COUNTER_TOTALS_H
#define GS_COUNTER_TOTALS_H

#include "core/counter_values.h"
#include "core/id_map.h"
#include "core/metrics.h"

/* One for each row. Starts zeroed. */
struct gs_counter_totals {
    struct gs_buffer counters, inputs;
    struct gs_id_map numbers;
};

/* What all rows share. Starts zeroed, and loads the built-in metrics if none are loaded by the first command.
 */
struct gs_totaller {
    struct gs_metrics metrics;
    /* Where the last command's values go. */
    uint64_t layout_key;
    size_t counter_count;
    struct gs_buffer slots, uses, input_slots;
};

struct gs_figure {
    const struct gs_text *name;
    struct gs_value value;
    bool is_derived;
    uint64_t commands; /* that it covers; for a sampled counter, the samples */
    uint64_t covered_ns;
    bool is_sampled;
};

/* "sum", "sampled mean", "derived" and so on. */
const char *gs_figure_how(const struct gs_figure *figure);

/* A sum's amount a second. */
static inline struct gs_value gs_figure_rate(const struct gs_figure *figure)
{
    return (struct gs_value){GS_VALUE_DOUBLE, .as_double = gs_value_to_double(figure->value) * 1e9 /
                                                           (double)figure->covered_ns};
}

/* For samples: adds the counters as they fall in a part of their interval. False when out of memory. */
bool gs_counter_totals_add_part(struct gs_counter_totals *totals, struct gs_counter_cursor cursor,
                                uint64_t part_ns, uint64_t whole_ns);
/* Forgets the counters that were added less often. Nothing may be added after it. */
void gs_counter_totals_keep_frequent(struct gs_counter_totals *totals, uint64_t least);
/* Appends a struct gs_figure for each counter, by name. */
void gs_counter_totals_figures(const struct gs_counter_totals *totals, struct gs_buffer *figures);

/* `device_name` is interned or null. False when out of memory. */
bool gs_totaller_add(struct gs_totaller *totaller, struct gs_counter_totals *totals,
                     const struct gs_command *command, const struct gs_text *device_name);
/* Fills an empty buffer with a struct gs_figure for each counter, by name, then each metric that has a value.
 */
void gs_totaller_figures(const struct gs_totaller *totaller, const struct gs_counter_totals *totals,
                         struct gs_buffer *figures);
void gs_totaller_free(struct gs_totaller *totaller);
void gs_counter_totals_free(struct gs_counter_totals *totals);

#endif
