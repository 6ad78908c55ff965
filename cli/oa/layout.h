/* Where the counters lie in an Intel OA report, and what follows from them. docs/oa.md gives the YAML. */
#ifndef GS_OA_LAYOUT_H
#define GS_OA_LAYOUT_H

#include "config/configuration.h"
#include "core/expression.h"

#define GS_OA_COUNTER_LIMIT 256
#define GS_OA_METRIC_LIMIT 64
#define GS_OA_REPORT_LIMIT 4096

/* A formula's inputs are the counters, by position, and these. */
enum {
    GS_OA_DURATION_NS = GS_OA_COUNTER_LIMIT,
    GS_OA_EU_COUNT,
    GS_OA_INPUT_LIMIT
};

/* The texts are interned, and the key is an identifier. `name` and `unit` may be null. */
struct gs_oa_label {
    const struct gs_text *key, *name, *unit;
    size_t line; /* 0 if it is inherited */
};

struct gs_oa_counter {
    struct gs_oa_label label;
    uint64_t word, high_byte;
    bool has_word, has_high_byte;
};

struct gs_oa_metric {
    struct gs_oa_label label;
    struct gs_expression formula;
    struct gs_buffer sources;     /* of size_t: which input each of the formula's names is */
    struct gs_buffer metric_sets; /* of const struct gs_text *; empty if it holds for all */
};

struct gs_oa_family {
    const struct gs_text *name;
    unsigned long first_id, last_id;
};

/* Starts zeroed. Once read without complaint, every field lies inside the report. */
struct gs_oa_layout {
    const char *name;
    uint64_t report_bytes, timestamp_word;
    uint64_t format, timestamp_hz, blank_words, longest_interval_ms; /* 0 where not given */
    bool has_timestamp;
    struct gs_buffer families;
    struct gs_oa_counter counters[GS_OA_COUNTER_LIMIT];
    struct gs_oa_metric metrics[GS_OA_METRIC_LIMIT];
    size_t counter_count, metric_count;
};

/* The names of the built-in layouts, for messages. */
extern const char gs_oa_layout_list[];

/* Both return false after a complaint. Free the layout either way; `name` must outlive it. */
bool gs_oa_layout_read(struct gs_oa_layout *layout, const char *name, const char *text, size_t length,
                       gs_complain *complain);
/* `name` is that of a built-in layout, or else a path. */
bool gs_oa_layout_load(struct gs_oa_layout *layout, const char *name, gs_complain *complain);
/* Loads the built-in layout of a PCI device id. False, without a complaint, if there is none. */
bool gs_oa_layout_find(struct gs_oa_layout *layout, uint32_t device_id, gs_complain *complain);
void gs_oa_layout_free(struct gs_oa_layout *layout);

/* NULL if the layout does not list the device. */
const struct gs_text *gs_oa_family_of(const struct gs_oa_layout *layout, uint32_t device_id);

#endif
