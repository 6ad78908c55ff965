/* vkCmdExecuteCommands. A secondary only writes timestamps; whichever primary runs it copies and resets them.
 */
#include "layer/performance.h"
#include "layer/readback.h"
#include "layer/stamps.h"
#include "layer/suspension.h"

static uint64_t span_key(const struct span *span)
{
    return gs_hash((uint64_t[]){(uintptr_t)span->range, span->first}, 2 * sizeof(uint64_t));
}

static bool is_live_and_shared(const struct span *span)
{
    return span->shared && !span->overwritten;
}

/* The span of an earlier run that holds the same queries and has not been reset since. */
static struct span *earlier_run(struct recording *recording, const struct span *span)
{
    const uint64_t *number = span->shared ? gs_id_map_at(&recording->reused, span_key(span)) : NULL;
    if (!number || *number <= recording->settled_spans)
        return NULL;
    return GS_ITEMS(&recording->spans, struct span) + *number - 1;
}

static bool repeats(struct recording *recording, const struct recording *child)
{
    GS_EACH (span, &child->spans, const struct span) {
        if (earlier_run(recording, span))
            return true;
    }
    return false;
}

/* Shared queries are live only outside render passes and suspensions, so these commands are
 * legal here. Another secondary has nowhere to copy to: its memory would be shared by all its executions. */
static void make_room(struct command_buffer *buffer, const struct recording *child)
{
    if (!buffer->secondary) {
        readback_settle(buffer->recording, buffer->handle);
        return;
    }
    GS_EACH (span, &child->spans, const struct span) {
        struct span *earlier = earlier_run(buffer->recording, span);
        if (earlier)
            readback_discard(buffer->recording, buffer->handle, earlier);
    }
}

static void adopt_spans(struct recording *recording, const struct recording *child)
{
    GS_EACH (span, &child->spans, const struct span) {
        struct span copy = *span;
        copy.stamp += recording->stamps;
        copy.value += recording->statistics;
        copy.shared |= recording->secondary && recording->simultaneous && !recording->untimed;
        gs_buffer_append(&recording->spans, &copy, sizeof copy);
        recording->holds_shared |= is_live_and_shared(&copy);
        uint64_t *number =
            is_live_and_shared(&copy) ? gs_id_map_at(&recording->reused, span_key(span)) : NULL;
        if (number)
            *number = GS_ITEM_COUNT(&recording->spans, struct span);
    }
    recording_close_spans(recording);
    recording->statistics += child->statistics;
    recording->stamps += child->stamps;
    recording->adopted_stamps |= child->stamps > 0;
}

static void adopt_samples(struct recording *recording, const struct recording *child, size_t first_entry)
{
    GS_EACH (sample, &child->samples, const struct sample) {
        struct sample copy = *sample;
        copy.entry += (uint32_t)first_entry;
        copy.first +=
            sample->kind != QUERY_TIMESTAMP
                ? recording->statistics
                : (uint32_t)GS_ITEM_COUNT(&recording->performance_queries, struct performance_query);
        gs_buffer_append(&recording->samples, &copy, sizeof copy);
    }
}

static void adopt_entries(struct recording *recording, const struct recording *child)
{
    size_t first = GS_ITEM_COUNT(&recording->entries, struct entry);
    gs_buffer_append(&recording->entries, child->entries.bytes, child->entries.length);
    for (size_t i = first; i < GS_ITEM_COUNT(&recording->entries, struct entry); i++) {
        struct entry *copy = GS_ITEMS(&recording->entries, struct entry) + i;
        if (copy->type == ENTRY_PUSH_LABEL || copy->type == ENTRY_ARGS) {
            copy->value += recording->labels.length;
        } else if (copy->type <= ENTRY_CONTAINER && !copy->reason) {
            copy->start += recording->stamps;
            copy->end += recording->stamps;
        }
    }
    gs_buffer_append(&recording->labels, child->labels.bytes, child->labels.length);
    adopt_samples(recording, child, first);
    recording->records += child->records;
    recording->frame_starts += child->frame_starts;
}

/* Nothing will reset its queries, so the next to use them must. */
static void leave_dirty(const struct recording *child)
{
    GS_EACH (span, &child->spans, const struct span)
        span->range->clean = false;
}

static void adopt(struct recording *recording, const struct recording *child)
{
    recording->lost += child->lost;
    recording->left_out += child->left_out;
    recording->has_timed |= child->has_timed;
    recording->has_untimed |= child->has_untimed;
    if (!gs_buffer_reserve(&recording->spans, child->spans.length)) {
        leave_dirty(child);
        recording->lost += child->records;
        performance_adopt(recording, child);
        return;
    }
    if (gs_buffer_reserve(&recording->entries, child->entries.length) &&
        gs_buffer_reserve(&recording->labels, child->labels.length))
        adopt_entries(recording, child);
    else
        recording->lost += child->records;
    adopt_spans(recording, child);
    performance_adopt(recording, child);
}

/* Whether stamps around the secondary can give the time that its own commands cannot. */
static bool needs_bracket(const struct command_buffer *buffer, const struct recording *child)
{
    return child->untimed && child->has_untimed && !child->has_timed && !child->starts_resuming &&
           !child->ends_suspended && !buffer->untimed && !buffer->pass.stamps_banned;
}

static void execute_bracketed(struct command_buffer *buffer, VkCommandBuffer handle,
                              const struct recording *child)
{
    struct entry *entry = stamps_add_container(buffer, CONTAINER_SECONDARY, VERDICT_TIME);
    if (entry) {
        entry->flags = GS_STANDS_IN;
        entry->start = stamps_write(buffer);
    }
    buffer->vk->CmdExecuteCommands(buffer->handle, 1, &handle);
    if (entry)
        stamps_end_command(buffer, entry);
    adopt(buffer->recording, child);
}

/* The program's list goes to the driver in one call, unless commands of ours must come in between. */
struct execute_call {
    struct command_buffer *buffer;
    VkCommandBuffer handle; /* an untracked buffer does not know its own */
    const VkCommandBuffer *handles;
    uint32_t forwarded;
};

static void forward_up_to(struct execute_call *call, uint32_t end)
{
    if (call->forwarded < end)
        call->buffer->vk->CmdExecuteCommands(call->handle, end - call->forwarded,
                                             call->handles + call->forwarded);
    call->forwarded = end;
}

static void execute(struct execute_call *call, uint32_t index, const struct recording *child)
{
    struct command_buffer *buffer = call->buffer;
    bool repeat = repeats(buffer->recording, child), bracket = needs_bracket(buffer, child);
    bool first_work = child->has_work && !buffer->recording->has_work;
    if (repeat || bracket || first_work || (child->ends_suspended && buffer->recording->holds_shared))
        forward_up_to(call, index);
    if (repeat)
        make_room(buffer, child);
    if (child->has_passes)
        suspension_note(buffer, child->starts_resuming, child->ends_suspended);
    if (first_work)
        choice_note_work(buffer, child->starts_resuming);
    if (buffer->choice)
        buffer->choice->noted = NULL;
    if (bracket)
        execute_bracketed(buffer, call->handles[call->forwarded++], child);
    else
        adopt(buffer->recording, child);
    stamps_note(buffer, ENTRY_COMMAND_BUFFER, HANDLE_KEY(buffer->handle));
}

void hook_CmdExecuteCommands(VkCommandBuffer commandBuffer, uint32_t commandBufferCount,
                             const VkCommandBuffer *pCommandBuffers)
{
    struct execute_call call = {command_buffer_find(commandBuffer), commandBuffer, pCommandBuffers, 0};
    if (call.buffer->counts && call.buffer->recording)
        performance_note_join(call.buffer);
    for (uint32_t i = 0; i < commandBufferCount; i++) {
        const struct recording *child = command_buffer_find(pCommandBuffers[i])->recording;
        if (child && call.buffer->recording) {
            execute(&call, i, child);
        } else if (child) {
            leave_dirty(child);
            gs_lose(GS_LOST_MEMORY, child->records);
        }
    }
    forward_up_to(&call, commandBufferCount);
    stamps_separate(call.buffer);
}
