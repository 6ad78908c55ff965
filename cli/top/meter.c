#include "cli/top/meter.h"

#include "core/buffer.h"

#define BIN_NS (UINT64_C(1) << 27)
_Static_assert((GS_METER_BINS - 1) * BIN_NS >= GS_WINDOW_NS, "the bins hold a window at any offset");

/* The library's 100 ms, and room for a busy machine. */
#define LATE_NS (300 * GS_MS)
/* A long report is remembered for this long, or for this many times its own length. */
#define MEMORY_NS (10000 * GS_MS)
#define MEMORY_LENGTHS 4

struct gs_window gs_window_ending(uint64_t end_ns, uint64_t first_ns)
{
    uint64_t length_ns = end_ns > first_ns ? GS_MIN(end_ns - first_ns, GS_WINDOW_NS) : 1;
    return (struct gs_window){end_ns - length_ns, end_ns};
}

static uint64_t oldest_bin(uint64_t last_ns)
{
    return last_ns / BIN_NS - GS_MIN(last_ns / BIN_NS, GS_METER_BINS - 1);
}

/* The part of an interval that lies in a bin which it touches. */
static uint64_t part_in_bin(uint64_t bin, uint64_t start_ns, uint64_t end_ns)
{
    return (end_ns / BIN_NS > bin ? (bin + 1) * BIN_NS : end_ns) - GS_MAX(start_ns, bin * BIN_NS);
}

void gs_meter_add(struct gs_meter *meter, uint64_t start_ns, uint64_t end_ns, double amount)
{
    meter->first_ns = meter->last_ns ? GS_MIN(meter->first_ns, start_ns) : start_ns;
    for (uint64_t bin = GS_MAX(meter->last_ns / BIN_NS + 1, oldest_bin(end_ns)); bin <= end_ns / BIN_NS;
         bin++)
        meter->bins[bin % GS_METER_BINS] = 0;
    meter->last_ns = GS_MAX(meter->last_ns, end_ns);
    bool is_split = start_ns / BIN_NS != end_ns / BIN_NS;
    for (uint64_t bin = GS_MAX(start_ns / BIN_NS, oldest_bin(meter->last_ns)); bin <= end_ns / BIN_NS; bin++)
        meter->bins[bin % GS_METER_BINS] +=
            is_split ? amount * (double)part_in_bin(bin, start_ns, end_ns) / (double)(end_ns - start_ns)
                     : amount;
}

double gs_meter_since(const struct gs_meter *meter, uint64_t start_ns)
{
    double sum = 0;
    if (start_ns > meter->last_ns)
        return 0;
    for (uint64_t bin = GS_MAX(start_ns / BIN_NS, oldest_bin(meter->last_ns)); bin <= meter->last_ns / BIN_NS;
         bin++) {
        double share = 1;
        if (start_ns > GS_MAX(meter->first_ns, bin * BIN_NS))
            share = (double)part_in_bin(bin, start_ns, meter->last_ns) /
                    (double)part_in_bin(bin, meter->first_ns, meter->last_ns);
        sum += meter->bins[bin % GS_METER_BINS] * share;
    }
    return sum;
}

void gs_pace_note(struct gs_pace *pace, uint64_t start_ns, uint64_t end_ns)
{
    pace->last_ns = GS_MAX(pace->last_ns, end_ns);
    uint64_t age_ns = pace->last_ns - pace->longest_end_ns;
    if (end_ns - start_ns >= pace->longest_ns ||
        (age_ns > MEMORY_NS && age_ns / MEMORY_LENGTHS > pace->longest_ns)) {
        pace->longest_ns = end_ns - start_ns;
        pace->longest_end_ns = end_ns;
    }
}

uint64_t gs_pace_horizon(const struct gs_pace *pace, uint64_t now_ns)
{
    uint64_t patience_ns = LATE_NS + pace->longest_ns + pace->longest_ns / 2;
    return GS_MAX(pace->last_ns, now_ns - GS_MIN(patience_ns, now_ns));
}
