/* Counters and clocks that run freely in a few bits. A difference is right as long as less than one whole
 * turn lies between the two readings, so totals add up differences. */
#ifndef GS_WRAPPING_H
#define GS_WRAPPING_H

#include <stdint.h>

static inline uint64_t gs_wrap_mask(unsigned bits)
{
    return bits >= 64 ? UINT64_MAX : (UINT64_C(1) << bits) - 1;
}

static inline uint64_t gs_wrap_difference(uint64_t from, uint64_t to, uint64_t mask)
{
    return (to - from) & mask;
}

/* Start with {mask, first reading}. */
struct gs_accumulator {
    uint64_t mask, last, total;
};

/* Returns how much the counter rose since the last reading. */
static inline uint64_t gs_accumulate(struct gs_accumulator *accumulator, uint64_t reading)
{
    uint64_t rise = gs_wrap_difference(accumulator->last, reading, accumulator->mask);
    accumulator->last = reading;
    accumulator->total += rise;
    return rise;
}

#endif
