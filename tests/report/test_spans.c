/* The union of intervals, against a map of every nanosecond. */
#include "cli/report/spans.h"
#include "tests/unit/support.h"

#define LIMIT 64
#define TIME 60000

static struct {
    struct gs_spans spans;
    bool busy[TIME];
} subject;

static void add(uint64_t start, uint64_t length)
{
    gs_spans_add(&subject.spans, &(struct gs_span){start, start + length, .covered_ns = length}, LIMIT);
    memset(subject.busy + start, true, length);
    assert_true(GS_ITEM_COUNT(&subject.spans.list, struct gs_span) < LIMIT);
}

static uint64_t true_total(void)
{
    uint64_t total = 0;
    for (size_t i = 0; i < TIME; i++)
        total += subject.busy[i];
    return total;
}

static uint64_t true_longest_gap(void)
{
    uint64_t longest = 0, previous = TIME;
    for (uint64_t i = 0; i < TIME; i++) {
        if (subject.busy[i] && previous < TIME)
            longest = GS_MAX(longest, i - previous - 1);
        previous = subject.busy[i] ? i : previous;
    }
    return longest;
}

/* Checks that the spans are in order and that no gap between them was busy. Returns the longest gap. */
static uint64_t settle(void)
{
    uint64_t longest = 0;
    const struct gs_span *previous = NULL;
    gs_spans_settle(&subject.spans, SIZE_MAX);
    GS_EACH (span, &subject.spans.list, const struct gs_span) {
        assert_true(span->start_ns <= span->end_ns && span->covered_ns <= span->end_ns - span->start_ns);
        if (previous) {
            assert_true(previous->end_ns <= span->start_ns);
            assert_null(memchr(subject.busy + previous->end_ns, true, span->start_ns - previous->end_ns));
            longest = GS_MAX(longest, span->start_ns - previous->end_ns);
        }
        previous = span;
    }
    return longest;
}

static void reset(void)
{
    gs_spans_free(&subject.spans);
    memset(subject.busy, 0, sizeof subject.busy);
}

TEST(nearly_sorted_intervals_give_the_exact_total_and_longest_gap)
{
    for (int round = 0; round < 200; round++, reset()) {
        /* With a spread of 1 all gaps tie. */
        uint64_t spread = 1 + random_below(30);
        for (uint64_t now = 100; now < TIME - 1000; now += 12 + random_below(spread)) {
            now += round % 2 && !random_below(300) ? random_below(500) : 0;
            add(now - (round % 3 ? random_below(40) : 0), 1 + random_below(spread));
        }
        assert_int_equal(settle(), true_longest_gap());
        assert_false(subject.spans.estimated);
        assert_int_equal(gs_spans_cover(&subject.spans, 0, UINT64_MAX), true_total());
    }
}

TEST(a_late_interval_over_whole_folds_is_exact)
{
    for (uint64_t now = 10; now < 50000; now += 20)
        add(now, 5);
    add(0, 55000);
    settle();
    assert_false(subject.spans.estimated);
    assert_int_equal(gs_spans_cover(&subject.spans, 0, UINT64_MAX), 55000);
    assert_int_equal(gs_spans_cover(&subject.spans, 54000, 56000), 1000);
    reset();
}

TEST(any_order_is_exact_or_says_that_it_is_an_estimate)
{
    for (int round = 0; round < 300; round++, reset()) {
        uint64_t longest = 1 + random_below(round % 2 ? 2000 : 50);
        for (uint64_t count = random_below(1000); count--;)
            add(random_below(TIME - longest), random_below(random_below(longest) + 1));
        settle();
        uint64_t found = gs_spans_cover(&subject.spans, 0, UINT64_MAX), exact = true_total();
        assert_true(GS_MAX(found, exact) - GS_MIN(found, exact) <= (subject.spans.estimated ? exact / 5 : 0));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(nearly_sorted_intervals_give_the_exact_total_and_longest_gap),
        cmocka_unit_test(a_late_interval_over_whole_folds_is_exact),
        cmocka_unit_test(any_order_is_exact_or_says_that_it_is_an_estimate),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
