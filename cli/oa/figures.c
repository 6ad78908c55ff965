/* What follows from the decoder's totals. */
#include <inttypes.h>

#include "cli/oa/decoder.h"
#include "core/phrases.h"

void gs_oa_totals(const struct gs_oa_decoder *decoder, struct gs_oa_rises *totals)
{
    totals->ticks = decoder->clock.total;
    for (size_t i = 0; i < GS_OA_COUNTER_LIMIT; i++)
        totals->counters[i] = decoder->counters[i].total;
}

uint64_t gs_oa_duration_ns(const struct gs_oa_decoder *decoder, uint64_t ticks)
{
    const uint64_t hz = decoder->timestamp_hz, second_ns = 1000000000;
    return hz ? ticks / hz * second_ns + ticks % hz * second_ns / hz : 0;
}

void gs_oa_print_device(struct gs_buffer *out, const struct gs_oa_decoder *decoder)
{
    const struct gs_text *family =
        decoder->has_device ? gs_oa_family_of(&decoder->layout, decoder->device_id) : NULL;
    gs_buffer_puts(out, family ? "Intel " : "Intel GPU");
    gs_print_text(out, family);
    if (decoder->has_device)
        gs_buffer_printf(out, " (0x%04" PRIx32 ")", decoder->device_id);
}

/* Whoever names the layout of a bare stream vouches for its metric set. */
static bool suits_metric_set(const struct gs_oa_decoder *decoder, const struct gs_oa_metric *metric)
{
    if (!decoder->metric_set || !metric->metric_sets.length)
        return true;
    GS_EACH (name, &metric->metric_sets, const struct gs_text *) {
        if (strcasecmp((*name)->bytes, decoder->metric_set->bytes) == 0)
            return true;
    }
    return false;
}

const char *gs_oa_obstacle(const struct gs_oa_decoder *decoder, const struct gs_oa_metric *metric)
{
    if (!suits_metric_set(decoder, metric))
        return "the recording's metric set is not known to count it";
    GS_EACH (source, &metric->sources, const size_t) {
        if (*source == GS_OA_EU_COUNT && !decoder->eu_count)
            return "it needs --eu-count";
        if (*source == GS_OA_DURATION_NS && !decoder->timestamp_hz)
            return "it needs --timestamp-hz";
    }
    return NULL;
}

bool gs_oa_evaluate(const struct gs_oa_decoder *decoder, const struct gs_oa_metric *metric,
                    const struct gs_oa_rises *rises, double *value)
{
    if (gs_oa_obstacle(decoder, metric))
        return false;
    /* Each name takes a byte of the formula, and one more to set it apart. */
    double inputs[GS_EXPRESSION_BYTES / 2 + 1], *input = inputs;
    GS_EACH (source, &metric->sources, const size_t) {
        if (*source == GS_OA_DURATION_NS)
            *input++ = (double)rises->ticks * 1e9 / (double)decoder->timestamp_hz;
        else
            *input++ = (double)(*source == GS_OA_EU_COUNT ? decoder->eu_count : rises->counters[*source]);
    }
    return gs_expression_evaluate(&metric->formula, inputs, value);
}
