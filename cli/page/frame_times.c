#include "cli/page/frame_times.h"

#include <inttypes.h>

#include "cli/page/timeline.h"

#define MAX_POINTS 16384
/* Enough for a name and some points. The rest of the budget is shared out by number of frames. */
#define LEAST_BYTES 2000

static uint64_t time_of(const struct gs_frame *frame)
{
    return frame->end_ns - frame->start_ns;
}

static void double_group(struct gs_frame_series *series)
{
    struct gs_frame *points = GS_ITEMS(&series->points, struct gs_frame);
    size_t count = GS_ITEM_COUNT(&series->points, struct gs_frame);
    for (size_t i = 0; i < count; i++) {
        if (i % 2 == 0 || time_of(&points[i]) > time_of(&points[i / 2]))
            points[i / 2] = points[i];
    }
    series->points.length = (count + 1) / 2 * sizeof *points;
    series->group *= 2;
}

static void add_point(struct gs_frame_series *series, const struct gs_frame *frame)
{
    if (series->seen == MAX_POINTS * series->group)
        double_group(series);
    size_t at = series->seen++ / series->group;
    if (at >= GS_ITEM_COUNT(&series->points, struct gs_frame))
        gs_buffer_append(&series->points, frame, sizeof *frame);
    else if (time_of(frame) > time_of(&GS_ITEMS(&series->points, struct gs_frame)[at]))
        GS_ITEMS(&series->points, struct gs_frame)[at] = *frame;
}

static void take_frame(void *context, const struct gs_frame *frame)
{
    struct gs_frame_times *times = context;
    for (struct gs_frame_series *series = times->series; series < times->series + times->count; series++) {
        if (series->use->process->about.id == frame->process_id && series->use->device == frame->device)
            add_point(series, frame);
    }
}

static int compare_uses(const void *left, const void *right)
{
    const struct gs_frame_use *a = *(struct gs_frame_use *const *)left,
                              *b = *(struct gs_frame_use *const *)right;
    if (a->times.count != b->times.count)
        return a->times.count < b->times.count ? 1 : -1;
    return (a > b) - (a < b);
}

void gs_frame_times_init(struct gs_frame_times *times, const struct gs_report *report)
{
    struct gs_buffer uses = {0};
    *times = (struct gs_frame_times){.report = report};
    gs_frames_init(&times->frames, take_frame, times);
    GS_EACH (use, &report->findings.activity.frame_uses, const struct gs_frame_use) {
        /* A program that never presents has all its commands in frame 0. */
        if (use->times.count > 1)
            gs_buffer_append(&uses, &use, sizeof use);
    }
    gs_buffer_sort(&uses, sizeof(struct gs_frame_use *), compare_uses);
    GS_EACH (use, &uses, const struct gs_frame_use *) {
        bool fits = times->count < GS_COUNT(times->series);
        if (fits)
            times->series[times->count++] = (struct gs_frame_series){*use, .group = 1};
        *(fits ? &times->shown : &times->left_out) += (*use)->times.count;
    }
    times->failed = uses.failed;
    gs_buffer_free(&uses);
}

static void write_series(const struct gs_frame_times *times, const struct gs_frame_series *series,
                         struct gs_buffer *out)
{
    struct gs_buffer name = {0};
    gs_buffer_printf(&name, "Device %" PRIu64, series->use->device);
    gs_page_add_process(&name, times->report, &series->use->process->about);
    gs_json_open(out, NULL, '{');
    gs_page_take_text(out, "name", &name, GS_PAGE_SHORT_NAME_BYTES);
    gs_json_number(out, "count", series->seen);
    gs_json_number(out, "group", series->group);
    gs_json_number(out, "median_ns", gs_histogram_percentile(&series->use->times, 50));
    gs_page_open_packed(out, "points");
    GS_EACH (frame, &series->points, const struct gs_frame) {
        uint64_t numbers[] = {frame->number, gs_page_time(&times->report->findings, frame->start_ns),
                              time_of(frame), frame->device_ns};
        gs_page_pack(out, numbers, GS_COUNT(numbers));
    }
    gs_page_close_packed(out);
    gs_json_close(out, '}');
}

void gs_frame_times_finish(struct gs_frame_times *times, struct gs_buffer *out, struct gs_buffer *folds)
{
    gs_frames_finish(&times->frames);
    gs_json_open(out, "frames", '[');
    for (struct gs_frame_series *series = times->series; series < times->series + times->count; series++) {
        size_t budget = LEAST_BYTES + (GS_PAGE_FRAME_BYTES - LEAST_BYTES * times->count) *
                                          series->use->times.count / times->shown;
        for (size_t mark = out->length; series->points.length; double_group(series)) {
            write_series(times, series, out);
            if (gs_page_fits(out, mark, mark + budget))
                break;
        }
        out->failed |= series->points.failed;
        gs_buffer_free(&series->points);
    }
    gs_json_close(out, ']');
    gs_page_fold(folds, times->left_out, "frame", "left out, of the devices with the fewest.");
    out->failed |= times->failed || times->frames.failed;
}
