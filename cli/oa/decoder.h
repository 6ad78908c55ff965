/* Adds up a stream of Intel OA reports that arrives in pieces. It does no input or output.
 *
 * The first bytes tell three forms apart: a recording of i915-perf-recorder, which is the kernel's records
 * with some of its own between them; the kernel's records alone; and reports with nothing around them. */
#ifndef GS_OA_DECODER_H
#define GS_OA_DECODER_H

#include "cli/oa/layout.h"
#include "core/wrapping.h"

/* No record is longer. */
#define GS_OA_RECORD_LIMIT UINT16_MAX

enum gs_oa_form {
    GS_OA_UNDECIDED,
    GS_OA_RECORDING,
    GS_OA_KERNEL_RECORDS,
    GS_OA_BARE_REPORTS
};

enum gs_oa_state {
    GS_OA_READING,
    GS_OA_DAMAGED, /* what came before counts */
    GS_OA_REFUSED
};

enum gs_oa_loss {
    GS_OA_REPORT_LOST,
    GS_OA_BUFFER_LOST,
    GS_OA_BLANK_REPORT,
    GS_OA_LONG_INTERVAL,
    GS_OA_UNKNOWN_RECORD,
    GS_OA_LOSS_KINDS
};

extern const struct gs_oa_loss_words {
    const char *key, *reason, *effect;
} gs_oa_loss_words[GS_OA_LOSS_KINDS];

/* What the counters rose by over some ticks of the timestamp. */
struct gs_oa_rises {
    uint64_t ticks;
    uint64_t counters[GS_OA_COUNTER_LIMIT];
};

struct gs_oa_listener {
    /* From one report to the next. Intervals that are left out of the totals are left out here too. */
    void (*interval)(struct gs_oa_listener *listener, uint32_t timestamp, const struct gs_oa_rises *rises);
    void (*correlation)(struct gs_oa_listener *listener, uint32_t timestamp, uint64_t host_ns);
};

/* Starts zeroed but for `complain` and whatever else of the first group is known. */
struct gs_oa_decoder {
    gs_complain *complain;
    struct gs_oa_listener *listener;
    struct gs_oa_layout layout;      /* a recording picks its own if this has no name */
    uint64_t timestamp_hz, eu_count; /* 0 while unknown */

    enum gs_oa_form form;
    enum gs_oa_state state;
    char problem[256]; /* why it is no longer reading */
    uint64_t offset;   /* of the next record */

    bool has_device;
    uint32_t device_id;
    const struct gs_text *metric_set;

    uint64_t reports, losses[GS_OA_LOSS_KINDS];
    bool has_baseline;
    struct gs_accumulator clock, counters[GS_OA_COUNTER_LIMIT];
};

/* Decodes the whole records at the start and returns their length. Offer the rest again, with what follows
 * it, for as long as the state is GS_OA_READING. */
size_t gs_oa_decode(struct gs_oa_decoder *decoder, const unsigned char *bytes, size_t length);

void gs_oa_totals(const struct gs_oa_decoder *decoder, struct gs_oa_rises *totals);
/* 0 if the timestamp's frequency is unknown. */
uint64_t gs_oa_duration_ns(const struct gs_oa_decoder *decoder, uint64_t ticks);
/* With its family and PCI id, where the stream gives them. */
void gs_oa_print_device(struct gs_buffer *out, const struct gs_oa_decoder *decoder);

/* Why this stream cannot give the metric; NULL if it can. */
const char *gs_oa_obstacle(const struct gs_oa_decoder *decoder, const struct gs_oa_metric *metric);
/* False where there is an obstacle, or the formula divides by zero. */
bool gs_oa_evaluate(const struct gs_oa_decoder *decoder, const struct gs_oa_metric *metric,
                    const struct gs_oa_rises *rises, double *value);

#endif
