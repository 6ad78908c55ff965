/* A source of sampled counters. It knows nothing of threads, traces or APIs: it is opened for one piece of
 * hardware, and each read reports on the time since the one before. */
#ifndef GS_SAMPLER_SOURCE_H
#define GS_SAMPLER_SOURCE_H

#include "core/counter_values.h"
#include "core/sampler/identity.h"

#define GS_READING_LIMIT 64
#define GS_REMARK_BYTES 256

struct gs_quantity {
    const char *name, *unit, *description;
    bool is_level;    /* a mean over the interval, as against a sum within it */
    const char *part; /* "ENGINE" or "REGION" if there is one counter, PART_name, for each of those */
};

struct gs_sampled_counter {
    char name[64];
    const struct gs_quantity *quantity;
};

struct gs_sampled_counter gs_sampled_counter_of(const struct gs_quantity *quantity, const char *part);

/* Starts zeroed. A counter keeps its position, and its entry never changes, from its first value on. */
struct gs_reading {
    struct gs_sampled_counter counters[GS_READING_LIMIT];
    unsigned count;
    struct gs_value values[GS_READING_LIMIT];
    uint64_t present;             /* a bit for each position that has a value; the caller clears it */
    char remark[GS_REMARK_BYTES]; /* why the source failed, or what it lacks */
};

/* Each adds to the counter's value in this reading. `part` is null for a quantity without parts. */
void gs_reading_amount(struct gs_reading *reading, const struct gs_quantity *quantity, const char *part,
                       uint64_t amount);
void gs_reading_level(struct gs_reading *reading, const struct gs_quantity *quantity, const char *part,
                      double level);
/* Keeps the first remark. Returns false, for the caller to pass on. */
__attribute__((format(printf, 2, 3))) bool gs_reading_remark(struct gs_reading *reading, const char *format,
                                                             ...);

struct gs_sampler_source {
    struct gs_text name;
    const char *scope; /* "process" or "device" */
    const struct gs_quantity *quantities;
    size_t quantity_count;
    size_t state_size; /* the functions get this many bytes, zeroed at first */
    uint64_t least_interval_ns;
    bool is_slow;     /* so only its own thread may wait for it */
    bool opens_files; /* and closes them again within each call */

    /* Whether this is the kind of hardware that it is for. Calls nothing. */
    bool (*suits)(const struct gs_identity *identity);
    /* Starts the first interval. These two return false with a remark, after which only `close` is called. */
    bool (*open)(void *state, const struct gs_identity *identity, struct gs_reading *reading);
    bool (*read)(void *state, uint64_t elapsed_ns, struct gs_reading *reading);
    void (*close)(void *state); /* optional */
};

extern const struct gs_sampler_source gs_cpu_source, gs_fdinfo_source, gs_nvml_source, gs_gpm_source;
/* All of them, then NULL. */
extern const struct gs_sampler_source *const gs_sampler_sources[];

#endif
