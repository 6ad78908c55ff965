#include "cli/top/live.h"

#include <math.h>
#include <stdlib.h>

#include "core/output.h"

/* Keeps the keys of different things apart in the one map. */
enum space {
    PROCESS,
    DEVICE_NAME,
    QUEUE,
    QUEUE_NAME,
    KERNEL,
    COUNTER,
    UNIT
};

static uint64_t *known_at(struct gs_live *live, enum space space, uint64_t key)
{
    uint64_t *value = gs_id_map_at(&live->known, gs_mix(space, key));
    live->failed |= !value;
    return value;
}

/* A new one is zeroed, and joins the list. NULL when out of memory. */
static void *find(struct gs_live *live, enum space space, uint64_t key, struct gs_buffer *list, size_t size)
{
    uint64_t *place = known_at(live, space, key);
    if (!place || *place)
        return place ? (void *)(uintptr_t)*place : NULL;
    void *made = calloc(1, size);
    if (!made || !gs_buffer_append(list, &made, sizeof made)) {
        live->failed = true;
        free(made);
        return NULL;
    }
    *place = (uintptr_t)made;
    return made;
}

static void remember(struct gs_live *live, enum space space, uint64_t key, const struct gs_text *text)
{
    uint64_t *place = known_at(live, space, key);
    if (place)
        *place = (uintptr_t)gs_text_keep(text, &live->failed);
}

static const struct gs_text *recall(struct gs_live *live, enum space space, uint64_t key)
{
    const uint64_t *place = known_at(live, space, key);
    return place ? (const struct gs_text *)(uintptr_t)*place : NULL;
}

const struct gs_text *gs_live_unit(struct gs_live *live, const struct gs_text *counter)
{
    return recall(live, UNIT, gs_text_hash(counter));
}

static void enter_process(struct gs_live *live, const struct gs_process *record)
{
    uint64_t boot = gs_text_hash(record->boot_id);
    uint64_t clock = gs_mix(boot ? boot : gs_text_hash(record->host), record->shift_ns);
    if (!live->first_clock) {
        live->first_clock = clock;
        live->first_wall_offset_ns = record->wall_offset_ns;
    }
    struct gs_live_process *process = find(live, PROCESS, record->id, &live->processes, sizeof *process);
    live->process = process;
    live->queue = NULL;
    if (!process)
        return;
    process->id = record->id;
    process->pid = record->pid;
    process->shift_ns =
        GS_LIVE_EPOCH_NS +
        (clock == live->first_clock ? 0 : record->wall_offset_ns - live->first_wall_offset_ns);
    process->boot_shift_ns = record->boot_offset_ns - process->shift_ns;
    process->is_local = boot && boot == live->own_boot && !record->shift_ns;
    live->is_local &= process->is_local;
}

static void end_process(struct gs_live_process *process)
{
    process->ended = true;
    GS_EACH (queue, &process->queues, struct gs_live_queue *)
        gs_live_queue_retire(*queue);
}

static struct gs_window place_on_timeline(struct gs_live *live, uint64_t start_ns, uint64_t end_ns)
{
    struct gs_window time = {start_ns + live->process->shift_ns, end_ns + live->process->shift_ns};
    time.end_ns = GS_MAX(time.start_ns, time.end_ns);
    live->last_ns = GS_MAX(live->last_ns, time.end_ns);
    live->process->last_ns = GS_MAX(live->process->last_ns, time.end_ns);
    return time;
}

static struct gs_live_queue *find_queue(struct gs_live *live, uint64_t device, uint64_t number)
{
    struct gs_live_queue *queue = live->queue;
    if (queue && queue->device == device && queue->number == number)
        return queue;
    uint64_t device_key = gs_mix(live->process->id, device);
    size_t before = live->queues.length;
    queue = find(live, QUEUE, gs_mix(device_key, number), &live->queues, sizeof *queue);
    if (queue && live->queues.length > before) {
        *queue = (struct gs_live_queue){live->process->pid, device, number,
                                        .device_name = recall(live, DEVICE_NAME, device_key)};
        live->failed |= !gs_buffer_append(&live->process->queues, &queue, sizeof queue);
    }
    return live->queue = queue;
}

static void describe_queue(struct gs_live *live, const struct gs_queue *record)
{
    struct gs_live_queue *queue = find_queue(live, record->device, record->queue);
    if (!queue)
        return;
    queue->name = gs_text_keep(record->name, &live->failed);
    queue->name_key = gs_mix(live->process->id, record->handle);
}

const struct gs_text *gs_live_queue_name(struct gs_live *live, const struct gs_live_queue *queue)
{
    const struct gs_text *given = recall(live, QUEUE_NAME, queue->name_key);
    return given ? given : queue->name;
}

/* `owner` tells apart counters of one name. NULL for a value that is no number. */
static struct gs_live_counter *add_value(struct gs_live *live, uint64_t owner,
                                         const struct gs_counter_cursor *cursor, struct gs_window time)
{
    double amount = gs_value_to_double(cursor->value), length_ns = (double)(time.end_ns - time.start_ns);
    bool is_level = cursor->value.total == GS_TOTAL_MEAN_OVER_TIME;
    uint64_t key = gs_mix(gs_mix(owner, is_level), gs_text_hash(&cursor->name));
    struct gs_live_counter *counter =
        isfinite(amount) ? find(live, COUNTER, key, &live->counters, sizeof *counter) : NULL;
    if (!counter)
        return NULL;
    if (!counter->name)
        counter->name = gs_text_keep(&cursor->name, &live->failed);
    counter->is_level = is_level;
    amount *= is_level ? length_ns : 1;
    counter->total += amount;
    counter->total_ns += length_ns;
    gs_meter_add(&counter->amount, time.start_ns, time.end_ns, amount);
    gs_meter_add(&counter->time_ns, time.start_ns, time.end_ns, length_ns);
    return counter;
}

static void add_sample(struct gs_live *live, const struct gs_sample *sample)
{
    struct gs_window time = place_on_timeline(live, sample->start_ns, sample->end_ns);
    uint64_t owner = gs_mix(gs_mix(live->process->id, sample->device), gs_text_hash(sample->source));
    for (struct gs_counter_cursor cursor = GS_COUNTERS_OF(sample); gs_counter_next(&cursor);) {
        struct gs_live_counter *counter = add_value(live, owner, &cursor, time);
        if (!counter)
            continue;
        if (!counter->source)
            counter->source = gs_text_keep(sample->source, &live->failed);
        counter->pid = live->process->pid;
        counter->device = sample->device;
        gs_pace_note(&counter->pace, time.start_ns, time.end_ns);
    }
}

static void add_kernel(struct gs_live *live, const struct gs_command *command, struct gs_window time)
{
    const struct gs_row *row = gs_stats_row_of(&live->stats, command);
    struct gs_live_kernel *kernel =
        row ? find(live, KERNEL, (uintptr_t)row, &live->kernels, sizeof *kernel) : NULL;
    if (!kernel)
        return;
    kernel->row = row;
    kernel->queue = live->queue;
    gs_meter_add(&kernel->commands, time.start_ns, time.end_ns, 1);
    gs_meter_add(&kernel->time_ns, time.start_ns, time.end_ns,
                 command->unmeasured ? 0 : (double)command->duration_ns);
}

static void add_command(struct gs_live *live, const struct gs_command *command)
{
    struct gs_window time = command->unmeasured
                                ? place_on_timeline(live, command->submit_ns, command->submit_ns)
                                : place_on_timeline(live, command->start_ns, command->end_ns);
    struct gs_live_queue *queue = find_queue(live, command->device, command->queue);
    if (!queue)
        return;
    live->first_ns = live->first_ns ? GS_MIN(live->first_ns, time.start_ns) : time.start_ns;
    live->last_command_ns = GS_MAX(live->last_command_ns, time.end_ns);
    gs_live_queue_add(queue, command, time);
    if (gs_is_counted(command))
        add_kernel(live, command, time);
    for (struct gs_counter_cursor cursor = GS_COUNTERS_OF(command);
         cursor.names && gs_counter_next(&cursor);) {
        struct gs_live_counter *counter = add_value(live, 0, &cursor, time);
        if (counter)
            counter->queue = queue;
    }
}

/* Counters by kernel would be most of the cost, and are not shown. */
static void pass_to_stats(struct gs_live *live, enum gs_type type, const void *record)
{
    struct gs_command bare;
    if (type == GS_COMMAND && ((const struct gs_command *)record)->counter_names) {
        bare = *(const struct gs_command *)record;
        bare.counter_names = bare.counter_values = NULL;
        record = &bare;
    }
    if (type != GS_SAMPLE)
        live->stats.sink.write(&live->stats.sink, type, record);
}

static void write_record(struct gs_sink *sink, enum gs_type type, const void *record)
{
    struct gs_live *live = GS_CONTAINER(sink, struct gs_live, sink);
    const union gs_record *as = record;
    pass_to_stats(live, type, record);
    if (type == GS_PROCESS)
        enter_process(live, &as->process);
    if (!live->process)
        return;
    if (type == GS_COMMAND)
        add_command(live, &as->command);
    else if (type == GS_SAMPLE)
        add_sample(live, &as->sample);
    else if (type == GS_DEVICE)
        remember(live, DEVICE_NAME, gs_mix(live->process->id, as->device.device), as->device.name);
    else if (type == GS_QUEUE)
        describe_queue(live, &as->queue);
    else if (type == GS_OBJECT && gs_text_is(as->object.object_type, "queue"))
        remember(live, QUEUE_NAME, gs_mix(live->process->id, as->object.handle), as->object.name);
    else if (type == GS_COUNTER)
        remember(live, UNIT, gs_text_hash(as->counter_record.name), as->counter_record.unit);
    else if (type == GS_END)
        end_process(live->process);
}

void gs_live_init(struct gs_live *live)
{
    *live = (struct gs_live){
        {write_record}, .is_local = true, .own_boot = gs_text_hash(gs_process_describe().boot_id)};
    gs_stats_init(&live->stats);
}

static void free_all(struct gs_buffer *list)
{
    GS_EACH (item, list, void *)
        free(*item);
    gs_buffer_free(list);
}

void gs_live_free(struct gs_live *live)
{
    GS_EACH (process, &live->processes, struct gs_live_process *)
        gs_buffer_free(&(*process)->queues);
    GS_EACH (queue, &live->queues, struct gs_live_queue *)
        gs_spans_free(&(*queue)->spans);
    free_all(&live->processes);
    free_all(&live->kernels);
    free_all(&live->queues);
    free_all(&live->counters);
    gs_id_map_free(&live->known);
    gs_stats_free(&live->stats);
}
