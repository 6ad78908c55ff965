/* Plans passes as a cover by the registry's sets: greedily, then by a bounded search for a smaller one. */
#include <stdlib.h>

#include "core/counters.h"

/* In links and counters visited. */
#define SEARCH_STEP_LIMIT 20000000
/* Bounds the recursion. A cover this large is out of the search's reach anyway. */
#define SEARCH_DEPTH_LIMIT 256

/* A counter and its sets, or a set and its counters. */
struct node {
    struct gs_buffer links; /* of uint32_t */
    uint32_t tally;         /* of a counter, the taken sets that hold it; of a set, its uncovered counters */
};

struct cover {
    struct node *counters, *sets;
    size_t counter_count, set_count;
    uint32_t *best, best_count, trial[SEARCH_DEPTH_LIMIT];
    uint64_t steps;
};

/* `names` are the registry's sets, sorted. */
static bool link_nodes(struct cover *cover, const struct gs_registry *registry,
                       const struct gs_counter *const *counters, const struct gs_buffer *names)
{
    const struct gs_text **first = GS_ITEMS(names, const struct gs_text *);
    for (uint32_t counter = 0; counter < cover->counter_count; counter++) {
        const struct gs_membership *memberships;
        size_t count = gs_registry_sets_of(registry, counters[counter], &memberships);
        for (size_t i = 0; i < count; i++) {
            const struct gs_text **name =
                bsearch(&memberships[i].set, first, cover->set_count, sizeof *first, gs_compare_sets);
            uint32_t set = (uint32_t)(name - first);
            if (!gs_buffer_append(&cover->counters[counter].links, &set, sizeof set) ||
                !gs_buffer_append(&cover->sets[set].links, &counter, sizeof counter))
                return false;
            cover->sets[set].tally++;
        }
    }
    return true;
}

/* Takes a set, or gives it back. */
static void turn(struct cover *cover, uint32_t set, bool taken)
{
    GS_EACH (member, &cover->sets[set].links, uint32_t) {
        struct node *counter = &cover->counters[*member];
        cover->steps++;
        if (taken ? counter->tally++ : --counter->tally)
            continue;
        cover->steps += GS_ITEM_COUNT(&counter->links, uint32_t);
        GS_EACH (holder, &counter->links, uint32_t)
            cover->sets[*holder].tally += taken ? UINT32_MAX : 1;
    }
}

static uint32_t fullest_set(const struct cover *cover)
{
    uint32_t fullest = 0;
    for (uint32_t set = 1; set < cover->set_count; set++) {
        if (cover->sets[set].tally > cover->sets[fullest].tally)
            fullest = set;
    }
    return fullest;
}

static bool is_needed(const struct cover *cover, uint32_t set)
{
    GS_EACH (member, &cover->sets[set].links, uint32_t) {
        if (cover->counters[*member].tally == 1)
            return true;
    }
    return false;
}

/* The sets of `best` must be taken. Drops those that the others make needless, and gives all back. */
static void prune(struct cover *cover)
{
    uint32_t kept = 0;
    for (uint32_t i = 0; i < cover->best_count; i++) {
        if (is_needed(cover, cover->best[i]))
            cover->best[kept++] = cover->best[i];
        else
            turn(cover, cover->best[i], false);
    }
    cover->best_count = kept;
    for (uint32_t i = 0; i < kept; i++)
        turn(cover, cover->best[i], false);
}

/* Every cover holds one of any counter's sets, so it is enough to try those of the counter that has fewest.
 */
static void search(struct cover *cover, uint32_t depth)
{
    const struct node *rarest = NULL;
    uint64_t uncovered = 0;
    for (const struct node *counter = cover->counters; counter < cover->counters + cover->counter_count;
         counter++) {
        if (counter->tally || !counter->links.length)
            continue;
        uncovered++;
        if (!rarest || counter->links.length < rarest->links.length)
            rarest = counter;
    }
    cover->steps += cover->counter_count + cover->set_count;
    if (!rarest) {
        memcpy(cover->best, cover->trial, depth * sizeof *cover->best);
        cover->best_count = depth;
        return;
    }
    uint64_t most = cover->sets[fullest_set(cover)].tally;
    GS_EACH (set, &rarest->links, uint32_t) {
        if (cover->steps > SEARCH_STEP_LIMIT || uncovered > most * (cover->best_count - 1 - depth))
            return;
        turn(cover, cover->trial[depth] = *set, true);
        search(cover, depth + 1);
        turn(cover, *set, false);
    }
}

static void solve(struct cover *cover)
{
    for (uint32_t set; cover->sets[set = fullest_set(cover)].tally;)
        turn(cover, cover->best[cover->best_count++] = set, true);
    prune(cover);
    if (cover->best_count <= SEARCH_DEPTH_LIMIT)
        search(cover, 0);
    for (uint32_t i = 0; i < cover->best_count; i++)
        turn(cover, cover->best[i], true);
    prune(cover);
}

static void free_nodes(struct node *nodes, size_t count)
{
    for (size_t i = 0; nodes && i < count; i++)
        gs_buffer_free(&nodes[i].links);
    free(nodes);
}

uint32_t gs_plan_cover(const struct gs_registry *registry, const struct gs_counter *const *counters,
                       size_t count, uint32_t *pass_of, struct gs_buffer *sets)
{
    struct gs_buffer names = {0};
    gs_registry_list_sets(registry, &names);
    struct cover cover = {.counter_count = count, .set_count = GS_ITEM_COUNT(&names, const struct gs_text *)};
    cover.counters = calloc(count + 1, sizeof *cover.counters);
    cover.sets = calloc(cover.set_count + 1, sizeof *cover.sets);
    cover.best = calloc(cover.set_count + 1, sizeof *cover.best);
    if (!names.failed && cover.counters && cover.sets && cover.best &&
        link_nodes(&cover, registry, counters, &names))
        solve(&cover);
    else
        sets->failed = true;

    for (size_t i = 0; i < count; i++)
        pass_of[i] = GS_NO_PASS;
    for (uint32_t pass = 0; pass < cover.best_count; pass++) {
        gs_buffer_append(sets, GS_ITEMS(&names, const struct gs_text *) + cover.best[pass],
                         sizeof(const struct gs_text *));
        GS_EACH (member, &cover.sets[cover.best[pass]].links, uint32_t)
            pass_of[*member] = GS_MIN(pass_of[*member], pass);
    }
    free_nodes(cover.counters, count);
    free_nodes(cover.sets, cover.set_count);
    free(cover.best);
    gs_buffer_free(&names);
    return cover.best_count;
}
