#include "cli/counters/inventory.h"

#include <errno.h>
#include <stdio.h>
#include <strings.h>

#include "core/io.h"

#define FILE_LIMIT_MIB 4
#define FILE_LIMIT_BYTES ((size_t)FILE_LIMIT_MIB << 20)
#define DEVICE_LIMIT 256
#define SET_LIMIT 4096
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

struct reader {
    const char *source;
    char place[32]; /* of the inventory in an array */
    struct gs_counter_rules *rules;
    struct gs_inventory *inventory;
};

__attribute__((format(printf, 2, 3))) static bool refuse(const struct reader *reader, const char *format, ...)
{
    char message[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    gs_say("%s: %s%s", reader->source, reader->place, message);
    return false;
}

static bool is_name(const json_t *value)
{
    return json_string_length(value) > 0 && json_string_length(value) <= GS_NAME_LIMIT;
}

bool gs_inventory_samples_at(const struct gs_inventory *inventory, const char *point)
{
    return json_is_true(json_object_get(json_object_get(inventory->json, "sampling_points"), point));
}

json_t *gs_inventory_detail(const struct gs_inventory *inventory, const struct gs_counter *counter,
                            const char *key)
{
    return json_object_get(json_object_get(inventory->details, counter->name->bytes), key);
}

void gs_inventory_heading(struct gs_buffer *out, const struct gs_inventories *all,
                          const struct gs_inventory *inventory)
{
    const char *workload = gs_workload_name(all->rules, inventory->workload);
    gs_buffer_printable(out, inventory->device, strlen(inventory->device), SIZE_MAX);
    gs_buffer_printf(out, " (%.*s)", (int)strcspn(workload, "-"), workload);
}

static bool read_workload(struct reader *reader)
{
    const char *given = json_string_value(json_object_get(reader->inventory->json, "workload")), *name;
    struct gs_buffer known = {0};
    unsigned workload = 0;
    for (; (name = gs_workload_name(reader->rules, workload)) && !(given && strcasecmp(given, name) == 0);
         workload++)
        gs_buffer_printf(&known, "%s%s", workload ? ", " : "", name);
    if (!name)
        refuse(reader, "workload must be one of %s", known.failed ? "the known ones" : known.bytes);
    gs_buffer_free(&known);
    reader->inventory->workload = workload;
    return name != NULL;
}

static bool check_sampling_points(const struct reader *reader)
{
    json_t *points = json_object_get(reader->inventory->json, "sampling_points"), *value;
    const char *key;
    if (!json_is_object(points))
        return refuse(reader, "sampling_points must be an object");
    json_object_foreach(points, key, value)
    {
        if (!json_is_boolean(value))
            return refuse(reader, "sampling_points.%.64s must be true or false", key);
    }
    return true;
}

static bool read_details(struct reader *reader)
{
    struct gs_inventory *inventory = reader->inventory;
    const json_t *list = json_object_get(inventory->json, "counter_details");
    if (list && !json_is_array(list))
        return refuse(reader, "counter_details must be an array");
    inventory->details = json_object();
    for (size_t i = 0; i < json_array_size(list); i++) {
        json_t *entry = json_array_get(list, i), *name = json_object_get(entry, "name");
        if (!is_name(name))
            return refuse(reader, "counter_details[%zu] needs a name", i);
        if (json_object_set(inventory->details, json_string_value(name), entry) != 0)
            return refuse(reader, "out of memory");
    }
    return true;
}

static bool add_counter(struct gs_inventory *inventory, const char *set, const char *name)
{
    struct gs_counter counter = {.name = gs_intern_name(name),
                                 .source = strcasecmp(set, GS_STATISTICS_SET) == 0 ? GS_FROM_STATISTICS
                                                                                   : GS_FROM_INVENTORY};
    if (!counter.name)
        return false;
    const char *scope = json_string_value(gs_inventory_detail(inventory, &counter, "scope"));
    if (!gs_inventory_samples_at(inventory, "dispatch_boundary") ||
        (scope && strcasecmp(scope, "command") != 0))
        counter.scope = GS_SCOPE_COMMAND_BUFFER;
    return gs_registry_add(&inventory->registry, set, &counter);
}

static bool read_set(struct reader *reader, const json_t *set, size_t index)
{
    const json_t *name = json_object_get(set, "name"), *counters = json_object_get(set, "counters");
    if (!is_name(name) || !json_is_array(counters))
        return refuse(reader, "counter_sets[%zu] needs a name and an array of counters", index);
    for (size_t i = 0; i < json_array_size(counters); i++) {
        const json_t *counter = json_array_get(counters, i);
        if (!is_name(counter))
            return refuse(reader, "counter_sets[%zu].counters[%zu] must be a name of 1 to %d bytes", index, i,
                          GS_NAME_LIMIT);
        if (!add_counter(reader->inventory, json_string_value(name), json_string_value(counter)))
            return refuse(reader, "out of memory");
    }
    return true;
}

static bool read_sets(struct reader *reader)
{
    const json_t *sets = json_object_get(reader->inventory->json, "counter_sets");
    if (!json_is_array(sets) || json_array_size(sets) > SET_LIMIT)
        return refuse(reader, "counter_sets must be an array of at most %d sets", SET_LIMIT);
    for (size_t i = 0; i < json_array_size(sets); i++) {
        if (!read_set(reader, json_array_get(sets, i), i))
            return false;
    }
    gs_registry_finish(&reader->inventory->registry);
    return true;
}

static bool read_inventory(struct reader *reader)
{
    struct gs_inventory *inventory = reader->inventory;
    if (!json_is_object(inventory->json))
        return refuse(reader, "an inventory must be a JSON object");
    if (json_number_value(json_object_get(inventory->json, "schema_version")) != 1)
        return refuse(reader, "schema_version must be 1");
    const json_t *name = json_object_get(json_object_get(inventory->json, "device"), "name");
    inventory->device = is_name(name) ? json_string_value(name) : "unnamed device";
    return read_workload(reader) && check_sampling_points(reader) && read_details(reader) &&
           read_sets(reader);
}

bool gs_inventories_parse(struct gs_inventories *all, const char *source, const struct gs_buffer *text)
{
    struct reader reader = {source, .rules = all->rules = gs_counter_rules_load()};
    if (!all->rules || text->failed)
        return refuse(&reader, "out of memory");
    size_t mark = strlen(BYTE_ORDER_MARK);
    if (text->length < mark || memcmp(text->bytes, BYTE_ORDER_MARK, mark) != 0)
        mark = 0;
    json_error_t error;
    all->json = json_loadb(text->bytes + mark, text->length - mark, JSON_REJECT_DUPLICATES, &error);
    if (!all->json)
        return refuse(&reader, "line %d is not JSON in UTF-8: %s", error.line, error.text);
    bool is_array = json_is_array(all->json);
    size_t count = is_array ? json_array_size(all->json) : 1;
    if (count > DEVICE_LIMIT)
        return refuse(&reader, "there are more than %d inventories", DEVICE_LIMIT);
    for (size_t i = 0; i < count; i++) {
        if (is_array)
            snprintf(reader.place, sizeof reader.place, "inventory %u: ", (unsigned)i + 1);
        reader.inventory = gs_buffer_push(&all->devices, sizeof *reader.inventory);
        if (!reader.inventory)
            return refuse(&reader, "out of memory");
        *reader.inventory =
            (struct gs_inventory){.json = is_array ? json_array_get(all->json, i) : all->json};
        if (!read_inventory(&reader))
            return false;
    }
    return true;
}

bool gs_inventories_read(struct gs_inventories *all, const char *path)
{
    struct gs_buffer text = {0};
    FILE *file = gs_buffer_reserve(&text, FILE_LIMIT_BYTES + 1) ? fopen(path, "rbe") : NULL;
    if (file)
        text.length = fread(text.bytes, 1, FILE_LIMIT_BYTES + 1, file);
    bool done = false;
    if (!file || ferror(file))
        gs_say("cannot read %s: %s", path, strerror(errno));
    else if (text.length > FILE_LIMIT_BYTES)
        gs_say("%s is larger than %d MiB, the limit for inventories", path, FILE_LIMIT_MIB);
    else
        done = gs_inventories_parse(all, path, &text);
    if (file)
        fclose(file);
    gs_buffer_free(&text);
    return done;
}

void gs_inventories_free(struct gs_inventories *all)
{
    GS_EACH (inventory, &all->devices, struct gs_inventory) {
        gs_registry_free(&inventory->registry);
        json_decref(inventory->details);
    }
    gs_buffer_free(&all->devices);
    gs_counter_rules_free(all->rules);
    json_decref(all->json);
}
