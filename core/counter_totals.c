#include "core/counter_totals.h"

#include <fnmatch.h>
#include <math.h>
#include <stdlib.h>

#include "core/io.h"

/* A long double holds every 64-bit integer, so sums of counts stay exact for as long as they fit in one. */
struct total {
    long double sum, weighted_sum, weight_ns;
    const struct gs_text *name;
    uint64_t commands;
    bool is_mean, has_fractions, is_sampled;
};

static void accumulate(struct total *total, struct gs_value value, uint64_t duration_ns)
{
    long double number = value.type == GS_VALUE_DOUBLE   ? (long double)value.as_double
                         : value.type == GS_VALUE_SIGNED ? (long double)value.as_signed
                                                         : (long double)value.as_unsigned;
    total->sum += number;
    total->weighted_sum += number * (long double)duration_ns;
    total->weight_ns += (long double)duration_ns;
    total->commands++;
    total->is_mean |= value.total == GS_TOTAL_MEAN_OVER_TIME;
    total->has_fractions |= value.type == GS_VALUE_DOUBLE;
}

static struct gs_value value_of(const struct total *total)
{
    if (total->is_mean) {
        long double mean = total->weight_ns > 0 ? total->weighted_sum / total->weight_ns
                                                : total->sum / (long double)total->commands;
        return (struct gs_value){GS_VALUE_DOUBLE, GS_TOTAL_MEAN_OVER_TIME, .as_double = (double)mean};
    }
    if (total->has_fractions || total->sum >= 0x1p64L || total->sum < -0x1p63L)
        return (struct gs_value){GS_VALUE_DOUBLE, .as_double = (double)total->sum};
    return total->sum < 0 ? (struct gs_value){GS_VALUE_SIGNED, .as_signed = (int64_t)total->sum}
                          : (struct gs_value){GS_VALUE_UNSIGNED, .as_unsigned = (uint64_t)total->sum};
}

/* The first value of a name stands. Returns whether this was it. */
static bool add_sample(struct gs_totaller *totaller, const struct gs_text *name, struct gs_value value)
{
    uint64_t *number = gs_id_map_at(&totaller->sample_numbers, gs_text_hash(name));
    totaller->samples.failed |= !number;
    if (!number || *number || !gs_buffer_append(&totaller->samples, &value, sizeof value))
        return false;
    *number = GS_ITEM_COUNT(&totaller->samples, struct gs_value);
    return true;
}

static const struct gs_value *find_sample(struct gs_totaller *totaller, const struct gs_text *name)
{
    const uint64_t *number = gs_id_map_at(&totaller->sample_numbers, name->hash);
    totaller->samples.failed |= !number;
    return number && *number ? &GS_ITEMS(&totaller->samples, struct gs_value)[*number - 1] : NULL;
}

static bool add_counter(struct gs_counter_totals *totals, const struct gs_counter_cursor *cursor,
                        uint64_t duration_ns, bool is_sampled)
{
    uint64_t *number = gs_id_map_at(&totals->numbers, cursor->name.hash);
    if (!number)
        return false;
    if (!*number) {
        struct total fresh = {.name = gs_intern(cursor->name.bytes, cursor->name.length),
                              .is_sampled = is_sampled};
        if (!fresh.name || !gs_buffer_append(&totals->counters, &fresh, sizeof fresh))
            return false;
        *number = GS_ITEM_COUNT(&totals->counters, struct total);
    }
    accumulate(&GS_ITEMS(&totals->counters, struct total)[*number - 1], cursor->value, duration_ns);
    return true;
}

bool gs_counter_totals_add_part(struct gs_counter_totals *totals, struct gs_counter_cursor cursor,
                                uint64_t part_ns, uint64_t whole_ns)
{
    bool added = true;
    while (gs_counter_next(&cursor)) {
        double number = gs_value_to_double(cursor.value);
        if (cursor.value.total == GS_TOTAL_SUM && part_ns < whole_ns)
            cursor.value =
                (struct gs_value){GS_VALUE_DOUBLE, .as_double = number * (double)part_ns / (double)whole_ns};
        if (isfinite(number))
            added &= add_counter(totals, &cursor, part_ns, true);
    }
    return added;
}

void gs_counter_totals_keep_frequent(struct gs_counter_totals *totals, uint64_t least)
{
    size_t kept = 0;
    GS_EACH (total, &totals->counters, const struct total) {
        if (total->commands >= least)
            GS_ITEMS(&totals->counters, struct total)[kept++] = *total;
    }
    totals->counters.length = kept * sizeof(struct total);
}

static void add_other_samples(struct gs_totaller *totaller, const struct gs_command *command,
                              const struct gs_text *device_name)
{
    static const struct gs_text commands = GS_TEXT("commands"), duration = GS_TEXT("duration_ns"),
                                bytes = GS_TEXT("bytes");
    add_sample(totaller, &commands, (struct gs_value){.as_unsigned = 1});
    if (!command->unmeasured)
        add_sample(totaller, &duration, (struct gs_value){.as_unsigned = command->duration_ns});
    if (command->flags & GS_HAS_BYTES)
        add_sample(totaller, &bytes, (struct gs_value){.as_unsigned = command->bytes});
    GS_EACH (constant, &totaller->metrics.constants, const struct gs_device_constant) {
        if (device_name && fnmatch(constant->device_pattern->bytes, device_name->bytes, FNM_CASEFOLD) == 0)
            add_sample(
                totaller, constant->name,
                (struct gs_value){GS_VALUE_DOUBLE, GS_TOTAL_MEAN_OVER_TIME, .as_double = constant->value});
    }
}

static bool add_metric(struct gs_totaller *totaller, struct gs_counter_totals *totals,
                       struct gs_metric *metric, uint64_t duration_ns)
{
    GS_EACH (name, &metric->expression.inputs, const struct gs_text *) {
        if (!find_sample(totaller, *name))
            return true;
    }
    if (!totals->inputs.length) {
        if (!gs_buffer_push(&totals->inputs, totaller->metrics.inputs * sizeof(struct total)))
            return false;
        memset(totals->inputs.bytes, 0, totals->inputs.length);
    }
    struct total *total = GS_ITEMS(&totals->inputs, struct total) + metric->first_input;
    GS_EACH (name, &metric->expression.inputs, const struct gs_text *) {
        const struct gs_value *sample = find_sample(totaller, *name);
        if (!sample)
            return false;
        accumulate(total++, *sample, duration_ns);
    }
    metric->applied = true;
    return true;
}

bool gs_totaller_add(struct gs_totaller *totaller, struct gs_counter_totals *totals,
                     const struct gs_command *command, const struct gs_text *device_name)
{
    bool added = totaller->metrics.loaded || gs_metrics_load(&totaller->metrics, NULL, gs_say_message);
    uint64_t duration_ns = command->unmeasured ? 0 : command->duration_ns;
    gs_buffer_clear(&totaller->samples);
    gs_id_map_clear(&totaller->sample_numbers);
    for (struct gs_counter_cursor cursor = GS_COUNTERS_OF(command); gs_counter_next(&cursor);) {
        if (isfinite(gs_value_to_double(cursor.value)) && add_sample(totaller, &cursor.name, cursor.value))
            added &= add_counter(totals, &cursor, duration_ns, false);
    }
    add_other_samples(totaller, command, device_name);
    GS_EACH (metric, &totaller->metrics.metrics, struct gs_metric)
        added &= add_metric(totaller, totals, metric, duration_ns);
    return added && !totaller->samples.failed;
}

static void derive(const struct gs_metric *metric, const struct total *totals, struct gs_buffer *figures)
{
    double inputs[GS_EXPRESSION_BYTES];
    if (!totals->commands)
        return;
    for (size_t i = 0; i < GS_ITEM_COUNT(&metric->expression.inputs, const struct gs_text *); i++)
        inputs[i] = gs_value_to_double(value_of(&totals[i]));
    struct gs_figure figure = {metric->name, {.type = GS_VALUE_DOUBLE}, true, .commands = totals->commands};
    if (gs_expression_evaluate(&metric->expression, inputs, &figure.value.as_double))
        gs_buffer_append(figures, &figure, sizeof figure);
}

static int compare_figures(const void *a, const void *b)
{
    return strverscmp(((const struct gs_figure *)a)->name->bytes, ((const struct gs_figure *)b)->name->bytes);
}

const char *gs_figure_how(const struct gs_figure *figure)
{
    static const char *const ways[2][2] = {{"sum", "mean"}, {"sampled sum", "sampled mean"}};
    return figure->is_derived ? "derived" : ways[figure->is_sampled][figure->value.total != GS_TOTAL_SUM];
}

void gs_counter_totals_figures(const struct gs_counter_totals *totals, struct gs_buffer *figures)
{
    size_t first = GS_ITEM_COUNT(figures, struct gs_figure);
    GS_EACH (total, &totals->counters, const struct total) {
        uint64_t covered_ns = (uint64_t)GS_MIN(total->weight_ns, 0x1p63L);
        struct gs_figure figure = {total->name,     value_of(total), false,
                                   total->commands, covered_ns,      total->is_sampled};
        gs_buffer_append(figures, &figure, sizeof figure);
    }
    if (GS_ITEM_COUNT(figures, struct gs_figure) > first)
        qsort(GS_ITEMS(figures, struct gs_figure) + first, GS_ITEM_COUNT(figures, struct gs_figure) - first,
              sizeof(struct gs_figure), compare_figures);
}

void gs_totaller_figures(const struct gs_totaller *totaller, const struct gs_counter_totals *totals,
                         struct gs_buffer *figures)
{
    gs_counter_totals_figures(totals, figures);
    if (!totals->inputs.length)
        return;
    GS_EACH (metric, &totaller->metrics.metrics, const struct gs_metric)
        derive(metric, GS_ITEMS(&totals->inputs, const struct total) + metric->first_input, figures);
}

void gs_totaller_free(struct gs_totaller *totaller)
{
    gs_metrics_free(&totaller->metrics);
    gs_buffer_free(&totaller->samples);
    gs_id_map_free(&totaller->sample_numbers);
}

void gs_counter_totals_free(struct gs_counter_totals *totals)
{
    gs_buffer_free(&totals->counters);
    gs_buffer_free(&totals->inputs);
    gs_id_map_free(&totals->numbers);
}
