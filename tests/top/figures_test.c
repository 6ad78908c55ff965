/* Rates and shares on a made-up clock, where records can be exactly as late as a test likes. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "cli/top/queue.h"

#define START_NS (1000000 * GS_MS)

struct work {
    uint64_t period_ns, length_ns, per_submit;
};

static void add(struct gs_live_queue *queue, uint64_t submit, uint64_t start_ns, uint64_t length_ns)
{
    struct gs_command command = {.kind = GS_KIND_DISPATCH, .submit = submit};
    gs_live_queue_add(queue, &command, (struct gs_window){start_ns, start_ns + length_ns});
}

static struct gs_window window_at(const struct gs_live_queue *queue, uint64_t now_ns)
{
    return gs_window_ending(gs_pace_horizon(&queue->pace, now_ns), queue->first_ns);
}

/* Each submission is reported up to 100 ms after its end. */
static void assert_steady(struct work work, uint64_t run_ns)
{
    struct gs_live_queue queue = {0};
    uint64_t done = 0, looks = 0;
    for (uint64_t now_ns = 0; now_ns < run_ns; now_ns += 500 * GS_MS) {
        uint64_t late_ns = now_ns / GS_MS * 37 % 101 * GS_MS;
        for (; (done / work.per_submit + 1) * work.per_submit * work.period_ns + late_ns <= now_ns; done++)
            add(&queue, done / work.per_submit, START_NS + done * work.period_ns, work.length_ns);
        if (done * work.period_ns <= GS_WINDOW_NS)
            continue;
        struct gs_window window = window_at(&queue, START_NS + now_ns);
        double rate = gs_meter_since(&queue.dispatches, window.start_ns) / (double)GS_WINDOW_NS;
        assert_in_range((uint64_t)(rate * (double)work.period_ns * 1000), 990, 1010);
        uint64_t expected = work.length_ns * 1000 / work.period_ns;
        assert_in_range((uint64_t)(gs_live_queue_busy(&queue, window) * 1000), expected - 5,
                        GS_MIN(expected + 5, 1000));
        looks++;
    }
    assert_true(looks > 2);
    assert_true(queue.spans.list.capacity <= 1 << 20);
    assert_true(gs_live_queue_busy(&queue, window_at(&queue, START_NS + run_ns + 60000 * GS_MS)) == 0);
    gs_live_queue_retire(&queue);
}

static void test_late_records_do_not_flicker(void **state)
{
    (void)state;
    assert_steady((struct work){GS_MS, GS_MS / 4, 1}, 20000 * GS_MS);
}

static void test_a_kernel_longer_than_the_window_holds_its_figures(void **state)
{
    (void)state;
    assert_steady((struct work){7000 * GS_MS, 7000 * GS_MS, 1}, 100000 * GS_MS);
}

static void test_a_long_submission_of_short_kernels_holds_its_figures(void **state)
{
    (void)state;
    assert_steady((struct work){GS_MS, GS_MS / 2, 5000}, 60000 * GS_MS);
}

static void test_a_million_commands_a_second_take_no_more_memory(void **state)
{
    (void)state;
    assert_steady((struct work){1000, 600, 100}, 4500 * GS_MS);
}

static void test_overlaps_count_once_in_any_order(void **state)
{
    (void)state;
    struct gs_live_queue queue = {0};
    for (uint64_t group = 0; group < 20000; group++) {
        add(&queue, group, START_NS + group * 1000 + 200, 300);
        add(&queue, group, START_NS + group * 1000, 400);
        add(&queue, group, START_NS + group * 1000 + 100, 100);
    }
    assert_in_range((uint64_t)(gs_live_queue_overall(&queue) * 1e4), 4999, 5001);
    assert_in_range((uint64_t)(gs_live_queue_busy(&queue, window_at(&queue, 0)) * 1e4), 4999, 5001);
    gs_live_queue_retire(&queue);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_late_records_do_not_flicker),
        cmocka_unit_test(test_a_kernel_longer_than_the_window_holds_its_figures),
        cmocka_unit_test(test_a_long_submission_of_short_kernels_holds_its_figures),
        cmocka_unit_test(test_a_million_commands_a_second_take_no_more_memory),
        cmocka_unit_test(test_overlaps_count_once_in_any_order),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
