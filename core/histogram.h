/* A distribution of durations in bounded memory: 64 buckets to each power of two, so a bucket's middle is
 * within 0.8% of all its values. A zeroed histogram is empty. */
#ifndef GS_HISTOGRAM_H
#define GS_HISTOGRAM_H

#include <stdbool.h>
#include <stdint.h>

#define GS_HISTOGRAM_BITS 6
#define GS_HISTOGRAM_OCTAVES (64 - GS_HISTOGRAM_BITS + 1)

struct gs_histogram {
    uint64_t count, sum, min, max;
    uint64_t *octaves[GS_HISTOGRAM_OCTAVES]; /* allocated when first hit */
};

/* Returns false, changing nothing, when out of memory. */
bool gs_histogram_add(struct gs_histogram *histogram, uint64_t value);
/* Rounded; 0 when empty. */
uint64_t gs_histogram_mean(const struct gs_histogram *histogram);
/* By nearest rank; 0 when empty. */
uint64_t gs_histogram_percentile(const struct gs_histogram *histogram, unsigned percent);
void gs_histogram_free(struct gs_histogram *histogram);

#endif
