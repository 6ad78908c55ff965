#include "layer/interval.h"

/* The interval that starts at one stamp, and how many stamps lie in it. */
struct reach {
    uint32_t first, stamps;
    uint64_t span_ticks;
};

static bool is_time(uint64_t ticks)
{
    return ticks && ticks != NO_TICKS;
}

/* The end is looked for, since a view may finish after a later stamp's first. */
static struct reach reach_from(const struct gs_clock *clock, const uint64_t *ticks, uint32_t first,
                               uint32_t count, uint64_t host_ns)
{
    struct reach reach = {first, 0, 0};
    for (uint32_t i = first; i < count; i++) {
        if (is_time(ticks[i]) && gs_clock_plausible(clock, ticks[first], ticks[i], host_ns)) {
            reach.stamps++;
            reach.span_ticks =
                GS_MAX(reach.span_ticks, gs_wrap_difference(ticks[first], ticks[i], clock->mask));
        }
    }
    return reach;
}

/* Stamps are written in order, so the first starts the interval, unless no other fits with it. One bad value
 * should cost only its own command. */
static struct reach find_interval(const struct gs_clock *clock, const uint64_t *ticks, uint32_t count,
                                  uint64_t host_ns)
{
    struct reach reach = {0};
    for (uint32_t first = 0, tries = 0; first < count && tries < 2 && reach.stamps < 2; first++) {
        if (is_time(ticks[first])) {
            reach = reach_from(clock, ticks, first, count, host_ns);
            tries++;
        }
    }
    return reach;
}

const struct gs_text *interval_place(struct queue *queue, const struct execution *execution,
                                     struct gs_placement *placement)
{
    struct gs_clock *clock = &queue->family->clock;
    const uint64_t *ticks = execution->ticks;
    uint32_t count = execution->bracketed ? 2 : execution->recording->stamps;
    struct reach reach = find_interval(clock, ticks, count, execution->seen_ns - execution->submit_ns);
    /* A lone value among several may be the bad one, and must not move the clock. */
    if (reach.stamps < (count > 1 ? 2 : 1))
        return reach.stamps ? &gs_ticks_out_of_order : &gs_ticks_placeholder;
    uint64_t first_ticks = ticks[reach.first];
    struct gs_interval work = {execution->submit_ns,           first_ticks,        first_ticks,
                               first_ticks + reach.span_ticks, execution->seen_ns, execution->unfinished_ns};
    *placement = gs_clock_place(clock, &queue->order, &work);
    return NULL;
}
