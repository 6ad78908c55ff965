/* Keeps slices that overlap, or that arrive out of order, on separate tracks. No time is ever adjusted. */
#include "core/formats/timeline.h"

/* Past this many lanes, a new track takes an old one's place, which keeps the search and the memory small. */
#define LANE_LIMIT 64

struct gs_lane {
    uint64_t track;
    uint64_t busy_until_ns;
};

struct gs_text gs_row_name(struct gs_timeline *timeline, const struct gs_row *row)
{
    struct gs_buffer *name = &timeline->scratch;
    gs_buffer_clear(name);
    if (row->title)
        gs_buffer_append(name, (*row->title)->bytes, (*row->title)->length);
    gs_buffer_puts(name, row->suffix);
    return gs_text_in(name, &timeline->encoder.bytes);
}

static void name_track(struct gs_timeline *timeline, const struct gs_row *row, uint64_t track)
{
    struct gs_text name = gs_row_name(timeline, row);
    timeline->canvas->track(timeline, track, &name);
}

void gs_row_retitle(struct gs_timeline *timeline, struct gs_row *row)
{
    GS_EACH (lane, &row->lanes, struct gs_lane)
        name_track(timeline, row, lane->track);
}

void gs_row_adopt(struct gs_timeline *timeline, struct gs_row *row, uint64_t track)
{
    timeline->encoder.bytes.failed |=
        !gs_buffer_append(&row->lanes, &(struct gs_lane){track, 0}, sizeof(struct gs_lane));
}

/* NULL when out of memory. */
static struct gs_lane *free_lane(struct gs_timeline *timeline, struct gs_row *row, uint64_t start_ns)
{
    GS_EACH (lane, &row->lanes, struct gs_lane) {
        if (lane->busy_until_ns <= start_ns)
            return lane;
    }
    struct gs_lane *lane =
        GS_ITEM_COUNT(&row->lanes, struct gs_lane) < LANE_LIMIT
            ? gs_buffer_push(&row->lanes, sizeof *lane)
            : GS_ITEMS(&row->lanes, struct gs_lane) + 1 + row->replaced++ % (LANE_LIMIT - 1);
    if (!lane) {
        timeline->encoder.bytes.failed = true;
        return NULL;
    }
    *lane = (struct gs_lane){gs_timeline_spare_id(timeline), 0};
    name_track(timeline, row, lane->track);
    return lane;
}

uint64_t gs_row_place(struct gs_timeline *timeline, struct gs_row *row, uint64_t start_ns, uint64_t end_ns)
{
    struct gs_lane *lane = free_lane(timeline, row, start_ns);
    if (!lane)
        return 0;
    lane->busy_until_ns = end_ns;
    return lane->track;
}

uint64_t gs_row_track(struct gs_timeline *timeline, struct gs_row *row)
{
    const struct gs_lane *lane = free_lane(timeline, row, UINT64_MAX);
    return lane ? lane->track : 0;
}

void gs_row_free(struct gs_row *row)
{
    gs_buffer_free(&row->lanes);
}

struct level {
    size_t path_length; /* up to the end of its name and NUL */
    uint64_t end_ns;
};

static struct level *innermost(const struct gs_nest *nest)
{
    size_t depth = GS_ITEM_COUNT(&nest->levels, struct level);
    return depth ? GS_ITEMS(&nest->levels, struct level) + depth - 1 : NULL;
}

/* While slices are open, their lane is busy until the last edge that was drawn on it. */
static void draw_edge(struct gs_timeline *timeline, struct gs_nest *nest, const struct gs_text *name,
                      uint64_t time_ns)
{
    nest->lane->busy_until_ns = time_ns;
    timeline->canvas->mark(timeline, &(struct gs_mark){name ? GS_SLICE_BEGIN : GS_SLICE_END,
                                                       nest->lane->track, time_ns, .name = name});
}

static void end_beyond(struct gs_timeline *timeline, struct gs_nest *nest, size_t kept_length)
{
    uint64_t end_ns = 0;
    struct level *level = innermost(nest);
    for (; level && level->path_length > kept_length; level = innermost(nest)) {
        end_ns = GS_MAX(end_ns, level->end_ns);
        draw_edge(timeline, nest, NULL, end_ns);
        nest->levels.length -= sizeof *level;
    }
    if (level)
        level->end_ns = GS_MAX(level->end_ns, end_ns);
    nest->path.length = level ? level->path_length : 0;
}

void gs_nest_close(struct gs_timeline *timeline, struct gs_nest *nest)
{
    end_beyond(timeline, nest, 0);
}

static size_t common_length(const struct gs_buffer *open, const struct gs_text *path)
{
    size_t limit = GS_MIN(open->length, path->length), length = 0;
    if (limit && memcmp(open->bytes, path->bytes, limit) == 0)
        return limit;
    while (length < limit && open->bytes[length] == path->bytes[length])
        length++;
    return length;
}

static void begin_rest(struct gs_timeline *timeline, struct gs_nest *nest, const struct gs_text *path,
                       uint64_t start_ns)
{
    while (nest->path.length < path->length) {
        struct gs_text name = gs_label_at(path, nest->path.length);
        struct level level = {nest->path.length + name.length + 1, start_ns};
        if (!gs_buffer_append(&nest->path, name.bytes, name.length) ||
            !gs_buffer_append(&nest->path, "", 1) || !gs_buffer_append(&nest->levels, &level, sizeof level)) {
            timeline->encoder.bytes.failed = true;
            return;
        }
        draw_edge(timeline, nest, &name, start_ns);
    }
}

void gs_nest_cover(struct gs_timeline *timeline, struct gs_nest *nest, const struct gs_text *path,
                   uint64_t start_ns, uint64_t end_ns)
{
    end_beyond(timeline, nest, common_length(&nest->path, path));
    if (nest->levels.length && start_ns < nest->lane->busy_until_ns)
        gs_nest_close(timeline, nest);
    if (!nest->levels.length && path->length)
        nest->lane = free_lane(timeline, &nest->row, start_ns);
    /* Some viewers sort an end before a begin at the same time, so nothing begins that could end at once. */
    if (nest->lane && end_ns > start_ns)
        begin_rest(timeline, nest, path, start_ns);
    struct level *level = innermost(nest);
    if (level)
        level->end_ns = GS_MAX(level->end_ns, end_ns);
}

void gs_nest_free(struct gs_nest *nest)
{
    gs_row_free(&nest->row);
    gs_buffer_free(&nest->path);
    gs_buffer_free(&nest->levels);
}
