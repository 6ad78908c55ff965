#include "core/histogram.h"

#include <stdlib.h>

#include "core/buffer.h"

#define BUCKETS (1u << GS_HISTOGRAM_BITS)

/* Octave 0 holds the values below BUCKETS exactly; octave n holds BUCKETS << (n - 1) up to twice that. */
bool gs_histogram_add(struct gs_histogram *histogram, uint64_t value)
{
    unsigned octave = value < BUCKETS ? 0 : 64 - GS_HISTOGRAM_BITS - (unsigned)__builtin_clzll(value);
    if (!histogram->octaves[octave])
        histogram->octaves[octave] = calloc(BUCKETS, sizeof(uint64_t));
    if (!histogram->octaves[octave])
        return false;
    histogram->octaves[octave][(octave ? value >> (octave - 1) : value) % BUCKETS]++;
    histogram->min = histogram->count ? GS_MIN(histogram->min, value) : value;
    histogram->max = GS_MAX(histogram->max, value);
    histogram->sum += value;
    histogram->count++;
    return true;
}

uint64_t gs_histogram_mean(const struct gs_histogram *histogram)
{
    return histogram->count ? (histogram->sum + histogram->count / 2) / histogram->count : 0;
}

static uint64_t bucket_middle(unsigned octave, uint64_t bucket)
{
    if (!octave)
        return bucket;
    uint64_t width = (uint64_t)1 << (octave - 1);
    return (BUCKETS + bucket) * width + width / 2;
}

uint64_t gs_histogram_percentile(const struct gs_histogram *histogram, unsigned percent)
{
    uint64_t rank = (histogram->count * percent + 99) / 100, seen = 0;
    for (unsigned octave = 0; octave < GS_HISTOGRAM_OCTAVES && rank < histogram->count; octave++) {
        for (unsigned bucket = 0; histogram->octaves[octave] && bucket < BUCKETS; bucket++) {
            seen += histogram->octaves[octave][bucket];
            if (seen >= rank)
                return GS_MIN(GS_MAX(bucket_middle(octave, bucket), histogram->min), histogram->max);
        }
    }
    return histogram->max;
}

void gs_histogram_free(struct gs_histogram *histogram)
{
    for (unsigned octave = 0; octave < GS_HISTOGRAM_OCTAVES; octave++)
        free(histogram->octaves[octave]);
    *histogram = (struct gs_histogram){0};
}
