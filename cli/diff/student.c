#include "cli/diff/student.h"

#include <math.h>

/* Past this the distribution hardly changes, and its peak gets too narrow for STEPS. */
#define MOST_FREEDOM 500.0
#define STEPS 256

static double scale(double freedom)
{
    return exp(lgamma((freedom + 1) / 2) - lgamma(freedom / 2)) / sqrt(M_PI);
}

/* With t = sqrt(freedom) cot(angle), the density is a power of the sine on a finite range: Simpson's rule. */
double gs_student_tail(double t, double freedom)
{
    freedom = fmin(freedom, MOST_FREEDOM);
    double step = atan2(sqrt(freedom), fabs(t)) / STEPS, sum = 0;
    for (int i = 0; i <= STEPS; i++)
        sum += (i % STEPS ? 2 + 2 * (i % 2) : 1) * pow(sin(i * step), freedom - 1);
    double tail = scale(freedom) * sum * step / 3;
    return t < 0 ? 1 - tail : tail;
}

/* Newton's method. The tail is convex above 0, so the steps near the root from below. */
double gs_student_quantile(double chance, double freedom)
{
    freedom = fmin(freedom, MOST_FREEDOM);
    double t = 0, step;
    do {
        double density = scale(freedom) / sqrt(freedom) * pow(1 + t * t / freedom, -(freedom + 1) / 2);
        step = (gs_student_tail(t, freedom) - chance) / density;
        t += step;
    } while (step > 1e-4 * t);
    return t;
}

struct moments {
    double count, mean, variance;
};

static struct moments moments_of(const double *values, size_t count, double least_deviation)
{
    struct moments moments = {0};
    double squares = 0;
    for (size_t i = 0; i < count; i++) {
        if (isnan(values[i]))
            continue;
        double distance = values[i] - moments.mean;
        moments.mean += distance / ++moments.count;
        squares += distance * (values[i] - moments.mean);
    }
    moments.variance = fmax(squares / fmax(moments.count - 1, 1), least_deviation * least_deviation);
    return moments;
}

/* Welch's test trusts a small set that happens to agree, and the pooled test a quiet large one, so the larger
 * of their errors holds. The rare run that strays far moves a small set most, so that set bounds the freedom.
 */
struct gs_shift gs_shift_of(const double *values, size_t before_count, size_t after_count,
                            double least_deviation)
{
    struct moments a = moments_of(values, before_count, least_deviation);
    struct moments b = moments_of(values + before_count, after_count, least_deviation);
    if (a.count < 2 || b.count < 2)
        return (struct gs_shift){.before = a.mean, .after = b.mean};
    double pooled = ((a.count - 1) * a.variance + (b.count - 1) * b.variance) / (a.count + b.count - 2);
    double of_a = a.variance / a.count, of_b = b.variance / b.count, shift = b.mean - a.mean;
    double variance = fmax(pooled / a.count + pooled / b.count, of_a + of_b);
    double freedom = fmin(pow(of_a + of_b, 2) / (of_a * of_a / (a.count - 1) + of_b * of_b / (b.count - 1)),
                          2 * fmin(a.count, b.count) - 2);
    double error = sqrt(variance), margin = gs_student_quantile(0.025, freedom) * error;
    return (struct gs_shift){a.mean,         b.mean,         true,
                             shift - margin, shift + margin, gs_student_tail(fabs(shift) / error, freedom)};
}
