#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>

#include "cli/diff/student.h"
#include "core/buffer.h"

#include <cmocka.h>

static void assert_near(double value, double expected, double share)
{
    if (!(fabs(value - expected) <= share * fabs(expected)))
        fail_msg("%g is not %g", value, expected);
}

static void matches_tables(void **state)
{
    (void)state;
    static const double rows[][3] = {{1, 0.025, 12.706},  {2, 0.025, 4.303},   {4, 0.025, 2.776},
                                     {8, 0.025, 2.306},   {30, 0.025, 2.042},  {120, 0.025, 1.980},
                                     {1, 0.0005, 636.62}, {3, 0.0005, 12.924}, {10, 0.0005, 4.587},
                                     {60, 0.0005, 3.460}};
    for (size_t i = 0; i < GS_COUNT(rows); i++) {
        assert_near(gs_student_quantile(rows[i][1], rows[i][0]), rows[i][2], 3e-4);
        assert_near(gs_student_tail(rows[i][2], rows[i][0]), rows[i][1], 3e-3);
        assert_near(gs_student_tail(-rows[i][2], rows[i][0]), 1 - rows[i][1], 1e-4);
    }
    assert_near(gs_student_quantile(0.025, 1e9), 1.960, 3e-3);
}

static void quantiles_fall_with_fractional_freedom(void **state)
{
    (void)state;
    for (int tenths = 10; tenths < 100; tenths++)
        assert_true(gs_student_quantile(0.025, tenths / 10.0) >
                    gs_student_quantile(0.025, (tenths + 1) / 10.0));
}

static void intervals_match_closed_forms(void **state)
{
    (void)state;
    struct gs_shift shift = gs_shift_of((double[]){1, 2, NAN, 3, 5, 6, 7}, 4, 3, 0);
    assert_near(shift.low, 4 - 2.776 * sqrt(2.0 / 3), 1e-3);
    assert_near(shift.high, 4 + 2.776 * sqrt(2.0 / 3), 1e-3);
    assert_near(gs_shift_of((double[]){1, 2, 3, 6, 6}, 3, 2, 0).high, 4 + 4.303 * sqrt(5.0 / 9), 1e-3);
    assert_near(gs_shift_of((double[]){1, 1, 1, 1}, 2, 2, 0.5).high, 4.303 * 0.5, 1e-3);
    assert_false(gs_shift_of((double[]){1, NAN, 2, 3}, 2, 2, 0.5).has_interval);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(matches_tables),
                                       cmocka_unit_test(quantiles_fall_with_fractional_freedom),
                                       cmocka_unit_test(intervals_match_closed_forms)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
