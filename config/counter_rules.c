#include "config/counter_rules.h"

#include "config/document.h"

static const unsigned char table[] = {
#include "counter_rules.yaml.bytes"
};

struct gs_counter_rules {
    yaml_document_t document;
};

const char *const gs_capability_names[] = {"timestamp", "occupancy", "bandwidth", "limiter_or_stall"};

struct gs_counter_rules *gs_counter_rules_load(void)
{
    struct gs_counter_rules *rules = malloc(sizeof *rules);
    if (rules && gs_yaml_load(&rules->document, table, sizeof table))
        return rules;
    free(rules);
    return NULL;
}

void gs_counter_rules_free(struct gs_counter_rules *rules)
{
    if (rules)
        yaml_document_delete(&rules->document);
    free(rules);
}

static const yaml_node_t *node_at(struct gs_counter_rules *rules, int index)
{
    return yaml_document_get_node(&rules->document, index);
}

static const char *text_at(struct gs_counter_rules *rules, int index)
{
    return (const char *)node_at(rules, index)->data.scalar.value;
}

static const yaml_node_t *section(struct gs_counter_rules *rules, const char *key)
{
    return gs_yaml_value(&rules->document, yaml_document_get_root_node(&rules->document), key);
}

/* By hand, since <ctype.h> follows the program's locale. */
static bool is_upper(char c)
{
    return c >= 'A' && c <= 'Z';
}

static bool is_lower(char c)
{
    return c >= 'a' && c <= 'z';
}

static bool is_letter(char c)
{
    return is_upper(c) || is_lower(c);
}

/* As in "EU stall", "EuStall" and "EUStall". */
static bool starts_word(const char *name, const char *at)
{
    return at == name || !is_letter(at[-1]) || (is_upper(*at) && (is_lower(at[-1]) || is_lower(at[1])));
}

static bool starts_with(const char *at, const char *phrase)
{
    for (; *phrase; phrase++) {
        if (*phrase == ' ')
            at += strspn(at, " _-.");
        else if (!is_letter(*at) || (*at++ | ('a' - 'A')) != *phrase)
            return false;
    }
    return true;
}

static bool holds_phrase(const char *name, const char *phrase)
{
    bool anywhere = *phrase == '*';
    for (const char *at = name; *at; at++) {
        if ((anywhere || starts_word(name, at)) && starts_with(at, phrase + anywhere))
            return true;
    }
    return false;
}

unsigned gs_counter_capabilities(struct gs_counter_rules *rules, const char *name)
{
    const yaml_node_t *all = section(rules, "capabilities");
    unsigned found = 0;
    for (unsigned i = 0; i < GS_CAPABILITY_COUNT; i++) {
        const yaml_node_t *phrases = gs_yaml_value(&rules->document, all, gs_capability_names[i]);
        for (const int *item = phrases->data.sequence.items.start; item < phrases->data.sequence.items.top;
             item++)
            found |= (unsigned)holds_phrase(name, text_at(rules, *item)) << i;
    }
    return found;
}

static const yaml_node_pair_t *workload_at(struct gs_counter_rules *rules, unsigned workload)
{
    return section(rules, "workloads")->data.mapping.pairs.start + workload;
}

const char *gs_workload_name(struct gs_counter_rules *rules, unsigned workload)
{
    const yaml_node_pair_t *pair = workload_at(rules, workload);
    return pair < section(rules, "workloads")->data.mapping.pairs.top ? text_at(rules, pair->key) : NULL;
}

const char *gs_workload_requirement(struct gs_counter_rules *rules, unsigned workload)
{
    return gs_yaml_text(&rules->document, node_at(rules, workload_at(rules, workload)->value), "requires");
}

const char *gs_workload_fallback(struct gs_counter_rules *rules, unsigned workload, gs_need_is_met *is_met,
                                 void *context)
{
    const yaml_node_t *fallbacks =
        gs_yaml_value(&rules->document, node_at(rules, workload_at(rules, workload)->value), "fallbacks");
    for (const yaml_node_pair_t *pair = fallbacks->data.mapping.pairs.start;
         pair < fallbacks->data.mapping.pairs.top; pair++) {
        const yaml_node_t *needs = node_at(rules, pair->value);
        const int *need = needs->data.sequence.items.start;
        while (need < needs->data.sequence.items.top && is_met(context, text_at(rules, *need)))
            need++;
        if (need == needs->data.sequence.items.top)
            return text_at(rules, pair->key);
    }
    return "none";
}
