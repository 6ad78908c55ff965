/* What the reader must know about the traces, and what the comparison comes to. */
#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>

#include "cli/diff/writers.h"

/* With fewer runs a side, only a large change is clear. */
#define ADVISED_RUNS 5

__attribute__((format(printf, 4, 5))) static void note(struct gs_comparison *comparison, bool is_obstacle,
                                                       const struct gs_text *detail, const char *format, ...)
{
    char message[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    struct gs_note added = {gs_intern_name(message), detail, is_obstacle};
    if (!added.message || !gs_buffer_append(&comparison->notes, &added, sizeof added))
        comparison->notes.failed = true;
}

/* A program that always ends in _exit, or by a time limit, is the same program on both sides. */
static bool never_finishes(const struct gs_comparison *comparison)
{
    const struct gs_runs *before = &comparison->sides[GS_BEFORE].runs,
                         *after = &comparison->sides[GS_AFTER].runs;
    return before->unfinished == before->count && after->unfinished == after->count;
}

static void inspect_side(struct gs_comparison *comparison, size_t which)
{
    const struct gs_side *side = &comparison->sides[which];
    const struct gs_runs *runs = &side->runs;
    const char *name = gs_side_names[which];
    if (side->lost)
        note(comparison, true, NULL, "the trace %s lost %" PRIu64 " record%s", name, side->lost,
             gs_plural(side->lost));
    if (side->damaged_bytes)
        note(comparison, true, NULL, "the trace %s is damaged", name);
    if (runs->unfinished)
        note(comparison, !never_finishes(comparison), NULL,
             "in %zu of %zu run%s %s, a process crashed, was killed or is still running", runs->unfinished,
             runs->count, gs_plural(runs->count), name);
    if (runs->without_id > 1)
        note(comparison, false, NULL, "%zu processes %s have no run id, so they count as one run",
             runs->without_id, name);
    if (runs->launch_count > runs->count)
        note(comparison, false, NULL,
             "the %zu launches %s count as %zu run%s, being ranks of a job or overlapping in time",
             runs->launch_count, name, runs->count, gs_plural(runs->count));
}

/* Notes the first thing of this aspect that the other side lacks. */
static void inspect_aspect(struct gs_comparison *comparison, size_t side, enum gs_aspect aspect)
{
    static const char *const names[] = {[GS_OF_DEVICE] = "device",
                                        [GS_OF_MODE] = "mode",
                                        [GS_OF_SELECTION] = "selection",
                                        [GS_OF_COUNTER] = "counter",
                                        [GS_OF_DRIVER] = "driver"};
    struct gs_id_map others = {0};
    GS_EACH (text, &comparison->sides[!side].aspects[aspect], const struct gs_text *const)
        comparison->notes.failed |= !gs_id_map_at(&others, gs_text_hash(*text));
    size_t known = others.count;
    GS_EACH (text, &comparison->sides[side].aspects[aspect], const struct gs_text *const) {
        comparison->notes.failed |= !gs_id_map_at(&others, gs_text_hash(*text));
        if (others.count > known) {
            note(comparison, aspect != GS_OF_DRIVER, *text, "a different %s, only %s", names[aspect],
                 gs_side_names[side]);
            break;
        }
    }
    gs_id_map_free(&others);
}

static void inspect_pairs(struct gs_comparison *comparison)
{
    size_t matched = 0;
    GS_EACH (pair, &comparison->pairs, const struct gs_pair) {
        matched += gs_pair_is_comparable(pair);
        if (pair->verdict == GS_UNTIMED && gs_pair_share(comparison, pair, GS_MEAN) > comparison->least_share)
            note(comparison, true, gs_pair_kernel(pair)->name, "a kernel that matters is mostly unmeasured");
    }
    if (!matched)
        note(comparison, true, NULL, "no kernel is timed in both traces");
}

static void inspect_draws(struct gs_comparison *comparison)
{
    bool has_draws = false;
    GS_EACH (kernel, &comparison->sides[GS_AFTER].kernels, const struct gs_kernel)
        has_draws |= kernel->kind == GS_KIND_DRAW;
    if (has_draws && comparison->sides[GS_AFTER].is_tile_based)
        note(comparison, false, NULL,
             "on a tile-based device the times of draws miss most of their work; record with --granularity "
             "pass");
}

/* Drift that is slower than a series of runs does not show within it. */
static void inspect_common_change(struct gs_comparison *comparison)
{
    size_t judged = 0, slower = 0;
    GS_EACH (pair, &comparison->pairs, const struct gs_pair) {
        bool is_judged = pair->shift.has_interval && pair->verdict != GS_SMALL;
        judged += is_judged;
        slower += is_judged && pair->shift.low > 0;
    }
    if (comparison->total.verdict <= GS_SLOWER && slower > 1 && 2 * slower > judged)
        note(comparison, false, NULL,
             "most kernels are slower, as on a busier or hotter machine; recording the sides in turn rules "
             "that out");
}

static void inspect_run_counts(struct gs_comparison *comparison)
{
    size_t before = comparison->sides[GS_BEFORE].runs.count, after = comparison->sides[GS_AFTER].runs.count;
    if (GS_MIN(before, after) == 1)
        note(comparison, false, NULL,
             "one run cannot show drift between runs, so only a change of over 1.5 times counts");
    if (GS_MIN(before, after) > 1 && GS_MIN(before, after) < ADVISED_RUNS)
        note(comparison, false, NULL,
             "with fewer than %d runs a side, only a large change can be told from drift", ADVISED_RUNS);
}

struct tally {
    size_t of[GS_SMALL + 1]; /* kernels, by verdict */
    double highest;          /* of the intervals of those that matter */
};

static struct tally count_verdicts(const struct gs_comparison *comparison)
{
    struct tally tally = {.highest = comparison->total.shift.high};
    GS_EACH (pair, &comparison->pairs, const struct gs_pair) {
        tally.of[pair->verdict]++;
        if (pair->verdict != GS_SMALL && pair->shift.has_interval)
            tally.highest = fmax(tally.highest, pair->shift.high);
    }
    return tally;
}

static void name_slower(struct gs_buffer *out, size_t kernels, bool total)
{
    if (kernels)
        gs_buffer_printf(out, "%zu kernel%s%s", kernels, gs_plural(kernels), total ? " and " : "");
    gs_buffer_printf(out, "%s %s slower", total ? "the total" : "", kernels + total > 1 ? "are" : "is");
}

static enum gs_verdict failing_verdict(const struct gs_comparison *comparison)
{
    return comparison->gates ? GS_REGRESSED : GS_SLOWER;
}

static bool has_failing_verdict(const struct gs_comparison *comparison)
{
    return count_verdicts(comparison).of[failing_verdict(comparison)] ||
           comparison->total.verdict == failing_verdict(comparison);
}

static enum gs_outcome weigh(struct gs_comparison *comparison)
{
    struct gs_buffer *out = &comparison->conclusion;
    struct tally tally = count_verdicts(comparison);
    enum gs_verdict worst = failing_verdict(comparison);
    bool found = has_failing_verdict(comparison);
    if (found)
        name_slower(out, tally.of[worst], comparison->total.verdict == worst);
    else
        gs_buffer_puts(out, "nothing is shown to be slower");
    if (comparison->gates) {
        gs_buffer_puts(out, " by more than ");
        gs_print_share(out, comparison->limit);
    }
    if (!found && tally.highest > log1p(comparison->limit)) {
        gs_buffer_puts(out, "; the runs leave room for up to ");
        gs_print_change(out, tally.highest);
    }
    return found ? GS_FAILED : GS_PASSED;
}

bool gs_conclude(struct gs_comparison *comparison)
{
    for (size_t side = 0; side < GS_SIDES; side++)
        inspect_side(comparison, side);
    for (size_t i = 0; i < (size_t)GS_ASPECTS * GS_SIDES; i++)
        inspect_aspect(comparison, i % GS_SIDES, (enum gs_aspect)(i / GS_SIDES));
    inspect_pairs(comparison);
    inspect_draws(comparison);
    inspect_common_change(comparison);
    inspect_run_counts(comparison);
    bool has_obstacle = false;
    GS_EACH (each, &comparison->notes, const struct gs_note)
        has_obstacle |= each->is_obstacle;
    struct gs_buffer *out = &comparison->conclusion;
    if (has_obstacle) {
        comparison->outcome = GS_INCOMPARABLE;
        gs_buffer_puts(out, "these traces cannot settle whether the program got slower");
    } else if (!comparison->total.shift.has_interval && !has_failing_verdict(comparison)) {
        comparison->outcome = GS_INCONCLUSIVE;
        gs_buffer_puts(out, "a side with one run cannot tell a small change from drift between runs; record "
                            "with run --repeat 7");
    } else {
        comparison->outcome = weigh(comparison);
    }
    gs_buffer_printf(out, "%s", "");
    return !comparison->notes.failed && !out->failed;
}
