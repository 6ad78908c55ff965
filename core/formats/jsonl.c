/* JSON Lines: one object a record. */

#include "core/formats/arguments.h"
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

static void write_signed(struct gs_buffer *out, const char *key, uint64_t bits)
{
    gs_json_key(out, key);
    if (bits >> 63)
        gs_buffer_puts(out, "-");
    gs_buffer_decimal(out, bits >> 63 ? 0 - bits : bits);
}

static void write_fields(struct gs_buffer *out, enum gs_type type, const void *record)
{
    const struct gs_schema *schema = &gs_schemas[type];
    for (unsigned i = 0; i < schema->texts; i++)
        gs_json_text(out, schema->fields[schema->numbers + i], gs_record_texts(type, record)[i]);
    for (unsigned i = 0; i < schema->numbers; i++) {
        const char *key = schema->fields[i];
        if (strcmp(key, "handle") == 0 || strcmp(key, "id") == 0 || strcmp(key, "run") == 0)
            gs_json_handle(out, key, gs_record_numbers(record)[i]);
        else if (strstr(key, "_offset_ns") && gs_record_numbers(record)[i])
            write_signed(out, key, gs_record_numbers(record)[i]);
        else if (strncmp(key, "counter_", strlen("counter_")) == 0 || strcmp(key, "boot_offset_ns") == 0 ||
                 strcmp(key, "shift_ns") == 0)
            write_nonzero(out, key, gs_record_numbers(record)[i]);
        else
            gs_json_number(out, key, gs_record_numbers(record)[i]);
    }
}

static void write_sample(struct gs_buffer *out, uint64_t pid, const struct gs_sample *sample)
{
    gs_json_number(out, "pid", pid);
    gs_json_text(out, "source", sample->source);
    gs_json_number(out, "device", sample->device);
    gs_json_number(out, "start_ns", sample->start_ns);
    gs_json_number(out, "end_ns", sample->end_ns);
    gs_json_counters(out, "counters", GS_COUNTERS_OF(sample));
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
        gs_json_arguments(out, record, jsonl->pid, GS_DRAWN);
    } else if (type == GS_SAMPLE) {
        write_sample(out, jsonl->pid, record);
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
