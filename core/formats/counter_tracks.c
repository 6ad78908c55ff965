/* Counter values over intervals, as one track for each owner and counter. */
#include <inttypes.h>
#include <math.h>

#include "core/formats/timeline.h"

struct description {
    const struct gs_text *unit, *text;
};

static struct description *description_of(struct gs_timeline *timeline, uint64_t device,
                                          const struct gs_text *name)
{
    return gs_timeline_thing(timeline, GS_THING_COUNTER, device, gs_text_hash(name),
                             sizeof(struct description));
}

void gs_counter_tracks_describe(struct gs_timeline *timeline, const struct gs_counter_record *record)
{
    struct description *description = description_of(timeline, record->device, record->name);
    if (description)
        *description = (struct description){gs_timeline_keep(timeline, record->unit),
                                            gs_timeline_keep(timeline, record->description)};
}

/* Viewers merge tracks of one name, so only a process's first track for a counter has the bare name. */
static const struct gs_text *title_of(struct gs_timeline *timeline, const struct gs_counter_owner *owner,
                                      const struct gs_text *name)
{
    bool *taken = gs_timeline_thing(timeline, GS_THING_COUNTER_TITLE, gs_text_hash(name), 0, sizeof *taken);
    struct gs_buffer *title = &timeline->scratch;
    gs_buffer_clear(title);
    gs_buffer_append(title, name->bytes, name->length);
    if (taken && *taken && owner->row)
        gs_buffer_printf(title, ", queue %" PRIu64 "%s", owner->queue->number, owner->row->suffix);
    else if (taken && *taken)
        gs_buffer_printf(title, ", device %" PRIu64, owner->device);
    if (taken)
        *taken = true;
    return gs_timeline_keep_scratch(timeline);
}

static struct gs_counter_track *track_of(struct gs_timeline *timeline, const struct gs_counter_owner *owner,
                                         const struct gs_text *name, uint64_t start_ns)
{
    uint64_t owner_key = owner->row ? (uintptr_t)owner->row : owner->device;
    struct gs_counter_track *track =
        gs_timeline_thing(timeline, GS_THING_COUNTER_TRACK, owner_key, gs_text_hash(name), sizeof *track);
    if (!track || track->id)
        return track;
    const struct description *description = description_of(timeline, owner->device, name);
    const struct gs_drawn_device *device = gs_timeline_device(timeline, owner->device);
    if (!description || !device)
        return NULL;
    track->id = gs_timeline_spare_id(timeline);
    track->device = device;
    track->first_ns = start_ns;
    track->title = title_of(timeline, owner, name);
    track->unit = description->unit;
    track->description = description->text;
    if (timeline->canvas->counter_track)
        timeline->canvas->counter_track(timeline, track);
    return track;
}

void gs_counter_tracks_add(struct gs_timeline *timeline, const struct gs_counter_owner *owner,
                           const struct gs_text *name, struct gs_value value, uint64_t start_ns,
                           uint64_t end_ns)
{
    if (end_ns <= start_ns || !isfinite(gs_value_to_double(value)))
        return;
    struct gs_counter_track *track = track_of(timeline, owner, name, start_ns);
    if (!track || start_ns < track->end_ns)
        return;
    /* Viewers read integers as signed. */
    if (value.type == GS_VALUE_UNSIGNED && value.as_unsigned > INT64_MAX)
        value = (struct gs_value){GS_VALUE_DOUBLE, .as_double = gs_value_to_double(value)};
    struct gs_reading reading = {track, value, track->end_ns};
    track->end_ns = end_ns;
    timeline->encoder.bytes.failed |= !gs_buffer_append(&timeline->readings, &reading, sizeof reading);
}

void gs_counter_tracks_draw(struct gs_timeline *timeline, uint64_t start_ns, uint64_t end_ns)
{
    if (timeline->readings.length)
        timeline->canvas->readings(timeline, start_ns, end_ns,
                                   GS_ITEMS(&timeline->readings, struct gs_reading),
                                   GS_ITEM_COUNT(&timeline->readings, struct gs_reading));
    gs_buffer_clear(&timeline->readings);
}
