/* YAML from the user, and settings in it. A file that is malformed or past a limit is refused whole. */
#include <stdlib.h>
#include <string.h>

#include <yaml.h>

#include "config/readers.h"

#define DEPTH_LIMIT 8
#define TOKEN_LIMIT 10000
/* On the text that the values come to once every alias is written out, with a byte for each node. */
#define EXPANDED_BYTES (1 << 20)
#define ITEM_LIMIT 256

static struct gs_place place_of(const struct gs_yaml_file *reader, yaml_mark_t mark)
{
    return (struct gs_place){reader->place.rank, reader->place.name, mark.line + 1};
}

struct gs_place gs_yaml_place(const struct gs_yaml_file *reader, const yaml_node_t *node)
{
    return place_of(reader, node->start_mark);
}

static bool start_parser(const struct gs_yaml_file *reader, yaml_parser_t *parser, const char *text,
                         size_t length)
{
    if (!yaml_parser_initialize(parser)) {
        gs_complain_at(reader->configuration, reader->place, "no memory to read it");
        return false;
    }
    yaml_parser_set_input_string(parser, (const unsigned char *)text, length);
    return true;
}

static void complain_of_syntax(const struct gs_yaml_file *reader, const yaml_parser_t *parser)
{
    const char *problem = parser->problem ? parser->problem : "out of memory";
    bool wants_quotes = strstr(problem, "alias") || strstr(problem, "any token") ||
                        (parser->context && strstr(parser->context, "alias"));
    /* A fault in the encoding has an offset but no line. */
    bool has_line = parser->error != YAML_READER_ERROR;
    gs_complain_at(reader->configuration, has_line ? place_of(reader, parser->problem_mark) : reader->place,
                   "not valid YAML: %s%s", problem,
                   wants_quotes ? "; quote a value that starts with * or %, and indent with spaces" : "");
}

static int depth_change(yaml_token_type_t type)
{
    switch (type) {
    case YAML_BLOCK_SEQUENCE_START_TOKEN:
    case YAML_BLOCK_MAPPING_START_TOKEN:
    case YAML_FLOW_SEQUENCE_START_TOKEN:
    case YAML_FLOW_MAPPING_START_TOKEN:
        return 1;
    case YAML_BLOCK_END_TOKEN:
    case YAML_FLOW_SEQUENCE_END_TOKEN:
    case YAML_FLOW_MAPPING_END_TOKEN:
        return -1;
    default:
        return 0;
    }
}

/* Before loading, since libyaml takes quadratic time over nesting, anchors and directives. */
static bool is_within_limits(const struct gs_yaml_file *reader, const char *text, size_t length)
{
    yaml_parser_t parser;
    if (!start_parser(reader, &parser, text, length))
        return false;
    int depth = 0, tokens = 0;
    yaml_mark_t mark = {0};
    yaml_token_t token;
    while (depth <= DEPTH_LIMIT && tokens <= TOKEN_LIMIT && yaml_parser_scan(&parser, &token) && token.type) {
        depth += depth_change(token.type);
        depth += depth < 0;
        tokens++;
        mark = token.start_mark;
        yaml_token_delete(&token);
    }
    yaml_parser_delete(&parser);
    if (depth > DEPTH_LIMIT)
        gs_complain_at(reader->configuration, place_of(reader, mark), "nested more than %d deep",
                       DEPTH_LIMIT);
    else if (tokens > TOKEN_LIMIT)
        gs_complain_at(reader->configuration, place_of(reader, mark), "more than %d YAML tokens",
                       TOKEN_LIMIT);
    return depth <= DEPTH_LIMIT && tokens <= TOKEN_LIMIT;
}

static yaml_node_t *node_at(struct gs_yaml_file *reader, int index)
{
    return yaml_document_get_node(&reader->document, index);
}

/* Whether the node, with its aliases written out, stays inside the limits. A cycle ends at the depth. */
static bool expansion_fits(struct gs_yaml_file *reader, const yaml_node_t *node, int depth, size_t *bytes)
{
    *bytes += 1 + (node->type == YAML_SCALAR_NODE ? node->data.scalar.length : 0);
    bool fits = depth <= 2 * DEPTH_LIMIT && *bytes <= EXPANDED_BYTES;
    if (node->type == YAML_SEQUENCE_NODE) {
        for (const int *item = node->data.sequence.items.start; fits && item < node->data.sequence.items.top;
             item++)
            fits = expansion_fits(reader, node_at(reader, *item), depth + 1, bytes);
    } else if (node->type == YAML_MAPPING_NODE) {
        for (const yaml_node_pair_t *pair = node->data.mapping.pairs.start;
             fits && pair < node->data.mapping.pairs.top; pair++)
            fits = expansion_fits(reader, node_at(reader, pair->key), depth + 1, bytes) &&
                   expansion_fits(reader, node_at(reader, pair->value), depth + 1, bytes);
    }
    return fits;
}

const char *gs_yaml_line(const yaml_node_t *node)
{
    if (node->type != YAML_SCALAR_NODE)
        return NULL;
    char *text = (char *)node->data.scalar.value;
    if (node->data.scalar.style == YAML_PLAIN_SCALAR_STYLE &&
        (strcmp(text, "~") == 0 || strcasecmp(text, "null") == 0))
        return "";
    return strcspn(text, "\n") == node->data.scalar.length ? text : NULL;
}

struct items {
    const char *texts[ITEM_LIMIT];
    size_t count;
};

/* Lists inside the list are flattened, so that one can extend an alias of another. */
static bool gather(struct gs_yaml_file *reader, const yaml_node_t *node, struct items *items)
{
    if (node->type != YAML_SEQUENCE_NODE) {
        const char *text = gs_yaml_line(node);
        if (!text || items->count == ITEM_LIMIT)
            return false;
        items->texts[items->count++] = text;
        return true;
    }
    for (const int *item = node->data.sequence.items.start; item < node->data.sequence.items.top; item++) {
        if (!gather(reader, node_at(reader, *item), items))
            return false;
    }
    return true;
}

static void read_pair(struct gs_yaml_file *reader, const yaml_node_t *key, const yaml_node_t *value)
{
    struct gs_configuration *configuration = reader->configuration;
    struct gs_place place = place_of(reader, key->start_mark);
    const char *name = gs_yaml_line(key), *text = gs_yaml_line(value);
    const struct gs_setting *setting = gs_setting_require(configuration, name ? name : "", place);
    if (!setting)
        return;
    const struct gs_place *earlier = &configuration->chosen[setting - gs_setting_table].place;
    struct items items = {.count = 0};
    if (earlier->rank == place.rank)
        gs_complain_at(configuration, place, "%s is already set on line %zu", setting->name, earlier->line);
    else if (text)
        gs_offer(configuration, setting, text, place);
    else if (gather(reader, value, &items))
        gs_offer_list(configuration, setting, items.texts, items.count, place);
    else
        gs_complain_at(configuration, place, "%s must be one line of text%s", setting->name,
                       setting->type->is_list ? ", or a list of at most 64" : "");
}

static bool is_empty(yaml_document_t *document)
{
    const yaml_node_t *root = yaml_document_get_root_node(document);
    const char *text = root ? gs_yaml_line(root) : "";
    return text && !*text;
}

void gs_yaml_each_pair(struct gs_yaml_file *reader, const yaml_node_t *node, gs_pair_reader *read)
{
    const char *text = gs_yaml_line(node);
    if (node->type == YAML_MAPPING_NODE) {
        for (const yaml_node_pair_t *pair = node->data.mapping.pairs.start;
             pair < node->data.mapping.pairs.top; pair++)
            read(reader, node_at(reader, pair->key), node_at(reader, pair->value));
    } else if (!text || *text) {
        gs_complain_at(reader->configuration, gs_yaml_place(reader, node), "expected `name: value` lines");
    }
}

static void read_document(struct gs_yaml_file *reader, gs_pair_reader *read)
{
    const yaml_node_t *root = yaml_document_get_root_node(&reader->document);
    size_t bytes = 0;
    if (!expansion_fits(reader, root, 0, &bytes)) {
        gs_complain_at(reader->configuration, reader->place,
                       "its aliases expand to more than 1 MiB, or without end");
    } else {
        gs_yaml_each_pair(reader, root, read);
    }
}

/* Whether the rest of the file holds nothing that would be overlooked. */
static bool ends_cleanly(const struct gs_yaml_file *reader, yaml_parser_t *parser)
{
    for (yaml_document_t next; yaml_parser_load(parser, &next);) {
        bool ended = !yaml_document_get_root_node(&next), empty = is_empty(&next);
        if (!empty)
            gs_complain_at(reader->configuration, place_of(reader, next.start_mark),
                           "a second YAML document starts here");
        yaml_document_delete(&next);
        if (ended || !empty)
            return empty;
    }
    complain_of_syntax(reader, parser);
    return false;
}

void gs_yaml_read(struct gs_yaml_file *reader, const char *text, size_t length, gs_pair_reader *read)
{
    yaml_parser_t parser;
    if (!is_within_limits(reader, text, length) || !start_parser(reader, &parser, text, length))
        return;
    if (yaml_parser_load(&parser, &reader->document)) {
        if (ends_cleanly(reader, &parser) && !is_empty(&reader->document))
            read_document(reader, read);
        yaml_document_delete(&reader->document);
    } else {
        complain_of_syntax(reader, &parser);
    }
    yaml_parser_delete(&parser);
}

void gs_read_yaml(struct gs_configuration *configuration, const char *text, size_t length,
                  struct gs_place place)
{
    gs_yaml_read(&(struct gs_yaml_file){.configuration = configuration, .place = place}, text, length,
                 read_pair);
}
