/* Two sides, compared in steps: pair the kernels, give each pair one time for each run, judge those times,
 * and conclude. docs/diff.md gives the method and its reasons. */
#ifndef GS_COMPARISON_H
#define GS_COMPARISON_H

#include "cli/diff/side.h"
#include "cli/diff/student.h"
#include "core/table.h"

enum {
    GS_BEFORE,
    GS_AFTER,
    GS_SIDES
};

enum gs_basis {
    GS_PER_CALL, /* with the sizes mixed as before; for the total, with the calls of before */
    GS_PER_RUN,
    GS_BASES
};

/* In the order of the table. */
enum gs_verdict {
    GS_REGRESSED, /* slower, and by more than the limit */
    GS_SLOWER,
    GS_FASTER,
    GS_NEW,
    GS_VANISHED,
    GS_UNTIMED,   /* most calls of a side are unmeasured */
    GS_UNCERTAIN, /* a side has only one run of it */
    GS_NO_EVIDENCE,
    GS_SMALL
};

struct gs_pair {
    const struct gs_kernel *kernels[GS_SIDES]; /* one may be null; both are for the total */
    enum gs_verdict verdict;
    bool sizes_changed;
    double calls[GS_SIDES];               /* per run in which it ran */
    double run_ns[GS_MEASURES][GS_SIDES]; /* averaged over all runs */
    double
        *log_ns[GS_BASES][GS_MEASURES]; /* for each run of before, then of after; NaN where it did not run */

    /* What is shown, if it is comparable. */
    enum gs_basis basis;
    enum gs_measure measure;
    struct gs_shift shift; /* of log_ns */
};

struct gs_note {
    const struct gs_text *message;
    const struct gs_text *detail; /* optional; holds foreign bytes */
    bool is_obstacle;             /* no gate can rest on these traces */
};

enum gs_outcome {
    GS_PASSED,
    GS_FAILED,
    GS_INCONCLUSIVE,
    GS_INCOMPARABLE
};

struct gs_comparison {
    struct gs_side sides[GS_SIDES];
    bool gates, shows_all;
    double limit, least_share; /* 0.05 for 5% */

    struct gs_buffer pairs; /* of struct gs_pair */
    struct gs_pair total;
    struct gs_buffer notes; /* of struct gs_note */
    enum gs_outcome outcome;
    struct gs_buffer conclusion; /* a sentence without foreign bytes, then a NUL */
};

static inline size_t gs_run_count(const struct gs_comparison *comparison)
{
    return comparison->sides[GS_BEFORE].runs.count + comparison->sides[GS_AFTER].runs.count;
}

/* The kernel that names the pair. */
static inline const struct gs_kernel *gs_pair_kernel(const struct gs_pair *pair)
{
    return pair->kernels[pair->kernels[GS_AFTER] ? GS_AFTER : GS_BEFORE];
}

static inline bool gs_pair_is_comparable(const struct gs_pair *pair)
{
    return pair->verdict != GS_NEW && pair->verdict != GS_VANISHED && pair->verdict != GS_UNTIMED;
}

/* The steps. Each returns false when out of memory. */
bool gs_pair_kernels(struct gs_comparison *comparison);
bool gs_make_series(struct gs_comparison *comparison);
bool gs_judge(struct gs_comparison *comparison);
bool gs_conclude(struct gs_comparison *comparison);

/* The shift of one of a pair's series, or of any like it. */
struct gs_shift gs_series_shift(const struct gs_comparison *comparison, const double *log_ns);
/* Of the GPU's time, on the side where it is larger. */
double gs_pair_share(const struct gs_comparison *comparison, const struct gs_pair *pair,
                     enum gs_measure measure);
void gs_pair_free(struct gs_pair *pair);

#endif
