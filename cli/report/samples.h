/* A sink that keeps the samples of each source, and their totals. */
#ifndef GS_SAMPLES_H
#define GS_SAMPLES_H

#include "core/counter_totals.h"
#include "core/sink.h"

struct gs_kept_sample {
    uint64_t start_ns, end_ns;
    const struct gs_text *counter_names;
    size_t values_at; /* in the series' `values` */
    uint32_t values_length;
};

/* One source on one device of a process. Texts are interned. */
struct gs_series {
    struct gs_process process;
    uint64_t device;
    const struct gs_text *source;
    struct gs_buffer samples; /* of struct gs_kept_sample; in order and apart once finished */
    struct gs_buffer values;
    struct gs_buffer figures; /* of struct gs_figure, once finished */
};

struct gs_sampled_figure {
    const struct gs_series *series;
    const struct gs_figure *figure;
    const struct gs_text *unit;
};

struct gs_samples {
    struct gs_sink sink;
    struct gs_buffer series; /* of struct gs_series */
    /* Of struct gs_sampled_figure, once finished, for views without room for all: shares of the time, then
     * other levels, then amounts, but none that is always 0. */
    struct gs_buffer telling;
    uint64_t start_ns, end_ns; /* of all; both 0 without any */
    bool failed;               /* ran out of memory */

    struct gs_process process;
    struct gs_id_map known;
};

void gs_samples_init(struct gs_samples *samples);
/* Orders and totals them. One that overlaps an earlier one of its series would count twice, and is dropped.
 */
void gs_samples_finish(struct gs_samples *samples);
void gs_samples_free(struct gs_samples *samples);

/* These are 0 or NULL where the trace does not say. */
uint64_t gs_samples_vendor(struct gs_samples *samples, uint64_t process_id, uint64_t device);
struct gs_counter_words {
    const struct gs_text *unit, *description;
} gs_samples_words(struct gs_samples *samples, const struct gs_series *series, const struct gs_text *name);

/* Whether its process has no queue, and so watched the work of others. */
bool gs_samples_are_outside(struct gs_samples *samples, const struct gs_series *series);
/* Whether the series describes this device of its own process. */
bool gs_samples_cover(struct gs_samples *samples, const struct gs_series *series, uint64_t device);

/* `values` holds what the cursor points at. */
struct gs_counter_cursor gs_sample_counters(const struct gs_series *series,
                                            const struct gs_kept_sample *sample, struct gs_text *values);
/* The first sample of a finished series that ends after this time, or the end of the list. */
const struct gs_kept_sample *gs_series_seek(const struct gs_series *series, uint64_t time_ns);

static inline const struct gs_kept_sample *gs_series_end(const struct gs_series *series)
{
    return GS_ITEMS(&series->samples, struct gs_kept_sample) +
           GS_ITEM_COUNT(&series->samples, struct gs_kept_sample);
}

#endif
