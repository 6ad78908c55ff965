/* Intervals on the lanes of the timeline, in bounded memory and bytes.
 *
 * All are kept while they fit. Beyond that the longest are kept, and equal bins say for how long each lane
 * was busy, as a union of intervals, and with which key most of all. */
#ifndef GS_PAGE_LANES_H
#define GS_PAGE_LANES_H

#include "core/buffer.h"

#define GS_PAGE_KEYS 2048

/* A key, context or detail of 0 is none. */
struct gs_page_span {
    uint64_t start_ns, end_ns; /* since the timeline's start */
    uint64_t duration_ns;      /* by the device's clock */
    uint32_t context;          /* a command's label, or a host call's thread */
    uint16_t key, detail;
    uint8_t lane;
    bool is_pinned; /* kept however short it is */
};

struct gs_page_lanes {
    size_t budget; /* bytes */
    uint64_t count;
    uint64_t late; /* intervals that came after their bins were closed, so that overlaps may count twice */
    struct gs_buffer kept; /* of struct gs_page_span */

    uint64_t bin_ns,
        floor_ns; /* only intervals longer than the floor are still kept, once some were dropped */
    size_t bin_count, lane_count;
    struct gs_page_lane *lanes;
};

/* False when out of memory. */
bool gs_page_lanes_init(struct gs_page_lanes *lanes, size_t lane_count, uint64_t span_ns, size_t budget);
/* Returns the kept copy, whose detail may be set until the next call, or NULL. */
struct gs_page_span *gs_page_lanes_add(struct gs_page_lanes *lanes, const struct gs_page_span *span);
void gs_page_lanes_write(struct gs_page_lanes *lanes, struct gs_buffer *out, const char *key);
void gs_page_lanes_free(struct gs_page_lanes *lanes);

#endif
