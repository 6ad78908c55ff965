/* The processes, threads, devices and queues of a timeline: their identities, numbers and titles. */
#include <inttypes.h>
#include <stdlib.h>

#include "core/formats/timeline.h"
#include "core/hash_table.h"
#include "core/phrases.h"

uint64_t *gs_timeline_slot(struct gs_timeline *timeline, struct gs_id_map *map, uint64_t key)
{
    uint64_t *slot = gs_id_map_at(map, key);
    timeline->encoder.bytes.failed |= !slot;
    return slot;
}

void *gs_timeline_thing(struct gs_timeline *timeline, enum gs_thing kind, uint64_t a, uint64_t b, size_t size)
{
    uint64_t key[] = {kind, (uintptr_t)timeline->process, a, b};
    uint64_t *slot = gs_timeline_slot(timeline, &timeline->things, gs_hash(key, sizeof key));
    if (!slot || *slot)
        return slot ? (void *)(uintptr_t)*slot : NULL;
    void *thing = calloc(1, size);
    if (!thing || !gs_buffer_append(&timeline->addresses, &thing, sizeof thing)) {
        free(thing);
        timeline->encoder.bytes.failed = true;
        return NULL;
    }
    *slot = (uintptr_t)thing;
    return thing;
}

const struct gs_text *gs_timeline_keep(struct gs_timeline *timeline, const struct gs_text *text)
{
    return text && text->length ? gs_text_keep(text, &timeline->encoder.bytes.failed) : NULL;
}

const struct gs_text *gs_timeline_keep_scratch(struct gs_timeline *timeline)
{
    static const struct gs_text empty = GS_TEXT("");
    struct gs_text text = gs_text_in(&timeline->scratch, &timeline->encoder.bytes);
    const struct gs_text *kept = gs_timeline_keep(timeline, &text);
    return kept ? kept : &empty;
}

uint64_t gs_timeline_spare_id(struct gs_timeline *timeline)
{
    return GS_FIRST_SPARE_ID + timeline->spare_ids++;
}

/* Viewers take equal pids or tids for the same thing, so only the first process to use a number keeps it. */
static uint64_t shown_id(struct gs_timeline *timeline, uint64_t number)
{
    uint64_t *id = gs_timeline_thing(timeline, GS_THING_ID, number, 0, sizeof *id);
    if (!id || *id)
        return id ? *id : number;
    uint64_t *taken =
        number && number < GS_FIRST_SPARE_ID ? gs_timeline_slot(timeline, &timeline->owners, number) : NULL;
    *id = taken && !(*taken)++ ? number : gs_timeline_spare_id(timeline);
    return *id;
}

static void add_part(struct gs_buffer *title, const char *lead, const struct gs_text *text)
{
    if (!text)
        return;
    gs_buffer_puts(title, lead);
    gs_buffer_append(title, text->bytes, text->length);
}

static void title_process(struct gs_timeline *timeline, struct gs_drawn_process *process)
{
    static const struct gs_text nameless = GS_TEXT("process");
    const struct gs_process *record = &process->record;
    struct gs_buffer *title = &timeline->scratch;
    gs_buffer_clear(title);
    add_part(title, "", record->program ? record->program : &nameless);
    add_part(title, " rank ", record->rank);
    if (record->host != timeline->first_process->record.host)
        add_part(title, " on ", record->host);
    if (process->id != record->pid)
        gs_buffer_printf(title, " (pid %" PRIu64 ")", record->pid);
    process->title = gs_timeline_keep_scratch(timeline);
}

void gs_timeline_describe_process(struct gs_timeline *timeline)
{
    const struct gs_drawn_process *process = timeline->process;
    struct gs_buffer *remark = &timeline->scratch;
    gs_buffer_clear(remark);
    if (process->lost)
        gs_buffer_printf(remark, "%" PRIu64 " record%s lost", process->lost, gs_plural(process->lost));
    add_part(remark, process->lost ? "; only " : "only ", process->record.selection);
    struct gs_text text = gs_text_in(remark, &timeline->encoder.bytes);
    timeline->canvas->process(timeline, &text);
}

void gs_timeline_enter_process(struct gs_timeline *timeline, const struct gs_process *record)
{
    timeline->process = NULL;
    struct gs_drawn_process *process =
        gs_timeline_thing(timeline, GS_THING_PROCESS, record->id, record->pid, sizeof *process);
    timeline->process = process;
    if (!process || process->title)
        return;
    LL_PREPEND(timeline->processes, process);
    if (!timeline->first_process)
        timeline->first_process = process;
    process->record = *record;
    timeline->encoder.bytes.failed |= !gs_record_keep(GS_PROCESS, &process->record);
    process->id = shown_id(timeline, record->pid);
    process->events.suffix = "events";
    title_process(timeline, process);
    gs_timeline_describe_process(timeline);
}

struct gs_drawn_thread *gs_timeline_thread(struct gs_timeline *timeline, uint64_t tid)
{
    struct gs_drawn_process *process = timeline->process;
    struct gs_drawn_thread *thread = process->last_thread;
    if (thread && thread->tid == tid)
        return thread;
    thread = process->last_thread = gs_timeline_thing(timeline, GS_THING_THREAD, tid, 0, sizeof *thread);
    if (!thread || thread->id)
        return thread;
    LL_PREPEND(process->threads, thread);
    thread->tid = tid;
    thread->id = shown_id(timeline, tid);
    gs_buffer_clear(&timeline->scratch);
    gs_buffer_printf(&timeline->scratch, "thread %" PRIu64, tid);
    thread->title = gs_timeline_keep_scratch(timeline);
    thread->calls = (struct gs_row){.suffix = " overlapping calls", .title = &thread->title};
    gs_row_adopt(timeline, &thread->calls, thread->id);
    timeline->canvas->thread(timeline, thread);
    return thread;
}

struct gs_drawn_device *gs_timeline_device(struct gs_timeline *timeline, uint64_t number)
{
    struct gs_drawn_device *device = gs_timeline_thing(timeline, GS_THING_DEVICE, number, 0, sizeof *device);
    if (device && !device->known)
        *device = (struct gs_drawn_device){.known = true, .index = timeline->devices++};
    return device;
}

static void title_queue(struct gs_timeline *timeline, struct gs_drawn_queue *queue)
{
    struct gs_buffer *title = &timeline->scratch;
    gs_buffer_clear(title);
    gs_buffer_puts(title, queue->is_opencl ? "OpenCL" : "Vulkan");
    gs_buffer_printf(title, " queue %" PRIu64, queue->number);
    add_part(title, ": ", queue->name);
    queue->title = gs_timeline_keep_scratch(timeline);
    struct gs_row *rows[] = {&queue->commands, &queue->containers, &queue->unmeasured, &queue->labels.row,
                             &queue->frames.row};
    static const char *const suffixes[] = {"", " (passes and batches)", " (unmeasured, at submission)",
                                           " (labels)", " (frames)"};
    for (size_t i = 0; i < GS_COUNT(rows); i++) {
        rows[i]->title = &queue->title;
        rows[i]->suffix = suffixes[i];
        gs_row_retitle(timeline, rows[i]);
    }
}

void gs_timeline_name_queue(struct gs_timeline *timeline, struct gs_drawn_queue *queue,
                            const struct gs_text *name)
{
    name = gs_timeline_keep(timeline, name);
    if (name == queue->name)
        return;
    queue->name = name;
    title_queue(timeline, queue);
}

struct gs_drawn_queue *gs_timeline_queue(struct gs_timeline *timeline, uint64_t device, uint64_t number,
                                         const struct gs_text *api)
{
    struct gs_drawn_process *process = timeline->process;
    struct gs_drawn_queue *queue = process->last_queue;
    if (queue && queue->number == number && queue->device_number == device)
        return queue;
    queue = gs_timeline_thing(timeline, GS_THING_QUEUE, device, number, sizeof *queue);
    if (queue && !queue->device) {
        queue->device = gs_timeline_device(timeline, device);
        if (!queue->device)
            return NULL;
        LL_PREPEND(process->queues, queue);
        queue->device_number = device;
        queue->number = number;
        queue->is_opencl = gs_text_is(api, gs_api_opencl.bytes);
        title_queue(timeline, queue);
    }
    process->last_queue = queue;
    return queue;
}

void gs_timeline_release(struct gs_encoder *encoder)
{
    struct gs_timeline *timeline = (struct gs_timeline *)encoder;
    for (struct gs_drawn_process *process = timeline->processes; process; process = process->next) {
        for (struct gs_drawn_queue *queue = process->queues; queue; queue = queue->next) {
            gs_row_free(&queue->commands);
            gs_row_free(&queue->containers);
            gs_row_free(&queue->unmeasured);
            gs_nest_free(&queue->labels);
            gs_nest_free(&queue->frames);
        }
        for (struct gs_drawn_thread *thread = process->threads; thread; thread = thread->next)
            gs_row_free(&thread->calls);
        gs_row_free(&process->events);
    }
    GS_EACH (address, &timeline->addresses, void *)
        free(*address);
    gs_buffer_free(&timeline->addresses);
    gs_buffer_free(&timeline->scratch);
    gs_buffer_free(&timeline->readings);
    gs_id_map_free(&timeline->things);
    gs_id_map_free(&timeline->owners);
}
