/* Decides which changes the runs support.
 *
 * A kernel that matters is tested on each measure, and against the drift that its peers share, which shows a
 * lone change even where whole runs vary much. All these tests share one chance of a false alarm. */
#include <math.h>
#include <stdlib.h>

#include "cli/diff/comparison.h"

/* For each direction. Below the promised 5%, since times are not quite log-normal. */
#define FALSE_ALARM_CHANCE 0.03
/* A median of fewer would follow the kernel that is judged against it. */
#define LEAST_PEERS 5
/* Enough for a median that one kernel's own long calls do not move. */
#define LEAST_WITNESSES 3

/* A lone run shows no drift, so a generous amount is assumed, for kernels with enough calls to have a
 * typical time. */
#define ASSUMED_DRIFT_FACTOR 1.5
#define LEAST_LONE_CALLS 5

struct judge {
    const struct gs_comparison *comparison;
    double chance;   /* that one test may take */
    double *drift;   /* for each run; NULL without enough peers */
    double *delay;   /* for each run, the log of what interruptions add to a mean */
    double *scratch; /* a value for each run, or for each pair */
    struct gs_shift drift_shift;
};

static bool matters(const struct gs_comparison *comparison, const struct gs_pair *pair,
                    enum gs_measure measure)
{
    return gs_pair_is_comparable(pair) && gs_pair_share(comparison, pair, measure) >= comparison->least_share;
}

static int by_value(const void *left, const void *right)
{
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

/* How far a run lies from the kernel's level. */
static double drift_in(const struct gs_pair *pair, size_t run)
{
    return pair->log_ns[pair->basis][GS_TYPICAL][run] - (pair->shift.before + pair->shift.after) / 2;
}

static double delay_in(const struct gs_pair *pair, size_t run)
{
    return pair->log_ns[pair->basis][GS_MEAN][run] - pair->log_ns[pair->basis][GS_TYPICAL][run];
}

static void take_medians_of_peers(const struct judge *judge,
                                  double (*value_in)(const struct gs_pair *, size_t), double *medians)
{
    for (size_t run = 0; run < gs_run_count(judge->comparison); run++) {
        size_t count = 0;
        GS_EACH (pair, &judge->comparison->pairs, const struct gs_pair) {
            if (matters(judge->comparison, pair, GS_TYPICAL) && !isnan(value_in(pair, run)))
                judge->scratch[count++] = value_in(pair, run);
        }
        qsort(judge->scratch, count, sizeof(double), by_value);
        medians[run] = count ? (judge->scratch[(count - 1) / 2] + judge->scratch[count / 2]) / 2 : 0;
    }
}

static struct gs_shift shift_without(const struct judge *judge, const struct gs_pair *pair,
                                     enum gs_measure measure, const double *common)
{
    for (size_t run = 0; run < gs_run_count(judge->comparison); run++)
        judge->scratch[run] = pair->log_ns[pair->basis][measure][run] - common[run];
    return gs_series_shift(judge->comparison, judge->scratch);
}

/* `sign` is 1 for slower and -1 for faster. */
static bool is_clear(struct gs_shift shift, double sign, double chance)
{
    return shift.has_interval && sign * (shift.after - shift.before) > 0 && shift.chance < chance;
}

static bool excludes_zero(struct gs_shift shift, double sign)
{
    return sign > 0 ? shift.low > 0 : shift.high < 0;
}

/* Says nothing where it is the peers that moved the other way. */
static bool stands_out(const struct judge *judge, const struct gs_pair *pair, double sign)
{
    if (!judge->drift || pair == &judge->comparison->total || excludes_zero(judge->drift_shift, -sign))
        return false;
    return is_clear(shift_without(judge, pair, GS_TYPICAL, judge->drift), sign, judge->chance);
}

static enum gs_verdict verdict_on_lone_run(const struct gs_comparison *comparison, const struct gs_pair *pair,
                                           struct gs_shift shift)
{
    double change = shift.after - shift.before, beyond = fabs(change) - log(ASSUMED_DRIFT_FACTOR);
    if (!(beyond > 0) || fmin(pair->calls[GS_BEFORE], pair->calls[GS_AFTER]) < LEAST_LONE_CALLS)
        return GS_UNCERTAIN;
    if (change < 0)
        return GS_FASTER;
    return comparison->gates && beyond > log1p(comparison->limit) ? GS_REGRESSED : GS_SLOWER;
}

static enum gs_verdict verdict_on(const struct judge *judge, const struct gs_pair *pair,
                                  enum gs_measure measure, struct gs_shift shift)
{
    double sign = shift.after > shift.before ? 1 : -1;
    if (!matters(judge->comparison, pair, measure))
        return GS_SMALL;
    if (!shift.has_interval)
        return measure == GS_TYPICAL ? verdict_on_lone_run(judge->comparison, pair, shift) : GS_UNCERTAIN;
    if (!excludes_zero(shift, sign) ||
        !(is_clear(shift, sign, judge->chance) || (measure == GS_TYPICAL && stands_out(judge, pair, sign))))
        return GS_NO_EVIDENCE;
    if (sign < 0)
        return GS_FASTER;
    return judge->comparison->gates && shift.low > log1p(judge->comparison->limit) ? GS_REGRESSED : GS_SLOWER;
}

/* The typical time is shown unless the mean has more to say. A busy machine lengthens the slowest calls of
 * every kernel, so the mean must say the same without that. */
static void judge_pair(const struct judge *judge, struct gs_pair *pair)
{
    if (!gs_pair_is_comparable(pair))
        return;
    pair->verdict = verdict_on(judge, pair, GS_TYPICAL, pair->shift);
    if (!matters(judge->comparison, pair, GS_MEAN))
        return;
    struct gs_shift shift = gs_series_shift(judge->comparison, pair->log_ns[pair->basis][GS_MEAN]);
    enum gs_verdict verdict = verdict_on(judge, pair, GS_MEAN, shift);
    enum gs_verdict own = verdict_on(judge, pair, GS_MEAN, shift_without(judge, pair, GS_MEAN, judge->delay));
    if (own != verdict)
        verdict = own <= GS_SLOWER && verdict <= GS_SLOWER ? GS_SLOWER : GS_NO_EVIDENCE;
    if (verdict < pair->verdict) {
        pair->verdict = verdict;
        pair->measure = GS_MEAN;
        pair->shift = shift;
    }
}

static void estimate(const struct gs_comparison *comparison, struct gs_pair *pair)
{
    if (gs_pair_is_comparable(pair))
        pair->shift = gs_series_shift(comparison, pair->log_ns[pair->basis][GS_TYPICAL]);
}

static int by_interest(const void *left, const void *right)
{
    const struct gs_pair *a = left, *b = right;
    if (a->verdict != b->verdict)
        return a->verdict < b->verdict ? -1 : 1;
    double a_ns = fmax(a->run_ns[GS_MEAN][GS_BEFORE], a->run_ns[GS_MEAN][GS_AFTER]);
    double b_ns = fmax(b->run_ns[GS_MEAN][GS_BEFORE], b->run_ns[GS_MEAN][GS_AFTER]);
    return by_value(&b_ns, &a_ns);
}

bool gs_judge(struct gs_comparison *comparison)
{
    size_t runs = gs_run_count(comparison), count = GS_ITEM_COUNT(&comparison->pairs, struct gs_pair);
    double *memory = calloc(2 * runs + GS_MAX(runs, count), sizeof *memory);
    if (!memory)
        return false;
    struct judge judge = {.comparison = comparison, .delay = memory + runs, .scratch = memory + 2 * runs};
    size_t peers = 0, tests = GS_MEASURES; /* those of the total */
    estimate(comparison, &comparison->total);
    GS_EACH (pair, &comparison->pairs, struct gs_pair) {
        estimate(comparison, pair);
        peers += matters(comparison, pair, GS_TYPICAL);
        tests += matters(comparison, pair, GS_MEAN);
    }
    if (peers >= LEAST_WITNESSES)
        take_medians_of_peers(&judge, delay_in, judge.delay);
    if (peers >= LEAST_PEERS) {
        judge.drift = memory;
        take_medians_of_peers(&judge, drift_in, judge.drift);
        judge.drift_shift = gs_series_shift(comparison, judge.drift);
    }
    judge.chance = FALSE_ALARM_CHANCE / (double)(tests + peers * (judge.drift ? 2 : 1));
    judge_pair(&judge, &comparison->total);
    GS_EACH (pair, &comparison->pairs, struct gs_pair)
        judge_pair(&judge, pair);
    free(memory);
    gs_buffer_sort(&comparison->pairs, sizeof(struct gs_pair), by_interest);
    return true;
}
