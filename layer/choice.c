#include "layer/choice.h"

#include <stdlib.h>

#include "core/marks.h"
#include "layer/pipelines.h"
#include "layer/stamps.h"

/* What each pattern of `include` has been seen to match. */
static _Atomic uint64_t names, own_labels, outer_labels;

static void learn(_Atomic uint64_t *known, uint64_t includes)
{
    if (includes & ~*known)
        *known |= includes;
}

struct gs_match choice_match_name(const struct gs_text *name)
{
    struct gs_match match = gs_match_name(name);
    learn(&names, match.includes);
    return match;
}

void choice_expect_outer_labels(uint64_t includes)
{
    learn(&outer_labels, includes);
}

bool choice_is_needed(void)
{
    const struct gs_settings *settings = gs_settings();
    for (size_t i = 0; gs_selection.filters && i < timed_calls_count; i++)
        choice_match_name(&timed_calls[i].name);
    return gs_selection.filters || gs_selection.windowed || settings->granularity != GS_BY_COMMAND ||
           settings->args || settings->isolate;
}

bool choice_begin(struct command_buffer *buffer)
{
    const struct family *family = buffer->recording->family;
    if (!buffer->choice)
        buffer->choice = malloc(sizeof *buffer->choice);
    if (!buffer->choice)
        return false;
    *buffer->choice = (struct choice){
        .window_is_over = family->queues_past_window == family->created_queues ||
                          gs_window_is_over(buffer->device->frame + gs_frames_advance(0), gs_now_ns()),
    };
    return true;
}

static bool by_submit(void)
{
    return gs_settings()->granularity == GS_BY_SUBMIT;
}

/* A whole submission needs only a stamp before each primary's first work and one at its end. A chain of
 * suspended passes has room for neither inside, but starts and ends in buffers that do. */
void choice_note_work(struct command_buffer *buffer, bool resuming)
{
    struct recording *recording = buffer->recording;
    if (!by_submit() || recording->has_work || buffer->choice->window_is_over)
        return;
    recording->has_work = true;
    recording->records = !buffer->secondary;
    if (!buffer->secondary && !resuming && stamps_write_start(buffer) == NO_STAMP && !recording->untimed)
        buffer->untimed = recording->untimed = REASON_NO_MEMORY;
}

void choice_end(struct command_buffer *buffer)
{
    struct recording *recording = buffer->recording;
    if (recording->has_work && !buffer->secondary && !recording->ends_suspended &&
        stamps_write_end(buffer) == NO_STAMP && !recording->untimed)
        recording->untimed = REASON_NO_MEMORY;
}

static void note_frame(struct command_buffer *buffer, struct gs_match match)
{
    if (match.flags & GS_MATCH_STARTS_FRAME && stamps_note(buffer, ENTRY_FRAME, 0))
        buffer->recording->frame_starts++;
}

static enum verdict judge(const struct command_buffer *buffer, enum gs_kind kind, struct gs_match name)
{
    const struct choice *choice = buffer->choice;
    struct gs_match match = gs_match_either(name, choice->labels[GS_MIN(choice->depth, GS_LABEL_DEPTH)]);
    if (choice->window_is_over || by_submit() || gs_rules_out(kind, match))
        return VERDICT_SKIP;
    uint64_t explained = (names | (buffer->secondary ? 0 : own_labels)) & ~outer_labels;
    return gs_selects(kind, match) || gs_include_patterns() & ~explained ? VERDICT_TIME : VERDICT_NOTE;
}

static void note_arguments(struct command_buffer *buffer, const struct pushed *pushed)
{
    struct gs_buffer *arena = &buffer->recording->labels;
    if (pushed == buffer->choice->noted)
        return;
    struct entry *entry = stamps_note(buffer, ENTRY_ARGS, arena->length);
    size_t length = pushed->written ? (64 - (size_t)__builtin_clzll(pushed->written)) * 4 : 0;
    if (entry && gs_buffer_append(arena, pushed->bytes, length)) {
        entry->second_value = pushed->written;
        buffer->choice->noted = pushed;
    }
}

enum verdict choice_of_command(struct command_buffer *buffer, const struct call *call,
                               const struct code *code)
{
    struct gs_match name = code && code->has_name ? code->match : gs_match_name(&call->name);
    choice_note_work(buffer, false);
    note_frame(buffer, name);
    if (buffer->choice->inside_pass && gs_settings()->granularity == GS_BY_PASS)
        return VERDICT_SKIP;
    /* What generated commands are is known only once they are recorded, so the worker judges them. */
    bool generated = call->bind_point == BIND_NONE && strstr(call->name.bytes, "ExecuteGenerated");
    if (generated && !by_submit() && !buffer->choice->window_is_over)
        return VERDICT_TIME;
    enum verdict verdict = judge(buffer, call->kind, name);
    if (verdict != VERDICT_SKIP && code && code->push_fields && gs_settings()->args)
        note_arguments(buffer, &buffer->choice->pushed[call->bind_point]);
    return verdict;
}

enum verdict choice_of_pass(struct command_buffer *buffer, const struct gs_text *name, bool resuming)
{
    choice_note_work(buffer, resuming);
    return judge(buffer, GS_KIND_RENDER_PASS, choice_match_name(name));
}

void choice_push_label(struct command_buffer *buffer, const char *label, size_t length)
{
    struct choice *choice = buffer->choice;
    struct gs_match match = gs_match_text(label, length);
    note_frame(buffer, match);
    if (++choice->depth <= GS_LABEL_DEPTH) {
        choice->labels[choice->depth] = gs_match_either(choice->labels[choice->depth - 1], match);
        choice->own_includes[choice->depth] = match.includes;
    }
}

void choice_pop_label(struct command_buffer *buffer)
{
    struct choice *choice = buffer->choice;
    if (choice->depth && choice->depth <= GS_LABEL_DEPTH)
        learn(&own_labels, choice->own_includes[choice->depth]);
    choice->depth -= choice->depth > 0;
}

static void push(struct command_buffer *buffer, VkShaderStageFlags stages, uint32_t offset, uint32_t size,
                 const void *values)
{
    if (!buffer->recording || !buffer->choice || offset >= PUSH_BYTES || size < 4)
        return;
    size = GS_MIN(size, PUSH_BYTES - offset);
    for (enum bind_point bind_point = 0; bind_point < BIND_NONE; bind_point++) {
        struct pushed *pushed = &buffer->choice->pushed[bind_point];
        if (stages & stages_of(bind_point)) {
            memcpy(pushed->bytes + offset, values, size);
            pushed->written |= UINT64_MAX >> (64 - size / 4) << offset / 4;
        }
    }
    buffer->choice->noted = NULL;
}

void hook_CmdPushConstants(VkCommandBuffer commandBuffer, VkPipelineLayout layout,
                           VkShaderStageFlags stageFlags, uint32_t offset, uint32_t size, const void *pValues)
{
    struct command_buffer *buffer = command_buffer_find(commandBuffer);
    push(buffer, stageFlags, offset, size, pValues);
    buffer->vk->CmdPushConstants(commandBuffer, layout, stageFlags, offset, size, pValues);
}

void hook_CmdPushConstants2(VkCommandBuffer commandBuffer, const VkPushConstantsInfo *pPushConstantsInfo)
{
    struct command_buffer *buffer = command_buffer_find(commandBuffer);
    const VkPushConstantsInfo *info = pPushConstantsInfo;
    push(buffer, info->stageFlags, info->offset, info->size, info->pValues);
    buffer->vk->CmdPushConstants2(commandBuffer, info);
}
