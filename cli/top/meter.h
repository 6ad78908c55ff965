/* Amounts over the last moments, in fixed memory, from records that come late and in bursts. */
#ifndef GS_TOP_METER_H
#define GS_TOP_METER_H

#include "core/clock.h"

/* What "recent" means. */
#define GS_WINDOW_NS (2000 * GS_MS)
#define GS_METER_BINS 16

struct gs_window {
    uint64_t start_ns, end_ns;
};

/* The window that ends here, cut where there was nothing to see yet. Never empty. */
struct gs_window gs_window_ending(uint64_t end_ns, uint64_t first_ns);

/* A zeroed meter is empty. */
struct gs_meter {
    uint64_t first_ns, last_ns;
    double bins[GS_METER_BINS];
};

/* Spreads the amount evenly over its interval, so that a long command weighs on each moment of it. */
void gs_meter_add(struct gs_meter *meter, uint64_t start_ns, uint64_t end_ns, double amount);
/* The start is at most GS_WINDOW_NS before the meter's last time. */
double gs_meter_since(const struct gs_meter *meter, uint64_t start_ns);

/* Work is reported when it ends, so silence may mean either idleness or work in progress. A source's pace
 * says for how long to assume the second. Starts zeroed. */
struct gs_pace {
    uint64_t last_ns;
    uint64_t longest_ns, longest_end_ns; /* of its recent reports */
};

void gs_pace_note(struct gs_pace *pace, uint64_t start_ns, uint64_t end_ns);
/* The time up to which the source is taken to have reported everything. */
uint64_t gs_pace_horizon(const struct gs_pace *pace, uint64_t now_ns);

#endif
