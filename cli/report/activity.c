#include "cli/report/activity.h"

#include <stdlib.h>

/* The large sets of spans share a budget, within these bounds for each. */
#define SPAN_BUDGET ((size_t)512 * 1024)
#define MOST_SPANS 16384
#define FEWEST_SPANS 256

#define AMBIGUOUS 1

/* Keeps the keys of different things apart in the one map. */
enum space {
    PROCESS,
    QUEUE,
    QUEUE_NAME,
    KERNEL,
    CODE_NAME,
    FRAMES,
    HOST
};

static uint64_t key_of(const struct gs_activity *activity, enum space space, uint64_t a)
{
    return gs_mix((uintptr_t)activity->process + space, a);
}

/* The thing with this key. A new one is zeroed, joins the list and sets `is_new`. NULL when out of memory. */
static inline void *find(struct gs_activity *activity, uint64_t key, struct gs_buffer *list, size_t size,
                         bool *is_new)
{
    uint64_t *known = gs_id_map_at(&activity->known, key);
    *is_new = false;
    if (known && *known)
        return (void *)(uintptr_t)*known;
    void *thing = known ? calloc(1, size) : NULL;
    if (!thing || !gs_buffer_append(list, &thing, sizeof thing)) {
        free(thing);
        activity->failed = true;
        return NULL;
    }
    *known = (uintptr_t)thing;
    *is_new = true;
    return thing;
}

static struct gs_process_use *find_process(struct gs_activity *activity, uint64_t id, bool *is_new)
{
    return find(activity, gs_mix(PROCESS, id), &activity->processes, sizeof(struct gs_process_use), is_new);
}

/* `frame_on` is listed last, and by itself only numbers the frames. */
static bool leaves_work_out(const struct gs_text *selection)
{
    static const char harmless[] = "frame_on=";
    return selection && (selection->length < strlen(harmless) ||
                         memcmp(selection->bytes, harmless, strlen(harmless)) != 0);
}

static void enter_process(struct gs_activity *activity, const struct gs_process *about)
{
    bool is_new;
    struct gs_process_use *process = activity->process = find_process(activity, about->id, &is_new);
    activity->queue = NULL;
    activity->has_holes |= leaves_work_out(about->selection);
    if (!is_new)
        return;
    process->about = *about;
    process->start_ns = UINT64_MAX;
    activity->failed |= !gs_record_keep(GS_PROCESS, &process->about);
}

static struct gs_queue_use *find_queue(struct gs_activity *activity, uint64_t number)
{
    bool is_new;
    struct gs_queue_use *queue =
        find(activity, key_of(activity, QUEUE, number), &activity->process->queues, sizeof *queue, &is_new);
    if (is_new)
        *queue = (struct gs_queue_use){activity->process, .queue = number, .start_ns = UINT64_MAX};
    return queue;
}

static void describe_queue(struct gs_activity *activity, const struct gs_queue *about)
{
    struct gs_queue_use *queue = find_queue(activity, about->queue);
    if (!queue)
        return;
    queue->device = about->device;
    queue->handle = about->handle;
    queue->api = gs_text_keep(about->api, &activity->failed);
    queue->name = gs_text_keep(about->name, &activity->failed);
}

static void name_object(struct gs_activity *activity, const struct gs_object *object)
{
    if (!gs_text_is(object->object_type, "queue"))
        return;
    uint64_t *name = gs_id_map_at(&activity->known, key_of(activity, QUEUE_NAME, object->handle));
    activity->failed |= !name;
    if (name)
        *name = (uintptr_t)gs_text_keep(object->name, &activity->failed);
}

static void add_span(struct gs_activity *activity, struct gs_spans *spans, const struct gs_span *span)
{
    if (!spans->is_large && spans->list.length >= FEWEST_SPANS / 2 * sizeof *span) {
        spans->is_large = true;
        size_t share = SPAN_BUDGET / ++activity->large_sets;
        activity->span_limit = GS_MAX(GS_MIN(share, MOST_SPANS), FEWEST_SPANS);
    }
    gs_spans_add(spans, span, activity->span_limit);
}

static void add_host_call(struct gs_activity *activity, const struct gs_host *call)
{
    bool is_new;
    uint64_t key = key_of(activity, HOST, gs_mix(gs_text_hash(call->call), gs_text_hash(call->name)));
    struct gs_host_use *host = find(activity, key, &activity->process->hosts, sizeof *host, &is_new);
    if (is_new)
        *host = (struct gs_host_use){gs_text_keep(call->call, &activity->failed),
                                     gs_text_keep(call->name, &activity->failed),
                                     .code_key = gs_text_hash(call->code_hash)};
    if (!host || call->end_ns < call->start_ns)
        return;
    activity->process->start_ns = GS_MIN(activity->process->start_ns, call->start_ns);
    add_span(activity, &host->spans,
             &(struct gs_span){call->start_ns, call->end_ns, .covered_ns = call->end_ns - call->start_ns});
}

/* A pipeline often gets its good name only after it was made. Code that runs under two names keeps neither.
 */
static void note_code_name(struct gs_activity *activity, const struct gs_command *command,
                           const struct gs_text *name)
{
    uint64_t *known =
        gs_id_map_at(&activity->known, key_of(activity, CODE_NAME, gs_text_hash(command->code_hash)));
    if (known && name)
        *known = !*known || *known == (uintptr_t)name ? (uintptr_t)name : AMBIGUOUS;
}

static void name_host_use(struct gs_activity *activity, struct gs_host_use *host)
{
    const uint64_t *name = gs_id_map_at(&activity->known, key_of(activity, CODE_NAME, host->code_key));
    if (host->code_key && name && *name > AMBIGUOUS)
        host->name = (const struct gs_text *)(uintptr_t)*name;
}

static struct gs_kernel_use *add_to_kernel(struct gs_activity *activity, const struct gs_command *command)
{
    bool is_new;
    const struct gs_text *name = gs_command_name(command);
    uint64_t key = key_of(activity, KERNEL, gs_text_hash(name) + 3 * gs_text_hash(command->variant));
    struct gs_kernel_use *kernel = find(activity, key, &activity->process->kernels, sizeof *kernel, &is_new);
    if (is_new)
        *kernel = (struct gs_kernel_use){activity->process, gs_text_keep(name, &activity->failed),
                                         gs_text_keep(command->variant, &activity->failed),
                                         .first_run.start_ns = UINT64_MAX};
    if (is_new)
        note_code_name(activity, command, kernel->name);
    if (!kernel || !gs_is_counted(command))
        return kernel;
    kernel->total_ns += command->duration_ns;
    gs_first_run_add(&kernel->first_run, command);
    return kernel;
}

static void close_submission(struct gs_activity *activity, struct gs_queue_use *queue)
{
    if (!queue->submission.is_open || queue->submission.start_ns < queue->submission.submit_ns)
        return;
    uint64_t latency_ns = queue->submission.start_ns - queue->submission.submit_ns;
    bool added =
        gs_histogram_add(&queue->latency, latency_ns) && gs_histogram_add(&activity->latency, latency_ns);
    if (added && queue->submission.found_idle)
        added = gs_histogram_add(&queue->idle_latency, latency_ns) &&
                gs_histogram_add(&activity->idle_latency, latency_ns);
    activity->failed |= !added;
}

static void add_to_submission(struct gs_activity *activity, struct gs_queue_use *queue,
                              const struct gs_command *command)
{
    if (queue->submission.is_open && queue->submission.number == command->submit) {
        queue->submission.start_ns = GS_MIN(queue->submission.start_ns, command->start_ns);
        return;
    }
    close_submission(activity, queue);
    queue->submission.is_open = true;
    queue->submission.number = command->submit;
    queue->submission.submit_ns = command->submit_ns;
    queue->submission.start_ns = command->start_ns;
    queue->submission.found_idle = command->submit_ns >= queue->end_ns;
}

static void close_tiny_run(struct gs_activity *activity, struct gs_tiny_run *run)
{
    if (run->dispatches >= GS_TINY_RUN_DISPATCHES) {
        struct gs_tiny_run *longest = &activity->tiny_runs.longest;
        activity->tiny_runs.count++;
        activity->tiny_runs.dispatches += run->dispatches;
        activity->tiny_runs.total_ns += run->end_ns - run->start_ns;
        activity->tiny_runs.busy_ns += run->busy_ns;
        if (!longest->dispatches || run->end_ns - run->start_ns > longest->end_ns - longest->start_ns)
            *longest = *run;
    }
    run->dispatches = 0;
}

/* Tiny commands of other kinds neither join a run nor end it. */
static void add_to_tiny_run(struct gs_activity *activity, struct gs_tiny_run *run,
                            const struct gs_command *command, const struct gs_span *span)
{
    bool is_tiny = command->duration_ns < GS_TINY_DISPATCH_NS;
    if (run->dispatches && (!is_tiny || span->start_ns > run->end_ns + GS_TINY_RUN_PAUSE_NS))
        close_tiny_run(activity, run);
    if (!is_tiny || command->kind != GS_KIND_DISPATCH)
        return;
    if (!run->dispatches)
        *run = (struct gs_tiny_run){0, span->start_ns, span->start_ns, 0, span->owner};
    run->dispatches++;
    run->busy_ns += span->end_ns - GS_MIN(GS_MAX(span->start_ns, run->end_ns), span->end_ns);
    run->end_ns = GS_MAX(run->end_ns, span->end_ns);
}

static void add_busy_time(struct gs_activity *activity, struct gs_queue_use *queue,
                          const struct gs_span *span)
{
    struct gs_process_use *process = activity->process;
    if (!process->busy) {
        process->busy = &queue->busy;
    } else if (process->busy != &queue->busy && process->busy != &process->several) {
        const struct gs_buffer *so_far = &process->busy->list;
        process->several = *process->busy;
        process->several.list = (struct gs_buffer){0};
        process->several.is_large = false;
        gs_buffer_append(&process->several.list, so_far->bytes, so_far->length);
        process->busy = &process->several;
    }
    if (process->busy == &process->several)
        add_span(activity, &process->several, span);
    add_span(activity, &queue->busy, span);
    queue->start_ns = GS_MIN(queue->start_ns, span->start_ns);
    queue->end_ns = GS_MAX(queue->end_ns, span->end_ns);
    process->start_ns = GS_MIN(process->start_ns, GS_MIN(span->submit_ns, span->start_ns));
}

static void add_to_totals(struct gs_activity *activity, const struct gs_command *command)
{
    activity->device_ns += command->duration_ns;
    activity->process->device_ns += command->duration_ns;
    if (command->kind != GS_KIND_COPY && command->kind != GS_KIND_FILL && command->kind != GS_KIND_MAP)
        return;
    activity->transfers.commands++;
    activity->transfers.total_ns += command->duration_ns;
    /* Mapping often moves nothing, whatever its size. */
    if (command->flags & GS_HAS_BYTES && command->kind != GS_KIND_MAP) {
        activity->transfers.bytes += command->bytes;
        activity->transfers.sized_ns += command->duration_ns;
    }
}

/* A render pass keeps its queue busy outside its draws too. */
static void add_command(struct gs_activity *activity, const struct gs_command *command)
{
    if (!activity->queue || activity->queue->queue != command->queue)
        activity->queue = find_queue(activity, command->queue);
    struct gs_queue_use *queue = activity->queue;
    bool counted = gs_is_counted(command);
    if (!queue || !gs_is_counted_or_pass(command))
        return;
    queue->commands += counted;
    activity->process->commands += counted;
    activity->has_holes |= counted && command->unmeasured;
    if (command->unmeasured)
        return;
    uint64_t end_ns = GS_MAX(command->end_ns, command->start_ns);
    struct gs_span span = {command->start_ns, end_ns, end_ns - command->start_ns, command->submit_ns,
                           add_to_kernel(activity, command)};
    add_to_submission(activity, queue, command);
    add_busy_time(activity, queue, &span);
    if (counted) {
        add_to_tiny_run(activity, &queue->run, command, &span);
        add_to_totals(activity, command);
    }
}

static struct gs_frame_use *find_frame_use(struct gs_activity *activity, const struct gs_frame *frame)
{
    bool is_new;
    struct gs_process_use *process = find_process(activity, frame->process_id, &is_new);
    if (!process)
        return NULL;
    /* The first chosen frame begins before its commands. */
    process->start_ns = GS_MIN(process->start_ns, frame->start_ns);
    struct gs_frame_use first = {process, .device = frame->device};
    uint64_t *number = gs_id_map_at(&activity->known, gs_mix((uintptr_t)process + FRAMES, frame->device));
    if (number && !*number && gs_buffer_append(&activity->frame_uses, &first, sizeof first))
        *number = GS_ITEM_COUNT(&activity->frame_uses, struct gs_frame_use);
    activity->failed |= !number;
    return number && *number ? &GS_ITEMS(&activity->frame_uses, struct gs_frame_use)[*number - 1] : NULL;
}

static void take_frame(void *context, const struct gs_frame *frame)
{
    struct gs_activity *activity = context;
    struct gs_frame_use *use = find_frame_use(activity, frame);
    if (!use)
        return;
    uint64_t time_ns = frame->end_ns - frame->start_ns;
    activity->failed |=
        !gs_histogram_add(&use->times, time_ns) || !gs_histogram_add(&use->device_times, frame->device_ns);
    for (size_t place = GS_WORST_FRAMES; place--;) {
        struct gs_frame *rival = &use->worst[place];
        if (rival->commands && rival->end_ns - rival->start_ns >= time_ns)
            break;
        if (place + 1 < GS_WORST_FRAMES)
            rival[1] = *rival;
        *rival = *frame;
    }
}

static void write_record(struct gs_sink *sink, enum gs_type type, const void *record)
{
    struct gs_activity *activity = GS_CONTAINER(sink, struct gs_activity, sink);
    if (type == GS_PROCESS)
        enter_process(activity, record);
    if (!activity->process)
        return;
    if (type == GS_COMMAND)
        add_command(activity, record);
    else if (type == GS_HOST)
        add_host_call(activity, record);
    else if (type == GS_QUEUE)
        describe_queue(activity, record);
    else if (type == GS_OBJECT)
        name_object(activity, record);
    else if (type == GS_LOSS)
        activity->has_holes = true;
}

void gs_activity_init(struct gs_activity *activity)
{
    *activity = (struct gs_activity){.sink = {write_record}, .span_limit = MOST_SPANS};
    gs_frames_init(&activity->frames, take_frame, activity);
}

/* Returns what they cover. */
static uint64_t settle(struct gs_activity *activity, struct gs_spans *spans)
{
    gs_spans_settle(spans, SIZE_MAX);
    activity->failed |= spans->list.failed;
    return gs_spans_cover(spans, 0, UINT64_MAX);
}

static void finish_queue(struct gs_activity *activity, struct gs_queue_use *queue)
{
    close_submission(activity, queue);
    close_tiny_run(activity, &queue->run);
    queue->start_ns = GS_MIN(queue->start_ns, queue->end_ns);
    queue->busy_ns = settle(activity, &queue->busy);
    activity->estimated |= queue->busy.estimated;
    const uint64_t *name = gs_id_map_at(&activity->known, key_of(activity, QUEUE_NAME, queue->handle));
    if (name && *name)
        queue->name = (const struct gs_text *)(uintptr_t)*name;
}

static uint64_t extent_of(const struct gs_spans *settled)
{
    const struct gs_span *spans = GS_ITEMS(&settled->list, struct gs_span);
    size_t count = GS_ITEM_COUNT(&settled->list, struct gs_span);
    return count ? spans[count - 1].end_ns - spans[0].start_ns : 0;
}

void gs_activity_finish(struct gs_activity *activity)
{
    gs_frames_finish(&activity->frames);
    activity->failed |= activity->frames.failed || activity->frame_uses.failed;
    GS_EACH (item, &activity->processes, struct gs_process_use *) {
        struct gs_process_use *process = activity->process = *item;
        GS_EACH (queue, &process->queues, struct gs_queue_use *)
            finish_queue(activity, *queue);
        GS_EACH (host, &process->hosts, struct gs_host_use *) {
            settle(activity, &(*host)->spans);
            name_host_use(activity, *host);
        }
        process->busy = process->busy ? process->busy : &process->several;
        process->busy_ns = settle(activity, process->busy);
        activity->estimated |= process->busy->estimated;
        activity->working_ns += extent_of(process->busy);
    }
}

static void free_process(struct gs_process_use *process)
{
    GS_EACH (queue, &process->queues, struct gs_queue_use *) {
        gs_histogram_free(&(*queue)->latency);
        gs_histogram_free(&(*queue)->idle_latency);
        gs_spans_free(&(*queue)->busy);
        free(*queue);
    }
    GS_EACH (host, &process->hosts, struct gs_host_use *) {
        gs_spans_free(&(*host)->spans);
        free(*host);
    }
    GS_EACH (kernel, &process->kernels, struct gs_kernel_use *)
        free(*kernel);
    gs_buffer_free(&process->queues);
    gs_buffer_free(&process->hosts);
    gs_buffer_free(&process->kernels);
    gs_spans_free(&process->several);
    free(process);
}

void gs_activity_free(struct gs_activity *activity)
{
    gs_frames_finish(&activity->frames);
    GS_EACH (process, &activity->processes, struct gs_process_use *)
        free_process(*process);
    GS_EACH (use, &activity->frame_uses, struct gs_frame_use) {
        gs_histogram_free(&use->times);
        gs_histogram_free(&use->device_times);
    }
    gs_buffer_free(&activity->processes);
    gs_buffer_free(&activity->frame_uses);
    gs_histogram_free(&activity->latency);
    gs_histogram_free(&activity->idle_latency);
    gs_id_map_free(&activity->known);
}
