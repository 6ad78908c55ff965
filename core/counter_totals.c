#include "core/counter_totals.h"

#include <fnmatch.h>
#include <math.h>
#include <stdlib.h>

#include "core/io.h"

struct total {
    uint64_t low; /* with `high`, the exact sum of the integers */
    int64_t high;
    double fractions, weighted_sum;
    uint64_t weight_ns, commands;
    const struct gs_text *name;
    bool is_mean, has_fractions, is_sampled;
};

/* A value that a command has. Its counters come first, in their order. */
struct slot {
    const struct gs_text *name; /* interned; null where an earlier slot has it */
    struct gs_value value;
};

/* A metric that has all its inputs. */
struct use {
    struct gs_metric *metric;
    size_t first_slot; /* in `input_slots` */
};

static inline void accumulate(struct total *total, struct gs_value value, uint64_t duration_ns)
{
    if (value.type == GS_VALUE_DOUBLE) {
        total->fractions += value.as_double;
        total->has_fractions = true;
    } else {
        total->low += value.as_unsigned;
        total->high +=
            (total->low < value.as_unsigned) - (value.type == GS_VALUE_SIGNED && value.as_signed < 0);
    }
    total->weighted_sum += gs_value_to_double(value) * (double)duration_ns;
    total->weight_ns += duration_ns;
    total->commands++;
    total->is_mean |= value.total == GS_TOTAL_MEAN_OVER_TIME;
}

static struct gs_value value_of(const struct total *total)
{
    struct gs_value sum = {total->high ? GS_VALUE_SIGNED : GS_VALUE_UNSIGNED, .as_unsigned = total->low};
    bool fits = !total->high || (total->high == -1 && sum.as_signed < 0);
    double number = total->fractions +
                    (fits ? gs_value_to_double(sum) : (double)total->high * 0x1p64 + (double)total->low);
    if (total->is_mean) {
        double mean = total->weight_ns ? total->weighted_sum / (double)total->weight_ns
                                       : number / (double)total->commands;
        return (struct gs_value){GS_VALUE_DOUBLE, GS_TOTAL_MEAN_OVER_TIME, .as_double = mean};
    }
    return fits && !total->has_fractions ? sum : (struct gs_value){GS_VALUE_DOUBLE, .as_double = number};
}

/* NULL when out of memory. */
static struct total *total_named(struct gs_counter_totals *totals, const struct gs_text *name,
                                 bool is_sampled)
{
    uint64_t *number = gs_id_map_at(&totals->numbers, name->hash);
    if (number && !*number) {
        struct total fresh = {.name = gs_intern(name->bytes, name->length), .is_sampled = is_sampled};
        if (fresh.name && gs_buffer_append(&totals->counters, &fresh, sizeof fresh))
            *number = GS_ITEM_COUNT(&totals->counters, struct total);
    }
    return number && *number ? &GS_ITEMS(&totals->counters, struct total)[*number - 1] : NULL;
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
        struct total *total = isfinite(number) ? total_named(totals, &cursor.name, true) : NULL;
        if (total)
            accumulate(total, cursor.value, part_ns);
        added &= total || !isfinite(number);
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

/* The slots after the counters'. */
enum {
    COMMANDS,
    DURATION,
    BYTES
};

/* The first value of a name stands. */
static bool add_slot(struct gs_totaller *totaller, struct gs_id_map *numbers, const struct gs_text *name,
                     struct gs_value value)
{
    uint64_t *number = name ? gs_id_map_at(numbers, name->hash) : NULL;
    struct slot slot = {number && !*number ? name : NULL, value};
    if ((name && !number) || !gs_buffer_append(&totaller->slots, &slot, sizeof slot))
        return false;
    if (slot.name)
        *number = GS_ITEM_COUNT(&totaller->slots, struct slot);
    return true;
}

static bool add_slots(struct gs_totaller *totaller, struct gs_id_map *numbers,
                      const struct gs_command *command, const struct gs_text *device_name)
{
    static const char *const others[] = {
        [COMMANDS] = "commands", [DURATION] = "duration_ns", [BYTES] = "bytes"};
    bool added = true;
    for (struct gs_counter_cursor cursor = GS_COUNTERS_OF(command); added && gs_counter_next_name(&cursor);) {
        const struct gs_text *name = gs_intern(cursor.name.bytes, cursor.name.length);
        added = name && add_slot(totaller, numbers, name, cursor.value);
    }
    totaller->counter_count = GS_ITEM_COUNT(&totaller->slots, struct slot);
    for (size_t i = 0; added && i < GS_COUNT(others); i++) {
        const struct gs_text *name = gs_intern_name(others[i]);
        added = name && add_slot(totaller, numbers, name, (struct gs_value){.as_unsigned = 1});
    }
    GS_EACH (constant, &totaller->metrics.constants, const struct gs_device_constant) {
        if (added && device_name &&
            fnmatch(constant->device_pattern->bytes, device_name->bytes, FNM_CASEFOLD) == 0)
            added = add_slot(
                totaller, numbers, constant->name,
                (struct gs_value){GS_VALUE_DOUBLE, GS_TOTAL_MEAN_OVER_TIME, .as_double = constant->value});
    }
    return added;
}

static bool add_use(struct gs_totaller *totaller, struct gs_id_map *numbers, struct gs_metric *metric)
{
    struct use use = {metric, GS_ITEM_COUNT(&totaller->input_slots, size_t)};
    GS_EACH (name, &metric->expression.inputs, const struct gs_text *) {
        const uint64_t *number = gs_id_map_at(numbers, (*name)->hash);
        if (!number || !*number)
            return number != NULL;
        if (!gs_buffer_append(&totaller->input_slots, &(size_t){(size_t)*number - 1}, sizeof(size_t)))
            return false;
    }
    return gs_buffer_append(&totaller->uses, &use, sizeof use);
}

/* Commands in a row nearly always have the same counters, so names are matched up only when those change. */
static bool lay_out(struct gs_totaller *totaller, const struct gs_command *command,
                    const struct gs_text *device_name)
{
    uint64_t key = gs_mix(gs_text_hash(command->counter_names), (uintptr_t)device_name);
    if (key == totaller->layout_key)
        return true;
    struct gs_id_map numbers = {0};
    gs_buffer_clear(&totaller->slots);
    gs_buffer_clear(&totaller->uses);
    gs_buffer_clear(&totaller->input_slots);
    bool done = (totaller->metrics.loaded || gs_metrics_load(&totaller->metrics, NULL, gs_say_message)) &&
                add_slots(totaller, &numbers, command, device_name);
    GS_EACH (metric, &totaller->metrics.metrics, struct gs_metric)
        done = done && add_use(totaller, &numbers, metric);
    gs_id_map_free(&numbers);
    totaller->layout_key = done ? key : 0;
    return done;
}

/* What the command lacks is a NaN. */
static void set_value(struct slot *slot, bool is_present, struct gs_value value)
{
    slot->value.type = is_present ? value.type : GS_VALUE_DOUBLE;
    slot->value.as_unsigned =
        is_present ? value.as_unsigned : (struct gs_value){.as_double = NAN}.as_unsigned;
}

static bool has_value(const struct slot *slot)
{
    return slot->value.type != GS_VALUE_DOUBLE || isfinite(slot->value.as_double);
}

static bool add_metric(struct gs_totaller *totaller, struct gs_counter_totals *totals, const struct use *use,
                       uint64_t duration_ns)
{
    const struct slot *slots = GS_ITEMS(&totaller->slots, struct slot);
    const size_t *inputs = GS_ITEMS(&totaller->input_slots, size_t);
    size_t count = GS_ITEM_COUNT(&use->metric->expression.inputs, const struct gs_text *);
    for (size_t i = 0; i < count; i++) {
        if (!has_value(&slots[inputs[use->first_slot + i]]))
            return true;
    }
    if (!totals->inputs.length) {
        if (!gs_buffer_push(&totals->inputs, totaller->metrics.inputs * sizeof(struct total)))
            return false;
        memset(totals->inputs.bytes, 0, totals->inputs.length);
    }
    struct total *total = GS_ITEMS(&totals->inputs, struct total) + use->metric->first_input;
    for (size_t i = 0; i < count; i++)
        accumulate(&total[i], slots[inputs[use->first_slot + i]].value, duration_ns);
    use->metric->applied = true;
    return true;
}

/* A row's totals are usually in the order of its commands' counters. */
static bool add_counter(struct gs_counter_totals *totals, const struct slot *slot, size_t position,
                        uint64_t duration_ns)
{
    struct total *known = GS_ITEMS(&totals->counters, struct total);
    bool is_in_place =
        position < GS_ITEM_COUNT(&totals->counters, struct total) && known[position].name == slot->name;
    struct total *total = is_in_place ? &known[position] : total_named(totals, slot->name, false);
    if (total)
        accumulate(total, slot->value, duration_ns);
    return total != NULL;
}

bool gs_totaller_add(struct gs_totaller *totaller, struct gs_counter_totals *totals,
                     const struct gs_command *command, const struct gs_text *device_name)
{
    if (!lay_out(totaller, command, device_name))
        return false;
    bool added = true;
    uint64_t duration_ns = command->unmeasured ? 0 : command->duration_ns;
    struct slot *slots = GS_ITEMS(&totaller->slots, struct slot), *others = slots + totaller->counter_count;
    struct gs_counter_cursor cursor = GS_COUNTERS_OF(command);
    for (size_t i = 0; i < totaller->counter_count; i++) {
        bool is_present = gs_counter_next_value(&cursor);
        set_value(&slots[i], is_present, cursor.value);
        if (slots[i].name && has_value(&slots[i]))
            added &= add_counter(totals, &slots[i], i, duration_ns);
    }
    set_value(&others[DURATION], !command->unmeasured, (struct gs_value){.as_unsigned = duration_ns});
    set_value(&others[BYTES], command->flags & GS_HAS_BYTES,
              (struct gs_value){.as_unsigned = command->bytes});
    GS_EACH (use, &totaller->uses, const struct use)
        added &= add_metric(totaller, totals, use, duration_ns);
    return added;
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
        struct gs_figure figure = {total->name,     value_of(total),  false,
                                   total->commands, total->weight_ns, total->is_sampled};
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
    gs_buffer_free(&totaller->slots);
    gs_buffer_free(&totaller->uses);
    gs_buffer_free(&totaller->input_slots);
}

void gs_counter_totals_free(struct gs_counter_totals *totals)
{
    gs_buffer_free(&totals->counters);
    gs_buffer_free(&totals->inputs);
    gs_id_map_free(&totals->numbers);
}
