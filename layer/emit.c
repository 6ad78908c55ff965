#include "layer/emit.h"

#include "core/io.h"
#include "layer/code.h"
#include "layer/emit_counters.h"
#include "layer/interval.h"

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

    bool chooses, by_submit;
    const struct gs_text *matched_name;
    struct gs_match name_match, labels_match;
    const struct entry *pushed;
    struct gs_text args;
    size_t next_sample;

    /* With filters, a batch waits here for the first of its contents that is chosen. */
    struct {
        bool waits;
        struct gs_command command;
        struct gs_packet packet;
        struct gs_buffer label_bytes;
    } stand_in;
};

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
    resolver->labels_match = gs_match_labels(resolver->command.labels);
    resolver->labels_changed = false;
}

static void set_name(struct resolver *resolver, const struct entry *entry)
{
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
    command->call = container ? container_call(entry->call) : &timed_calls[entry->call].name;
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

/* The final word, now that all labels and the frame are known. A stand-in goes by its contents. */
static bool is_chosen(struct resolver *resolver, const struct entry *entry)
{
    const struct gs_command *command = &resolver->command;
    if (gs_selection.windowed && !gs_window_has_frame(command->frame))
        return false;
    if (!gs_selection.filters || (entry->kind == GS_KIND_BATCH && !resolver->by_submit))
        return true;
    if (command->name != resolver->matched_name) {
        resolver->matched_name = command->name;
        resolver->name_match = gs_match_name(command->name);
    }
    bool chosen = gs_selects(entry->kind, gs_match_either(resolver->name_match, resolver->labels_match));
    if (chosen && entry->reason == REASON_NOT_CHOSEN)
        choice_expect_outer_labels(resolver->labels_match.includes);
    return chosen;
}

static void set_args(struct resolver *resolver)
{
    struct gs_buffer *text = &resolver->queue->args;
    const struct entry *pushed = resolver->pushed;
    gs_buffer_clear(text);
    if (resolver->code->push_fields)
        code_print_args(text, resolver->code, resolver->execution->recording->labels.bytes + pushed->value,
                        pushed->second_value);
    if (!text->length || text->failed)
        return;
    resolver->args = gs_text_view(text->bytes, GS_MIN(text->length, GS_NAME_LIMIT));
    resolver->command.args = &resolver->args;
}

/* Fills in all but the times, and returns whether the record is wanted. */
static bool describe(struct resolver *resolver, const struct entry *entry)
{
    struct gs_command *command = &resolver->command;
    command->kind = entry->kind;
    command->flags = entry->flags | resolver->context_flags | (command->frame ? GS_HAS_FRAME : 0);
    command->start_ns = command->end_ns = command->duration_ns = 0;
    command->args = NULL;
    set_name(resolver, entry);
    set_sizes(command, entry);
    if (resolver->labels_changed)
        join_labels(resolver);
    if (resolver->chooses && !is_chosen(resolver, entry))
        return false;
    /* Generated commands can push constants of their own. */
    if (resolver->pushed && entry->type == ENTRY_COMMAND && timed_calls[entry->call].bind_point != BIND_NONE)
        set_args(resolver);
    return true;
}

static void pass_on(struct queue *queue, const struct gs_command *command, const struct gs_packet *packets,
                    unsigned count)
{
    if (command->unmeasured == reason_text(REASON_NO_MEMORY))
        GS_SAY_ONCE("some commands are not timed: out of memory");
    gs_emit_command(command, queue->timed_index, packets, count);
    queue->timed_index += count > 0;
}

static void hold_stand_in(struct resolver *resolver, const struct gs_packet *packets, unsigned count)
{
    const struct gs_text *labels = resolver->command.labels;
    resolver->stand_in.waits = true;
    resolver->stand_in.command = resolver->command;
    resolver->stand_in.packet = count ? packets[0] : (struct gs_packet){0};
    gs_buffer_clear(&resolver->stand_in.label_bytes);
    if (labels)
        gs_buffer_append(&resolver->stand_in.label_bytes, labels->bytes, labels->length);
}

static void release_stand_in(struct resolver *resolver)
{
    const struct gs_buffer *bytes = &resolver->stand_in.label_bytes;
    struct gs_command command = resolver->stand_in.command;
    struct gs_text labels = gs_text_view(bytes->length ? bytes->bytes : "", bytes->length);
    command.labels = labels.length ? &labels : NULL;
    resolver->stand_in.waits = false;
    pass_on(resolver->queue, &command, &resolver->stand_in.packet, !command.unmeasured);
}

static const struct entry whole_buffer = {.type = ENTRY_CONTAINER,
                                          .call = CONTAINER_PRIMARY,
                                          .kind = GS_KIND_BATCH,
                                          .flags = GS_STANDS_IN,
                                          .end = 1};

static void emit(struct resolver *resolver, const struct entry *entry)
{
    if (resolver->execution->silent || resolver->by_submit || !describe(resolver, entry))
        return;
    struct gs_packet packets[GS_PACKET_LIMIT];
    unsigned count = make_packets(resolver, entry, packets);
    if (count)
        gs_command_set_times(&resolver->command, &resolver->placement, packets, count);
    if (resolver->queue->family->device->counters)
        emit_counters(resolver->queue, resolver->execution, entry == &whole_buffer ? NULL : entry,
                      &resolver->next_sample, &resolver->command);
    if (gs_selection.filters && entry->kind == GS_KIND_BATCH) {
        hold_stand_in(resolver, packets, count);
        return;
    }
    if (resolver->stand_in.waits)
        release_stand_in(resolver);
    pass_on(resolver->queue, &resolver->command, packets, count);
}

/* A buffer in the middle of a suspended chain has work but no stamps, and needs none. */
static void add_to_submit(struct resolver *resolver)
{
    const struct execution *execution = resolver->execution;
    const struct recording *recording = execution->recording;
    const struct gs_placement *placement = &resolver->placement;
    struct whole_submit *whole = &resolver->queue->whole;
    bool is_middle = recording->starts_resuming && recording->ends_suspended;
    if (execution->silent || !recording->has_work || is_middle)
        return;
    const struct gs_text *failure = resolver->failure ? resolver->failure : resolver->unplaced;
    if (recording->untimed && !execution->bracketed)
        failure = reason_text(recording->untimed);
    struct gs_packet packet = {0};
    if (failure)
        whole->unmeasured = failure;
    else
        gs_packet_place(&packet, placement, placement->first_ticks,
                        (placement->first_ticks + placement->span_ticks) & placement->mask);
    whole->packet =
        whole->has_work ? gs_packets_resolve((struct gs_packet[]){whole->packet, packet}, 2) : packet;
    whole->has_work = true;
}

static void emit_submit(struct resolver *resolver)
{
    struct gs_command *command = &resolver->command;
    const struct gs_clock *clock = &resolver->queue->family->clock;
    struct whole_submit whole = resolver->queue->whole;
    resolver->queue->whole = (struct whole_submit){0};
    if (!whole.has_work || !describe(resolver, &whole_buffer))
        return;
    command->command_buffer = 0;
    command->unmeasured = whole.unmeasured;
    if (!whole.unmeasured) {
        command->start_ns = whole.packet.global_start;
        command->end_ns = whole.packet.global_end;
        command->duration_ns = gs_ticks_to_ns(
            gs_wrap_difference(whole.packet.context_start, whole.packet.context_end, clock->mask),
            clock->period_ns);
    }
    pass_on(resolver->queue, command, &whole.packet, !whole.unmeasured);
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
        /* If every label is empty or could not be kept, the recording has no bytes for them. */
        gs_labels_push(labels,
                       entry->size[0] ? resolver->execution->recording->labels.bytes + entry->value : "",
                       entry->size[0]);
        resolver->labels_changed = true;
        break;
    case ENTRY_POP_LABEL:
        gs_labels_pop(labels);
        resolver->labels_changed = true;
        break;
    case ENTRY_COMMAND_BUFFER:
        resolver->command.command_buffer = entry->value;
        resolver->pushed = NULL;
        /* A secondary's contents end on the return to the buffer that ran it. */
        if (!resolver->execution->bracketed && entry->value == resolver->stand_in.command.command_buffer)
            resolver->stand_in.waits = false;
        break;
    case ENTRY_PASS:
        resolver->command.render_pass = entry->value;
        resolver->command.framebuffer = entry->second_value;
        resolver->command.subpass = entry->size[0];
        resolver->context_flags = (resolver->context_flags & ~(uint64_t)GS_HAS_SUBPASS) | entry->flags;
        break;
    case ENTRY_ARGS:
        resolver->pushed = entry;
        break;
    case ENTRY_FRAME:
        resolver->command.frame++;
        break;
    }
}

void emit_execution(struct queue *queue, const struct execution *execution, const struct gs_text *failure)
{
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
                    .submit_call_ns = execution->submit_call_ns,
                    .submit = execution->submit,
                    .frame = execution->frame,
                    .tid = execution->tid,
                    .device = device->record.device,
                    .queue = queue->record.queue},
        .context_flags = device->presents ? GS_HAS_FRAME : 0,
        .labels_changed = true,
        .chooses = device->chooses,
        .by_submit = device->chooses && gs_settings()->granularity == GS_BY_SUBMIT,
    };
    if (!resolver.failure && !execution->ticks)
        resolver.failure = reason_text(REASON_NO_MEMORY);
    if (!resolver.failure)
        resolver.unplaced = interval_place(queue, execution, &resolver.placement);
    bool bracket_due = execution->bracketed;
    GS_EACH (entry, &execution->recording->entries, const struct entry) {
        apply(&resolver, entry);
        /* After the first entry, which says which command buffer this is. */
        if (bracket_due)
            emit(&resolver, &whole_buffer);
        bracket_due = false;
    }
    gs_buffer_free(&resolver.stand_in.label_bytes);
    if (resolver.by_submit)
        add_to_submit(&resolver);
    if (resolver.by_submit && execution->ends_submit)
        emit_submit(&resolver);
}
