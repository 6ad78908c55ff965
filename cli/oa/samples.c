#include "cli/oa/samples.h"

#include <unistd.h>

#include "cli/alignment.h"

#define INTEL_VENDOR_ID 0x8086
/* Past this, samples stop waiting for a correlation. The recorder writes one a second. */
#define WAITING_BYTES (16 << 20)

static const struct gs_text source = GS_TEXT("oa");

static void put(struct gs_oa_samples *samples, enum gs_type type, const void *record)
{
    samples->sink->write(samples->sink, type, record);
}

static bool is_kept(const struct gs_oa_samples *samples, const struct gs_oa_counter *counter)
{
    return samples->all_counters || counter->label.name;
}

static void announce_counter(struct gs_oa_samples *samples, const struct gs_oa_label *label)
{
    static const struct gs_text scope = GS_TEXT("device"), count = GS_TEXT("count");
    put(samples, GS_COUNTER,
        &(struct gs_counter_record){.name = label->key,
                                    .unit = label->unit ? label->unit : &count,
                                    .scope = &scope,
                                    .description = label->name});
}

static void announce(struct gs_oa_samples *samples)
{
    static const struct gs_text program = GS_TEXT("Intel OA");
    const struct gs_oa_decoder *decoder = samples->decoder;
    uint64_t unique[] = {decoder->device_id, samples->anchor.ticks, samples->anchor.ns};
    put(samples, GS_PROCESS,
        &(struct gs_process){.pid = (uint64_t)getpid(),
                             .id = gs_hash(unique, sizeof unique),
                             .program = &program,
                             .boot_id = samples->is_correlated ? &gs_boot_unknown : &gs_boot_none});
    struct gs_buffer name = {0};
    gs_oa_print_device(&name, decoder);
    /* The vendor is what ties samples to other processes' commands. */
    put(samples, GS_DEVICE,
        &(struct gs_device){.vendor_id = samples->is_correlated ? INTEL_VENDOR_ID : 0,
                            .api = &source,
                            .name = name.failed ? NULL : gs_intern(name.bytes, name.length)});
    gs_buffer_free(&name);
    for (size_t i = 0; i < decoder->layout.metric_count; i++) {
        if (!gs_oa_obstacle(decoder, &decoder->layout.metrics[i]))
            announce_counter(samples, &decoder->layout.metrics[i].label);
    }
    for (size_t i = 0; i < decoder->layout.counter_count; i++) {
        if (is_kept(samples, &decoder->layout.counters[i]))
            announce_counter(samples, &decoder->layout.counters[i].label);
    }
    samples->is_announced = true;
}

static double nominal_tick_ns(const struct gs_oa_samples *samples)
{
    return 1e9 / (double)samples->decoder->timestamp_hz;
}

/* Never before the latest sample's end, so that a new correlation cannot make samples overlap. */
static uint64_t time_of(const struct gs_oa_samples *samples, uint64_t ticks)
{
    double tick_ns = samples->tick_ns > 0 ? samples->tick_ns : nominal_tick_ns(samples);
    double exact_ns = (double)(int64_t)(ticks - samples->anchor.ticks) * tick_ns;
    uint64_t apart_ns = (uint64_t)GS_MIN((exact_ns < 0 ? -exact_ns : exact_ns) + 0.5, 0x1p62);
    uint64_t anchor_ns = samples->anchor.ns;
    uint64_t time_ns = exact_ns < 0 ? anchor_ns - GS_MIN(apart_ns, anchor_ns) : anchor_ns + apart_ns;
    return GS_MAX(time_ns, samples->written.ns);
}

static void write_sample(struct gs_oa_samples *samples, uint64_t start_ticks, const struct gs_oa_rises *rises)
{
    const struct gs_oa_layout *layout = &samples->decoder->layout;
    gs_counter_values_clear(&samples->values);
    for (size_t i = 0; i < layout->metric_count; i++) {
        struct gs_value value = {.type = GS_VALUE_DOUBLE, .total = GS_TOTAL_MEAN_OVER_TIME};
        if (gs_oa_evaluate(samples->decoder, &layout->metrics[i], rises, &value.as_double))
            gs_counter_values_add(&samples->values, layout->metrics[i].label.key, value);
    }
    for (size_t i = 0; i < layout->counter_count; i++) {
        if (is_kept(samples, &layout->counters[i]))
            gs_counter_values_add(&samples->values, layout->counters[i].label.key,
                                  (struct gs_value){.as_unsigned = rises->counters[i]});
    }
    bool adjoins = samples->written.ns && samples->written.ticks == start_ticks;
    struct gs_sample sample = {.start_ns = adjoins ? samples->written.ns : time_of(samples, start_ticks),
                               .end_ns = time_of(samples, start_ticks + rises->ticks),
                               .source = &source};
    GS_COUNTER_VALUES_ATTACH(&samples->values, &sample);
    put(samples, GS_SAMPLE, &sample);
    samples->written = (struct gs_oa_moment){start_ticks + rises->ticks, sample.end_ns};
}

static size_t used_bytes(const struct gs_oa_samples *samples)
{
    return offsetof(struct gs_oa_rises, counters) + samples->decoder->layout.counter_count * sizeof(uint64_t);
}

static void write_waiting(struct gs_oa_samples *samples)
{
    uint64_t start_ticks;
    struct gs_oa_rises rises;
    for (size_t at = 0; at < samples->waiting.length; at += sizeof start_ticks + used_bytes(samples)) {
        memcpy(&start_ticks, samples->waiting.bytes + at, sizeof start_ticks);
        memcpy(&rises, samples->waiting.bytes + at + sizeof start_ticks, used_bytes(samples));
        if (!samples->is_announced && !samples->is_correlated)
            samples->anchor.ticks = start_ticks;
        if (!samples->is_announced)
            announce(samples);
        write_sample(samples, start_ticks, &rises);
    }
    gs_buffer_clear(&samples->waiting);
}

static void close_sample(struct gs_oa_samples *samples)
{
    if (!samples->is_open)
        return;
    samples->is_open = false;
    char *entry = gs_buffer_push(&samples->waiting, sizeof samples->open_ticks + used_bytes(samples));
    if (entry)
        memcpy(mempcpy(entry, &samples->open_ticks, sizeof samples->open_ticks), &samples->open,
               used_bytes(samples));
    samples->out_of_memory |= !entry;
    memset(&samples->open, 0, used_bytes(samples));
    if (samples->waiting.length >= WAITING_BYTES || samples->decoder->form != GS_OA_RECORDING)
        write_waiting(samples);
}

/* Reports reach the file a little after later correlations, so a step may go either way. */
static uint64_t count_wraps(struct gs_oa_samples *samples, uint32_t timestamp)
{
    int32_t step = (int32_t)gs_wrap_difference(samples->seen_ticks, timestamp, UINT32_MAX);
    return samples->seen_ticks += (uint64_t)(int64_t)step;
}

static void add_interval(struct gs_oa_listener *listener, uint32_t timestamp, const struct gs_oa_rises *rises)
{
    struct gs_oa_samples *samples = GS_CONTAINER(listener, struct gs_oa_samples, listener);
    if (!samples->decoder->timestamp_hz)
        return;
    uint64_t start_ticks = count_wraps(samples, timestamp);
    samples->seen_ticks += rises->ticks;
    if (start_ticks != samples->open_ticks + samples->open.ticks)
        close_sample(samples);
    if (!samples->is_open)
        samples->open_ticks = start_ticks;
    samples->is_open = true;
    samples->open.ticks += rises->ticks;
    for (size_t i = 0; i < samples->decoder->layout.counter_count; i++)
        samples->open.counters[i] += rises->counters[i];
    if (gs_oa_duration_ns(samples->decoder, samples->open.ticks) >= samples->shortest_ns)
        close_sample(samples);
}

static void add_correlation(struct gs_oa_listener *listener, uint32_t timestamp, uint64_t host_ns)
{
    struct gs_oa_samples *samples = GS_CONTAINER(listener, struct gs_oa_samples, listener);
    if (!samples->decoder->timestamp_hz || (samples->is_announced && !samples->is_correlated))
        return;
    struct gs_oa_moment now = {count_wraps(samples, timestamp), host_ns}, before = samples->anchor;
    double nominal_ns = nominal_tick_ns(samples), tick_ns = 0;
    if (samples->is_correlated && now.ticks != before.ticks)
        tick_ns = (double)(now.ns - before.ns) / (double)(now.ticks - before.ticks);
    /* No crystal is this far off: one of the clocks stood still, or the two readings are too close. */
    samples->tick_ns = tick_ns > nominal_ns * 0.9 && tick_ns < nominal_ns * 1.1 ? tick_ns : 0;
    samples->anchor = now;
    samples->is_correlated = true;
    write_waiting(samples);
}

void gs_oa_samples_init(struct gs_oa_samples *samples, struct gs_oa_decoder *decoder, struct gs_sink *sink)
{
    *samples =
        (struct gs_oa_samples){.listener = {add_interval, add_correlation}, .decoder = decoder, .sink = sink};
    decoder->listener = &samples->listener;
}

bool gs_oa_samples_finish(struct gs_oa_samples *samples)
{
    close_sample(samples);
    write_waiting(samples);
    if (!samples->is_announced)
        announce(samples);
    for (size_t i = 0; i < GS_OA_LOSS_KINDS; i++) {
        struct gs_loss loss = {samples->decoder->losses[i], gs_intern_name(gs_oa_loss_words[i].reason)};
        if (loss.count)
            put(samples, GS_LOSS, &loss);
    }
    put(samples, GS_END, &(struct gs_end){GS_MAX(samples->written.ns, samples->anchor.ns)});
    gs_buffer_free(&samples->waiting);
    gs_counter_values_free(&samples->values);
    return !samples->out_of_memory;
}
