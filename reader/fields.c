/* A record's fields by name, so that no layout is part of the library's ABI. */
#include "core/counter_values.h"
#include "reader/reader.h"

#define SAME(public, internal) _Static_assert((int)(public) == (int)(internal), "the public header agrees");
#define SAME_TYPE(TYPE, type, name) SAME(GPUSTAMP_TRACE_##TYPE, GS_##TYPE)
GS_RECORD_TYPES(SAME_TYPE)
SAME(GPUSTAMP_TRACE_UNSIGNED, GS_VALUE_UNSIGNED)
SAME(GPUSTAMP_TRACE_SIGNED, GS_VALUE_SIGNED)
SAME(GPUSTAMP_TRACE_DOUBLE, GS_VALUE_DOUBLE)

#define AT(field) (offsetof(struct gs_command, field) / sizeof(uint64_t))

/* When a command has a number: by one of its flags, by one of these rules, or, for 0, always. */
enum {
    IF_MEASURED = 1 << 29,
    IF_NONZERO = 1 << 30,
};
static const uint32_t presence[AT(name)] = {
    [AT(start_ns)] = IF_MEASURED,
    [AT(duration_ns)] = IF_MEASURED,
    [AT(end_ns)] = IF_MEASURED,
    [AT(queued_ns)] = IF_MEASURED | IF_NONZERO,
    [AT(submitted_ns)] = IF_MEASURED | IF_NONZERO,
    [AT(complete_ns)] = IF_MEASURED | IF_NONZERO,
    [AT(submit_call_ns)] = IF_NONZERO,
    [AT(groups_x)] = GS_HAS_GROUPS,
    [AT(groups_y)] = GS_HAS_GROUPS,
    [AT(groups_z)] = GS_HAS_GROUPS,
    [AT(group_size_x)] = IF_NONZERO,
    [AT(group_size_y)] = IF_NONZERO,
    [AT(group_size_z)] = IF_NONZERO,
    [AT(global_size_x)] = GS_HAS_GLOBAL_SIZE,
    [AT(global_size_y)] = GS_HAS_GLOBAL_SIZE,
    [AT(global_size_z)] = GS_HAS_GLOBAL_SIZE,
    [AT(bytes)] = GS_HAS_BYTES,
    [AT(frame)] = GS_HAS_FRAME,
    [AT(subpass)] = GS_HAS_SUBPASS,
    [AT(command_buffer)] = IF_NONZERO,
    [AT(render_pass)] = IF_NONZERO,
    [AT(framebuffer)] = IF_NONZERO,
    [AT(local_memory_bytes)] = GS_HAS_RESOURCES,
    [AT(private_memory_bytes)] = GS_HAS_RESOURCES,
    [AT(max_group_size)] = GS_HAS_RESOURCES,
    [AT(preferred_group_multiple)] = GS_HAS_RESOURCES,
};

static const struct gs_command *as_command(const gpustamp_trace_record *record)
{
    return record->type == GS_COMMAND ? &record->fields.command : NULL;
}

/* `count` if it is not there. */
static unsigned find(const char *const *names, unsigned count, const char *name)
{
    unsigned i = 0;
    while (i < count && (*names[i] != *name || strcmp(names[i], name) != 0))
        i++;
    return i;
}

static const uint64_t *find_number(const gpustamp_trace_record *record, const char *field)
{
    const struct gs_schema *schema = &gs_schemas[record->type];
    unsigned index = find(schema->fields, schema->numbers, field);
    if (index == schema->numbers)
        return NULL;
    const uint64_t *number = &gs_record_numbers(&record->fields)[index];
    const struct gs_command *command = as_command(record);
    if (!command)
        return number;
    uint64_t met = (command->flags & (IF_MEASURED - 1)) | (command->unmeasured ? 0 : IF_MEASURED) |
                   (*number ? IF_NONZERO : 0);
    return presence[index] & ~met ? NULL : number;
}

int gpustamp_trace_type(const gpustamp_trace_record *record)
{
    return (int)record->type;
}

const char *gpustamp_trace_type_name(const gpustamp_trace_record *record)
{
    return gs_schemas[record->type].name;
}

bool gpustamp_trace_is_work(const gpustamp_trace_record *record)
{
    const struct gs_command *command = as_command(record);
    return command && gs_is_counted(command);
}

bool gpustamp_trace_has(const gpustamp_trace_record *record, const char *field)
{
    return find_number(record, field) || gpustamp_trace_text(record, field);
}

uint64_t gpustamp_trace_number(const gpustamp_trace_record *record, const char *field)
{
    const uint64_t *number = find_number(record, field);
    return number ? *number : 0;
}

const char *gpustamp_trace_text(const gpustamp_trace_record *record, const char *field)
{
    const struct gs_schema *schema = &gs_schemas[record->type];
    unsigned index = find(schema->fields + schema->numbers, schema->texts, field);
    if (index < schema->texts) {
        const struct gs_text *text = gs_record_texts(record->type, &record->fields)[index];
        return text ? text->bytes : NULL;
    }
    const struct gs_command *command = as_command(record);
    return command && strcmp(field, "kind") == 0 ? gs_kind_name(command->kind) : NULL;
}

const char *gpustamp_trace_field(const gpustamp_trace_record *record, unsigned index)
{
    const struct gs_schema *schema = &gs_schemas[record->type];
    return index < schema->numbers + schema->texts ? schema->fields[index] : NULL;
}

const char *gpustamp_trace_next_label(const gpustamp_trace_record *record, const char *previous)
{
    const struct gs_command *command = as_command(record);
    if (!command || !command->labels)
        return NULL;
    const char *label = previous ? previous + strlen(previous) + 1 : command->labels->bytes;
    return label < command->labels->bytes + command->labels->length ? label : NULL;
}

bool gpustamp_trace_next_counter(const gpustamp_trace_record *record, gpustamp_trace_counter *counter)
{
    struct gs_counter_cursor cursor = {0};
    if (record->type == GS_COMMAND)
        cursor = GS_COUNTERS_OF(&record->fields.command);
    else if (record->type == GS_SAMPLE)
        cursor = GS_COUNTERS_OF(&record->fields.sample);
    cursor.name_at = counter->position[0];
    cursor.value_at = counter->position[1];
    if (!gs_counter_next(&cursor))
        return false;
    *counter = (gpustamp_trace_counter){
        .name = cursor.name.bytes,
        .value = gs_value_to_double(cursor.value),
        .integer = cursor.value.type == GS_VALUE_DOUBLE ? 0 : cursor.value.as_unsigned,
        .type = (int)cursor.value.type,
        .is_mean = cursor.value.total == GS_TOTAL_MEAN_OVER_TIME,
        .position = {cursor.name_at, cursor.value_at},
    };
    return true;
}
