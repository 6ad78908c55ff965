/* The frame times of the devices with the most frames. Where there are too many for the page, each point is
 * the slowest of several frames in a row, so that no hitch disappears. */
#ifndef GS_PAGE_FRAME_TIMES_H
#define GS_PAGE_FRAME_TIMES_H

#include "cli/page/budget.h"
#include "cli/report/report.h"

struct gs_frame_times {
    struct gs_frames frames; /* its sink takes the records */
    const struct gs_report *report;
    size_t count;
    struct gs_frame_series {
        const struct gs_frame_use *use;
        uint64_t seen, group;
        struct gs_buffer points; /* of struct gs_frame */
    } series[GS_PAGE_FRAME_STREAMS];
    uint64_t shown, left_out; /* the frames of these devices, and of the others */
    bool failed;
};

void gs_frame_times_init(struct gs_frame_times *times, const struct gs_report *report);
/* Writes them and frees everything. */
void gs_frame_times_finish(struct gs_frame_times *times, struct gs_buffer *out, struct gs_buffer *folds);

#endif
