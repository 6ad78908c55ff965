#include "core/counters.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <strings.h>

#include "config/spelling.h"
#include "config/values.h"

#define SUGGESTIONS 3

bool gs_registry_add(struct gs_registry *registry, const char *set, const struct gs_counter *counter)
{
    struct gs_membership membership = {counter->name, gs_intern(set, strlen(set))};
    return membership.counter && membership.set && gs_buffer_reserve(&registry->sets, sizeof membership) &&
           gs_buffer_append(&registry->counters, counter, sizeof *counter) &&
           gs_buffer_append(&registry->sets, &membership, sizeof membership);
}

static int compare_names(const void *left, const void *right)
{
    const struct gs_counter *a = left, *b = right;
    return strcmp(a->name->bytes, b->name->bytes);
}

/* Of namesakes, the one with the lowest source and index stays. */
static int compare_counters(const void *left, const void *right)
{
    const struct gs_counter *a = left, *b = right;
    int order = compare_names(a, b);
    if (!order)
        order = (int)a->source - (int)b->source;
    return order ? order : (a->index > b->index) - (a->index < b->index);
}

static int compare_memberships(const void *left, const void *right)
{
    const struct gs_membership *a = left, *b = right;
    int order = strcmp(a->counter->bytes, b->counter->bytes);
    return order ? order : strcmp(a->set->bytes, b->set->bytes);
}

typedef int comparison(const void *left, const void *right);

static void sort_uniquely(struct gs_buffer *items, size_t size, comparison *order, comparison *identity)
{
    if (!items->length)
        return;
    qsort(items->bytes, items->length / size, size, order);
    size_t kept = size;
    for (size_t at = size; at < items->length; at += size) {
        if (identity(items->bytes + kept - size, items->bytes + at) != 0) {
            memmove(items->bytes + kept, items->bytes + at, size);
            kept += size;
        }
    }
    items->length = kept;
}

void gs_registry_finish(struct gs_registry *registry)
{
    sort_uniquely(&registry->counters, sizeof(struct gs_counter), compare_counters, compare_names);
    sort_uniquely(&registry->sets, sizeof(struct gs_membership), compare_memberships, compare_memberships);
}

void gs_registry_free(struct gs_registry *registry)
{
    gs_buffer_free(&registry->counters);
    gs_buffer_free(&registry->sets);
}

size_t gs_registry_sets_of(const struct gs_registry *registry, const struct gs_counter *counter,
                           const struct gs_membership **first)
{
    const struct gs_membership *all = GS_ITEMS(&registry->sets, struct gs_membership);
    size_t total = GS_ITEM_COUNT(&registry->sets, struct gs_membership), low = 0, count = 0;
    for (size_t high = total; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (strcmp(all[middle].counter->bytes, counter->name->bytes) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    while (low + count < total && all[low + count].counter == counter->name)
        count++;
    *first = all + low;
    return count;
}

int gs_compare_sets(const void *left, const void *right)
{
    return strcmp((*(const struct gs_text *const *)left)->bytes,
                  (*(const struct gs_text *const *)right)->bytes);
}

void gs_registry_list_sets(const struct gs_registry *registry, struct gs_buffer *names)
{
    GS_EACH (membership, &registry->sets, struct gs_membership)
        gs_buffer_append(names, &membership->set, sizeof membership->set);
    sort_uniquely(names, sizeof(const struct gs_text *), gs_compare_sets, gs_compare_sets);
}

bool gs_counter_explains_commands(struct gs_counter_rules *rules, const struct gs_counter *counter)
{
    return counter->scope == GS_SCOPE_COMMAND &&
           gs_counter_capabilities(rules, counter->name->bytes) & GS_EXPLAINING_CAPABILITIES;
}

struct choice {
    const struct gs_counter *counters;
    size_t count;
    bool *marks;
};

/* Each of these returns whether it found any. */

static bool mark_statistics(struct choice *choice)
{
    bool found = false;
    for (size_t i = 0; i < choice->count; i++) {
        if (choice->counters[i].source == GS_FROM_STATISTICS)
            found = choice->marks[i] = true;
    }
    return found;
}

static bool mark_explaining(struct choice *choice)
{
    struct gs_counter_rules *rules = gs_counter_rules_load();
    bool found = false;
    for (size_t i = 0; rules && i < choice->count; i++) {
        if (gs_counter_explains_commands(rules, &choice->counters[i]))
            found = choice->marks[i] = true;
    }
    gs_counter_rules_free(rules);
    return found;
}

static bool mark_matching(struct choice *choice, const char *pattern)
{
    bool found = false;
    for (size_t i = 0; i < choice->count; i++) {
        const char *name = choice->counters[i].name->bytes;
        if (strcasecmp(pattern, name) == 0 || fnmatch(pattern, name, FNM_CASEFOLD) == 0)
            found = choice->marks[i] = true;
    }
    return found;
}

static void rank(struct gs_nearest best[SUGGESTIONS], const char *given, const char *name)
{
    struct gs_nearest candidate = {.given = given, .length = strlen(given)};
    gs_nearest_consider(&candidate, name);
    for (size_t i = 0; i < SUGGESTIONS && candidate.name; i++) {
        if (!best[i].name || candidate.distance < best[i].distance) {
            struct gs_nearest displaced = best[i];
            best[i] = candidate;
            candidate = displaced;
        }
    }
}

static void suggest(struct gs_buffer *message, const struct choice *choice, const char *given)
{
    static const char *const presets[] = {"statistics", "auto", "all"};
    struct gs_nearest best[SUGGESTIONS] = {0}, preset = {.given = given, .length = strlen(given)};
    for (size_t i = 0; i < GS_COUNT(presets); i++)
        gs_nearest_consider(&preset, presets[i]);
    if (gs_nearest_is_close(&preset))
        rank(best, given, preset.name);
    for (size_t i = 0; i < choice->count; i++)
        rank(best, given, choice->counters[i].name->bytes);
    for (size_t i = 0; i < SUGGESTIONS && best[i].name; i++)
        gs_buffer_printf(message, "%s\"%s\"", i ? ", " : "; the nearest: ", best[i].name);
}

static void mark(struct choice *choice, const char *item, gs_counter_complaint *complain)
{
    bool is_preset = true, found;
    if (strcasecmp(item, "statistics") == 0) {
        found = mark_statistics(choice);
    } else if (strcasecmp(item, "auto") == 0) {
        found = mark_explaining(choice) || mark_statistics(choice);
    } else {
        is_preset = strcasecmp(item, "all") == 0;
        found = mark_matching(choice, is_preset ? "*" : item);
    }
    if (found || !complain)
        return;
    struct gs_buffer message = {0};
    gs_buffer_printf(&message, "there is no counter %s\"%s\"", is_preset ? "for the preset " : "", item);
    if (!is_preset)
        suggest(&message, choice, item);
    complain(message.failed ? "out of memory" : message.bytes);
    gs_buffer_free(&message);
}

void gs_registry_choose(const struct gs_registry *registry, const char *setting, struct gs_buffer *chosen,
                        gs_counter_complaint *complain)
{
    size_t count = GS_ITEM_COUNT(&registry->counters, struct gs_counter);
    struct choice choice = {GS_ITEMS(&registry->counters, struct gs_counter), count,
                            calloc(count + 1, sizeof(bool))};
    if (!choice.marks) {
        chosen->failed = true;
        return;
    }
    const char *item;
    for (size_t length; gs_list_next(&setting, &item, &length);) {
        char text[GS_PATTERN_BYTES] = "";
        memcpy(text, item, GS_MIN(length, sizeof text - 1));
        mark(&choice, text, complain);
    }
    for (size_t i = 0; i < count; i++) {
        const struct gs_counter *counter = &choice.counters[i];
        if (choice.marks[i])
            gs_buffer_append(chosen, &counter, sizeof counter);
    }
    free(choice.marks);
}
