/* Plans passes by asking a driver what fits: first fit, then a bounded search for fewer. */
#include <stdlib.h>

#include "core/counters.h"

/* The search runs while the program creates its device, and each question is a call into the driver. */
#define SEARCH_COUNTER_LIMIT 32
#define SEARCH_QUESTION_LIMIT 50000

struct planner {
    const struct gs_counter *const *counters;
    size_t count;
    gs_fits_one_pass *fits;
    void *context;
    const struct gs_counter **members; /* room for a question */
    uint32_t *best, best_count;
    uint32_t trial[SEARCH_COUNTER_LIMIT], questions;
};

/* Whether a counter fits with the earlier ones in a pass. */
static bool joins(struct planner *planner, const uint32_t *pass_of, size_t counter, uint32_t pass)
{
    size_t count = 0;
    for (size_t i = 0; i < counter; i++) {
        if (pass_of[i] == pass)
            planner->members[count++] = planner->counters[i];
    }
    planner->members[count++] = planner->counters[counter];
    return planner->fits(planner->context, planner->members, count);
}

static void fit_first(struct planner *planner)
{
    for (size_t i = 0; i < planner->count; i++) {
        if (!planner->fits(planner->context, &planner->counters[i], 1))
            continue;
        uint32_t pass = 0;
        while (pass < planner->best_count && !joins(planner, planner->best, i, pass))
            pass++;
        planner->best[i] = pass;
        planner->best_count = GS_MAX(planner->best_count, pass + 1);
    }
}

static void search(struct planner *planner, size_t counter, uint32_t used)
{
    if (used >= planner->best_count)
        return;
    if (counter == planner->count) {
        memcpy(planner->best, planner->trial, counter * sizeof *planner->best);
        planner->best_count = used;
        return;
    }
    if (planner->best[counter] == GS_NO_PASS) {
        planner->trial[counter] = GS_NO_PASS;
        search(planner, counter + 1, used);
        return;
    }
    for (uint32_t pass = 0; pass <= used && planner->questions < SEARCH_QUESTION_LIMIT; pass++) {
        planner->questions++;
        planner->trial[counter] = pass;
        if (pass == used || joins(planner, planner->trial, counter, pass))
            search(planner, counter + 1, GS_MAX(used, pass + 1));
    }
}

uint32_t gs_plan_passes(const struct gs_counter *const *counters, size_t count, gs_fits_one_pass *fits,
                        void *context, uint32_t *pass_of)
{
    bool single = count && fits(context, counters, count);
    for (size_t i = 0; i < count; i++)
        pass_of[i] = single ? 0 : GS_NO_PASS;
    if (single || !count)
        return single;
    struct planner planner = {counters,       count, fits, context, calloc(count, sizeof *counters),
                              .best = pass_of};
    if (planner.members)
        fit_first(&planner);
    if (planner.best_count > 2 && count <= SEARCH_COUNTER_LIMIT)
        search(&planner, 0, 0);
    free(planner.members);
    return planner.best_count;
}
