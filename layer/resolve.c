#include "layer/resolve.h"

#include "core/io.h"
#include "layer/code.h"
#include "layer/host_reader.h"
#include "layer/queue.h"

#define REASON_TEXT(name, text) GS_TEXT(text),

const struct gs_text *reason_text(enum reason reason)
{
    static const struct gs_text texts[] = {REASONS(REASON_TEXT)};
    return reason ? &texts[reason - 1] : NULL;
}

/* One execution on its way out. */
struct resolver {
    struct queue *queue;
    const struct execution *execution;
    const struct gs_text *failure;  /* for every record, if there are no ticks to place */
    const struct gs_text *unplaced; /* for those that have ticks, if these make no interval */
    struct gs_placement placement;
    struct gs_command command; /* keeps what one record shares with the next */
    uint64_t context_flags;
    const struct code *code; /* the last one named */
    struct code_name code_name;
    struct gs_text labels;
    bool labels_changed;
};

/* The interval that starts at one stamp, and how many stamps lie in it. */
struct reach {
    uint32_t first, stamps;
    uint64_t span_ticks;
};

static bool is_time(uint64_t ticks)
{
    return ticks && ticks != NO_TICKS;
}

/* The end is looked for, since a view may finish after a later stamp's first. */
static struct reach reach_from(const struct gs_clock *clock, const uint64_t *ticks, uint32_t first,
                               uint32_t count, uint64_t host_ns)
{
    struct reach reach = {first, 0, 0};
    for (uint32_t i = first; i < count; i++) {
        if (is_time(ticks[i]) && gs_clock_plausible(clock, ticks[first], ticks[i], host_ns)) {
            reach.stamps++;
            reach.span_ticks = GS_MAX(reach.span_ticks, (ticks[i] - ticks[first]) & clock->mask);
        }
    }
    return reach;
}

/* Stamps are written in order, so the first starts the interval, unless no other fits with it. One bad value
 * should cost only its own command. */
static struct reach find_interval(const struct gs_clock *clock, const uint64_t *ticks, uint32_t count,
                                  uint64_t host_ns)
{
    struct reach reach = {0};
    for (uint32_t first = 0, tries = 0; first < count && tries < 2 && reach.stamps < 2; first++) {
        if (is_time(ticks[first])) {
            reach = reach_from(clock, ticks, first, count, host_ns);
            tries++;
        }
    }
    return reach;
}

static void place(struct resolver *resolver)
{
    const struct execution *execution = resolver->execution;
    struct gs_clock *clock = &resolver->queue->family->clock;
    const uint64_t *ticks = execution->ticks;
    uint32_t count = execution->bracketed ? 2 : execution->recording->stamps;
    struct reach reach = find_interval(clock, ticks, count, execution->seen_ns - execution->submit_ns);
    /* A lone value may be the bad one, and must not move the clock. */
    if (reach.stamps < 2) {
        resolver->unplaced = reach.stamps ? &gs_ticks_out_of_order : &gs_ticks_placeholder;
        return;
    }
    uint64_t first_ticks = ticks[reach.first];
    struct gs_interval work = {execution->submit_ns,           first_ticks,        first_ticks,
                               first_ticks + reach.span_ticks, execution->seen_ns, execution->unfinished_ns};
    resolver->placement = gs_clock_place(clock, &resolver->queue->order, &work);
}

static const struct gs_text *missing_ticks_reason(const struct recording *recording, uint32_t stamp)
{
    const struct span *spans = GS_ITEMS(&recording->spans, const struct span);
    size_t low = 0, high = GS_ITEM_COUNT(&recording->spans, struct span);
    while (high - low > 1) {
        size_t middle = low + (high - low) / 2;
        *(spans[middle].stamp <= stamp ? &low : &high) = middle;
    }
    return reason_text(high && spans[low].overwritten ? REASON_REPEATED_NESTED : REASON_NO_MEMORY);
}

/* Returns how many there are; with none, the command has its reason. */
static unsigned make_packets(struct resolver *resolver, const struct entry *entry, struct gs_packet *packets)
{
    struct gs_command *command = &resolver->command;
    const uint64_t *ticks = resolver->execution->ticks;
    command->unmeasured = entry->reason ? reason_text(entry->reason) : resolver->failure;
    if (command->unmeasured)
        return 0;
    if (ticks[entry->start] == NO_TICKS || ticks[entry->end] == NO_TICKS) {
        uint32_t stamp = ticks[entry->start] == NO_TICKS ? entry->start : entry->end;
        command->unmeasured = missing_ticks_reason(resolver->execution->recording, stamp);
        return 0;
    }
    if (resolver->unplaced ||
        !gs_packet_place(packets, &resolver->placement, ticks[entry->start], ticks[entry->end])) {
        command->unmeasured = resolver->unplaced ? resolver->unplaced : &gs_ticks_out_of_order;
        return 0;
    }
    unsigned count = 1;
    for (unsigned view = 1; view <= entry->extra_views; view++) {
        uint64_t start = ticks[entry->start + view], end = ticks[entry->end + view];
        count += start && end && gs_packet_place(&packets[count], &resolver->placement, start, end);
    }
    return count;
}

static void join_labels(struct resolver *resolver)
{
    const struct gs_buffer *inner = &resolver->queue->buffer_labels.joined;
    struct gs_buffer *all = &resolver->queue->all_labels;
    gs_buffer_clear(all);
    gs_buffer_append(all, resolver->execution->labels, resolver->execution->labels_length);
    gs_buffer_append(all, inner->bytes, inner->length);
    if (all->length)
        resolver->labels = gs_text_view(all->bytes, all->length);
    resolver->command.labels = all->length ? &resolver->labels : NULL;
    resolver->labels_changed = false;
}

static void set_name(struct resolver *resolver, const struct entry *entry)
{
    static const struct gs_text containers[] = {
        [CONTAINER_RENDER_PASS] = GS_TEXT("vkCmdBeginRenderPass"),
        [CONTAINER_RENDER_PASS2] = GS_TEXT("vkCmdBeginRenderPass2"),
        [CONTAINER_RENDERING] = GS_TEXT("vkCmdBeginRendering"),
        [CONTAINER_SECONDARY] = GS_TEXT("vkCmdExecuteCommands"),
        [CONTAINER_PRIMARY] = GS_TEXT("vkQueueSubmit"),
    };
    static const struct code no_code;
    struct gs_command *command = &resolver->command;
    bool container = entry->type == ENTRY_CONTAINER;
    const struct code *code =
        container || entry->flags & GS_HAS_BYTES || !entry->code ? &no_code : entry->code;
    if (code != resolver->code) {
        resolver->code = code;
        resolver->code_name = code == &no_code ? (struct code_name){0} : code_name(code);
    }
    const struct gs_text *name = container ? entry->name : resolver->code_name.text;
    command->call = container ? &containers[entry->call] : &timed_calls[entry->call].name;
    command->name = name ? name : command->call;
    command->flags |= resolver->code_name.unnamed ? GS_UNNAMED : 0;
    command->variant = code->variant;
    command->code_hash = code->hash_text;
    command->group_size_x = code->group_size[0];
    command->group_size_y = code->group_size[1];
    command->group_size_z = code->group_size[2];
}

static void set_sizes(struct gs_command *command, const struct entry *entry)
{
    bool groups = entry->flags & GS_HAS_GROUPS, global = entry->flags & GS_HAS_GLOBAL_SIZE;
    command->groups_x = groups ? entry->size[0] : 0;
    command->groups_y = groups ? entry->size[1] : 0;
    command->groups_z = groups ? entry->size[2] : 0;
    command->global_size_x = global ? entry->size[0] : 0;
    command->global_size_y = global ? entry->size[1] : 0;
    command->global_size_z = global ? entry->size[2] : 0;
    command->bytes = entry->flags & GS_HAS_BYTES ? entry->value : 0;
}

static void emit(struct resolver *resolver, const struct entry *entry)
{
    struct gs_command *command = &resolver->command;
    command->kind = entry->kind;
    command->flags = entry->flags | resolver->context_flags;
    set_name(resolver, entry);
    set_sizes(command, entry);
    if (resolver->labels_changed)
        join_labels(resolver);
    struct gs_packet packets[GS_PACKET_LIMIT];
    unsigned count = make_packets(resolver, entry, packets);
    if (count)
        gs_command_set_times(command, &resolver->placement, packets, count);
    else
        command->start_ns = command->end_ns = command->duration_ns = 0;
    if (command->unmeasured == reason_text(REASON_NO_MEMORY))
        GS_SAY_ONCE("some commands are not timed: out of memory");
    gs_emit_command(command, resolver->queue->timed_index, packets, count);
    resolver->queue->timed_index += count > 0;
}

static void apply(struct resolver *resolver, const struct entry *entry)
{
    struct gs_labels *labels = &resolver->queue->buffer_labels;
    switch ((enum entry_type)entry->type) {
    case ENTRY_COMMAND:
    case ENTRY_CONTAINER:
        emit(resolver, entry);
        break;
    case ENTRY_PUSH_LABEL:
        gs_labels_push(labels, resolver->execution->recording->labels.bytes + entry->value, entry->size[0]);
        resolver->labels_changed = true;
        break;
    case ENTRY_POP_LABEL:
        gs_labels_pop(labels);
        resolver->labels_changed = true;
        break;
    case ENTRY_COMMAND_BUFFER:
        resolver->command.command_buffer = entry->value;
        break;
    case ENTRY_PASS:
        resolver->command.render_pass = entry->value;
        resolver->command.subpass = entry->size[0];
        resolver->context_flags = (resolver->context_flags & ~(uint64_t)GS_HAS_SUBPASS) | entry->flags;
        break;
    case ENTRY_FRAMEBUFFER:
        resolver->command.framebuffer = entry->value;
        break;
    }
}

static void resolve(struct queue *queue, const struct execution *execution, const struct gs_text *failure)
{
    static const struct entry bracket = {.type = ENTRY_CONTAINER,
                                         .call = CONTAINER_PRIMARY,
                                         .kind = GS_KIND_BATCH,
                                         .flags = GS_STANDS_IN,
                                         .end = 1};
    const struct device *device = queue->family->device;
    if (execution->submit != queue->resolved_submit)
        queue->timed_index = 0;
    queue->resolved_submit = execution->submit;
    struct resolver resolver = {
        .queue = queue,
        .execution = execution,
        .failure = execution->failure ? reason_text(execution->failure) : failure,
        .command = {.api = &gs_api_vulkan,
                    .submit_ns = execution->submit_ns,
                    .submit = execution->submit,
                    .frame = execution->frame,
                    .tid = execution->tid,
                    .device = device->record.device,
                    .queue = queue->number},
        .context_flags = device->presents || execution->frame ? GS_HAS_FRAME : 0,
        .labels_changed = true,
    };
    if (!resolver.failure && !execution->ticks)
        resolver.failure = reason_text(REASON_NO_MEMORY);
    if (!resolver.failure)
        place(&resolver);
    bool bracket_due = execution->bracketed;
    GS_EACH (entry, &execution->recording->entries, const struct entry) {
        apply(&resolver, entry);
        /* After the first entry, which says which command buffer this is. */
        if (bracket_due)
            emit(&resolver, &bracket);
        bracket_due = false;
    }
}

static void resolve_first(struct queue *queue, const struct gs_text *failure)
{
    struct execution *execution = queue->pending.first;
    queue->pending.first = execution->next;
    if (!queue->pending.first)
        executions_init(&queue->pending);
    resolve(queue, execution, failure);
    queue->pending_records -= GS_MAX(execution->recording->records, 1);
    execution_free(execution);
}

static bool take_submitted(struct queue *queue)
{
    pthread_mutex_lock(&queue->handover_lock);
    executions_move(&queue->pending, &queue->submitted);
    pthread_mutex_unlock(&queue->handover_lock);
    return queue->pending.first != NULL;
}

static bool sample_clock(void *context, struct gs_clock_sample *sample)
{
    const struct device *device = context;
    static const VkCalibratedTimestampInfoEXT domains[] = {
        {VK_STRUCTURE_TYPE_CALIBRATED_TIMESTAMP_INFO_EXT, NULL, VK_TIME_DOMAIN_DEVICE_EXT},
        {VK_STRUCTURE_TYPE_CALIBRATED_TIMESTAMP_INFO_EXT, NULL, VK_TIME_DOMAIN_CLOCK_MONOTONIC_EXT},
    };
    uint64_t values[2] = {0};
    VkResult result = device->vk.GetCalibratedTimestampsEXT(
        device->handle, device->calibrates_monotonic ? 2 : 1, domains, values, &sample->deviation_ns);
    sample->ticks = values[0];
    sample->host_ns = values[1];
    return result == VK_SUCCESS;
}

bool resolve_poll(struct gs_source *source)
{
    struct device *device = GS_CONTAINER(source, struct device, source);
    if (gs_session_exiting())
        host_reader_sync(device);
    bool busy = false;
    for (struct queue *queue = device->queues; queue; queue = queue->next) {
        if (!take_submitted(queue))
            continue;
        busy = true;
        uint64_t now_ns = gs_now_ns();
        if (device->can_calibrate && !device->lost && !queue->family->untimed)
            gs_clock_calibrate(&queue->family->clock, sample_clock, device, now_ns);
        /* A queue's work finishes in order, so the first that has not ends the search. */
        while (queue->pending.first && !device->lost && readback_poll(queue->pending.first))
            resolve_first(queue, NULL);
        if (queue->pending.first && !queue->family->host_read)
            queue->pending.first->unfinished_ns = now_ns;
    }
    if (device->lost)
        resolve_abandon(source, reason_text(REASON_DEVICE_LOST));
    return busy;
}

void resolve_abandon(struct gs_source *source, const struct gs_text *reason)
{
    struct device *device = GS_CONTAINER(source, struct device, source);
    for (struct queue *queue = device->queues; queue; queue = queue->next) {
        take_submitted(queue);
        while (queue->pending.first)
            resolve_first(queue, readback_give_up(queue->pending.first) ? NULL : reason);
    }
}
