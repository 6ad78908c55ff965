#include "core/clock.h"

#include "core/buffer.h"

#define SAMPLE_INTERVAL_NS (5 * GS_MS)
#define SAMPLE_TRIES 3
#define TIGHT_SAMPLE_NS 10000
#define BASELINE_NS (1000 * GS_MS)
/* A rate further than this from 1 is a jump, as after a suspend, and not drift. */
#define MAX_RATE_ERROR 0.1
/* The drift that an estimate can follow downwards. Crystals stay within 100 ppm; NTP slews by up to 500. */
#define MAX_DRIFT 0.001
/* Below calibration's own error, so not worth making end minus start differ from the duration. */
#define NEGLIGIBLE_NS 2000.0
#define CONFIRMING_NS (5 * GS_MS)
#define MAX_STRIKES 3

static double magnitude(double value)
{
    return value < 0 ? -value : value;
}

void gs_clock_init(struct gs_clock *clock, double period_ns, unsigned valid_bits)
{
    *clock = (struct gs_clock){
        .period_ns = period_ns,
        .mask = gs_wrap_mask(valid_bits),
        .ticks_per_ms = period_ns >= 1e-6 ? (uint64_t)((double)GS_MS / period_ns) : 0,
        .rate = 1,
    };
}

/* Device nanoseconds from a sample to `ticks`, taking the number of wraps that comes closest to `near_ns`. */
static double device_ns_since(const struct gs_clock *clock, const struct gs_clock_sample *from,
                              uint64_t ticks, uint64_t near_ns)
{
    if (clock->mask == UINT64_MAX)
        return (double)(int64_t)(ticks - from->ticks) * clock->period_ns;
    int64_t expected =
        (int64_t)((double)(int64_t)(near_ns - from->host_ns) / (clock->period_ns * clock->rate));
    uint64_t error = (ticks - from->ticks - (uint64_t)expected) & clock->mask;
    if (error > clock->mask / 2)
        error |= ~clock->mask;
    return (double)(expected + (int64_t)error) * clock->period_ns;
}

static void add_sample(struct gs_clock *clock, const struct gs_clock_sample *sample)
{
    if (clock->calibrated) {
        double host_ns = (double)(int64_t)(sample->host_ns - clock->older.host_ns);
        double device_ns = device_ns_since(clock, &clock->older, sample->ticks, sample->host_ns);
        double noise_ns = (double)(sample->deviation_ns + clock->older.deviation_ns) + 2 * clock->period_ns;
        double difference_ns = magnitude(host_ns - device_ns);
        clock->calibrated = difference_ns <= host_ns * MAX_RATE_ERROR;
        clock->rate = clock->calibrated && difference_ns > noise_ns ? host_ns / device_ns : 1;
    }
    if (!clock->calibrated)
        clock->older = clock->old = *sample;
    if (sample->host_ns - clock->old.host_ns >= BASELINE_NS) {
        clock->older = clock->old;
        clock->old = *sample;
    }
    clock->anchor = *sample;
    clock->calibrated = true;
    clock->struck = false;
}

void gs_clock_calibrate(struct gs_clock *clock, gs_clock_sampler *sampler, void *context, uint64_t now_ns)
{
    if (clock->strikes >= MAX_STRIKES || now_ns - clock->sampled_ns < SAMPLE_INTERVAL_NS)
        return;
    clock->sampled_ns = now_ns;
    struct gs_clock_sample best = {.deviation_ns = UINT64_MAX};
    for (int i = 0; i < SAMPLE_TRIES && best.deviation_ns > TIGHT_SAMPLE_NS; i++) {
        struct gs_clock_sample sample = {0};
        uint64_t before_ns = gs_now_ns();
        if (!sampler(context, &sample))
            break;
        if (!sample.host_ns) {
            sample.deviation_ns = gs_now_ns() - before_ns;
            sample.host_ns = before_ns + sample.deviation_ns / 2;
        }
        if (sample.deviation_ns < best.deviation_ns)
            best = sample;
    }
    /* A loose sample is worse than the anchor until drift may have outgrown its deviation. */
    double staleness_ns = (double)(now_ns - clock->anchor.host_ns) * MAX_DRIFT;
    if (best.deviation_ns <= GS_MS &&
        (!clock->calibrated ||
         (double)best.deviation_ns <= 2 * (double)clock->anchor.deviation_ns + staleness_ns))
        add_sample(clock, &best);
}

/* Host nanoseconds from submission to the interval's first tick. */
static double latency_ns(struct gs_clock *clock, const struct gs_interval *work, double span_ns)
{
    double queued_ns =
        (double)gs_wrap_difference(work->queued_ticks, work->first_ticks, clock->mask) * clock->period_ns;
    double anchor_age_ns = (double)(int64_t)(work->submit_ns - clock->anchor.host_ns);
    double end_ns = device_ns_since(clock, &clock->anchor, work->last_ticks, work->seen_ns) * clock->rate;
    double latency = end_ns - span_ns * clock->rate - anchor_age_ns;
    double least = queued_ns * clock->rate;
    double most = GS_MAX((double)(work->seen_ns - work->submit_ns) - span_ns * clock->rate, least);

    if (clock->calibrated) {
        /* Some drivers' timers do not share their timestamps' time base. */
        bool far = latency < least - (double)GS_MS || latency > most + (double)GS_MS;
        clock->strikes = far ? clock->strikes + !clock->struck : 0;
        clock->struck = far;
        if (!far)
            return GS_MIN(GS_MAX(latency, least), most);
        if (clock->strikes < MAX_STRIKES)
            return least;
        clock->calibrated = false;
        clock->anchor.host_ns = 0;
        clock->rate = 1;
    }
    /* A bound that is looser than drift can explain comes from a backlog and says nothing new. */
    double drift_ns = GS_MIN(anchor_age_ns * MAX_DRIFT, (double)GS_MS);
    if (clock->anchor.host_ns && latency >= least + GS_MAX(drift_ns, 0) && latency <= most)
        return latency;
    /* Under a backlog a fast clock creeps past the other bound. Starting afresh would be early by the whole
     * backlog, so give up only the excess. */
    if (clock->anchor.host_ns && latency > most && latency - most <= (most - least) * MAX_DRIFT) {
        clock->anchor.host_ns -= (uint64_t)(latency - most);
        return most;
    }
    clock->anchor = (struct gs_clock_sample){work->queued_ticks, work->submit_ns, 0};
    return queued_ns;
}

/* An estimate from work that waited, on a semaphore say, is early by the whole wait. Until other work
 * confirms it, the last sight of the work unfinished is the better guide. It is not a firm bound, since
 * finishing takes a moment to show, and so it never moves the anchor. */
static double allow_for_waiting(struct gs_clock *clock, const struct gs_interval *work, double span_ns,
                                double latency)
{
    if (clock->calibrated || clock->confirmed)
        return latency;
    double end_ns = latency + span_ns;
    clock->confirmed = (double)(work->seen_ns - work->submit_ns) - end_ns < (double)CONFIRMING_NS;
    double unfinished_ns = (double)(int64_t)(work->unfinished_ns - work->submit_ns) - (double)GS_MS;
    return clock->confirmed || !work->unfinished_ns ? latency : GS_MAX(latency, unfinished_ns - span_ns);
}

struct gs_placement gs_clock_place(struct gs_clock *clock, struct gs_order *order,
                                   const struct gs_interval *work)
{
    struct gs_placement placement = {
        .first_ticks = work->first_ticks,
        .span_ticks = gs_wrap_difference(work->first_ticks, work->last_ticks, clock->mask),
        .mask = clock->mask,
        .period_ns = clock->period_ns,
        .host_period_ns = clock->period_ns,
    };
    double span_ns = (double)placement.span_ticks * clock->period_ns;
    double latency = allow_for_waiting(clock, work, span_ns, latency_ns(clock, work, span_ns));
    uint64_t mapped_ns = work->submit_ns + (uint64_t)(latency + 0.5);
    bool follows = gs_wrap_difference(order->last_ticks, work->first_ticks, clock->mask) <= clock->mask / 2;
    placement.start_ns = follows ? GS_MAX(mapped_ns, order->end_ns) : mapped_ns;

    /* Stretching towards the mapped end keeps drift and the shift above from adding up over a busy queue. */
    double host_span_ns = span_ns * clock->rate - (double)(placement.start_ns - mapped_ns);
    if (magnitude(host_span_ns - span_ns) > NEGLIGIBLE_NS && span_ns > 0)
        placement.host_period_ns *= GS_MAX(host_span_ns / span_ns, clock->rate - MAX_DRIFT);
    /* Drift that is not known yet, or the shift, can carry the end past the moment that the host saw it. */
    if (gs_placement_host_ns(&placement, work->last_ticks) > work->seen_ns &&
        placement.start_ns <= work->seen_ns)
        placement.host_period_ns =
            (double)(work->seen_ns - placement.start_ns) / (double)placement.span_ticks;
    *order = (struct gs_order){work->last_ticks, gs_placement_host_ns(&placement, work->last_ticks)};
    return placement;
}
