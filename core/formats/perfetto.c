/* Perfetto's protobuf trace: packets, clocks, the tracks of processes, and counters. */
#include "core/formats/perfetto.h"

/* A GPU's name goes in a list at its index, so each costs more than the one before. */
#define NAMED_GPU_LIMIT 1024

static size_t open_packet(struct gs_perfetto *perfetto, pf_Packet_Flag flag)
{
    struct gs_buffer *out = &perfetto->timeline.encoder.bytes;
    size_t start = gs_pb_open(out, pf_Trace_packet_tag);
    gs_pb_number(out, pf_Packet_sequence_id_tag, perfetto->sequence);
    gs_pb_number(out, pf_Packet_sequence_flags_tag, flag);
    return start;
}

struct gs_packet_frame gs_perfetto_open(struct gs_perfetto *perfetto, uint32_t field, const uint64_t *time_ns)
{
    struct gs_buffer *out = &perfetto->timeline.encoder.bytes;
    size_t packet = open_packet(perfetto, pf_Packet_Flag_NEEDS_STATE);
    if (time_ns)
        gs_pb_number(out, pf_Packet_timestamp_tag, *time_ns + perfetto->boot_offset_ns);
    return (struct gs_packet_frame){packet, gs_pb_open(out, field)};
}

void gs_perfetto_close(struct gs_perfetto *perfetto, struct gs_packet_frame frame)
{
    gs_pb_close(&perfetto->timeline.encoder.bytes, frame.message);
    gs_pb_close(&perfetto->timeline.encoder.bytes, frame.packet);
}

static void put_clock(struct gs_buffer *out, pf_Clock_Id clock, uint64_t time_ns)
{
    size_t start = gs_pb_open(out, pf_Clocks_clocks_tag);
    gs_pb_number(out, pf_Clock_clock_id_tag, clock);
    gs_pb_number(out, pf_Clock_timestamp_tag, time_ns);
    gs_pb_close(out, start);
}

/* Times are written on CLOCK_BOOTTIME, as a system trace's are. All records share one timeline, so the first
 * process's offsets serve for all, unless merging has moved it off its host's clock. Snapshots must not go
 * back in time within a file, so this one is for the earliest moment at which no clock is negative, and any
 * trace can follow it. */
static void start_sequence(struct gs_perfetto *perfetto, const struct gs_process *process)
{
    struct gs_buffer *out = &perfetto->timeline.encoder.bytes;
    uint64_t salt = gs_hash(&process->id, sizeof process->id);
    perfetto->sequence = (1 << 27) + salt % (1 << 27);
    perfetto->id_base = salt >> 44 << 36;
    perfetto->boot_offset_ns = process->shift_ns ? 0 : process->boot_offset_ns;
    size_t packet = open_packet(perfetto, pf_Packet_Flag_STATE_CLEARED);
    size_t start = gs_pb_open(out, pf_Packet_defaults_tag);
    gs_pb_number(out, pf_Defaults_timestamp_clock_id_tag, pf_Clock_Id_BOOTTIME);
    gs_pb_close(out, start);
    gs_pb_close(out, packet);

    int64_t least_offset_ns = GS_MIN((int64_t)perfetto->boot_offset_ns, (int64_t)process->wall_offset_ns);
    uint64_t time_ns = least_offset_ns < 0 ? 0 - (uint64_t)least_offset_ns : 0;
    struct gs_packet_frame frame = gs_perfetto_open(perfetto, pf_Packet_clock_snapshot_tag, NULL);
    put_clock(out, pf_Clock_Id_BOOTTIME, time_ns + perfetto->boot_offset_ns);
    put_clock(out, pf_Clock_Id_MONOTONIC, time_ns);
    put_clock(out, pf_Clock_Id_REALTIME, time_ns + process->wall_offset_ns);
    gs_perfetto_close(perfetto, frame);
}

static uint64_t track_uuid(const struct gs_perfetto *perfetto, uint64_t id)
{
    return perfetto->id_base + id * 2;
}

/* Apart from that of the main thread, which has the same id. */
static uint64_t process_uuid(const struct gs_perfetto *perfetto)
{
    return track_uuid(perfetto, perfetto->timeline.process->id) + 1;
}

static struct gs_packet_frame open_track(struct gs_perfetto *perfetto, uint64_t uuid)
{
    struct gs_packet_frame frame = gs_perfetto_open(perfetto, pf_Packet_track_descriptor_tag, NULL);
    gs_pb_number(&perfetto->timeline.encoder.bytes, pf_Track_uuid_tag, uuid);
    return frame;
}

static void draw_process(struct gs_timeline *timeline, const struct gs_text *remark)
{
    struct gs_perfetto *perfetto = (struct gs_perfetto *)timeline;
    struct gs_buffer *out = &timeline->encoder.bytes;
    if (!perfetto->sequence)
        start_sequence(perfetto, &timeline->process->record);
    struct gs_packet_frame frame = open_track(perfetto, process_uuid(perfetto));
    size_t start = gs_pb_open(out, pf_Track_process_tag);
    gs_pb_number(out, pf_Process_pid_tag, timeline->process->id);
    gs_pb_text(out, pf_Process_name_tag, timeline->process->title);
    if (remark->length)
        gs_pb_text(out, pf_Process_labels_tag, remark);
    gs_pb_close(out, start);
    gs_perfetto_close(perfetto, frame);
}

/* A thread that keeps its tid gets no name, which would replace the real one in a system trace. */
static void draw_thread(struct gs_timeline *timeline, const struct gs_drawn_thread *thread)
{
    struct gs_perfetto *perfetto = (struct gs_perfetto *)timeline;
    struct gs_buffer *out = &timeline->encoder.bytes;
    struct gs_packet_frame frame = open_track(perfetto, track_uuid(perfetto, thread->id));
    size_t start = gs_pb_open(out, pf_Track_thread_tag);
    gs_pb_number(out, pf_Thread_pid_tag, timeline->process->id);
    gs_pb_number(out, pf_Thread_tid_tag, thread->id);
    if (thread->id != thread->tid)
        gs_pb_text(out, pf_Thread_name_tag, thread->title);
    gs_pb_close(out, start);
    gs_perfetto_close(perfetto, frame);
}

static void draw_track(struct gs_timeline *timeline, uint64_t id, const struct gs_text *name)
{
    struct gs_perfetto *perfetto = (struct gs_perfetto *)timeline;
    struct gs_packet_frame frame = open_track(perfetto, track_uuid(perfetto, id));
    gs_pb_number(&timeline->encoder.bytes, pf_Track_parent_uuid_tag, process_uuid(perfetto));
    gs_pb_text(&timeline->encoder.bytes, pf_Track_name_tag, name);
    gs_perfetto_close(perfetto, frame);
}

/* An empty entry leaves an earlier GPU as it is. */
static void draw_device(struct gs_timeline *timeline, const struct gs_drawn_device *device)
{
    struct gs_perfetto *perfetto = (struct gs_perfetto *)timeline;
    struct gs_buffer *out = &timeline->encoder.bytes;
    if (device->index >= NAMED_GPU_LIMIT)
        return;
    struct gs_packet_frame frame = gs_perfetto_open(perfetto, pf_Packet_gpu_info_tag, NULL);
    for (uint64_t i = 0; i <= device->index; i++) {
        size_t start = gs_pb_open(out, pf_Gpus_gpus_tag);
        gs_pb_text(out, pf_Gpu_name_tag, i == device->index ? device->name : NULL);
        gs_pb_close(out, start);
    }
    gs_perfetto_close(perfetto, frame);
}

static void put_note(struct gs_buffer *out, const struct gs_note *note)
{
    size_t start = gs_pb_open(out, pf_Event_debug_annotations_tag);
    gs_pb_word(out, pf_Annotation_name_tag, note->key);
    if (note->text)
        gs_pb_text(out, pf_Annotation_string_value_tag, note->text);
    else
        gs_pb_number(out, pf_Annotation_uint_value_tag, note->number);
    gs_pb_close(out, start);
}

static void draw_mark(struct gs_timeline *timeline, const struct gs_mark *mark)
{
    static const pf_Event_Type types[] = {[GS_SLICE] = pf_Event_Type_BEGIN,
                                          [GS_SLICE_BEGIN] = pf_Event_Type_BEGIN,
                                          [GS_SLICE_END] = pf_Event_Type_END,
                                          [GS_INSTANT] = pf_Event_Type_INSTANT};
    struct gs_perfetto *perfetto = (struct gs_perfetto *)timeline;
    struct gs_buffer *out = &timeline->encoder.bytes;
    struct gs_packet_frame frame = gs_perfetto_open(perfetto, pf_Packet_track_event_tag, &mark->time_ns);
    gs_pb_number(out, pf_Event_type_tag, types[mark->phase]);
    gs_pb_number(out, pf_Event_track_uuid_tag, track_uuid(perfetto, mark->track));
    gs_pb_text(out, pf_Event_name_tag, mark->name);
    for (size_t i = 0; i < GS_COUNT(mark->notes) && mark->notes[i].key; i++)
        put_note(out, &mark->notes[i]);
    if (mark->command) {
        struct gs_pairs annotations = {out, pf_Event_debug_annotations_tag, pf_Annotation_name_tag,
                                       pf_Annotation_string_value_tag};
        gs_pairs_arguments(&annotations, mark->command, timeline->process->record.pid, GS_DRAWN);
    }
    if (mark->flow) {
        size_t start = gs_pb_open(out, pf_Event_gpu_correlation_tag);
        gs_pb_number(out, pf_Correlation_submitted_event_ids_tag, perfetto->id_base + mark->flow->event);
        gs_pb_close(out, start);
    }
    gs_perfetto_close(perfetto, frame);
}

static void draw_whole_mark(struct gs_timeline *timeline, const struct gs_mark *mark)
{
    draw_mark(timeline, mark);
    if (mark->phase == GS_SLICE)
        draw_mark(timeline, &(struct gs_mark){GS_SLICE_END, mark->track, .time_ns = mark->end_ns});
}

static uint32_t counter_id(const struct gs_perfetto *perfetto, const struct gs_counter_track *track)
{
    return (uint32_t)(perfetto->sequence + track->id);
}

static void put_unit(struct gs_buffer *out, const struct gs_text *unit)
{
    static const struct {
        const char *name;
        pf_Counter_Unit unit;
        bool per_second;
    } units[] = {
        {"percent", pf_Counter_Unit_PERCENT, false}, {"nanoseconds", pf_Counter_Unit_NANOSECOND, false},
        {"bytes", pf_Counter_Unit_BYTE, false},      {"bytes_per_second", pf_Counter_Unit_BYTE, true},
        {"kelvin", pf_Counter_Unit_KELVIN, false},   {"watts", pf_Counter_Unit_WATT, false},
        {"volts", pf_Counter_Unit_VOLT, false},      {"amps", pf_Counter_Unit_AMPERE, false},
        {"hertz", pf_Counter_Unit_HERTZ, false}};
    for (size_t i = 0; i < GS_COUNT(units); i++) {
        if (!gs_text_is(unit, units[i].name))
            continue;
        gs_pb_number(out, pf_Counter_numerator_units_tag, units[i].unit);
        if (units[i].per_second)
            gs_pb_number(out, pf_Counter_denominator_units_tag, pf_Counter_Unit_SECOND);
    }
}

/* The viewer's panel for a kernel lists the counters of the compute group. */
static void draw_counter_track(struct gs_timeline *timeline, const struct gs_counter_track *track)
{
    struct gs_perfetto *perfetto = (struct gs_perfetto *)timeline;
    struct gs_buffer *out = &timeline->encoder.bytes;
    struct gs_packet_frame frame =
        gs_perfetto_open(perfetto, pf_Packet_gpu_counter_event_tag, &track->first_ns);
    gs_pb_number(out, pf_CounterEvent_gpu_id_tag, track->device->index);
    size_t list = gs_pb_open(out, pf_CounterEvent_counter_descriptor_tag);
    size_t start = gs_pb_open(out, pf_CounterList_specs_tag);
    gs_pb_number(out, pf_Counter_counter_id_tag, counter_id(perfetto, track));
    gs_pb_text(out, pf_Counter_name_tag, track->title);
    gs_pb_text(out, pf_Counter_description_tag, track->description);
    put_unit(out, track->unit);
    gs_pb_number(out, pf_Counter_groups_tag, pf_Counter_Group_COMPUTE);
    gs_pb_close(out, start);
    gs_pb_close(out, list);
    gs_perfetto_close(perfetto, frame);
}

static void put_reading(struct gs_perfetto *perfetto, const struct gs_counter_track *track,
                        struct gs_value value)
{
    struct gs_buffer *out = &perfetto->timeline.encoder.bytes;
    size_t start = gs_pb_open(out, pf_CounterEvent_counters_tag);
    gs_pb_number(out, pf_Reading_counter_id_tag, counter_id(perfetto, track));
    if (value.type == GS_VALUE_DOUBLE)
        gs_pb_double(out, pf_Reading_double_value_tag, value.as_double);
    else
        gs_pb_number(out, pf_Reading_int_value_tag, value.as_unsigned);
    gs_pb_close(out, start);
}

/* A GPU counter's sample covers the time since the one before, so the value goes at the end, and a 0 at the
 * start covers any gap. */
static void draw_readings(struct gs_timeline *timeline, uint64_t start_ns, uint64_t end_ns,
                          const struct gs_reading *readings, size_t count)
{
    struct gs_perfetto *perfetto = (struct gs_perfetto *)timeline;
    for (int at_end = 0; at_end < 2; at_end++) {
        struct gs_packet_frame frame =
            gs_perfetto_open(perfetto, pf_Packet_gpu_counter_event_tag, at_end ? &end_ns : &start_ns);
        gs_pb_number(&timeline->encoder.bytes, pf_CounterEvent_gpu_id_tag, readings->track->device->index);
        for (size_t i = 0; i < count; i++) {
            if (at_end || !readings[i].last_end_ns || readings[i].last_end_ns < start_ns)
                put_reading(perfetto, readings[i].track, at_end ? readings[i].value : (struct gs_value){0});
        }
        gs_perfetto_close(perfetto, frame);
    }
}

static void begin(struct gs_encoder *encoder)
{
    static const struct gs_canvas canvas = {draw_process,     draw_thread,        draw_track,
                                            draw_device,      gs_perfetto_object, draw_whole_mark,
                                            gs_perfetto_work, draw_counter_track, draw_readings};
    ((struct gs_timeline *)encoder)->canvas = &canvas;
}

static void empty(struct gs_encoder *encoder)
{
    start_sequence((struct gs_perfetto *)encoder, &(struct gs_process){0});
}

static void release(struct gs_encoder *encoder)
{
    struct gs_perfetto *perfetto = (struct gs_perfetto *)encoder;
    gs_id_map_free(&perfetto->names);
    gs_id_map_free(&perfetto->contexts);
    gs_id_map_free(&perfetto->handles);
    gs_timeline_release(encoder);
}

const struct gs_format gs_format_perfetto = {".pftrace",
                                             sizeof(struct gs_perfetto),
                                             gs_timeline_encode,
                                             .release = release,
                                             .empty = empty,
                                             .begin = begin,
                                             .finish = gs_timeline_finish,
                                             .retract = gs_timeline_retract};
