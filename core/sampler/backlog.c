#include "core/sampler/backlog.h"

#include <stdlib.h>

#include "core/hash_table.h"

struct gs_waiting *gs_backlog_take(struct gs_backlog *backlog)
{
    struct gs_waiting *first = backlog->first;
    DL_DELETE(backlog->first, first);
    backlog->count--;
    return first;
}

static void fold(struct gs_waiting *later, const struct gs_waiting *earlier)
{
    double share =
        (double)(earlier->end_ns - earlier->start_ns) / (double)GS_MAX(later->end_ns - earlier->start_ns, 1);
    for (unsigned i = 0; i < GS_READING_LIMIT; i++) {
        if (!(earlier->present >> i & 1))
            continue;
        struct gs_value *value = &later->values[i];
        if (!(later->present >> i & 1))
            *value = earlier->values[i];
        else if (value->total == GS_TOTAL_SUM)
            value->as_unsigned += earlier->values[i].as_unsigned;
        else
            value->as_double += share * (earlier->values[i].as_double - value->as_double);
    }
    later->present |= earlier->present;
    later->start_ns = earlier->start_ns;
}

bool gs_backlog_add(struct gs_backlog *backlog, uint64_t start_ns, uint64_t end_ns,
                    const struct gs_reading *reading)
{
    size_t size = reading->count * sizeof *reading->values;
    struct gs_waiting *interval = malloc(sizeof *interval + size);
    if (!interval)
        return false;
    *interval = (struct gs_waiting){.start_ns = start_ns, .end_ns = end_ns, .present = reading->present};
    memcpy(interval->values, reading->values, size);
    DL_APPEND(backlog->first, interval);
    if (++backlog->count > GS_BACKLOG_LIMIT && backlog->first != interval) {
        struct gs_waiting *oldest = gs_backlog_take(backlog);
        fold(backlog->first, oldest);
        free(oldest);
    }
    return true;
}
