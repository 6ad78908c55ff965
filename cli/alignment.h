/* Puts processes whose CLOCK_MONOTONIC differs on one timeline, by wall clock.
 *
 * A clock is one boot of one machine, and all its processes move by the same amount. The clock that started
 * first stays and the others move later, so no time becomes negative. A process record keeps its
 * `shift_ns`, and plans start from the times as recorded, so aligned traces can be merged again.
 *
 * Samples that another tool recorded have no wall clock. They move nothing, and follow the clock of the
 * process whose own times start nearest to theirs. */
#ifndef GS_ALIGNMENT_H
#define GS_ALIGNMENT_H

#include "core/sink.h"

/* The `boot_id` of a process that has no wall clock. The first is on the CLOCK_MONOTONIC of some boot; the
 * second is on no host's clock at all. */
extern const struct gs_text gs_boot_unknown, gs_boot_none;

/* Starts zeroed. Add each process once, then plan. */
struct gs_alignment {
    struct gs_sink sink; /* shifts records and passes them to `next` */
    struct gs_sink *next;
    size_t hosts, clocks;

    struct gs_buffer members, guests; /* with a wall clock, and without; planning makes all members */
    bool moves;                       /* any process */
    uint64_t shift_ns;                /* of the current process, modulo 2^64 */
};

/* Never 0. */
uint64_t gs_process_key(const struct gs_process *process);
/* A time at which the record's process was running; 0 if the record has none. */
uint64_t gs_record_time_ns(enum gs_type type, const void *record);

/* `seen_ns` is such a time, or 0. False when out of memory. */
bool gs_alignment_add(struct gs_alignment *alignment, const struct gs_process *process, uint64_t seen_ns);
void gs_alignment_plan(struct gs_alignment *alignment);

/* What to write to so that `sink` gets aligned records: `sink` itself if nothing moves. */
struct gs_sink *gs_alignment_before(struct gs_alignment *alignment, struct gs_sink *sink);
void gs_alignment_free(struct gs_alignment *alignment);

#endif
