/* Chrome's trace events, in the array form, which viewers load without its closing bracket. So a comma comes
 * before each event rather than after, and every delivery ends with a whole event. */
#include "core/formats/timeline.h"
#include "core/json.h"

/* Perfetto numbers the other kind of flow from 0, among the same ids. */
#define FIRST_BIND_ID ((uint64_t)1 << 32)

struct open_counter {
    struct gs_drawn_process *process;
    const struct gs_counter_track *track;
};

struct chrome {
    struct gs_timeline timeline;
    bool has_events;
    struct gs_buffer counters; /* of struct open_counter */
    /* The start of the last counter event, which the other counters of its command share. */
    struct gs_buffer counter_head;
    const struct gs_drawn_process *head_process;
    uint64_t head_ns;
};

static struct gs_buffer *open_event(struct gs_timeline *timeline, const char *phase, uint64_t track)
{
    struct gs_buffer *out = &timeline->encoder.bytes;
    struct chrome *chrome = (struct chrome *)timeline;
    if (chrome->has_events)
        gs_buffer_puts(out, ",");
    chrome->has_events = true;
    gs_buffer_puts(out, "\n{\"ph\":\"");
    gs_buffer_puts(out, phase);
    gs_buffer_puts(out, "\"");
    gs_json_number(out, "pid", timeline->process->id);
    gs_json_number(out, "tid", track);
    return out;
}

/* In microseconds, to the nanosecond. */
static void put_time(struct gs_buffer *out, const char *key, uint64_t ns)
{
    gs_json_number(out, key, ns / 1000);
    unsigned rest = (unsigned)(ns % 1000);
    char decimals[] = {'.', (char)('0' + rest / 100), (char)('0' + rest / 10 % 10), (char)('0' + rest % 10)};
    gs_buffer_append(out, decimals, sizeof decimals);
}

static void put_name(struct gs_timeline *timeline, uint64_t track, const char *what,
                     const struct gs_text *name)
{
    struct gs_buffer *out = open_event(timeline, "M", track);
    gs_json_string(out, "name", what);
    gs_json_open(out, "args", '{');
    gs_json_text(out, "name", name);
    gs_buffer_puts(out, "}}");
}

/* The remark goes in the name, since Perfetto ignores a process's labels in this format. */
static void draw_process(struct gs_timeline *timeline, const struct gs_text *remark)
{
    const struct gs_drawn_process *process = timeline->process;
    struct gs_buffer whole = {0};
    gs_buffer_append(&whole, process->title->bytes, process->title->length);
    gs_buffer_puts(&whole, remark->length ? ": " : "");
    gs_buffer_append(&whole, remark->bytes, remark->length);
    struct gs_text name = gs_text_in(&whole, &timeline->encoder.bytes);
    put_name(timeline, process->id, "process_name", &name);
    gs_buffer_free(&whole);
}

static void draw_track(struct gs_timeline *timeline, uint64_t id, const struct gs_text *name)
{
    put_name(timeline, id, "thread_name", name);
}

static void draw_thread(struct gs_timeline *timeline, const struct gs_drawn_thread *thread)
{
    draw_track(timeline, thread->id, thread->title);
}

/* Closes a slice's event and makes it one end of a flow. Two keys in the slice do that, unless both ends have
 * the same time: Perfetto then takes the longer slice first, and needs separate events, which it takes last.
 */
static void close_with_flow(struct gs_timeline *timeline, bool starts, uint64_t track,
                            const struct gs_work *work)
{
    struct gs_buffer *out = &timeline->encoder.bytes;
    if (work->command->submit_ns != work->command->start_ns) {
        gs_json_handle(out, "bind_id", FIRST_BIND_ID + work->event);
        gs_buffer_puts(out, starts ? ",\"flow_out\":true}" : ",\"flow_in\":true}");
        return;
    }
    gs_json_close(out, '}');
    open_event(timeline, starts ? "s" : "f", track);
    put_time(out, "ts", work->command->start_ns);
    gs_json_number(out, "id", work->event);
    gs_buffer_puts(out, ",\"cat\":\"gpu\",\"name\":\"submit\"");
    gs_buffer_puts(out, starts ? "}" : ",\"bp\":\"e\"}");
}

/* A flow can leave only a slice, so an instant that has one is a slice of no length. */
__attribute__((flatten)) static void draw_mark(struct gs_timeline *timeline, const struct gs_mark *mark)
{
    static const char phases[][2] = {
        [GS_SLICE] = "X", [GS_SLICE_BEGIN] = "B", [GS_SLICE_END] = "E", [GS_INSTANT] = "i"};
    enum gs_phase phase = mark->flow ? GS_SLICE : mark->phase;
    struct gs_buffer *out = open_event(timeline, phases[phase], mark->track);
    put_time(out, "ts", mark->time_ns);
    if (phase == GS_SLICE)
        put_time(out, "dur", mark->phase == GS_SLICE ? mark->end_ns - mark->time_ns : 0);
    gs_json_text(out, "name", mark->name);
    if (mark->command || mark->notes[0].key) {
        gs_json_open(out, "args", '{');
        if (mark->command)
            gs_json_arguments(out, mark->command, timeline->process->record.pid, GS_DRAWN);
        for (const struct gs_note *note = mark->notes;
             note < mark->notes + GS_COUNT(mark->notes) && note->key; note++) {
            if (note->text)
                gs_json_text(out, note->key, note->text);
            else
                gs_json_number(out, note->key, note->number);
        }
        gs_json_close(out, '}');
    }
    if (mark->flow)
        close_with_flow(timeline, true, mark->track, mark->flow);
    else
        gs_json_close(out, '}');
}

__attribute__((flatten)) static void draw_work(struct gs_timeline *timeline, const struct gs_work *work)
{
    const struct gs_command *command = work->command;
    uint64_t track = gs_row_place(timeline, work->row, command->start_ns, work->end_ns);
    struct gs_buffer *out = open_event(timeline, "X", track);
    put_time(out, "ts", command->start_ns);
    put_time(out, "dur", work->end_ns - command->start_ns);
    gs_json_text(out, "name", work->name);
    gs_json_string(out, "cat", gs_kind_name(command->kind));
    gs_json_open(out, "args", '{');
    gs_json_arguments(out, command, 0, GS_STAGE_FIELD);
    gs_json_close(out, '}');
    if (work->ends_flow)
        close_with_flow(timeline, false, track, work);
    else
        gs_json_close(out, '}');
}

/* A name may arrive after the commands that it belongs to, so it is an event of its own. */
static void draw_object(struct gs_timeline *timeline, const struct gs_object *object)
{
    struct gs_buffer *out = open_event(timeline, "i", gs_row_track(timeline, &timeline->process->events));
    put_time(out, "ts", object->time_ns);
    gs_json_string(out, "name", "object named");
    gs_json_open(out, "args", '{');
    gs_json_text(out, "object_type", object->object_type);
    gs_json_handle(out, "handle", object->handle);
    gs_json_text(out, "name", object->name);
    gs_buffer_puts(out, "}}");
}

static void put_counter(struct gs_timeline *timeline, const struct gs_counter_track *track, uint64_t time_ns,
                        struct gs_value value)
{
    struct chrome *chrome = (struct chrome *)timeline;
    struct gs_buffer *out = &timeline->encoder.bytes, *head = &chrome->counter_head;
    if (chrome->head_process == timeline->process && chrome->head_ns == time_ns) {
        gs_buffer_append(out, head->bytes, head->length);
    } else {
        size_t start = out->length;
        put_time(open_event(timeline, "C", timeline->process->id), "ts", time_ns);
        gs_buffer_clear(head);
        out->failed |= !gs_buffer_append(head, out->bytes + start, out->length - start);
        chrome->head_process = timeline->process;
        chrome->head_ns = time_ns;
    }
    gs_json_text(out, "name", track->title);
    gs_json_open(out, "args", '{');
    if (track->unit)
        gs_json_foreign_key(out, track->unit);
    else
        gs_json_key(out, "value");
    gs_value_json(out, value);
    gs_buffer_puts(out, "}}");
}

static void draw_counter_track(struct gs_timeline *timeline, const struct gs_counter_track *track)
{
    struct open_counter open = {timeline->process, track};
    timeline->encoder.bytes.failed |=
        !gs_buffer_append(&((struct chrome *)timeline)->counters, &open, sizeof open);
}

/* A value holds until the next, so the 0 that ends it is written only once a gap is known to follow. */
__attribute__((flatten)) static void draw_readings(struct gs_timeline *timeline, uint64_t start_ns,
                                                   uint64_t end_ns, const struct gs_reading *readings,
                                                   size_t count)
{
    (void)end_ns;
    for (size_t i = 0; i < count; i++) {
        if (readings[i].last_end_ns && readings[i].last_end_ns < start_ns)
            put_counter(timeline, readings[i].track, readings[i].last_end_ns, (struct gs_value){0});
    }
    for (size_t i = 0; i < count; i++)
        put_counter(timeline, readings[i].track, start_ns, readings[i].value);
}

static void begin(struct gs_encoder *encoder)
{
    static const struct gs_canvas canvas = {.process = draw_process,
                                            .thread = draw_thread,
                                            .track = draw_track,
                                            .object = draw_object,
                                            .mark = draw_mark,
                                            .work = draw_work,
                                            .counter_track = draw_counter_track,
                                            .readings = draw_readings};
    ((struct gs_timeline *)encoder)->canvas = &canvas;
    gs_buffer_puts(&encoder->bytes, "[");
}

/* Perfetto does not recognise an array without events. */
static void finish(struct gs_encoder *encoder)
{
    struct chrome *chrome = (struct chrome *)encoder;
    gs_timeline_finish(encoder);
    GS_EACH (open, &chrome->counters, const struct open_counter) {
        chrome->timeline.process = open->process;
        put_counter(&chrome->timeline, open->track, open->track->end_ns, (struct gs_value){0});
    }
    if (!chrome->has_events)
        gs_buffer_puts(&encoder->bytes, "{\"ph\":\"M\",\"pid\":0,\"tid\":0,\"name\":\"no_records\"}");
    gs_buffer_puts(&encoder->bytes, "\n]\n");
}

static void release(struct gs_encoder *encoder)
{
    gs_buffer_free(&((struct chrome *)encoder)->counters);
    gs_buffer_free(&((struct chrome *)encoder)->counter_head);
    gs_timeline_release(encoder);
}

const struct gs_format gs_format_chrome = {
    ".json",          sizeof(struct chrome),         gs_timeline_encode, .release = release, .begin = begin,
    .finish = finish, .retract = gs_timeline_retract};
