/* Maps a device's ticks to the host's CLOCK_MONOTONIC.
 *
 * Where the driver can read both clocks at once, the mapping follows those samples, drift included. Elsewhere
 * it is estimated from the fact that work cannot start before it was submitted: the tightest such bound seen
 * lately is the estimate, so times come out early by the shortest submit latency. A queue that never
 * drains gives no new bound, and its times drift with the device's clock. Either way the result is held
 * inside what the host saw. One thread at a time may use a clock. */
#ifndef GS_CLOCK_H
#define GS_CLOCK_H

#include <stdbool.h>
#include <stdint.h>
#include <time.h>

#include "core/wrapping.h"

#define GS_MS UINT64_C(1000000)

static inline uint64_t gs_clock_read_ns(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (uint64_t)now.tv_sec * 1000 * GS_MS + (uint64_t)now.tv_nsec;
}

static inline uint64_t gs_now_ns(void)
{
    return gs_clock_read_ns(CLOCK_MONOTONIC);
}

struct gs_clock_sample {
    uint64_t ticks, host_ns, deviation_ns;
};

/* Reads the device's clock, and the host's too if the driver can; if it cannot, host_ns stays 0 and the
 * call is bracketed. Returns false on failure. */
typedef bool gs_clock_sampler(void *context, struct gs_clock_sample *sample);

struct gs_clock {
    double period_ns;
    uint64_t mask, ticks_per_ms;
    double rate; /* host nanoseconds per device nanosecond */
    struct gs_clock_sample anchor, old, older;
    uint64_t sampled_ns;
    bool calibrated;
    unsigned strikes; /* samples in a row that were far from what the host saw */
    bool struck;      /* the anchor is one of them */
    bool confirmed;   /* the estimate has been close to both of some work's bounds */
};

/* Work that was submitted in one go and has finished. */
struct gs_interval {
    uint64_t submit_ns;    /* host time before `queued_ticks` */
    uint64_t queued_ticks; /* the earliest device time known; equal to first_ticks if there is no other */
    uint64_t first_ticks, last_ticks;
    uint64_t seen_ns;       /* host time after `last_ticks` */
    uint64_t unfinished_ns; /* when the host last saw it unfinished, or 0 */
};

/* Where a queue's previous work ended, so that a corrected mapping cannot reorder it. Starts zeroed. */
struct gs_order {
    uint64_t last_ticks, end_ns;
};

/* The mapping for the ticks of one interval. */
struct gs_placement {
    uint64_t first_ticks, span_ticks, mask;
    uint64_t start_ns;
    double period_ns, host_period_ns;
};

void gs_clock_init(struct gs_clock *clock, double period_ns, unsigned valid_bits);

/* Samples if a sample is due, with a few tries for a tight one. Call it before placing finished work. */
void gs_clock_calibrate(struct gs_clock *clock, gs_clock_sampler *sampler, void *context, uint64_t now_ns);

/* Whether the device can have got from `from` to `to` in the host time that passed. False for an end before
 * its start, which wraps to a huge distance. */
static inline bool gs_clock_plausible(const struct gs_clock *clock, uint64_t from, uint64_t to,
                                      uint64_t host_ns)
{
    uint64_t ticks = gs_wrap_difference(from, to, clock->mask);
    return ticks <= clock->ticks_per_ms ||
           (double)ticks * clock->period_ns <= (double)host_ns * 1.1 + (double)GS_MS;
}

/* The interval's ticks must be plausible. */
struct gs_placement gs_clock_place(struct gs_clock *clock, struct gs_order *order,
                                   const struct gs_interval *work);

static inline uint64_t gs_ticks_to_ns(uint64_t ticks, double period_ns)
{
    return period_ns == 1.0 ? ticks : (uint64_t)((double)ticks * period_ns + 0.5);
}

/* Ticks since the interval's first; beyond span_ticks for a value outside it. */
static inline uint64_t gs_placement_offset(const struct gs_placement *placement, uint64_t ticks)
{
    return gs_wrap_difference(placement->first_ticks, ticks, placement->mask);
}

static inline uint64_t gs_placement_host_ns(const struct gs_placement *placement, uint64_t ticks)
{
    return placement->start_ns +
           gs_ticks_to_ns(gs_placement_offset(placement, ticks), placement->host_period_ns);
}

#endif
