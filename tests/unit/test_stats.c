#include <stdlib.h>

#include "core/summary.h"
#include "tests/unit/support.h"

static int compare(const void *left, const void *right)
{
    uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

TEST(percentiles_are_within_one_percent)
{
    static uint64_t values[2000];
    for (int round = 0; round < 200; round++) {
        struct gs_histogram histogram = {0};
        size_t count = 1 + random_below(round % 2 ? GS_COUNT(values) : 5);
        uint64_t shift = random_below(60), spread = 1 + random_below(64 - shift);
        for (size_t i = 0; i < count; i++) {
            values[i] = random_bits() >> (shift + random_below(spread));
            assert_true(gs_histogram_add(&histogram, values[i]));
        }
        qsort(values, count, sizeof *values, compare);
        for (unsigned percent = 1; percent <= 100; percent++) {
            uint64_t exact = values[(count * percent + 99) / 100 - 1];
            uint64_t found = gs_histogram_percentile(&histogram, percent);
            assert_true(GS_MAX(found, exact) - GS_MIN(found, exact) <= exact / 100);
        }
        assert_int_equal(histogram.max, values[count - 1]);
        gs_histogram_free(&histogram);
    }
}

static void add(struct gs_stats *stats, const char *name, struct gs_command command)
{
    command.name = gs_intern_name(name);
    stats->sink.write(&stats->sink, GS_COMMAND, &command);
}

static void expect_summary(struct gs_stats *stats, const struct gs_summary_options *options,
                           const char *expected)
{
    struct gs_buffer out = {0};
    gs_summary_print(&out, stats, options);
    assert_string_equal(as_string(&out), expected);
    gs_buffer_free(&out);
    gs_stats_free(stats);
}

TEST(totals_leave_out_containers_and_own_up_to_gaps)
{
    struct gs_stats stats;
    gs_stats_init(&stats);
    stats.sink.write(&stats.sink, GS_PROCESS, &(struct gs_process){.id = 1});
    add(&stats, "k", (struct gs_command){.duration_ns = 250, .variant = gs_intern_name("-DA")});
    add(&stats, "k", (struct gs_command){.duration_ns = 750, .variant = gs_intern_name("-DB")});
    add(&stats, "pass", (struct gs_command){.duration_ns = 999600, .kind = GS_KIND_RENDER_PASS});
    add(&stats, "tiled",
        (struct gs_command){.duration_ns = 1000, .kind = GS_KIND_RENDER_PASS, .flags = GS_STANDS_IN});
    add(&stats, "\x1b", (struct gs_command){.unmeasured = gs_intern_name("no stamp")});
    stats.sink.write(&stats.sink, GS_LOSS, &(struct gs_loss){7, gs_intern_name("full")});
    expect_summary(&stats, &(struct gs_summary_options){.trace = "t.gpustamp"},
                   "gpustamp: 3 commands, 2.00 us of device time\n\n"
                   "name     count    total  share     mean   median      p99      max\n"
                   "tiled        1  1.00 us  50.0%  1.00 us  1.00 us  1.00 us  1.00 us\n"
                   "k [-DB]      1   750 ns  37.5%   750 ns   750 ns   750 ns   750 ns\n"
                   "k [-DA]      1   250 ns  12.5%   250 ns   250 ns   250 ns   250 ns\n"
                   "\\x1b         1        -      -        -        -        -        -\n"
                   "containers, whose contents are counted above:\n"
                   "pass         1  1.00 ms      -  1.00 ms  1.00 ms  1.00 ms  1.00 ms\n\n"
                   "1 unmeasured: no stamp\n"
                   "7 lost: full\n"
                   "1 process did not reach a normal exit; the last 100 ms may be missing.\n"
                   "trace: t.gpustamp\n");
}

TEST(the_summary_fits_its_rows_and_columns)
{
    struct gs_stats stats;
    gs_stats_init(&stats);
    add(&stats, "a_name_that_is_too_long_for_the_terminal", (struct gs_command){.duration_ns = 12340000000});
    add(&stats, "short", (struct gs_command){.duration_ns = 1});
    expect_summary(&stats,
                   &(struct gs_summary_options){.max_rows = 1, .is_short = true, .terminal.columns = 72},
                   "gpustamp: 2 commands, 12.3 s of device time\n\n"
                   "name                       count   total   share  median     p99     max\n"
                   "a_name_that_is_too_lon...      1  12.3 s  100.0%  12.3 s  12.3 s  12.3 s\n"
                   "and 1 more row; `gpustamp report` shows all\n\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(percentiles_are_within_one_percent),
        cmocka_unit_test(totals_leave_out_containers_and_own_up_to_gaps),
        cmocka_unit_test(the_summary_fits_its_rows_and_columns),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
