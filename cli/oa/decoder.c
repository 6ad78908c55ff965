#include "cli/oa/decoder.h"

#include <endian.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

/* A record starts with 32 bits of type, 16 of padding and 16 of size, the header included. */
#define HEADER_BYTES 8
#define RECORDING_VERSION 1
#define METRIC_SET_BYTES 256

/* The first three are the kernel's, and the rest the recorder's. */
enum {
    SAMPLE = 1,
    REPORT_LOST,
    BUFFER_LOST,
    VERSION = 1 << 16,
    DEVICE_INFO,
    TOPOLOGY,
    CORRELATION
};

/* Offsets in the payloads. */
enum {
    INFO_TIMESTAMP_HZ = 0,
    INFO_DEVICE_ID = 8,
    INFO_FORMAT = 32,
    INFO_METRIC_SET = 36,
    TOPOLOGY_SLICES = 2,
    TOPOLOGY_SUBSLICES = 4,
    TOPOLOGY_EUS = 6,
    TOPOLOGY_SUBSLICE_OFFSET = 8,
    TOPOLOGY_SUBSLICE_STRIDE = 10,
    TOPOLOGY_EU_OFFSET = 12,
    TOPOLOGY_EU_STRIDE = 14,
    TOPOLOGY_MASKS = 16,
    CORRELATION_HOST_NS = 0,
    CORRELATION_TICKS = 8,
    CORRELATION_BYTES = 16
};

const struct gs_oa_loss_words gs_oa_loss_words[GS_OA_LOSS_KINDS] = {
    [GS_OA_REPORT_LOST] = {"report_lost", "the hardware skipped OA reports",
                           "the counters ran on, so the totals span the gap"},
    [GS_OA_BUFFER_LOST] = {"buffer_lost", "the kernel lost its buffer of OA reports",
                           "the totals leave out the gap"},
    [GS_OA_BLANK_REPORT] = {"blank_report", "an OA report was blank",
                            "the counters ran on, so the totals span the gap"},
    [GS_OA_LONG_INTERVAL] = {"long_interval", "OA reports were out of order, or too far apart to count wraps",
                             "the totals leave out the gap"},
    [GS_OA_UNKNOWN_RECORD] = {"unknown_record", "an OA record had an unknown type", "it was skipped"},
};

static size_t get16(const unsigned char *at)
{
    return at[0] | (size_t)at[1] << 8;
}

static uint32_t get32(const unsigned char *at)
{
    uint32_t value;
    memcpy(&value, at, sizeof value);
    return le32toh(value);
}

static uint64_t get64(const unsigned char *at)
{
    return get32(at) | (uint64_t)get32(at + 4) << 32;
}

__attribute__((format(printf, 3, 4))) static void stop(struct gs_oa_decoder *decoder, enum gs_oa_state state,
                                                       const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(decoder->problem, sizeof decoder->problem, format, arguments);
    va_end(arguments);
    decoder->state = state;
}

static void stop_at_damage(struct gs_oa_decoder *decoder, const char *what)
{
    stop(decoder, GS_OA_DAMAGED, "is damaged at byte %" PRIu64 " (%s)", decoder->offset, what);
}

static void refuse_size(struct gs_oa_decoder *decoder, size_t report_bytes)
{
    stop(decoder, GS_OA_REFUSED, "has reports of %zu bytes, but those of layout %.100s have %" PRIu64,
         report_bytes, decoder->layout.name, decoder->layout.report_bytes);
}

static uint64_t read_counter(const struct gs_oa_counter *counter, const unsigned char *report)
{
    uint64_t high = counter->has_high_byte ? report[counter->high_byte] : 0;
    return high << 32 | get32(report + counter->word * sizeof(uint32_t));
}

static bool is_blank(const struct gs_oa_layout *layout, const unsigned char *report)
{
    uint32_t bits = 0;
    for (size_t i = 0; i < layout->blank_words; i++)
        bits |= get32(report + i * sizeof bits);
    return layout->blank_words && !bits;
}

static bool is_too_late(const struct gs_oa_decoder *decoder, uint32_t timestamp)
{
    uint64_t longest_ticks = decoder->layout.longest_interval_ms * decoder->timestamp_hz / 1000;
    return longest_ticks && gs_wrap_difference(decoder->clock.last, timestamp, UINT32_MAX) > longest_ticks;
}

static void set_baseline(struct gs_oa_decoder *decoder, const unsigned char *report, uint32_t timestamp)
{
    decoder->has_baseline = true;
    decoder->clock = (struct gs_accumulator){UINT32_MAX, timestamp, decoder->clock.total};
    for (size_t i = 0; i < decoder->layout.counter_count; i++) {
        const struct gs_oa_counter *counter = &decoder->layout.counters[i];
        decoder->counters[i].mask = gs_wrap_mask(counter->has_high_byte ? 40 : 32);
        decoder->counters[i].last = read_counter(counter, report);
    }
}

static void take_report(struct gs_oa_decoder *decoder, const unsigned char *report)
{
    const struct gs_oa_layout *layout = &decoder->layout;
    if (is_blank(layout, report)) {
        decoder->losses[GS_OA_BLANK_REPORT]++;
        return;
    }
    decoder->reports++;
    uint32_t timestamp = get32(report + layout->timestamp_word * sizeof timestamp);
    if (!decoder->has_baseline || is_too_late(decoder, timestamp)) {
        decoder->losses[GS_OA_LONG_INTERVAL] += decoder->has_baseline;
        set_baseline(decoder, report, timestamp);
        return;
    }
    struct gs_oa_rises rises;
    rises.ticks = gs_accumulate(&decoder->clock, timestamp);
    for (size_t i = 0; i < layout->counter_count; i++)
        rises.counters[i] = gs_accumulate(&decoder->counters[i], read_counter(&layout->counters[i], report));
    if (decoder->listener)
        decoder->listener->interval(decoder->listener, timestamp - (uint32_t)rises.ticks, &rises);
}

static void take_sample(struct gs_oa_decoder *decoder, const unsigned char *payload, size_t length)
{
    if (decoder->form == GS_OA_RECORDING && !decoder->has_device)
        stop_at_damage(decoder, "a report before the device's description");
    else if (length == decoder->layout.report_bytes)
        take_report(decoder, payload);
    else if (decoder->reports)
        stop_at_damage(decoder, "a report of another size");
    else
        refuse_size(decoder, length);
}

static void take_device(struct gs_oa_decoder *decoder, const unsigned char *info)
{
    struct gs_oa_layout *layout = &decoder->layout;
    const char *metric_set = (const char *)info + INFO_METRIC_SET;
    uint32_t format = get32(info + INFO_FORMAT);
    uint64_t timestamp_hz = decoder->timestamp_hz ? decoder->timestamp_hz : get64(info + INFO_TIMESTAMP_HZ);
    decoder->has_device = true;
    decoder->device_id = get32(info + INFO_DEVICE_ID);
    decoder->metric_set = gs_intern(metric_set, strnlen(metric_set, METRIC_SET_BYTES));
    if (!layout->name && !gs_oa_layout_find(layout, decoder->device_id, decoder->complain))
        stop(decoder, GS_OA_REFUSED,
             "is from device 0x%04" PRIx32 " (OA format %" PRIu32
             "), which no built-in layout covers; name a layout with --layout",
             decoder->device_id, format);
    else if (layout->format && layout->format != format)
        stop(decoder, GS_OA_REFUSED, "has OA format %" PRIu32 ", but layout %.100s is for format %" PRIu64,
             format, layout->name, layout->format);
    else if (!timestamp_hz || timestamp_hz > UINT32_MAX)
        stop_at_damage(decoder, "an impossible timestamp frequency");
    else
        decoder->timestamp_hz = timestamp_hz;
}

static bool has_bit(const unsigned char *mask, size_t bit)
{
    return mask[bit / 8] >> bit % 8 & 1;
}

/* Counts the EUs of the subslices that are present in the slices that are. */
static void take_topology(struct gs_oa_decoder *decoder, const unsigned char *info, size_t length)
{
    const unsigned char *masks = info + TOPOLOGY_MASKS;
    uint64_t slices = get16(info + TOPOLOGY_SLICES), subslices = get16(info + TOPOLOGY_SUBSLICES);
    uint64_t eus = get16(info + TOPOLOGY_EUS), room = length - TOPOLOGY_MASKS, count = 0;
    uint64_t subslice_at = get16(info + TOPOLOGY_SUBSLICE_OFFSET), eu_at = get16(info + TOPOLOGY_EU_OFFSET);
    uint64_t subslice_stride = get16(info + TOPOLOGY_SUBSLICE_STRIDE);
    uint64_t eu_stride = get16(info + TOPOLOGY_EU_STRIDE);
    if (slices > room * 8 || subslices > subslice_stride * 8 || eus > eu_stride * 8 ||
        subslice_at + slices * subslice_stride > room || eu_at + slices * subslices * eu_stride > room) {
        stop_at_damage(decoder, "a topology that does not fit its record");
        return;
    }
    for (size_t i = 0; i < slices * subslices; i++) {
        size_t slice = i / subslices;
        if (!has_bit(masks, slice) || !has_bit(masks + subslice_at + slice * subslice_stride, i % subslices))
            continue;
        for (size_t eu = 0; eu < eus; eu++)
            count += has_bit(masks + eu_at + i * eu_stride, eu);
    }
    decoder->eu_count = decoder->eu_count ? decoder->eu_count : count;
}

static void take_version(struct gs_oa_decoder *decoder, uint32_t version)
{
    if (decoder->offset)
        stop(decoder, GS_OA_DAMAGED, "has a second recording at byte %" PRIu64, decoder->offset);
    else if (version != RECORDING_VERSION)
        stop(decoder, GS_OA_REFUSED, "is a recording of version %" PRIu32 ", and only version %d is known",
             version, RECORDING_VERSION);
}

static void take_recorders_record(struct gs_oa_decoder *decoder, uint32_t type, const unsigned char *payload,
                                  size_t length)
{
    if (type == VERSION && length >= sizeof(uint32_t))
        take_version(decoder, get32(payload));
    else if (type == DEVICE_INFO && length >= INFO_METRIC_SET + METRIC_SET_BYTES && !decoder->has_device)
        take_device(decoder, payload);
    else if (type == TOPOLOGY && length >= TOPOLOGY_MASKS)
        take_topology(decoder, payload, length);
    else if (type != CORRELATION || length < CORRELATION_BYTES)
        stop_at_damage(decoder, "a record that is too short, or out of place");
    else if (decoder->listener)
        decoder->listener->correlation(decoder->listener, get32(payload + CORRELATION_TICKS),
                                       get64(payload + CORRELATION_HOST_NS));
}

static void take_record(struct gs_oa_decoder *decoder, uint32_t type, const unsigned char *payload,
                        size_t length)
{
    if (type == SAMPLE) {
        take_sample(decoder, payload, length);
    } else if (type == REPORT_LOST) {
        decoder->losses[GS_OA_REPORT_LOST]++;
    } else if (type == BUFFER_LOST) {
        /* The kernel restarts the unit, so nothing is known of the counters in between. */
        decoder->losses[GS_OA_BUFFER_LOST]++;
        decoder->has_baseline = false;
    } else if (decoder->form == GS_OA_RECORDING && type >= VERSION && type <= CORRELATION) {
        take_recorders_record(decoder, type, payload, length);
    } else {
        decoder->losses[GS_OA_UNKNOWN_RECORD]++;
    }
}

/* To pass for a header, a bare report would need one of a few ids and timestamps at once. */
static enum gs_oa_form form_of(const unsigned char *start, const struct gs_oa_layout *layout)
{
    uint32_t type = get32(start);
    size_t length = get16(start + 6) - HEADER_BYTES;
    bool is_report_size = length == layout->report_bytes || (length && length <= 256 && length % 64 == 0);
    if (get16(start + 4))
        return GS_OA_BARE_REPORTS;
    if (type == VERSION && length == 8)
        return GS_OA_RECORDING;
    if (type == SAMPLE ? is_report_size : (type == REPORT_LOST || type == BUFFER_LOST) && !length)
        return GS_OA_KERNEL_RECORDS;
    return GS_OA_BARE_REPORTS;
}

static void choose_form(struct gs_oa_decoder *decoder, const unsigned char *start)
{
    decoder->form = form_of(start, &decoder->layout);
    if (decoder->form == GS_OA_RECORDING)
        return;
    if (!decoder->layout.name)
        stop(decoder, GS_OA_REFUSED,
             "is not a recording of i915-perf-recorder; a bare stream of reports needs --layout %s",
             gs_oa_layout_list);
    if (!decoder->timestamp_hz)
        decoder->timestamp_hz = decoder->layout.timestamp_hz;
}

/* Returns the length of the record, or 0 if it is not whole. */
static size_t take_next(struct gs_oa_decoder *decoder, const unsigned char *bytes, size_t length)
{
    if (decoder->form == GS_OA_BARE_REPORTS) {
        if (length < decoder->layout.report_bytes)
            return 0;
        take_report(decoder, bytes);
        return decoder->layout.report_bytes;
    }
    if (length < HEADER_BYTES)
        return 0;
    size_t size = get16(bytes + 6);
    if (size < HEADER_BYTES || get16(bytes + 4))
        stop_at_damage(decoder, "no record starts there");
    else if (size <= length)
        take_record(decoder, get32(bytes), bytes + HEADER_BYTES, size - HEADER_BYTES);
    return size <= length && decoder->state == GS_OA_READING ? size : 0;
}

size_t gs_oa_decode(struct gs_oa_decoder *decoder, const unsigned char *bytes, size_t length)
{
    if (decoder->form == GS_OA_UNDECIDED && length >= HEADER_BYTES)
        choose_form(decoder, bytes);
    size_t used = 0;
    for (size_t size = 1; size && decoder->form && decoder->state == GS_OA_READING; used += size) {
        size = take_next(decoder, bytes + used, length - used);
        decoder->offset += size;
    }
    return used;
}
