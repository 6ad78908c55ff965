#include "core/histogram.h"

#include <stdlib.h>

#include "core/buffer.h"

#define BITS 6
#define BUCKETS (1u << BITS)
#define OCTAVES (64 - BITS + 1)
#define FEW 256

/* Octave 0 holds the values below BUCKETS exactly; octave n holds BUCKETS << (n - 1) up to twice that. */
static inline bool add_to_bucket(uint64_t **octaves, uint64_t value)
{
    /* Without a branch, since short durations fall on either side of BUCKETS at random. */
    unsigned shift = 63 - BITS - (unsigned)__builtin_clzll(value | BUCKETS),
             octave = shift + (value >= BUCKETS);
    if (!octaves[octave])
        octaves[octave] = calloc(BUCKETS, sizeof(uint64_t));
    if (!octaves[octave])
        return false;
    octaves[octave][(value >> shift) % BUCKETS]++;
    return true;
}

static void free_octaves(uint64_t **octaves)
{
    for (unsigned octave = 0; octaves && octave < OCTAVES; octave++)
        free(octaves[octave]);
    free(octaves);
}

static bool outgrow_few(struct gs_histogram *histogram)
{
    uint64_t **octaves = calloc(OCTAVES, sizeof *octaves);
    for (unsigned i = 0; i < FEW; i++) {
        if (!octaves || !add_to_bucket(octaves, histogram->few[i])) {
            free_octaves(octaves);
            return false;
        }
    }
    free(histogram->few);
    histogram->few = NULL;
    histogram->octaves = octaves;
    return true;
}

/* The array doubles whenever the count is a power of two. */
static bool add_early(struct gs_histogram *histogram, uint64_t value)
{
    size_t at = (size_t)histogram->count;
    if (at == FEW)
        return outgrow_few(histogram) && add_to_bucket(histogram->octaves, value);
    uint64_t *few = at & (at - 1) ? histogram->few : realloc(histogram->few, GS_MAX(2 * at, 1) * sizeof *few);
    if (!few)
        return false;
    few[at] = value;
    histogram->few = few;
    return true;
}

bool gs_histogram_add(struct gs_histogram *histogram, uint64_t value)
{
    if (!(histogram->octaves ? add_to_bucket(histogram->octaves, value) : add_early(histogram, value)))
        return false;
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

static int compare_values(const void *left, const void *right)
{
    uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

/* Sorting is left to the reader, since a profiled program pays for adding. */
static void sort_few(const struct gs_histogram *histogram)
{
    size_t sorted = 1;
    while (sorted < histogram->count && histogram->few[sorted - 1] <= histogram->few[sorted])
        sorted++;
    if (sorted < histogram->count)
        qsort(histogram->few, (size_t)histogram->count, sizeof *histogram->few, compare_values);
}

bool gs_histogram_each(struct gs_histogram_cursor *cursor)
{
    const struct gs_histogram *histogram = cursor->histogram;
    if (!histogram->octaves) {
        if (!cursor->position)
            sort_few(histogram);
        cursor->count = cursor->position < histogram->count;
        cursor->value = cursor->count ? histogram->few[cursor->position++] : 0;
        return cursor->count;
    }
    while (cursor->position < OCTAVES * BUCKETS) {
        unsigned octave = cursor->position / BUCKETS, bucket = cursor->position % BUCKETS;
        cursor->position += histogram->octaves[octave] ? 1 : BUCKETS;
        cursor->count = histogram->octaves[octave] ? histogram->octaves[octave][bucket] : 0;
        if (cursor->count) {
            cursor->value = GS_MIN(GS_MAX(bucket_middle(octave, bucket), histogram->min), histogram->max);
            return true;
        }
    }
    return false;
}

uint64_t gs_histogram_percentile(const struct gs_histogram *histogram, unsigned percent)
{
    uint64_t rank = (histogram->count * percent + 99) / 100, seen = 0;
    for (struct gs_histogram_cursor cursor = {.histogram = histogram};
         rank < histogram->count && gs_histogram_each(&cursor);) {
        seen += cursor.count;
        if (seen >= rank)
            return cursor.value;
    }
    return histogram->max;
}

void gs_histogram_free(struct gs_histogram *histogram)
{
    free(histogram->few);
    free_octaves(histogram->octaves);
    *histogram = (struct gs_histogram){0};
}
