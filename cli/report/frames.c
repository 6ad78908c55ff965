#include "cli/report/frames.h"

#include <stdlib.h>

/* How many frames one queue's records may lag behind another's. Later ones count for no frame. */
#define OPEN_FRAMES 2048

struct open_frame {
    uint64_t number, submit_ns, start_ns, end_ns, commands, longest_ns;
    uint64_t draws_ns, passes_ns, others_ns;
    const struct gs_text *longest;
    bool is_used;
};

struct gs_frame_stream {
    uint64_t process_id, device;
    uint64_t oldest, newest;  /* the numbers that may be open */
    struct gs_frame previous; /* has no commands before the first */
    struct open_frame *open;  /* by number, modulo a capacity that doubles until no two collide */
    size_t capacity;
};

static void close_frame(struct gs_frames *frames, struct gs_frame_stream *stream, uint64_t number)
{
    struct open_frame *open = stream->open ? &stream->open[number & (stream->capacity - 1)] : NULL;
    if (!open || !open->is_used || open->number != number)
        return;
    open->is_used = false;
    if (!open->commands)
        return;
    const struct gs_frame *previous = &stream->previous;
    bool follows = previous->commands && previous->number + 1 == number;
    stream->previous = (struct gs_frame){
        .process_id = stream->process_id,
        .device = stream->device,
        .number = number,
        .start_ns = GS_MIN(follows ? previous->end_ns : open->submit_ns, open->start_ns),
        .end_ns = open->end_ns,
        .commands = open->commands,
        .device_ns = open->others_ns + GS_MAX(open->draws_ns, open->passes_ns),
        .longest_ns = open->longest_ns,
        .longest = open->longest,
    };
    const struct gs_frame *frame = &stream->previous;
    if (gs_range_holds(frames->numbers, number) && frame->start_ns <= frames->times_ns.last &&
        frame->end_ns >= frames->times_ns.first)
        frames->take(frames->context, frame);
}

static void close_through(struct gs_frames *frames, struct gs_frame_stream *stream, uint64_t last)
{
    for (uint64_t i = 0; i <= GS_MIN(last, stream->newest) - stream->oldest; i++)
        close_frame(frames, stream, stream->oldest + i);
    stream->oldest = last + 1;
}

static struct gs_frame_stream *find_stream(struct gs_frames *frames, const struct gs_command *command)
{
    uint64_t *known = gs_id_map_at(&frames->known, gs_mix(frames->process_id, command->device));
    if (!known || *known)
        return known ? (struct gs_frame_stream *)(uintptr_t)*known : NULL;
    struct gs_frame_stream *stream = calloc(1, sizeof *stream);
    if (!stream || !gs_buffer_append(&frames->streams, &stream, sizeof stream)) {
        free(stream);
        return NULL;
    }
    stream->process_id = frames->process_id;
    stream->device = command->device;
    stream->newest = command->frame;
    stream->oldest = command->frame - GS_MIN(command->frame, OPEN_FRAMES - 1);
    *known = (uintptr_t)stream;
    return stream;
}

static bool double_capacity(struct gs_frame_stream *stream)
{
    size_t capacity = GS_MAX(2 * stream->capacity, 1);
    struct open_frame *open = calloc(capacity, sizeof *open);
    if (!open)
        return false;
    for (size_t i = 0; stream->open && i < stream->capacity; i++) {
        if (stream->open[i].is_used)
            open[stream->open[i].number & (capacity - 1)] = stream->open[i];
    }
    free(stream->open);
    stream->open = open;
    stream->capacity = capacity;
    return true;
}

/* NULL when out of memory. */
static inline struct open_frame *slot_for(struct gs_frame_stream *stream, uint64_t number)
{
    do {
        struct open_frame *open = stream->open ? &stream->open[number & (stream->capacity - 1)] : NULL;
        if (open && (!open->is_used || open->number == number))
            return open;
    } while (double_capacity(stream));
    return NULL;
}

/* Remembers the names that it has interned, since interning takes a lock. */
static const struct gs_text *keep_name(struct gs_frames *frames, const struct gs_text *name)
{
    uint64_t *kept = name ? gs_id_map_at(&frames->known, gs_text_hash(name)) : NULL;
    if (kept && !*kept)
        *kept = (uintptr_t)gs_text_keep(name, &frames->failed);
    return kept ? (const struct gs_text *)(uintptr_t)*kept : NULL;
}

static void add_command(struct gs_frames *frames, const struct gs_command *command)
{
    if (!frames->current || frames->current->device != command->device)
        frames->current = find_stream(frames, command);
    struct gs_frame_stream *stream = frames->current;
    frames->failed |= !stream;
    if (!stream || command->frame < stream->oldest)
        return;
    if (command->frame - stream->oldest >= OPEN_FRAMES)
        close_through(frames, stream, command->frame - OPEN_FRAMES);
    stream->newest = GS_MAX(stream->newest, command->frame);
    struct open_frame *open = slot_for(stream, command->frame);
    frames->failed |= !open;
    if (!open)
        return;
    if (!open->is_used)
        *open = (struct open_frame){command->frame, command->submit_ns, command->start_ns,
                                    .end_ns = command->start_ns};
    open->is_used = true;
    open->commands += gs_is_counted(command);
    open->submit_ns = GS_MIN(open->submit_ns, command->submit_ns);
    open->start_ns = GS_MIN(open->start_ns, command->start_ns);
    open->end_ns = GS_MAX(open->end_ns, command->end_ns);
    if (!gs_is_counted(command))
        open->passes_ns += command->duration_ns;
    else if (command->kind == GS_KIND_DRAW)
        open->draws_ns += command->duration_ns;
    else
        open->others_ns += command->duration_ns;
    if (command->duration_ns > open->longest_ns) {
        open->longest_ns = command->duration_ns;
        open->longest = keep_name(frames, gs_command_name(command));
    }
}

static void write_record(struct gs_sink *sink, enum gs_type type, const void *record)
{
    struct gs_frames *frames = GS_CONTAINER(sink, struct gs_frames, sink);
    const struct gs_command *command = record;
    if (type == GS_COMMAND && command->flags & GS_HAS_FRAME && !command->unmeasured &&
        gs_is_counted_or_pass(command)) {
        add_command(frames, command);
    } else if (type == GS_PROCESS) {
        frames->process_id = ((const struct gs_process *)record)->id;
        frames->current = NULL;
    }
}

void gs_frames_init(struct gs_frames *frames, void (*take)(void *context, const struct gs_frame *frame),
                    void *context)
{
    *frames = (struct gs_frames){{write_record}, take, context, {0, UINT64_MAX}, .times_ns = {0, UINT64_MAX}};
}

void gs_frames_finish(struct gs_frames *frames)
{
    GS_EACH (stream, &frames->streams, struct gs_frame_stream *) {
        close_through(frames, *stream, (*stream)->newest);
        free((*stream)->open);
        free(*stream);
    }
    gs_buffer_free(&frames->streams);
    gs_id_map_free(&frames->known);
    frames->current = NULL;
}
