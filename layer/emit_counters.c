#include "layer/emit_counters.h"

#include "layer/performance.h"
#include "layer/shader_statistics.h"

/* A driver may give a multiview draw's counts to one view or spread them, so the views are added up. */
static void add_statistics(struct gs_counter_values *values, const struct execution *execution,
                           const struct entry *entry, const struct sample *sample)
{
    const struct recording *recording = execution->recording;
    VkQueryPipelineStatisticFlags counted = recording->family->queries[sample->kind].statistics;
    const uint64_t *next = execution->ticks + recording->stamps + sample->first;
    size_t stride = (size_t)__builtin_popcount(counted);
    if (*next == NO_TICKS)
        return;
    for (; counted; counted &= counted - 1, next++) {
        int bit = __builtin_ctz(counted);
        struct gs_value value = {GS_VALUE_UNSIGNED, GS_TOTAL_SUM, .as_unsigned = 0};
        for (size_t view = 0; view <= entry->extra_views; view++)
            value.as_unsigned += next[view * stride];
        if (sample->reported >> bit & 1)
            gs_counter_values_add(values, recording->family->counters->by_bit[bit]->name, value);
    }
}

static struct gs_value value_of(const struct gs_counter *counter, const VkPerformanceCounterResultKHR *result)
{
    enum gs_value_total total = counter->is_ratio ? GS_TOTAL_MEAN_OVER_TIME : GS_TOTAL_SUM;
    switch (counter->storage) {
    case GS_STORAGE_INT32:
        return (struct gs_value){GS_VALUE_SIGNED, total, .as_signed = result->int32};
    case GS_STORAGE_INT64:
        return (struct gs_value){GS_VALUE_SIGNED, total, .as_signed = result->int64};
    case GS_STORAGE_UINT32:
        return (struct gs_value){GS_VALUE_UNSIGNED, total, .as_unsigned = result->uint32};
    case GS_STORAGE_UINT64:
        return (struct gs_value){GS_VALUE_UNSIGNED, total, .as_unsigned = result->uint64};
    case GS_STORAGE_FLOAT32:
        return (struct gs_value){GS_VALUE_DOUBLE, total, .as_double = (double)result->float32};
    case GS_STORAGE_FLOAT64:
        break;
    }
    return (struct gs_value){GS_VALUE_DOUBLE, total, .as_double = result->float64};
}

static void add_results(struct gs_counter_values *values, const struct execution *execution,
                        const struct sample *sample)
{
    const struct recording *recording = execution->recording;
    const struct performance_pass *pass = recording->performance_pass;
    if (recording->performance_queries.failed)
        return;
    const VkPerformanceCounterResultKHR *result =
        execution->results + sample->first * performance_counter_count(pass);
    GS_EACH (counter, &pass->counters, const struct gs_counter *)
        gs_counter_values_add(values, (*counter)->name, value_of(*counter, result++));
}

static void add_samples(struct gs_counter_values *values, const struct execution *execution,
                        const struct entry *entry, size_t *next_sample)
{
    const struct recording *recording = execution->recording;
    size_t index = (size_t)(entry - GS_ITEMS(&recording->entries, const struct entry));
    for (; *next_sample < GS_ITEM_COUNT(&recording->samples, struct sample); ++*next_sample) {
        const struct sample *sample = GS_ITEMS(&recording->samples, const struct sample) + *next_sample;
        if (sample->entry > index)
            break;
        if (sample->entry == index && sample->kind != QUERY_TIMESTAMP && execution->ticks)
            add_statistics(values, execution, entry, sample);
        else if (sample->entry == index && sample->kind == QUERY_TIMESTAMP && execution->results)
            add_results(values, execution, sample);
    }
}

void emit_counters(struct queue *queue, const struct execution *execution, const struct entry *entry,
                   size_t *next_sample, struct gs_command *command)
{
    struct gs_counter_values *values =
        command->kind == GS_KIND_BATCH ? &queue->batch_counter_values : &queue->counter_values;
    gs_counter_values_clear(values);
    if (entry)
        add_samples(values, execution, entry, next_sample);
    if (entry && entry->type == ENTRY_COMMAND && !(entry->flags & GS_HAS_BYTES) && entry->code)
        shader_statistics_add(values, entry->code);
    GS_COUNTER_VALUES_ATTACH(values, command);
}
