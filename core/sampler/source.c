#include "core/sampler/source.h"

#include <stdarg.h>
#include <stdio.h>

const struct gs_sampler_source *const gs_sampler_sources[] = {&gs_cpu_source, &gs_fdinfo_source,
                                                              &gs_nvml_source, &gs_gpm_source, NULL};

struct gs_sampled_counter gs_sampled_counter_of(const struct gs_quantity *quantity, const char *part)
{
    struct gs_sampled_counter counter = {.quantity = quantity};
    snprintf(counter.name, sizeof counter.name, "%s%s%s", part ? part : "", part ? "_" : "", quantity->name);
    return counter;
}

/* Null when there is no room for another counter. */
static struct gs_value *value_of(struct gs_reading *reading, const struct gs_quantity *quantity,
                                 const char *part)
{
    struct gs_sampled_counter wanted = gs_sampled_counter_of(quantity, part);
    unsigned at = 0;
    while (at < reading->count && (reading->counters[at].quantity != quantity ||
                                   strcmp(reading->counters[at].name, wanted.name) != 0))
        at++;
    if (at == GS_READING_LIMIT) {
        gs_reading_remark(reading, "counters past the first %d are left out", GS_READING_LIMIT);
        return NULL;
    }
    if (at == reading->count)
        reading->counters[reading->count++] = wanted;
    if (!(reading->present >> at & 1))
        reading->values[at] =
            quantity->is_level ? (struct gs_value){GS_VALUE_DOUBLE, GS_TOTAL_MEAN_OVER_TIME, .as_double = 0}
                               : (struct gs_value){GS_VALUE_UNSIGNED, GS_TOTAL_SUM, .as_unsigned = 0};
    reading->present |= UINT64_C(1) << at;
    return &reading->values[at];
}

void gs_reading_amount(struct gs_reading *reading, const struct gs_quantity *quantity, const char *part,
                       uint64_t amount)
{
    struct gs_value *value = value_of(reading, quantity, part);
    if (value)
        value->as_unsigned += amount;
}

void gs_reading_level(struct gs_reading *reading, const struct gs_quantity *quantity, const char *part,
                      double level)
{
    struct gs_value *value = value_of(reading, quantity, part);
    if (value)
        value->as_double += level;
}

bool gs_reading_remark(struct gs_reading *reading, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    if (!*reading->remark)
        vsnprintf(reading->remark, sizeof reading->remark, format, arguments);
    va_end(arguments);
    return false;
}
