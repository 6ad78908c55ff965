/* A distribution of durations in bounded memory. The first few values are kept as they are, which keeps a
 * report of many small rows small. After that there are 64 buckets to each power of two, so a bucket's middle
 * is within 0.8% of all its values. A zeroed histogram is empty. */
#ifndef GS_HISTOGRAM_H
#define GS_HISTOGRAM_H

#include <stdbool.h>
#include <stdint.h>

struct gs_histogram {
    uint64_t count, sum, min, max;
    uint64_t *few;      /* until there are octaves */
    uint64_t **octaves; /* each allocated when first hit */
};

/* Returns false, changing nothing, when out of memory. */
bool gs_histogram_add(struct gs_histogram *histogram, uint64_t value);
/* Rounded; 0 when empty. */
uint64_t gs_histogram_mean(const struct gs_histogram *histogram);
/* By nearest rank; 0 when empty. */
uint64_t gs_histogram_percentile(const struct gs_histogram *histogram, unsigned percent);
void gs_histogram_free(struct gs_histogram *histogram);

/* Walks the values from the lowest. Start with {histogram}. */
struct gs_histogram_cursor {
    const struct gs_histogram *histogram;
    unsigned position;
    uint64_t value, count; /* a value or a bucket's middle, and how often it came */
};

/* False at the end. */
bool gs_histogram_each(struct gs_histogram_cursor *cursor);

#endif
