#include "cli/report/grouping.h"

#include <stdlib.h>

#include "config/spelling.h"
#include "config/values.h"
#include "core/io.h"
#include "core/json.h"

/* A command in its process. */
struct subject {
    const struct gs_command *command;
    const struct gs_process *process;
};

struct gs_group_key {
    struct gs_column column;
    uint64_t (*hash)(struct subject subject);
    /* Appends the cell, and the members in JSON. Neither gets anything where the key does not apply. */
    void (*describe)(struct subject subject, struct gs_buffer *cell, struct gs_buffer *json);
};

/* What a row's `keys` holds. Not interned: there may be millions, and no two are equal. */
struct keys {
    struct gs_text name;
    uint32_t ends[GS_GROUP_KEYS], json_start; /* of the cells, and of what follows them */
    char bytes[];                             /* the cells, the JSON, and the name with its NUL */
};

#define TEXT_KEY(key, text)                                                                            \
    static uint64_t hash_##key(struct subject subject)                                                 \
    {                                                                                                  \
        return gs_text_hash(text);                                                                     \
    }                                                                                                  \
    static void describe_##key(struct subject subject, struct gs_buffer *cell, struct gs_buffer *json) \
    {                                                                                                  \
        describe_text(text, #key, cell, json);                                                         \
    }

static void describe_text(const struct gs_text *text, const char *key, struct gs_buffer *cell,
                          struct gs_buffer *json)
{
    if (text)
        gs_buffer_append(cell, text->bytes, text->length);
    gs_json_text(json, key, text);
}

TEXT_KEY(name, gs_command_name(subject.command))
TEXT_KEY(variant, subject.command->variant)
TEXT_KEY(args, subject.command->args)

static uint64_t hash_triple(uint64_t hash, const uint64_t *xyz)
{
    return gs_mix(gs_mix(gs_mix(hash, xyz[0]), xyz[1]), xyz[2]);
}

/* Each is null where the command has none. */
struct sizes {
    const uint64_t *groups, *group_size, *global_size, *bytes;
};

static struct sizes sizes_of(const struct gs_command *command)
{
    const uint64_t *numbers = gs_record_numbers(command);
#define AT(field) (numbers + offsetof(struct gs_command, field) / sizeof *numbers)
    return (struct sizes){command->flags & GS_HAS_GROUPS ? AT(groups_x) : NULL,
                          command->group_size_x ? AT(group_size_x) : NULL,
                          command->flags & GS_HAS_GLOBAL_SIZE ? AT(global_size_x) : NULL,
                          command->flags & GS_HAS_BYTES ? AT(bytes) : NULL};
#undef AT
}

static uint64_t hash_size(struct subject subject)
{
    struct sizes sizes = sizes_of(subject.command);
    uint64_t hash = sizes.bytes ? gs_mix(1, *sizes.bytes) : 0;
    hash = sizes.groups ? hash_triple(hash + 2, sizes.groups) : hash;
    hash = sizes.group_size ? hash_triple(hash + 3, sizes.group_size) : hash;
    return sizes.global_size ? hash_triple(hash + 4, sizes.global_size) : hash;
}

/* `cell` is null for a size that the others imply. */
static void describe_triple(const uint64_t *xyz, const char *key, const char *lead, struct gs_buffer *cell,
                            struct gs_buffer *json)
{
    if (!xyz)
        return;
    gs_json_open(json, key, '[');
    for (size_t i = 0; i < 3; i++) {
        gs_json_number(json, NULL, xyz[i]);
        if (cell && (i == 0 || xyz[i] != 1 || xyz[2] != 1)) {
            gs_buffer_puts(cell, i ? "x" : lead);
            gs_buffer_decimal(cell, xyz[i]);
        }
    }
    gs_json_close(json, ']');
}

static void describe_size(struct subject subject, struct gs_buffer *cell, struct gs_buffer *json)
{
    struct sizes sizes = sizes_of(subject.command);
    describe_triple(sizes.global_size, "global_size", "", cell, json);
    describe_triple(sizes.groups, "groups", "", sizes.global_size ? NULL : cell, json);
    const char *lead = sizes.global_size ? " items by " : sizes.groups ? " groups of " : "groups of ";
    describe_triple(sizes.group_size, "group_size", lead, cell, json);
    if (!sizes.group_size && (sizes.global_size || sizes.groups))
        gs_buffer_puts(cell, sizes.global_size ? " items" : " groups");
    if (sizes.bytes) {
        gs_buffer_puts(cell, sizes.global_size || sizes.groups || sizes.group_size ? ", " : "");
        gs_buffer_decimal(cell, *sizes.bytes);
        gs_buffer_puts(cell, " B");
        gs_json_number(json, "bytes", *sizes.bytes);
    }
}

static uint64_t hash_label(struct subject subject)
{
    return gs_text_hash(subject.command->labels);
}

static void describe_label(struct subject subject, struct gs_buffer *cell, struct gs_buffer *json)
{
    const struct gs_text *labels = subject.command->labels;
    if (!labels)
        return;
    gs_json_open(json, "labels", '[');
    for (size_t at = 0; at < labels->length;) {
        struct gs_text label = gs_label_at(labels, at);
        gs_buffer_puts(cell, at ? " / " : "");
        describe_text(&label, NULL, cell, json);
        at += label.length + 1;
    }
    gs_json_close(json, ']');
}

static uint64_t hash_kind(struct subject subject)
{
    return (uintptr_t)gs_kind_name(subject.command->kind);
}

static void describe_kind(struct subject subject, struct gs_buffer *cell, struct gs_buffer *json)
{
    gs_buffer_puts(cell, gs_kind_name(subject.command->kind));
    gs_json_string(json, "kind", gs_kind_name(subject.command->kind));
}

static uint64_t hash_queue(struct subject subject)
{
    return subject.command->queue;
}

static void describe_queue(struct subject subject, struct gs_buffer *cell, struct gs_buffer *json)
{
    gs_buffer_decimal(cell, subject.command->queue);
    gs_json_number(json, "queue", subject.command->queue);
}

static uint64_t hash_frame(struct subject subject)
{
    return subject.command->flags & GS_HAS_FRAME ? subject.command->frame + 1 : 0;
}

static void describe_frame(struct subject subject, struct gs_buffer *cell, struct gs_buffer *json)
{
    if (subject.command->flags & GS_HAS_FRAME) {
        gs_buffer_decimal(cell, subject.command->frame);
        gs_json_number(json, "frame", subject.command->frame);
    }
}

static void append_text(struct gs_buffer *out, const char *before, const struct gs_text *text,
                        const char *after)
{
    if (text)
        gs_buffer_printf(out, "%s%.*s%s", before, (int)text->length, text->bytes, after);
}

void gs_process_name(struct gs_buffer *out, const struct gs_process *process)
{
    append_text(out, "rank ", process->rank, ": ");
    append_text(out, "", process->program, " ");
    gs_buffer_decimal(out, process->pid);
    append_text(out, "@", process->host, "");
}

void gs_process_write_json(struct gs_buffer *out, const struct gs_process *process)
{
    gs_json_number(out, "pid", process->pid);
    gs_json_text(out, "program", process->program);
    gs_json_text(out, "host", process->host);
    gs_json_text(out, "rank", process->rank);
}

static uint64_t hash_process(struct subject subject)
{
    return subject.process->id;
}

static void describe_process(struct subject subject, struct gs_buffer *cell, struct gs_buffer *json)
{
    gs_process_name(cell, subject.process);
    gs_process_write_json(json, subject.process);
}

static const struct gs_group_key all_keys[GS_GROUP_KEYS] = {
    {{"name", true, 0}, hash_name, describe_name},
    {{"variant", true, 0}, hash_variant, describe_variant},
    {{"size", true, 0}, hash_size, describe_size},
    {{"args", true, 0}, hash_args, describe_args},
    {{"label", true, 0}, hash_label, describe_label},
    {{"kind", true, 0}, hash_kind, describe_kind},
    {{"queue", false, 0}, hash_queue, describe_queue},
    {{"frame", false, 0}, hash_frame, describe_frame},
    {{"process", true, 0}, hash_process, describe_process},
};

static uint64_t key_of(struct gs_grouping *grouping, const struct gs_command *command)
{
    const struct gs_group_by *by = GS_CONTAINER(grouping, struct gs_group_by, grouping);
    uint64_t key = 0;
    for (size_t i = 0; i < by->count; i++)
        key = gs_mix(key, by->keys[i]->hash((struct subject){command, &grouping->process}));
    return key;
}

static bool describe_row(struct gs_grouping *grouping, struct gs_row *row, const struct gs_command *command)
{
    struct gs_group_by *by = GS_CONTAINER(grouping, struct gs_group_by, grouping);
    struct gs_buffer *cells = &by->cells, *json = &by->json, *name = &by->name;
    struct keys head = {0};
    cells->length = json->length = name->length = 0;
    for (size_t i = 0; i < by->count && !cells->failed; i++) {
        size_t start = cells->length;
        by->keys[i]->describe((struct subject){command, &grouping->process}, cells, json);
        gs_buffer_puts(cells, cells->length == start ? "-" : "");
        head.ends[i] = head.json_start = (uint32_t)cells->length;
        const struct gs_column *column = &by->keys[i]->column;
        gs_buffer_puts(name, i ? ", " : "");
        if (!column->is_text) {
            gs_buffer_puts(name, column->title);
            gs_buffer_puts(name, " ");
        }
        gs_buffer_append(name, cells->bytes + start, cells->length - start);
    }
    size_t name_start = cells->length + json->length;
    gs_buffer_append(cells, json->bytes, json->length);
    gs_buffer_append(cells, name->bytes, name->length);
    gs_buffer_append(cells, "", 1);
    struct keys *keys =
        cells->failed || json->failed || name->failed ? NULL : malloc(sizeof *keys + cells->length);
    if (!keys)
        return false;
    *keys = head;
    memcpy(keys->bytes, cells->bytes, cells->length);
    keys->name = gs_text_view(keys->bytes + name_start, name->length);
    row->keys = keys;
    row->name = &keys->name;
    return true;
}

static void print_keys(const struct gs_grouping *grouping, struct gs_table *table, const struct gs_row *row)
{
    const struct gs_group_by *by = GS_CONTAINER(grouping, struct gs_group_by, grouping);
    const struct keys *keys = row ? row->keys : NULL;
    for (uint32_t i = 0, start = 0; i < by->count; i++) {
        if (keys) {
            gs_table_text(table,
                          &(struct gs_text){.bytes = keys->bytes + start, .length = keys->ends[i] - start});
            start = keys->ends[i];
        } else {
            gs_table_add_columns(table, &by->keys[i]->column, 1);
        }
    }
}

void gs_group_write_json(struct gs_buffer *out, const struct gs_row *row)
{
    const struct keys *keys = row->keys;
    const char *json = keys->bytes + keys->json_start;
    gs_buffer_append(out, json, (size_t)(keys->name.bytes - json));
}

static bool add_key(struct gs_group_by *by, const char *word, size_t length)
{
    struct gs_nearest nearest = {.given = word, .length = length};
    for (const struct gs_group_key *key = all_keys; key < all_keys + GS_GROUP_KEYS; key++) {
        gs_nearest_consider(&nearest, key->column.title);
        if (!gs_spelled_like(word, length, key->column.title))
            continue;
        size_t place = 0;
        while (place < by->count && by->keys[place] != key)
            place++;
        by->keys[place] = key;
        by->count = GS_MAX(by->count, place + 1);
        return true;
    }
    gs_say("--by has no key \"%.*s\"; the nearest is %s", (int)length, word, nearest.name);
    return false;
}

bool gs_group_by_parse(struct gs_group_by *by, const char *list)
{
    *by = (struct gs_group_by){.grouping = {key_of, describe_row, .print = print_keys}};
    const char *word;
    for (size_t length; gs_list_next(&list, &word, &length);) {
        if (!add_key(by, word, length))
            return false;
    }
    if (!by->count)
        gs_say("--by needs at least one key, such as name");
    return by->count > 0;
}

void gs_group_by_free(struct gs_group_by *by)
{
    gs_buffer_free(&by->cells);
    gs_buffer_free(&by->json);
    gs_buffer_free(&by->name);
}
