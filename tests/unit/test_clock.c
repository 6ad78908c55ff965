/* A simulated device whose true times are known. Every placement is checked against the host's bracket, the
 * queue's order and the device's own duration; each test then bounds the distance from the truth. */
#include "core/clock.h"
#include "tests/unit/support.h"

#define US UINT64_C(1000)
#define SECOND (1000 * GS_MS)
#define BOOT_NS (5000 * SECOND)
#define MIN_LATENCY_NS (20 * US)
#define DEPTH_LIMIT 64

struct device {
    double period_ns, drift;
    unsigned bits;
    bool has_timer;
    uint64_t timer_offset_ticks, timer_deviation_ns;
    unsigned loose_samples; /* out of 10 */

    struct gs_clock clock;
    struct gs_order order;
    uint64_t now_ns, idle_ns, placed_end_ns, samples;
    int64_t earliest_ns, latest_ns; /* the extremes of placed minus true start */
};

struct job {
    uint64_t submit_ns, start_ns, end_ns;
};

/* Narrow counters wrap a second after the start. */
static uint64_t ticks_at(const struct device *device, uint64_t host_ns)
{
    double device_ns = (double)(host_ns - BOOT_NS) * (1 + device->drift);
    uint64_t first = (UINT64_C(1) << 36) - (uint64_t)((double)SECOND / device->period_ns);
    return (first + (uint64_t)(device_ns / device->period_ns)) & device->clock.mask;
}

static bool read_timer(void *context, struct gs_clock_sample *sample)
{
    struct device *device = context;
    uint64_t deviation_ns = random_below(10) < device->loose_samples ? device->timer_deviation_ns : 200;
    device->samples++;
    *sample = (struct gs_clock_sample){ticks_at(device, device->now_ns) + device->timer_offset_ticks,
                                       device->now_ns - deviation_ns / 2 + random_below(deviation_ns),
                                       deviation_ns};
    return device->has_timer;
}

static void boot(struct device *device)
{
    gs_clock_init(&device->clock, device->period_ns, device->bits);
    device->now_ns = device->idle_ns = BOOT_NS;
}

static struct job submit(struct device *device, uint64_t work_ns)
{
    device->now_ns += 5 * US;
    uint64_t ready_ns = device->now_ns + MIN_LATENCY_NS + random_below(30 * US);
    struct job job = {device->now_ns, GS_MAX(ready_ns, device->idle_ns), 0};
    device->idle_ns = job.end_ns = job.start_ns + work_ns / 2 + random_below(work_ns);
    return job;
}

static void collect(struct device *device, const struct job *job)
{
    uint64_t seen_ns = job->end_ns + 2 * US + random_below(random_below(4) ? 2 * GS_MS : 10 * US);
    device->now_ns = GS_MAX(device->now_ns, seen_ns);
    uint64_t first = ticks_at(device, job->start_ns), last = ticks_at(device, job->end_ns);
    assert_true(gs_clock_plausible(&device->clock, first, last, device->now_ns - job->submit_ns));
    gs_clock_calibrate(&device->clock, read_timer, device, device->now_ns);
    struct gs_placement placement =
        gs_clock_place(&device->clock, &device->order,
                       &(struct gs_interval){job->submit_ns, first, first, last, device->now_ns, 0});

    uint64_t end_ns = gs_placement_host_ns(&placement, last);
    assert_in_range(placement.start_ns, GS_MAX(job->submit_ns, device->placed_end_ns), end_ns);
    assert_in_range(end_ns, placement.start_ns, device->now_ns);
    uint64_t device_ns = (uint64_t)((double)(job->end_ns - job->start_ns) * (1 + device->drift));
    uint64_t tick_ns = (uint64_t)device->period_ns + 2;
    assert_in_range(gs_ticks_to_ns(placement.span_ticks, placement.period_ns), device_ns - tick_ns,
                    device_ns + tick_ns);
    device->placed_end_ns = end_ns;
    device->earliest_ns = GS_MIN(device->earliest_ns, (int64_t)(placement.start_ns - job->start_ns));
    device->latest_ns = GS_MAX(device->latest_ns, (int64_t)(placement.start_ns - job->start_ns));
}

/* Keeps `depth` submissions in flight. */
static void run(struct device *device, unsigned count, unsigned depth, uint64_t work_ns)
{
    struct job jobs[DEPTH_LIMIT] = {{0}};
    for (unsigned i = 0; i < count + depth; i++) {
        if (i >= depth)
            collect(device, &jobs[i % depth]);
        if (i < count)
            jobs[i % depth] = submit(device, work_ns);
    }
}

static void expect_error(struct device *device, uint64_t early_ns, uint64_t late_ns)
{
    assert_in_range(-device->earliest_ns, 0, early_ns);
    assert_in_range(device->latest_ns, 0, late_ns);
    device->earliest_ns = device->latest_ns = 0;
}

static void on_each_device(bool has_timer, void (*scenario)(struct device *device))
{
    static const double drifts[] = {0, 100e-6, -100e-6, 500e-6, -500e-6}, periods_ns[] = {1, 52.083};
    for (size_t i = 0; i < GS_COUNT(drifts) * 4; i++) {
        struct device device = {.period_ns = periods_ns[i % 2],
                                .drift = drifts[i / 4],
                                .bits = i & 2 ? 36 : 64,
                                .has_timer = has_timer};
        boot(&device);
        scenario(&device);
    }
}

static void expect_usual_error(struct device *device)
{
    if (device->has_timer)
        expect_error(device, 10 * US, 10 * US);
    else
        expect_error(device, 100 * US, 30 * US);
}

static void short_work(struct device *device)
{
    run(device, 5000, 1, 300 * US);
    expect_usual_error(device);
}

static void two_hours_of_long_work(struct device *device)
{
    run(device, 3600, 1, 2 * SECOND);
    expect_error(device, 2 * GS_MS, 2 * GS_MS);
}

static void long_idle(struct device *device)
{
    for (int i = 0; i < 10; i++) {
        run(device, 50, 1, 300 * US);
        device->now_ns += (1 + random_below(10000)) * SECOND;
    }
    expect_usual_error(device);
}

static void backlog(struct device *device)
{
    run(device, 20000, DEPTH_LIMIT, 5 * GS_MS);
    /* Nothing tells an estimate that a slow clock is falling behind while its queue never drains. */
    double slowness = device->has_timer ? 0 : GS_MAX(-device->drift, 0);
    expect_error(device, 100 * US + (uint64_t)(slowness * (double)(device->now_ns - BOOT_NS)),
                 device->has_timer ? 100 * US : GS_MS);
    run(device, 1000, 1, 300 * US);
    device->earliest_ns = device->latest_ns = 0;
    short_work(device);
}

TEST(calibration_follows_drift_and_wraps)
{
    on_each_device(true, short_work);
    on_each_device(true, two_hours_of_long_work);
}

TEST(an_estimate_follows_drift_and_wraps)
{
    on_each_device(false, short_work);
    on_each_device(false, two_hours_of_long_work);
}

TEST(calibration_survives_idling_for_many_wraps)
{
    on_each_device(true, long_idle);
}

TEST(an_estimate_survives_idling_for_many_wraps)
{
    on_each_device(false, long_idle);
}

TEST(calibration_places_a_backlog)
{
    on_each_device(true, backlog);
}

TEST(an_estimate_places_a_backlog)
{
    on_each_device(false, backlog);
}

TEST(a_timer_on_another_time_base_is_given_up)
{
    for (int sign = -1; sign <= 1; sign += 2) {
        struct device device = {.period_ns = 1,
                                .bits = 64,
                                .has_timer = true,
                                .timer_offset_ticks = (uint64_t)(sign * (int64_t)(234 * GS_MS))};
        boot(&device);
        run(&device, 2000, 1, 300 * US);
        expect_error(&device, 100 * US, 30 * US);
        assert_in_range(device.samples, 1, 10);
    }
}

TEST(loose_samples_do_not_spoil_tight_ones)
{
    struct device device = {.period_ns = 1, .bits = 64, .drift = 50e-6, .has_timer = true};
    boot(&device);
    run(&device, 100, 1, 300 * US);
    device.timer_deviation_ns = 800 * US;
    device.loose_samples = 7;
    short_work(&device);
}

TEST(samples_that_are_never_tight_cost_bounded_tries)
{
    struct device device = {
        .period_ns = 1, .bits = 64, .has_timer = true, .timer_deviation_ns = 5 * GS_MS, .loose_samples = 10};
    boot(&device);
    run(&device, 2000, 1, 300 * US);
    expect_error(&device, 100 * US, 30 * US);
    assert_in_range(device.samples, 1, 3 * (1 + (device.now_ns - BOOT_NS) / (5 * GS_MS)));
}

TEST(a_clock_that_jumps_is_followed)
{
    struct device device = {.period_ns = 52.083, .bits = 64, .has_timer = true};
    boot(&device);
    run(&device, 2000, 1, 300 * US);
    /* As if the device had counted on through a suspend: an hour passes for it alone. */
    uint64_t hour_ticks = (uint64_t)(3600.0 * (double)SECOND / device.period_ns);
    device.clock.anchor.ticks -= hour_ticks;
    device.clock.old.ticks -= hour_ticks;
    device.clock.older.ticks -= hour_ticks;
    /* Much work may be placed before the next sample is due. */
    device.clock.sampled_ns = device.now_ns;
    run(&device, 50, 1, 10 * US);
    expect_error(&device, 100 * US, 30 * US);
    short_work(&device);
}

TEST(an_end_before_its_start_is_implausible)
{
    struct gs_clock clock;
    gs_clock_init(&clock, 52.083, 36);
    assert_false(gs_clock_plausible(&clock, 1000, 999, SECOND));
    assert_true(gs_clock_plausible(&clock, clock.mask - 5, 5, US));
}

TEST(first_work_that_waited_is_placed_by_when_it_was_last_seen_unfinished)
{
    const uint64_t submit_ns = 1000 * GS_MS, ticks = 77 * GS_MS;
    struct gs_clock clock;
    struct gs_order order = {0};
    gs_clock_init(&clock, 1, 64);
    struct gs_interval waited = {
        submit_ns, ticks, ticks, ticks + GS_MS, submit_ns + 502 * GS_MS, submit_ns + 500 * GS_MS};
    assert_in_range(gs_clock_place(&clock, &order, &waited).start_ns, submit_ns + 498 * GS_MS,
                    submit_ns + 501 * GS_MS);

    /* Once prompt work has fixed the offset, a slow report of the end no longer moves anything. */
    const uint64_t later = 100 * GS_MS, offset_ns = submit_ns + 500 * GS_MS - ticks;
    struct gs_interval prompt = {
        offset_ns + later, later, later, later + GS_MS, offset_ns + later + 2 * GS_MS, 0};
    assert_int_equal(gs_clock_place(&clock, &order, &prompt).start_ns, offset_ns + later);
    const uint64_t last = 102 * GS_MS;
    struct gs_interval reported_late = {offset_ns + last,
                                        last,
                                        last,
                                        last + GS_MS,
                                        offset_ns + last + 52 * GS_MS,
                                        offset_ns + last + 50 * GS_MS};
    assert_int_equal(gs_clock_place(&clock, &order, &reported_late).start_ns, offset_ns + last);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(calibration_follows_drift_and_wraps),
        cmocka_unit_test(an_estimate_follows_drift_and_wraps),
        cmocka_unit_test(calibration_survives_idling_for_many_wraps),
        cmocka_unit_test(an_estimate_survives_idling_for_many_wraps),
        cmocka_unit_test(calibration_places_a_backlog),
        cmocka_unit_test(an_estimate_places_a_backlog),
        cmocka_unit_test(a_timer_on_another_time_base_is_given_up),
        cmocka_unit_test(loose_samples_do_not_spoil_tight_ones),
        cmocka_unit_test(samples_that_are_never_tight_cost_bounded_tries),
        cmocka_unit_test(first_work_that_waited_is_placed_by_when_it_was_last_seen_unfinished),
        cmocka_unit_test(a_clock_that_jumps_is_followed),
        cmocka_unit_test(an_end_before_its_start_is_implausible),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
