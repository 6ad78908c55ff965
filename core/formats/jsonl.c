/* JSON Lines: one object a record. */

#include "core/counter_values.h"
#include "core/id_map.h"
#include "core/json.h"
#include "core/sink.h"

struct jsonl {
    struct gs_encoder encoder;
    uint64_t pid;
    struct gs_id_map announced; /* processes that have their line */
};

static inline void write_nonzero(struct gs_buffer *out, const char *key, uint64_t value)
{
    if (value)
        gs_json_number(out, key, value);
}

static inline void write_size(struct gs_buffer *out, const char *key, uint64_t x, uint64_t y, uint64_t z)
{
    gs_json_open(out, key, '[');
    gs_json_number(out, NULL, x);
    gs_json_number(out, NULL, y);
    gs_json_number(out, NULL, z);
    gs_json_close(out, ']');
}

/* As a string, since many JSON readers round numbers beyond 53 bits. */
static void write_handle(struct gs_buffer *out, const char *key, uint64_t handle)
{
    if (!handle)
        return;
    char digits[sizeof "0x" + 16], *end = digits + sizeof digits, *at = end;
    for (; handle; handle >>= 4)
        *--at = "0123456789abcdef"[handle & 15];
    *--at = 'x';
    *--at = '0';
    gs_json_text(out, key, &(struct gs_text){at, (uint32_t)(end - at), true, 0});
}

static void write_signed(struct gs_buffer *out, const char *key, uint64_t bits)
{
    gs_json_key(out, key);
    if (bits >> 63)
        gs_buffer_puts(out, "-");
    gs_buffer_decimal(out, bits >> 63 ? 0 - bits : bits);
}

static void write_labels(struct gs_buffer *out, const struct gs_text *labels)
{
    gs_json_open(out, "labels", '[');
    for (uint32_t at = 0, length; at < labels->length; at += length + 1) {
        length = (uint32_t)strnlen(labels->bytes + at, labels->length - at);
        gs_json_text(out, NULL, &(struct gs_text){.bytes = labels->bytes + at, .length = length});
    }
    gs_json_close(out, ']');
}

static void write_counters(struct gs_buffer *out, const struct gs_command *command)
{
    gs_json_open(out, "counters", '{');
    for (struct gs_counter_cursor cursor = {.command = command}; gs_counter_next(&cursor);) {
        gs_json_foreign_key(out, &cursor.name);
        gs_value_json(out, cursor.value);
    }
    gs_json_close(out, '}');
}

static void write_times(struct gs_buffer *out, const struct gs_command *command)
{
    gs_json_number(out, "submit_ns", command->submit_ns);
    if (command->unmeasured) {
        gs_json_text(out, "unmeasured", command->unmeasured);
        return;
    }
    write_nonzero(out, "queued_ns", command->queued_ns);
    write_nonzero(out, "submitted_ns", command->submitted_ns);
    gs_json_number(out, "start_ns", command->start_ns);
    gs_json_number(out, "end_ns", command->end_ns);
    gs_json_number(out, "duration_ns", command->duration_ns);
    write_nonzero(out, "complete_ns", command->complete_ns);
}

static void write_work(struct gs_buffer *out, const struct gs_command *command)
{
    if (command->flags & GS_HAS_GROUPS)
        write_size(out, "groups", command->groups_x, command->groups_y, command->groups_z);
    if (command->group_size_x)
        write_size(out, "group_size", command->group_size_x, command->group_size_y, command->group_size_z);
    if (command->flags & GS_HAS_GLOBAL_SIZE)
        write_size(out, "global_size", command->global_size_x, command->global_size_y,
                   command->global_size_z);
    if (command->flags & GS_HAS_BYTES) {
        gs_json_number(out, "bytes", command->bytes);
        double rate = command->duration_ns ? (double)command->bytes * 1e9 / (double)command->duration_ns : 0;
        write_nonzero(out, "bytes_per_second", rate < 0x1p63 ? (uint64_t)(rate + 0.5) : 0);
    }
    if (command->flags & GS_HAS_RESOURCES) {
        gs_json_number(out, "local_memory_bytes", command->local_memory_bytes);
        gs_json_number(out, "private_memory_bytes", command->private_memory_bytes);
        gs_json_number(out, "max_group_size", command->max_group_size);
        gs_json_number(out, "preferred_group_multiple", command->preferred_group_multiple);
    }
}

static void write_command(struct gs_buffer *out, uint64_t pid, const struct gs_command *command)
{
    gs_json_text(out, "api", command->api);
    gs_json_string(out, "kind", gs_kind_name(command->kind));
    gs_json_text(out, "call", command->call);
    gs_json_text(out, "name", command->name);
    gs_json_text(out, "variant", command->variant);
    gs_json_text(out, "code_hash", command->code_hash);
    gs_json_text(out, "args", command->args);
    gs_json_number(out, "pid", pid);
    gs_json_number(out, "tid", command->tid);
    gs_json_number(out, "device", command->device);
    gs_json_number(out, "queue", command->queue);
    gs_json_number(out, "submit", command->submit);
    if (command->flags & GS_HAS_FRAME)
        gs_json_number(out, "frame", command->frame);
    write_times(out, command);
    write_work(out, command);
    if (command->counter_names)
        write_counters(out, command);
    if (command->labels)
        write_labels(out, command->labels);
    write_handle(out, "command_buffer", command->command_buffer);
    write_handle(out, "render_pass", command->render_pass);
    write_handle(out, "framebuffer", command->framebuffer);
    if (command->flags & GS_HAS_SUBPASS)
        gs_json_number(out, "subpass", command->subpass);
    if (command->flags & GS_STANDS_IN) {
        gs_json_key(out, "stands_in");
        gs_buffer_puts(out, "true");
    }
}

static void write_fields(struct gs_buffer *out, enum gs_type type, const void *record)
{
    const struct gs_schema *schema = &gs_schemas[type];
    for (unsigned i = 0; i < schema->texts; i++)
        gs_json_text(out, schema->fields[schema->numbers + i], gs_record_texts(type, record)[i]);
    for (unsigned i = 0; i < schema->numbers; i++) {
        const char *key = schema->fields[i];
        if (strcmp(key, "handle") == 0 || strcmp(key, "id") == 0 || strcmp(key, "run") == 0)
            write_handle(out, key, gs_record_numbers(record)[i]);
        else if (strstr(key, "_offset_ns") && gs_record_numbers(record)[i])
            write_signed(out, key, gs_record_numbers(record)[i]);
        else if (strncmp(key, "counter_", strlen("counter_")) == 0 || strcmp(key, "boot_offset_ns") == 0 ||
                 strcmp(key, "shift_ns") == 0)
            write_nonzero(out, key, gs_record_numbers(record)[i]);
        else
            gs_json_number(out, key, gs_record_numbers(record)[i]);
    }
}

static bool is_new_process(struct jsonl *jsonl, const struct gs_process *process)
{
    jsonl->pid = process->pid;
    uint64_t *announced = gs_id_map_at(&jsonl->announced, GS_MAX(process->id, 1));
    return !announced || !(*announced)++;
}

static void encode(struct gs_encoder *encoder, enum gs_type type, const void *record)
{
    struct jsonl *jsonl = (struct jsonl *)encoder;
    struct gs_buffer *out = &encoder->bytes;
    if (type == GS_PROCESS && !is_new_process(jsonl, record))
        return;
    gs_json_open(out, NULL, '{');
    gs_json_string(out, "type", gs_schemas[type].name);
    if (type == GS_COMMAND) {
        write_command(out, jsonl->pid, record);
    } else {
        if (type != GS_PROCESS)
            gs_json_number(out, "pid", jsonl->pid);
        write_fields(out, type, record);
    }
    gs_buffer_puts(out, "}\n");
}

static void release(struct gs_encoder *encoder)
{
    gs_id_map_free(&((struct jsonl *)encoder)->announced);
}

const struct gs_format gs_format_jsonl = {".jsonl", sizeof(struct jsonl), encode, .release = release};
