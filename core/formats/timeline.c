/* What each record draws. */
#include "core/formats/timeline.h"

static const struct gs_text no_text = GS_TEXT("");

static const struct gs_text *or_else(const struct gs_text *text, const struct gs_text *other)
{
    return text ? text : other;
}

static void note_time(struct gs_timeline *timeline, uint64_t time_ns)
{
    timeline->process->latest_ns = GS_MAX(timeline->process->latest_ns, time_ns);
}

/* An instant where the call's length is unknown, or where its host record is the slice. */
static void draw_submission(struct gs_timeline *timeline, const struct gs_work *work)
{
    const struct gs_command *command = work->command;
    static const struct gs_text submit = GS_TEXT("submit");
    const struct gs_drawn_thread *thread = gs_timeline_thread(timeline, command->tid);
    if (!thread)
        return;
    bool is_slice = command->submit_call_ns && command->submit_call_ns < GS_SLOW_CALL_NS;
    timeline->canvas->mark(
        timeline, &(struct gs_mark){
                      is_slice ? GS_SLICE : GS_INSTANT, thread->id, command->submit_ns,
                      work->queue->is_opencl ? or_else(command->call, &submit) : &submit,
                      command->submit_ns + (is_slice ? command->submit_call_ns : 0), .flow = work,
                      .notes = {{"queue", .number = command->queue}, {"submit", .number = command->submit}}});
}

/* Records do not say where one label closed and an equal one opened. A new frame, or in Vulkan a new
 * submission, is the likely place, and cutting there never makes a label claim time that is not its own. */
static void draw_surroundings(struct gs_timeline *timeline, const struct gs_work *work)
{
    const struct gs_command *command = work->command;
    struct gs_drawn_queue *queue = work->queue;
    if (command->frame != queue->frame || (work->ends_flow && !queue->is_opencl))
        gs_nest_close(timeline, &queue->labels);
    queue->frame = command->frame;
    if (command->labels || queue->labels.levels.length)
        gs_nest_cover(timeline, &queue->labels, or_else(command->labels, &no_text), command->start_ns,
                      work->end_ns);
    if (command->flags & GS_HAS_FRAME) {
        char name[sizeof "frame " + GS_DECIMAL_ROOM] = "frame ";
        char *end = gs_put_decimal(name + strlen("frame "), command->frame);
        *end++ = '\0';
        gs_nest_cover(timeline, &queue->frames,
                      &(struct gs_text){.bytes = name, .length = (uint32_t)(end - name)}, command->start_ns,
                      work->end_ns);
    }
}

static void draw_values(struct gs_timeline *timeline, const struct gs_counter_owner *owner,
                        struct gs_counter_cursor cursor, uint64_t start_ns, uint64_t end_ns)
{
    while (gs_counter_next(&cursor))
        gs_counter_tracks_add(timeline, owner, &cursor.name, cursor.value, start_ns, end_ns);
    gs_counter_tracks_draw(timeline, start_ns, end_ns);
}

static void draw_counters(struct gs_timeline *timeline, const struct gs_work *work)
{
    const struct gs_command *command = work->command;
    draw_values(timeline, &(struct gs_counter_owner){command->device, work->queue, work->row},
                GS_COUNTERS_OF(command), command->start_ns, work->end_ns);
}

static void draw_sample(struct gs_timeline *timeline, const struct gs_sample *sample)
{
    draw_values(timeline, &(struct gs_counter_owner){.device = sample->device}, GS_COUNTERS_OF(sample),
                sample->start_ns, sample->end_ns);
}

static void draw_command(struct gs_timeline *timeline, const struct gs_command *command)
{
    struct gs_drawn_queue *queue = gs_timeline_queue(timeline, command->device, command->queue, command->api);
    if (!queue)
        return;
    const struct gs_text *name = or_else(gs_command_name(command), &no_text);
    if (command->unmeasured) {
        note_time(timeline, command->submit_ns);
        timeline->canvas->mark(timeline,
                               &(struct gs_mark){GS_INSTANT, gs_row_track(timeline, &queue->unmeasured),
                                                 command->submit_ns, name, .command = command});
        return;
    }
    struct gs_work work = {
        .command = command,
        .name = name,
        .queue = queue,
        .row = gs_is_counted(command) ? &queue->commands : &queue->containers,
        .event = ++timeline->events,
        .end_ns = GS_MAX(command->start_ns, command->end_ns),
        .ends_flow = !queue->has_submit || queue->submit != command->submit,
    };
    queue->has_submit = true;
    queue->submit = command->submit;
    note_time(timeline, work.end_ns);
    if (work.ends_flow)
        draw_submission(timeline, &work);
    timeline->canvas->work(timeline, &work);
    draw_surroundings(timeline, &work);
    if (command->counter_names)
        draw_counters(timeline, &work);
}

static void draw_host_call(struct gs_timeline *timeline, const struct gs_host *host)
{
    struct gs_drawn_thread *thread = gs_timeline_thread(timeline, host->tid);
    if (!thread)
        return;
    uint64_t end_ns = GS_MAX(host->start_ns, host->end_ns);
    note_time(timeline, end_ns);
    struct gs_mark mark = {GS_SLICE, gs_row_place(timeline, &thread->calls, host->start_ns, end_ns),
                           host->start_ns, or_else(host->call, &no_text), .end_ns = end_ns};
    struct gs_note *note = mark.notes;
    if (host->name && gs_text_hash(host->name) != gs_text_hash(host->call))
        *note++ = (struct gs_note){"name", .text = host->name};
    if (host->code_hash)
        *note = (struct gs_note){"code_hash", .text = host->code_hash};
    timeline->canvas->mark(timeline, &mark);
}

/* A loss has no time. The process carries the total, and an instant marks how far its records had come. */
static void draw_loss(struct gs_timeline *timeline, const struct gs_loss *loss)
{
    static const struct gs_text name = GS_TEXT("loss reported");
    struct gs_drawn_process *process = timeline->process;
    process->lost += loss->count;
    gs_timeline_describe_process(timeline);
    if (process->latest_ns)
        timeline->canvas->mark(
            timeline,
            &(struct gs_mark){GS_INSTANT, gs_row_track(timeline, &process->events), process->latest_ns, &name,
                              .notes = {{"count", .number = loss->count},
                                        {"reason", .text = or_else(loss->reason, &no_text)}}});
}

static void describe_device(struct gs_timeline *timeline, const struct gs_device *record)
{
    struct gs_drawn_device *device = gs_timeline_device(timeline, record->device);
    if (!device)
        return;
    device->name = gs_timeline_keep(timeline, record->name);
    if (timeline->canvas->device)
        timeline->canvas->device(timeline, device);
}

/* A queue's record and its debug name come in either order. */
struct queue_handle {
    struct gs_drawn_queue *queue;
    const struct gs_text *name;
};

static struct queue_handle *queue_handle(struct gs_timeline *timeline, uint64_t device, uint64_t handle)
{
    return gs_timeline_thing(timeline, GS_THING_QUEUE_HANDLE, device, handle, sizeof(struct queue_handle));
}

static void describe_queue(struct gs_timeline *timeline, const struct gs_queue *record)
{
    struct gs_drawn_queue *queue = gs_timeline_queue(timeline, record->device, record->queue, record->api);
    struct queue_handle *known = queue_handle(timeline, record->device, record->handle);
    if (!queue || !known)
        return;
    known->queue = queue;
    gs_timeline_name_queue(timeline, queue, or_else(known->name, record->name));
}

static void name_object(struct gs_timeline *timeline, const struct gs_object *object)
{
    if (!gs_text_is(object->object_type, "queue")) {
        timeline->canvas->object(timeline, object);
        return;
    }
    struct queue_handle *known = queue_handle(timeline, object->device, object->handle);
    if (!known)
        return;
    const struct gs_text *name = gs_timeline_keep(timeline, object->name);
    if (known->queue && name != known->name) {
        gs_timeline_name_queue(timeline, known->queue, name);
        known->queue->commands.stage_queue = known->queue->containers.stage_queue = 0;
    }
    known->name = name;
}

static void close_nests(struct gs_timeline *timeline)
{
    for (struct gs_drawn_queue *queue = timeline->process->queues; queue; queue = queue->next) {
        gs_nest_close(timeline, &queue->labels);
        gs_nest_close(timeline, &queue->frames);
    }
}

void gs_timeline_encode(struct gs_encoder *encoder, enum gs_type type, const void *record)
{
    struct gs_timeline *timeline = (struct gs_timeline *)encoder;
    if (type == GS_PROCESS)
        gs_timeline_enter_process(timeline, record);
    if (!timeline->process || encoder->bytes.failed)
        return;
    if (type == GS_COMMAND)
        draw_command(timeline, record);
    else if (type == GS_HOST)
        draw_host_call(timeline, record);
    else if (type == GS_DEVICE)
        describe_device(timeline, record);
    else if (type == GS_QUEUE)
        describe_queue(timeline, record);
    else if (type == GS_OBJECT)
        name_object(timeline, record);
    else if (type == GS_COUNTER)
        gs_counter_tracks_describe(timeline, record);
    else if (type == GS_SAMPLE)
        draw_sample(timeline, record);
    else if (type == GS_LOSS)
        draw_loss(timeline, record);
}

void gs_timeline_finish(struct gs_encoder *encoder)
{
    struct gs_timeline *timeline = (struct gs_timeline *)encoder;
    for (timeline->process = timeline->processes; timeline->process;
         timeline->process = timeline->process->next)
        close_nests(timeline);
}

/* Those bytes may have described the track for losses, or begun the slices that are open. So the next loss
 * gets a new track, and the slices get no end. */
void gs_timeline_retract(struct gs_encoder *encoder, uint64_t losses)
{
    struct gs_timeline *timeline = (struct gs_timeline *)encoder;
    timeline->process = timeline->processes;
    if (!timeline->process)
        return;
    timeline->process->lost -= GS_MIN(losses, timeline->process->lost);
    gs_row_free(&timeline->process->events);
    for (struct gs_drawn_queue *queue = timeline->process->queues; queue; queue = queue->next) {
        gs_buffer_clear(&queue->labels.levels);
        gs_buffer_clear(&queue->frames.levels);
    }
}
