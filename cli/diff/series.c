/* Gives each pair, and the total, one time for each run. From here on the run is the unit: calls within one
 * share its clocks, memory layout and neighbours, so their spread says nothing about the next run. */
#include <math.h>
#include <stdlib.h>

#include "cli/diff/comparison.h"

/* Sizes count as unchanged while those that every run has take this much of a kernel's time. */
#define SHARED_SIZES_SHARE 0.95
/* Equal figures may only show the resolution of the timer or of the histogram. */
#define LEAST_DEVIATION 0.005

/* A kernel's calls at one size in one run. */
struct cell {
    size_t size_class, run;
    double calls, ns[GS_MEASURES]; /* sums */
};

struct sizes {
    size_t runs; /* in which the kernel ran */
    struct {
        size_t runs;
        double calls, ns;
    } of[GS_SIZE_CLASSES];
};

static bool next_cell(const struct gs_kernel *kernel, const struct gs_calls **at, struct cell *cell)
{
    if (*at == kernel->calls_end)
        return false;
    *cell = (struct cell){.size_class = (*at)->size_class, .run = (*at)->run};
    for (; *at != kernel->calls_end && (*at)->size_class == cell->size_class && (*at)->run == cell->run;
         ++*at) {
        cell->calls += (double)(*at)->count;
        for (size_t measure = 0; measure < GS_MEASURES; measure++)
            cell->ns[measure] += (double)(*at)->count * (*at)->ns[measure];
    }
    return true;
}

static size_t first_run(const struct gs_comparison *comparison, size_t side)
{
    return side == GS_AFTER ? comparison->sides[GS_BEFORE].runs.count : 0;
}

/* One block holds all the series. They are sums until take_logs. */
static bool allocate(struct gs_pair *pair, size_t runs)
{
    double *block = calloc(runs * GS_BASES * GS_MEASURES, sizeof *block);
    for (size_t i = 0; block && i < (size_t)GS_BASES * GS_MEASURES; i++)
        pair->log_ns[i / GS_MEASURES][i % GS_MEASURES] = block + i * runs;
    return block != NULL;
}

void gs_pair_free(struct gs_pair *pair)
{
    free(pair->log_ns[0][0]);
}

static void add_up(const struct gs_comparison *comparison, struct gs_pair *pair, size_t side,
                   double *run_calls, struct sizes *sizes)
{
    const struct gs_kernel *kernel = pair->kernels[side];
    struct cell cell;
    for (const struct gs_calls *at = kernel->calls; next_cell(kernel, &at, &cell);) {
        size_t run = first_run(comparison, side) + cell.run;
        sizes->runs += run_calls[run] == 0;
        run_calls[run] += cell.calls;
        sizes->of[cell.size_class].runs++;
        sizes->of[cell.size_class].calls += cell.calls;
        sizes->of[cell.size_class].ns += cell.ns[GS_MEAN];
        for (size_t measure = 0; measure < GS_MEASURES; measure++) {
            pair->log_ns[GS_PER_RUN][measure][run] += cell.ns[measure];
            pair->run_ns[measure][side] += cell.ns[measure] / (double)comparison->sides[side].runs.count;
        }
    }
    pair->calls[side] = (double)kernel->timed / (double)GS_MAX(sizes->runs, 1);
}

/* Each size that all runs have gets its share of the calls before. False if those sizes are not enough. */
static bool weigh_sizes(const struct sizes sizes[GS_SIDES], double weights[GS_SIZE_CLASSES])
{
    double calls = 0, shared_ns[GS_SIDES] = {0}, all_ns[GS_SIDES] = {0};
    for (size_t size = 0; size < GS_SIZE_CLASSES; size++) {
        bool shared = sizes[GS_BEFORE].of[size].runs == sizes[GS_BEFORE].runs &&
                      sizes[GS_AFTER].of[size].runs == sizes[GS_AFTER].runs;
        weights[size] = shared ? sizes[GS_BEFORE].of[size].calls : 0;
        calls += weights[size];
        for (size_t side = 0; side < GS_SIDES; side++) {
            shared_ns[side] += shared ? sizes[side].of[size].ns : 0;
            all_ns[side] += sizes[side].of[size].ns;
        }
    }
    for (size_t size = 0; calls > 0 && size < GS_SIZE_CLASSES; size++)
        weights[size] /= calls;
    return shared_ns[GS_BEFORE] >= SHARED_SIZES_SHARE * all_ns[GS_BEFORE] &&
           shared_ns[GS_AFTER] >= SHARED_SIZES_SHARE * all_ns[GS_AFTER];
}

static void average_calls(const struct gs_comparison *comparison, struct gs_pair *pair, size_t side,
                          const double *run_calls, const double *weights)
{
    const struct gs_kernel *kernel = pair->kernels[side];
    struct cell cell;
    for (const struct gs_calls *at = kernel->calls; next_cell(kernel, &at, &cell);) {
        size_t run = first_run(comparison, side) + cell.run;
        double factor = pair->sizes_changed ? 1 / run_calls[run] : weights[cell.size_class] / cell.calls;
        for (size_t measure = 0; measure < GS_MEASURES; measure++)
            pair->log_ns[GS_PER_CALL][measure][run] += factor * cell.ns[measure];
    }
}

static void take_logs(struct gs_pair *pair, const double *run_calls, size_t runs)
{
    double *block = pair->log_ns[0][0];
    for (size_t i = 0; i < runs * GS_BASES * GS_MEASURES; i++)
        block[i] = run_calls[i % runs] > 0 ? log(fmax(block[i], 1)) : NAN;
}

struct gs_shift gs_series_shift(const struct gs_comparison *comparison, const double *log_ns)
{
    return gs_shift_of(log_ns, comparison->sides[GS_BEFORE].runs.count,
                       comparison->sides[GS_AFTER].runs.count, LEAST_DEVIATION);
}

/* Fewer but larger launches move only the time per call, and a longer run only the time per run. A change
 * of speed moves both, so the one that moved less is the safe measure of it. */
static enum gs_basis steadier_basis(const struct gs_comparison *comparison, const struct gs_pair *pair)
{
    struct gs_shift call = gs_series_shift(comparison, pair->log_ns[GS_PER_CALL][GS_TYPICAL]);
    struct gs_shift run = gs_series_shift(comparison, pair->log_ns[GS_PER_RUN][GS_TYPICAL]);
    return fabs(run.after - run.before) < fabs(call.after - call.before) - 1e-9 ? GS_PER_RUN : GS_PER_CALL;
}

/* Kernels without a match count with all their time, so renaming or replacing one hides nothing. */
static void add_to_total(struct gs_comparison *comparison, const struct gs_pair *pair,
                         const double *run_calls, double *total_calls)
{
    struct gs_pair *total = &comparison->total;
    bool by_call = gs_pair_is_comparable(pair) && pair->basis == GS_PER_CALL;
    for (size_t run = 0; run < gs_run_count(comparison); run++) {
        total_calls[run] += run_calls[run];
        for (size_t measure = 0; run_calls[run] > 0 && measure < GS_MEASURES; measure++) {
            double run_ns = exp(pair->log_ns[GS_PER_RUN][measure][run]);
            total->log_ns[GS_PER_RUN][measure][run] += run_ns;
            total->log_ns[GS_PER_CALL][measure][run] +=
                by_call ? exp(pair->log_ns[GS_PER_CALL][measure][run]) * pair->calls[GS_BEFORE] : run_ns;
        }
    }
    for (size_t side = 0; side < GS_SIDES; side++) {
        if (pair->kernels[side])
            total->calls[side] +=
                (double)pair->kernels[side]->timed / (double)comparison->sides[side].runs.count;
        for (size_t measure = 0; measure < GS_MEASURES; measure++)
            total->run_ns[measure][side] += pair->run_ns[measure][side];
    }
}

static void fill(const struct gs_comparison *comparison, struct gs_pair *pair, double *run_calls)
{
    struct sizes sizes[GS_SIDES] = {0};
    double weights[GS_SIZE_CLASSES];
    memset(run_calls, 0, gs_run_count(comparison) * sizeof *run_calls);
    for (size_t side = 0; side < GS_SIDES; side++) {
        if (pair->kernels[side])
            add_up(comparison, pair, side, run_calls, &sizes[side]);
    }
    if (pair->kernels[GS_BEFORE] && pair->kernels[GS_AFTER] && pair->verdict != GS_UNTIMED) {
        pair->sizes_changed = !weigh_sizes(sizes, weights);
        average_calls(comparison, pair, GS_BEFORE, run_calls, weights);
        average_calls(comparison, pair, GS_AFTER, run_calls, weights);
    }
    take_logs(pair, run_calls, gs_run_count(comparison));
    pair->basis = pair->sizes_changed ? steadier_basis(comparison, pair) : GS_PER_CALL;
}

bool gs_make_series(struct gs_comparison *comparison)
{
    size_t runs = gs_run_count(comparison);
    struct gs_pair *total = &comparison->total;
    double *run_calls = calloc(2 * runs, sizeof *run_calls);
    bool done = run_calls && allocate(total, runs);
    GS_EACH (pair, &comparison->pairs, struct gs_pair) {
        done = done && allocate(pair, runs);
        if (done)
            fill(comparison, pair, run_calls);
        if (done && pair->verdict != GS_UNTIMED)
            add_to_total(comparison, pair, run_calls, run_calls + runs);
    }
    if (done) {
        take_logs(total, run_calls + runs, runs);
        total->verdict =
            total->calls[GS_BEFORE] > 0 && total->calls[GS_AFTER] > 0 ? GS_UNCERTAIN : GS_UNTIMED;
        total->basis = steadier_basis(comparison, total);
    }
    free(run_calls);
    return done;
}

double gs_pair_share(const struct gs_comparison *comparison, const struct gs_pair *pair,
                     enum gs_measure measure)
{
    double share = 0;
    for (size_t side = 0; side < GS_SIDES; side++)
        share = fmax(share, pair->run_ns[measure][side] / fmax(comparison->total.run_ns[GS_MEAN][side], 1));
    return fmin(share, 1);
}
