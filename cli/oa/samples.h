/* Turns the intervals between OA reports into a trace's samples.
 *
 * Short intervals are joined. A sample then waits for the next correlation record, and takes its times from
 * the line through that one and the one before. Without any, times count from the first report, and the trace
 * says so in a way that keeps it apart from other traces' commands. */
#ifndef GS_OA_SAMPLES_H
#define GS_OA_SAMPLES_H

#include "cli/oa/decoder.h"
#include "core/counter_values.h"
#include "core/sink.h"

/* Ticks are the timestamp's, with its wraps counted, modulo 2^64. */
struct gs_oa_moment {
    uint64_t ticks, ns;
};

struct gs_oa_samples {
    struct gs_oa_listener listener;
    const struct gs_oa_decoder *decoder;
    struct gs_sink *sink;
    uint64_t shortest_ns;
    bool all_counters; /* those without a name too */

    uint64_t seen_ticks; /* of the latest report or correlation */
    bool is_open;
    uint64_t open_ticks; /* where the sample in the making starts */
    struct gs_oa_rises open;
    struct gs_buffer waiting; /* for each, its start and the used part of its rises */

    bool is_correlated, is_announced, out_of_memory;
    struct gs_oa_moment anchor, written; /* the latest correlation, and the end of the latest sample */
    double tick_ns;                      /* between the last two correlations; 0 for the nominal length */
    struct gs_counter_values values;
};

/* Takes only what this module writes. */
extern const struct gs_format gs_oa_format_csv;

void gs_oa_samples_init(struct gs_oa_samples *samples, struct gs_oa_decoder *decoder, struct gs_sink *sink);
/* Writes what still waits and the losses, and frees. False when memory ran out. */
bool gs_oa_samples_finish(struct gs_oa_samples *samples);

#endif
