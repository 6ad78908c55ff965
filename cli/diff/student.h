/* Student's t distribution, and the comparison of two sets of runs that rests on it. */
#ifndef GS_STUDENT_H
#define GS_STUDENT_H

#include <stdbool.h>
#include <stddef.h>

/* The chance of a value above `t`. `freedom` is 1 or more, and need not be whole. */
double gs_student_tail(double t, double freedom);
/* The value whose tail is `chance`, which is at most a half. */
double gs_student_quantile(double chance, double freedom);

/* How far the mean of one set lies above that of another. */
struct gs_shift {
    double before, after; /* the means */
    bool has_interval;    /* false if a side has one value, and then the rest is 0 */
    double low, high;     /* two-sided, 95% */
    double chance;        /* one-sided: of a shift this far in its direction where there is none */
};

/* `values` holds `before_count` values, then `after_count`. NaNs are left out; each side has a value that is
 * none. No side is taken to vary by less than `least_deviation`. */
struct gs_shift gs_shift_of(const double *values, size_t before_count, size_t after_count,
                            double least_deviation);

#endif
