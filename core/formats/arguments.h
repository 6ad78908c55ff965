/* What every export says about a command, listed once and in the order of JSON Lines.
 *
 * An entry is X(key, form, role, present, value), with `command` and `pid` in scope. A format has one
 * function for each form. */
#ifndef GS_ARGUMENTS_H
#define GS_ARGUMENTS_H

#include "core/buffer.h"
#include "core/counter_values.h"
#include "core/record.h"

/* Lets a format leave out what it shows in another way. */
enum gs_role {
    GS_DETAIL,
    GS_STAGE_FIELD, /* Perfetto's render stages have a field for it */
    GS_DRAWN,       /* a slice's title, colour, track or position says it */
};

/* clang-format off */
#define GS_ARGUMENTS(X)                                                                                      \
    X(api,        text,   GS_DRAWN,       command->api,       command->api)                                  \
    X(kind,       word,   GS_DRAWN,       true,               gs_kind_name(command->kind))                   \
    X(call,       text,   GS_DETAIL,      command->call,      command->call)                                 \
    X(name,       text,   GS_DRAWN,       command->name,      command->name)                                 \
    X(variant,    text,   GS_DETAIL,      command->variant,   command->variant)                              \
    X(code_hash,  hash,   GS_DETAIL,      command->code_hash, command->code_hash)                            \
    X(args,       text,   GS_DETAIL,      command->args,      command->args)                                 \
    X(pid,        number, GS_DRAWN,       true,               pid)                                           \
    X(tid,        number, GS_DETAIL,      true,               command->tid)                                  \
    X(device,     number, GS_DRAWN,       true,               command->device)                               \
    X(queue,      number, GS_DRAWN,       true,               command->queue)                                \
    X(submit,     number, GS_STAGE_FIELD, true,               command->submit)                               \
    X(frame,      number, GS_DETAIL,      GS_FLAG(HAS_FRAME), command->frame)                                \
    X(submit_ns,  number, GS_DETAIL,      true,               command->submit_ns)                            \
    X(submit_call_ns, number, GS_DETAIL,  command->submit_call_ns, command->submit_call_ns)                  \
    X(unmeasured, text,   GS_DETAIL,      command->unmeasured, command->unmeasured)                          \
    X(queued_ns,    number, GS_DETAIL, !command->unmeasured && command->queued_ns,    command->queued_ns)    \
    X(submitted_ns, number, GS_DETAIL, !command->unmeasured && command->submitted_ns, command->submitted_ns) \
    X(start_ns,     number, GS_DRAWN,  !command->unmeasured,                          command->start_ns)     \
    X(end_ns,       number, GS_DRAWN,  !command->unmeasured,                          command->end_ns)       \
    X(duration_ns,  number, GS_DETAIL, !command->unmeasured,                          command->duration_ns)  \
    X(complete_ns,  number, GS_DETAIL, !command->unmeasured && command->complete_ns,  command->complete_ns)  \
    X(groups,      size, GS_STAGE_FIELD, GS_FLAG(HAS_GROUPS),      GS_SIZE(groups))                          \
    X(group_size,  size, GS_STAGE_FIELD, command->group_size_x,    GS_SIZE(group_size))                      \
    X(global_size, size, GS_DETAIL,      GS_FLAG(HAS_GLOBAL_SIZE), GS_SIZE(global_size))                     \
    X(bytes,                    number, GS_DETAIL, GS_FLAG(HAS_BYTES),     command->bytes)                   \
    X(bytes_per_second,         number, GS_DETAIL, gs_byte_rate(command),  gs_byte_rate(command))            \
    X(local_memory_bytes,       number, GS_DETAIL, GS_FLAG(HAS_RESOURCES), command->local_memory_bytes)      \
    X(private_memory_bytes,     number, GS_DETAIL, GS_FLAG(HAS_RESOURCES), command->private_memory_bytes)    \
    X(max_group_size,           number, GS_DETAIL, GS_FLAG(HAS_RESOURCES), command->max_group_size)          \
    X(preferred_group_multiple, number, GS_DETAIL, GS_FLAG(HAS_RESOURCES), command->preferred_group_multiple) \
    X(counters,       counters, GS_DETAIL,      command->counter_names,  command)                            \
    X(labels,         labels,   GS_DETAIL,      command->labels,         command->labels)                    \
    X(command_buffer, handle,   GS_STAGE_FIELD, command->command_buffer, command->command_buffer)            \
    X(render_pass,    handle,   GS_STAGE_FIELD, command->render_pass,    command->render_pass)               \
    X(framebuffer,    handle,   GS_STAGE_FIELD, command->framebuffer,    command->framebuffer)               \
    X(subpass,        number,   GS_STAGE_FIELD, GS_FLAG(HAS_SUBPASS),    command->subpass)                   \
    X(stands_in,      flag,     GS_DETAIL,      GS_FLAG(STANDS_IN),      true)
/* clang-format on */

#define GS_FLAG(NAME) (command->flags & GS_##NAME)
#define GS_SIZE(field) ((struct gs_size){{command->field##_x, command->field##_y, command->field##_z}})

struct gs_size {
    uint64_t axes[3];
};

/* 0 where there is none. */
static inline uint64_t gs_byte_rate(const struct gs_command *command)
{
    if (!(command->flags & GS_HAS_BYTES) || !command->duration_ns)
        return 0;
    double rate = (double)command->bytes * 1e9 / (double)command->duration_ns;
    return rate < 0x1p63 ? (uint64_t)(rate + 0.5) : 0;
}

static inline struct gs_text gs_text_of(const char *string)
{
    return (struct gs_text){.bytes = string, .length = (uint32_t)strlen(string)};
}

/* Appends "outer > inner". */
static inline void gs_join_labels(struct gs_buffer *out, const struct gs_text *labels,
                                  void (*append)(struct gs_buffer *out, const struct gs_text *label))
{
    for (size_t at = 0; at < labels->length;) {
        struct gs_text label = gs_label_at(labels, at);
        if (at)
            gs_buffer_puts(out, " > ");
        append(out, &label);
        at += label.length + 1;
    }
}

/* Borrows a buffer's contents. Running out of memory there is passed on to `out`. */
static inline struct gs_text gs_text_in(const struct gs_buffer *scratch, struct gs_buffer *out)
{
    out->failed |= scratch->failed;
    return (struct gs_text){.bytes = scratch->bytes ? scratch->bytes : "",
                            .length = (uint32_t)scratch->length};
}

/* The members of an open JSON object, for every role up to `last`. */
void gs_json_arguments(struct gs_buffer *out, const struct gs_command *command, uint64_t pid,
                       enum gs_role last);
void gs_json_counters(struct gs_buffer *out, const char *key, struct gs_counter_cursor cursor);
/* As a string, since many JSON readers round numbers beyond 53 bits. Nothing for 0. */
void gs_json_handle(struct gs_buffer *out, const char *key, uint64_t handle);

#endif
