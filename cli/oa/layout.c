#include "cli/oa/layout.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

#include "config/readers.h"
#include "config/spelling.h"

static const unsigned char gen6[] = {
#include "oa/gen6.yaml.bytes"
};
static const unsigned char gen8[] = {
#include "oa/gen8.yaml.bytes"
};
static const unsigned char gen12[] = {
#include "oa/gen12.yaml.bytes"
};

static const struct built_in {
    const char *name;
    const unsigned char *text;
    size_t length;
} built_ins[] = {{"gen6", gen6, sizeof gen6}, {"gen8", gen8, sizeof gen8}, {"gen12", gen12, sizeof gen12}};

const char gs_oa_layout_list[] = "gen6, gen8 or gen12";

struct loader {
    struct gs_oa_layout *layout;
    size_t keys; /* read so far at the top */
    struct gs_oa_counter *counter;
    struct gs_oa_metric *metric;
};

#define COMPLAIN(file, node, ...) \
    gs_complain_at((file)->configuration, gs_yaml_place(file, node), __VA_ARGS__)

static const struct built_in *built_in_named(const char *name)
{
    for (size_t i = 0; i < GS_COUNT(built_ins); i++) {
        if (strcasecmp(name, built_ins[i].name) == 0)
            return &built_ins[i];
    }
    return NULL;
}

static bool is(const yaml_node_t *node, const char *word)
{
    const char *text = gs_yaml_line(node);
    return text && gs_spelled_like(text, strlen(text), word);
}

static const struct gs_text *read_text(struct gs_yaml_file *file, const yaml_node_t *node)
{
    const struct gs_text *text = gs_intern_name(gs_yaml_line(node));
    if (!text)
        COMPLAIN(file, node, "expected one line of text");
    return text;
}

static const struct gs_text *read_key(struct gs_yaml_file *file, const yaml_node_t *node)
{
    const char *key = gs_yaml_line(node), *end = key;
    while (end && (isalnum((unsigned char)*end) || *end == '_'))
        end++;
    if (key && !*end && isalpha((unsigned char)*key))
        return read_text(file, node);
    COMPLAIN(file, node, "expected a key of letters, digits and underscores that starts with a letter");
    return NULL;
}

static uint64_t read_number(struct gs_yaml_file *file, const yaml_node_t *node, uint64_t most)
{
    const char *text = gs_yaml_line(node);
    char *end = NULL;
    bool has_digit = text && *text >= '0' && *text <= '9';
    uint64_t number = has_digit ? strtoull(text, &end, strncasecmp(text, "0x", 2) == 0 ? 16 : 10) : 0;
    if (has_digit && !*end && number <= most)
        return number;
    COMPLAIN(file, node, "expected a whole number up to %" PRIu64, most);
    return 0;
}

/* Passes on each item of a list with the list's key. A lone value is a list of one. */
static void each_item(struct gs_yaml_file *file, const yaml_node_t *key, const yaml_node_t *list,
                      gs_pair_reader *read)
{
    if (list->type != YAML_SEQUENCE_NODE) {
        read(file, key, list);
        return;
    }
    for (const int *item = list->data.sequence.items.start; item < list->data.sequence.items.top; item++)
        read(file, key, yaml_document_get_node(&file->document, *item));
}

static void read_ids(struct gs_yaml_file *file, const yaml_node_t *key, const yaml_node_t *value)
{
    const struct loader *loader = file->context;
    const struct gs_text *ids = read_text(file, value);
    if (!ids)
        return;
    char *end;
    struct gs_oa_family family = {read_text(file, key), strtoul(ids->bytes, &end, 16), 0};
    family.last_id = *end == '-' ? strtoul(end + 1, &end, 16) : family.first_id;
    if (*end || family.first_id > family.last_id || family.last_id > UINT16_MAX)
        COMPLAIN(file, value, "expected a PCI device id or a range of them, such as 9a40-9af8");
    else if (!gs_buffer_append(&loader->layout->families, &family, sizeof family))
        COMPLAIN(file, value, "out of memory");
}

static void read_family(struct gs_yaml_file *file, const yaml_node_t *key, const yaml_node_t *value)
{
    each_item(file, key, value, read_ids);
}

static const struct gs_text *read_unit(struct gs_yaml_file *file, const yaml_node_t *node)
{
    static const char *const units[] = {"count", "percent", "nanoseconds", "bytes", "bytes_per_second",
                                        "hertz", "cycles",  "watts",       "kelvin"};
    for (size_t i = 0; i < GS_COUNT(units); i++) {
        if (is(node, units[i]))
            return gs_intern_name(units[i]);
    }
    COMPLAIN(file, node, "expected a unit, such as count, cycles, bytes, percent or hertz");
    return NULL;
}

static void read_label_field(struct gs_yaml_file *file, const yaml_node_t *key, const yaml_node_t *value,
                             struct gs_oa_label *label, const char *other_keys)
{
    if (is(key, "name"))
        label->name = read_text(file, value);
    else if (is(key, "unit"))
        label->unit = read_unit(file, value);
    else
        COMPLAIN(file, key, "expected %s, `name` or `unit`", other_keys);
}

static void read_counter_field(struct gs_yaml_file *file, const yaml_node_t *key, const yaml_node_t *value)
{
    struct gs_oa_counter *counter = ((struct loader *)file->context)->counter;
    if (is(key, "word")) {
        counter->word = read_number(file, value, GS_OA_REPORT_LIMIT);
        counter->has_word = true;
    } else if (is(key, "high_byte")) {
        counter->high_byte = read_number(file, value, GS_OA_REPORT_LIMIT);
        counter->has_high_byte = true;
    } else {
        read_label_field(file, key, value, &counter->label, "`word`, `high_byte`");
    }
}

static void read_metric_set(struct gs_yaml_file *file, const yaml_node_t *key, const yaml_node_t *value)
{
    struct gs_oa_metric *metric = ((struct loader *)file->context)->metric;
    const struct gs_text *name = read_text(file, value);
    if (name && !gs_buffer_append(&metric->metric_sets, &name, sizeof(const struct gs_text *)))
        COMPLAIN(file, key, "out of memory");
}

static void read_metric_field(struct gs_yaml_file *file, const yaml_node_t *key, const yaml_node_t *value)
{
    struct gs_oa_metric *metric = ((struct loader *)file->context)->metric;
    if (is(key, "formula")) {
        size_t offset = 0;
        gs_expression_free(&metric->formula);
        const char *problem =
            value->type == YAML_SCALAR_NODE
                ? gs_expression_parse(&metric->formula, (const char *)value->data.scalar.value, &offset)
                : "expected an expression";
        if (problem)
            COMPLAIN(file, value, "at character %zu of the formula: %s", offset + 1, problem);
    } else if (is(key, "metric_sets")) {
        each_item(file, key, value, read_metric_set);
    } else {
        read_label_field(file, key, value, &metric->label, "`formula`, `metric_sets`");
    }
}

/* These two return the count if there is none. */
static size_t find_counter(const struct gs_oa_layout *layout, const struct gs_text *key)
{
    size_t at = 0;
    while (at < layout->counter_count && strcasecmp(layout->counters[at].label.key->bytes, key->bytes) != 0)
        at++;
    return at;
}

static size_t find_metric(const struct gs_oa_layout *layout, const struct gs_text *key)
{
    size_t at = 0;
    while (at < layout->metric_count && strcasecmp(layout->metrics[at].label.key->bytes, key->bytes) != 0)
        at++;
    return at;
}

/* Whether place `at` of a list is free, or holds only what was inherited. Extends the list to it. */
static bool claim(struct gs_yaml_file *file, const yaml_node_t *key, const struct gs_oa_label *earlier,
                  size_t at, size_t *count)
{
    if (!earlier)
        COMPLAIN(file, key, "there may be at most %zu of these", at);
    else if (earlier->line)
        COMPLAIN(file, key, "%.100s is already defined on line %zu", earlier->key->bytes, earlier->line);
    else
        *count = GS_MAX(*count, at + 1);
    return earlier && !earlier->line;
}

static void read_counter(struct gs_yaml_file *file, const yaml_node_t *key, const yaml_node_t *value)
{
    struct loader *loader = file->context;
    struct gs_oa_layout *layout = loader->layout;
    struct gs_oa_label label = {.key = read_key(file, key), .line = gs_yaml_place(file, key).line};
    size_t at = label.key ? find_counter(layout, label.key) : 0;
    if (!label.key || !claim(file, key, at < GS_OA_COUNTER_LIMIT ? &layout->counters[at].label : NULL, at,
                             &layout->counter_count))
        return;
    loader->counter = &layout->counters[at];
    *loader->counter = (struct gs_oa_counter){.label = label};
    gs_yaml_each_pair(file, value, read_counter_field);
}

static void free_metric(struct gs_oa_metric *metric)
{
    gs_expression_free(&metric->formula);
    gs_buffer_free(&metric->sources);
    gs_buffer_free(&metric->metric_sets);
}

static void read_metric(struct gs_yaml_file *file, const yaml_node_t *key, const yaml_node_t *value)
{
    struct loader *loader = file->context;
    struct gs_oa_layout *layout = loader->layout;
    struct gs_oa_label label = {.key = read_key(file, key), .line = gs_yaml_place(file, key).line};
    size_t at = label.key ? find_metric(layout, label.key) : 0;
    if (!label.key || !claim(file, key, at < GS_OA_METRIC_LIMIT ? &layout->metrics[at].label : NULL, at,
                             &layout->metric_count))
        return;
    loader->metric = &layout->metrics[at];
    free_metric(loader->metric);
    *loader->metric = (struct gs_oa_metric){.label = label};
    gs_yaml_each_pair(file, value, read_metric_field);
}

static void read_base(struct gs_yaml_file *file, const yaml_node_t *value)
{
    const struct loader *loader = file->context;
    struct gs_oa_layout *layout = loader->layout;
    const char *name = gs_yaml_line(value), *own_name = layout->name;
    if (loader->keys > 1 || !name || !built_in_named(name)) {
        COMPLAIN(file, value, "`extends` must come first, and name %s", gs_oa_layout_list);
        return;
    }
    file->configuration->complaints += !gs_oa_layout_load(layout, name, file->configuration->complain);
    layout->name = own_name;
    for (size_t i = 0; i < layout->counter_count; i++)
        layout->counters[i].label.line = 0;
    for (size_t i = 0; i < layout->metric_count; i++)
        layout->metrics[i].label.line = 0;
}

static void read_section(struct gs_yaml_file *file, const yaml_node_t *key, const yaml_node_t *value)
{
    struct loader *loader = file->context;
    struct gs_oa_layout *layout = loader->layout;
    loader->keys++;
    layout->has_timestamp |= is(key, "timestamp_word");
    if (is(key, "extends")) {
        read_base(file, value);
    } else if (is(key, "report_bytes")) {
        layout->report_bytes = read_number(file, value, GS_OA_REPORT_LIMIT);
    } else if (is(key, "format")) {
        layout->format = read_number(file, value, UINT32_MAX);
    } else if (is(key, "timestamp_word")) {
        layout->timestamp_word = read_number(file, value, GS_OA_REPORT_LIMIT);
    } else if (is(key, "timestamp_hz")) {
        layout->timestamp_hz = read_number(file, value, UINT32_MAX);
    } else if (is(key, "blank_words")) {
        layout->blank_words = read_number(file, value, GS_OA_REPORT_LIMIT);
    } else if (is(key, "longest_interval_ms")) {
        layout->longest_interval_ms = read_number(file, value, UINT32_MAX);
    } else if (is(key, "devices")) {
        gs_buffer_clear(&layout->families);
        gs_yaml_each_pair(file, value, read_family);
    } else if (is(key, "counters")) {
        gs_yaml_each_pair(file, value, read_counter);
    } else if (is(key, "metrics")) {
        gs_yaml_each_pair(file, value, read_metric);
    } else {
        COMPLAIN(file, key,
                 "expected extends, report_bytes, format, devices, timestamp_word, timestamp_hz, "
                 "blank_words, longest_interval_ms, counters or metrics");
    }
}

static void object_to(struct gs_yaml_file *file, const struct gs_oa_label *label, const char *problem,
                      const char *detail)
{
    gs_complain_at(file->configuration, (struct gs_place){GS_FROM_FILE, file->place.name, label->line},
                   "%.100s %s%.100s", label->key->bytes, problem, detail);
}

static void check_fields(struct gs_yaml_file *file, const struct gs_oa_layout *layout)
{
    uint64_t words = layout->report_bytes / sizeof(uint32_t);
    if (!words || !layout->counter_count || !layout->has_timestamp)
        gs_complain_at(file->configuration, file->place,
                       "a layout needs report_bytes (4 or more), timestamp_word and counters");
    else if (layout->timestamp_word >= words || layout->blank_words > words)
        gs_complain_at(file->configuration, file->place,
                       "timestamp_word or blank_words lies outside the report");
    for (size_t i = 0; words && i < layout->counter_count; i++) {
        const struct gs_oa_counter *counter = &layout->counters[i];
        if (!counter->has_word)
            object_to(file, &counter->label, "has no `word`", "");
        else if (counter->word >= words || counter->high_byte >= layout->report_bytes)
            object_to(file, &counter->label, "lies outside the report", "");
    }
}

static void bind_formula(struct gs_yaml_file *file, const struct gs_oa_layout *layout,
                         struct gs_oa_metric *metric)
{
    gs_buffer_clear(&metric->sources);
    if (!metric->formula.steps.length)
        object_to(file, &metric->label, "has no `formula`", "");
    if (find_counter(layout, metric->label.key) < layout->counter_count)
        object_to(file, &metric->label, "is a counter already", "");
    GS_EACH (input, &metric->formula.inputs, const struct gs_text *) {
        size_t source = find_counter(layout, *input);
        if (strcasecmp((*input)->bytes, "duration_ns") == 0)
            source = GS_OA_DURATION_NS;
        else if (strcasecmp((*input)->bytes, "eu_count") == 0)
            source = GS_OA_EU_COUNT;
        else if (source == layout->counter_count)
            object_to(file, &metric->label, "uses a counter that the layout lacks: ", (*input)->bytes);
        if (!gs_buffer_append(&metric->sources, &source, sizeof source))
            object_to(file, &metric->label, "does not fit in memory", "");
    }
}

bool gs_oa_layout_read(struct gs_oa_layout *layout, const char *name, const char *text, size_t length,
                       gs_complain *complain)
{
    struct gs_configuration complaints = {.complain = complain};
    struct loader loader = {.layout = layout};
    struct gs_yaml_file file = {
        .configuration = &complaints, .place = {GS_FROM_FILE, name, 0}, .context = &loader};
    layout->name = name;
    gs_yaml_read(&file, text, length, read_section);
    if (complaints.complaints)
        return false;
    check_fields(&file, layout);
    for (size_t i = 0; i < layout->metric_count; i++)
        bind_formula(&file, layout, &layout->metrics[i]);
    return !complaints.complaints;
}

bool gs_oa_layout_load(struct gs_oa_layout *layout, const char *name, gs_complain *complain)
{
    const struct built_in *found = built_in_named(name);
    if (found)
        return gs_oa_layout_read(layout, found->name, (const char *)found->text, found->length, complain);
    struct gs_configuration complaints = {.complain = complain};
    struct gs_place place = {GS_FROM_FILE, name, 0};
    if (access(name, F_OK) != 0) {
        gs_complain_at(&complaints, place, "no such layout; name %s, or a YAML file", gs_oa_layout_list);
        return false;
    }
    size_t length = 0;
    char *text = gs_read_text(&complaints, place, "layout", &length);
    bool loaded = text && gs_oa_layout_read(layout, name, text, length, complain);
    free(text);
    return loaded;
}

bool gs_oa_layout_find(struct gs_oa_layout *layout, uint32_t device_id, gs_complain *complain)
{
    for (size_t i = 0; i < GS_COUNT(built_ins); i++) {
        if (gs_oa_layout_load(layout, built_ins[i].name, complain) && gs_oa_family_of(layout, device_id))
            return true;
        gs_oa_layout_free(layout);
    }
    return false;
}

void gs_oa_layout_free(struct gs_oa_layout *layout)
{
    for (size_t i = 0; i < layout->metric_count; i++)
        free_metric(&layout->metrics[i]);
    gs_buffer_free(&layout->families);
    memset(layout, 0, sizeof *layout);
}

const struct gs_text *gs_oa_family_of(const struct gs_oa_layout *layout, uint32_t device_id)
{
    GS_EACH (family, &layout->families, const struct gs_oa_family) {
        if (family->first_id <= device_id && device_id <= family->last_id)
            return family->name;
    }
    return NULL;
}
