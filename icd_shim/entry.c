#include "icd_shim/entry.h"

#include "core/session.h"

#define NEARBY_NS 20000

static const struct gs_text failed = GS_TEXT("the command failed");
static const struct gs_text only_end = GS_TEXT("the driver times only the end of a command buffer");
static const struct gs_text untimed = GS_TEXT("the driver gave no timestamps");

static bool read_ticks(const struct gs_cl_next *next, cl_event event, cl_profiling_info name, cl_ulong *ticks)
{
    *ticks = 0;
    return next->clGetEventProfilingInfo(event, name, sizeof *ticks, ticks, NULL) == CL_SUCCESS;
}

static bool read_span(struct gs_cl_entry *entry, const struct gs_cl_next *next)
{
    return read_ticks(next, entry->event, CL_PROFILING_COMMAND_END, &entry->end_ticks) &&
           read_ticks(next, entry->event, CL_PROFILING_COMMAND_START, &entry->start_ticks);
}

/* Only a command that completed has timestamps, so sound ones spare asking for its status. */
static enum gs_cl_state read_state(struct gs_cl_entry *entry, const struct gs_cl_next *next)
{
    if (read_span(entry, next) && entry->start_ticks >= GS_CL_PLACEHOLDER_TICKS &&
        entry->start_ticks < entry->end_ticks)
        return GS_CL_TIMED;
    cl_int status;
    if (next->clGetEventInfo(entry->event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL))
        return GS_CL_UNTIMED;
    if (status != CL_COMPLETE)
        return status < CL_COMPLETE ? GS_CL_FAILED : GS_CL_PENDING;
    /* It may have completed just now. */
    return read_span(entry, next) ? GS_CL_TIMED : GS_CL_UNTIMED;
}

bool gs_cl_entry_collect(struct gs_cl_entry *entry, const struct gs_cl_next *next, bool children)
{
    entry->state = read_state(entry, next);
    if (entry->state == GS_CL_PENDING)
        return false;
    read_ticks(next, entry->event, CL_PROFILING_COMMAND_QUEUED, &entry->queued_ticks);
    read_ticks(next, entry->event, CL_PROFILING_COMMAND_SUBMIT, &entry->submitted_ticks);
    entry->complete_ticks = 0;
    if (children)
        read_ticks(next, entry->event, CL_PROFILING_COMMAND_COMPLETE, &entry->complete_ticks);
    next->clReleaseEvent(entry->event);
    return true;
}

/* QUEUED and SUBMIT are left out where they contradict START, which some drivers take from another timer. */
static void set_earlier_times(struct gs_command *command, const struct gs_cl_entry *entry)
{
    uint64_t latency_ns = command->start_ns - command->submit_ns;
    command->queued_ns = command->start_ns - GS_MIN(entry->start_ticks - entry->queued_ticks, latency_ns);
    if (entry->queued_ticks <= entry->submitted_ticks && entry->submitted_ticks <= entry->start_ticks)
        command->submitted_ns =
            command->start_ns - GS_MIN(entry->start_ticks - entry->submitted_ticks, latency_ns);
}

/* A command that closely follows one that the clock placed keeps that mapping, which cannot have drifted by
 * more than nanoseconds, provided that it fits what the host saw. */
static bool keeps_mapping(struct gs_cl_emitter *emitter, const struct gs_interval *work,
                          struct gs_packet *packet)
{
    struct gs_order *order = emitter->order;
    uint64_t offset_ns = order->end_ns - order->last_ticks;
    if (work->last_ticks - emitter->placed_ticks >= NEARBY_NS || work->first_ticks < order->last_ticks ||
        work->queued_ticks + offset_ns < work->submit_ns || work->last_ticks + offset_ns > work->seen_ns)
        return false;
    *order = (struct gs_order){work->last_ticks, work->last_ticks + offset_ns};
    *packet =
        (struct gs_packet){work->first_ticks + offset_ns, order->end_ns, work->first_ticks, work->last_ticks};
    emitter->command.start_ns = packet->global_start;
    emitter->command.end_ns = packet->global_end;
    emitter->command.duration_ns = work->last_ticks - work->first_ticks;
    return true;
}

/* Returns false when the ticks are out of order. */
static bool place(struct gs_cl_emitter *emitter, const struct gs_interval *work, struct gs_packet *packet)
{
    emitter->placed_ticks = work->last_ticks;
    struct gs_placement placement = gs_clock_place(emitter->clock, emitter->order, work);
    if (!gs_packet_place(packet, &placement, work->first_ticks, work->last_ticks))
        return false;
    gs_command_set_times(&emitter->command, &placement, packet, 1);
    return true;
}

/* Returns why the command is unmeasured, or NULL. */
static const struct gs_text *set_times(struct gs_cl_emitter *emitter, const struct gs_cl_entry *entry,
                                       struct gs_packet *packet)
{
    struct gs_command *command = &emitter->command;
    const struct gs_clock *clock = emitter->clock;
    uint64_t host_ns = emitter->seen_ns - entry->submit_ns;
    if (command->kind == GS_KIND_BATCH && !emitter->times_command_buffers)
        return &only_end;
    if (GS_MAX(entry->start_ticks, entry->end_ticks) < GS_CL_PLACEHOLDER_TICKS)
        return &gs_ticks_placeholder;
    if (!gs_clock_plausible(clock, entry->start_ticks, entry->end_ticks, host_ns))
        return &gs_ticks_out_of_order;
    bool has_queued = entry->queued_ticks <= entry->start_ticks &&
                      gs_clock_plausible(clock, entry->queued_ticks, entry->end_ticks, host_ns);
    struct gs_interval work = {entry->submit_ns,   has_queued ? entry->queued_ticks : entry->start_ticks,
                               entry->start_ticks, entry->end_ticks,
                               emitter->seen_ns,   0};
    if (!keeps_mapping(emitter, &work, packet) && !place(emitter, &work, packet))
        return &gs_ticks_out_of_order;
    if (has_queued)
        set_earlier_times(command, entry);
    if (entry->complete_ticks > entry->end_ticks &&
        gs_clock_plausible(clock, entry->start_ticks, entry->complete_ticks, host_ns))
        command->complete_ns = command->end_ns + (entry->complete_ticks - entry->end_ticks);
    return NULL;
}

/* The last group in each dimension may be partial. */
static uint64_t groups(uint64_t global_size, uint64_t group_size)
{
    return group_size > 1 ? (global_size + group_size - 1) / group_size : global_size * group_size;
}

static void set_names(struct gs_command *command, const struct gs_cl_shape *shape)
{
    struct gs_cl_kernel kernel = shape->kernel ? *shape->kernel : (struct gs_cl_kernel){0};
    command->call = &shape->call->name;
    command->name = kernel.name ? kernel.name : command->call;
    command->variant = kernel.variant;
    command->code_hash = kernel.code_hash;
    command->local_memory_bytes = kernel.local_memory_bytes;
    command->private_memory_bytes = kernel.private_memory_bytes;
    command->max_group_size = kernel.max_group_size;
    command->preferred_group_multiple = kernel.preferred_group_multiple;
    command->kind = shape->call->kind;
}

static void set_size(struct gs_command *command, const struct gs_cl_shape *shape)
{
    command->flags = shape->call->flags | (shape->group_size[0] ? GS_HAS_GROUPS : 0) |
                     (command->max_group_size ? GS_HAS_RESOURCES : 0);
    command->bytes = command->flags & GS_HAS_BYTES ? shape->size[0] : 0;
    command->global_size_x = command->flags & GS_HAS_BYTES ? 0 : shape->size[0];
    command->global_size_y = shape->size[1];
    command->global_size_z = shape->size[2];
    command->group_size_x = shape->group_size[0];
    command->group_size_y = shape->group_size[1];
    command->group_size_z = shape->group_size[2];
    command->groups_x = groups(shape->size[0], shape->group_size[0]);
    command->groups_y = groups(shape->size[1], shape->group_size[1]);
    command->groups_z = groups(shape->size[2], shape->group_size[2]);
}

static void set_shape(struct gs_cl_emitter *emitter, const struct gs_cl_shape *shape)
{
    struct gs_command *command = &emitter->command;
    if (emitter->shape.call != shape->call || emitter->shape.kernel != shape->kernel)
        set_names(command, shape);
    set_size(command, shape);
    command->labels = shape->marks && shape->marks->labels.length ? &shape->marks->labels : NULL;
    command->args = shape->marks && shape->marks->args.length ? &shape->marks->args : NULL;
    command->frame = shape->marks ? shape->marks->frame : 0;
    command->flags |= command->frame ? GS_HAS_FRAME : 0;
    command->tid = shape->tid;
    emitter->shape = *shape;
}

void gs_cl_entry_emit(const struct gs_cl_entry *entry, struct gs_cl_emitter *emitter)
{
    struct gs_command *command = &emitter->command;
    struct gs_packet packet;
    /* The last command's marks may be gone. But a collected entry had its own before that, so equal addresses
     * mean the same marks. */
    bool repeats =
        !emitter->pending_reason && memcmp(&emitter->shape, &entry->shape, sizeof entry->shape) == 0;
    if (!repeats)
        set_shape(emitter, &entry->shape);
    repeats &= !command->unmeasured && !command->complete_ns;
    command->submit = entry->submit;
    command->submit_ns = entry->submit_ns;
    command->queued_ns = command->submitted_ns = command->complete_ns = 0;
    command->start_ns = command->end_ns = command->duration_ns = 0;
    if (entry->state == GS_CL_TIMED)
        command->unmeasured = set_times(emitter, entry, &packet);
    else if (entry->state == GS_CL_PENDING)
        command->unmeasured = emitter->pending_reason;
    else
        command->unmeasured = entry->state == GS_CL_FAILED ? &failed : &untimed;
    if (repeats && !command->unmeasured && !command->complete_ns)
        gs_emit_repeat(command, &packet);
    else
        gs_emit_command(command, 0, &packet, command->unmeasured ? 0 : 1);
    if (entry->shape.marks)
        gs_marks_release(entry->shape.marks);
}
