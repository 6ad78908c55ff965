#include "layer/stamps.h"

#include "layer/counters.h"
#include "layer/pipelines.h"

/* Both of a command's stamps are at the bottom of the pipe: each waits for all earlier work and holds up
 * none, so a duration is the time that the command added to its queue. */
uint32_t stamps_write(struct command_buffer *buffer)
{
    struct recording *recording = buffer->recording;
    uint32_t views = buffer->views;
    if (buffer->untimed || buffer->pass.stamps_banned)
        return NO_STAMP;
    const struct span *span = recording_take_queries(recording, QUERY_TIMESTAMP, views);
    if (!span)
        return NO_STAMP;
    uint32_t query = span->first + span->count - views, stamp = recording->stamps;
    recording->stamps += views;
    buffer->vk->CmdWriteTimestamp(buffer->handle, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT,
                                  span->range->slab->pool, query);
    return stamp;
}

/* No such barrier is allowed inside a render pass. */
static bool isolate(struct command_buffer *buffer)
{
    if (!buffer->isolates || buffer->choice->inside_pass || buffer->untimed)
        return false;
    buffer->vk->CmdPipelineBarrier(buffer->handle, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                                   VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 0, NULL, 0, NULL, 0, NULL);
    return true;
}

uint32_t stamps_write_start(struct command_buffer *buffer)
{
    isolate(buffer);
    uint32_t shared = buffer->shared_stamp;
    buffer->shared_stamp = NO_STAMP;
    return shared != NO_STAMP ? shared : stamps_write(buffer);
}

uint32_t stamps_write_end(struct command_buffer *buffer)
{
    uint32_t stamp = stamps_write(buffer);
    buffer->shared_stamp = !isolate(buffer) && buffer->shares_stamps ? stamp : NO_STAMP;
    return stamp;
}

static struct entry *add_record(struct command_buffer *buffer, enum entry_type type, enum verdict verdict)
{
    struct recording *recording = buffer->recording;
    if (!recording) {
        /* Once, since its executions cannot be followed. */
        if (type == ENTRY_COMMAND && gs_source_live(&buffer->device->source))
            gs_lose(GS_LOST_MEMORY, 1);
        return NULL;
    }
    if (verdict != VERDICT_TIME) {
        recording->left_out++;
        stamps_separate(buffer);
        struct entry *entry = verdict == VERDICT_NOTE ? recording_add(recording, type) : NULL;
        if (entry)
            entry->reason = REASON_NOT_CHOSEN;
        return entry;
    }
    struct entry *entry = recording_add(recording, type);
    if (entry) {
        recording->records++;
    } else {
        recording->lost++;
        stamps_separate(buffer);
    }
    return entry;
}

static const struct code *bound_code(struct command_buffer *buffer, enum bind_point bind_point)
{
    if (bind_point == BIND_NONE)
        return NULL;
    if (buffer->bound[bind_point])
        return atomic_load_explicit(&buffer->bound[bind_point]->code, memory_order_acquire);
    return buffer->has_shaders && bind_point == BIND_GRAPHICS ? pipelines_combine_shaders(buffer) : NULL;
}

struct entry *stamps_begin_command(struct command_buffer *buffer, unsigned call)
{
    const struct code *code = buffer->recording ? bound_code(buffer, timed_calls[call].bind_point) : NULL;
    enum verdict verdict = buffer->recording && buffer->choice
                               ? choice_of_command(buffer, &timed_calls[call], code)
                               : VERDICT_TIME;
    struct entry *entry = add_record(buffer, ENTRY_COMMAND, verdict);
    if (!entry)
        return NULL;
    entry->code = code;
    entry->call = call & 255;
    entry->kind = timed_calls[call].kind & 15;
    entry->extra_views = (buffer->views - 1) & 31;
    entry->start = entry->reason ? NO_STAMP : stamps_write_start(buffer);
    if (buffer->counts && entry->start != NO_STAMP)
        counters_begin_command(buffer, entry);
    return entry;
}

void stamps_end_command(struct command_buffer *buffer, struct entry *entry)
{
    if (entry->reason)
        return;
    if (buffer->counts)
        counters_end_command(buffer);
    entry->end = entry->start == NO_STAMP ? NO_STAMP : stamps_write_end(buffer);
    if (entry->end != NO_STAMP) {
        buffer->recording->has_timed = true;
        return;
    }
    entry->reason = (buffer->untimed ? buffer->untimed : REASON_NO_MEMORY) & 15;
    buffer->recording->has_untimed = true;
}

struct entry *stamps_note(struct command_buffer *buffer, enum entry_type type, uint64_t value)
{
    struct entry *entry = buffer->recording ? recording_add(buffer->recording, type) : NULL;
    if (entry)
        entry->value = value;
    return entry;
}

struct entry *stamps_add_container(struct command_buffer *buffer, enum container container,
                                   enum verdict verdict)
{
    struct entry *entry = add_record(buffer, ENTRY_CONTAINER, verdict);
    if (entry) {
        entry->call = container & 255;
        entry->kind = container >= CONTAINER_SECONDARY ? GS_KIND_BATCH : GS_KIND_RENDER_PASS;
        entry->start = entry->end = NO_STAMP;
    }
    return entry;
}

static void describe_as(struct command_buffer *buffer, struct entry *entry, enum bind_point bind_point,
                        bool switches)
{
    static const unsigned kinds[] = {
        [BIND_GRAPHICS] = GS_KIND_DRAW,
        [BIND_COMPUTE] = GS_KIND_DISPATCH,
        [BIND_RAY_TRACING] = GS_KIND_TRACE_RAYS,
        [BIND_NONE] = GS_KIND_OTHER,
    };
    entry->kind = kinds[bind_point] & 15;
    entry->code = switches ? NULL : bound_code(buffer, bind_point);
}

void describe_generated(struct command_buffer *buffer, struct entry *entry,
                        const VkGeneratedCommandsInfoEXT *info)
{
    enum bind_point bind_point = BIND_GRAPHICS;
    while (bind_point < BIND_NONE && !(info->shaderStages & stages_of(bind_point)))
        bind_point++;
    describe_as(buffer, entry, bind_point, (uint64_t)info->indirectExecutionSet != 0);
}

void describe_generated_nv(struct command_buffer *buffer, struct entry *entry,
                           const VkGeneratedCommandsInfoNV *info)
{
    describe_as(buffer, entry, bind_point_of(info->pipelineBindPoint), !info->pipeline);
}
