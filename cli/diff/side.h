/* One side of a comparison: a trace reduced to two times for each kernel, launch size and process. The trace
 * is read twice, since warm-up is a share of the calls. Memory does not grow with the number of calls. */
#ifndef GS_SIDE_H
#define GS_SIDE_H

#include "cli/diff/runs.h"
#include "core/histogram.h"

/* Launch sizes fall in classes about 9% wide, so that ever new sizes take no more memory. */
#define GS_SIZES_PER_OCTAVE 8
#define GS_SIZE_CLASSES (64 * GS_SIZES_PER_OCTAVE + 2)

enum gs_measure {
    GS_TYPICAL, /* the mean of the fastest four fifths, which interruptions hardly move */
    GS_MEAN,    /* sees a change in the rare long calls too */
    GS_MEASURES
};

/* What two traces must share to be comparable; a driver may differ. */
enum gs_aspect {
    GS_OF_DEVICE,
    GS_OF_MODE,
    GS_OF_SELECTION,
    GS_OF_COUNTER,
    GS_OF_DRIVER,
    GS_ASPECTS
};

/* The timed calls of one kernel at one size in one process. */
struct gs_calls {
    size_t kernel, size_class, process, run;
    uint64_t count;         /* warm-up included */
    double ns[GS_MEASURES]; /* per call, after warm-up */

    uint64_t seen;
    struct gs_histogram durations;
};

/* Any command that totals count. Texts are interned. */
struct gs_kernel {
    const struct gs_text *api, *name, *variant;
    uint64_t kind;
    bool unnamed;
    uint64_t code; /* stands for the set of its code hashes; 0 if it has none */
    uint64_t timed, unmeasured;
    const struct gs_calls *calls, *calls_end; /* ordered by size, then run */
};

/* Starts zeroed. */
struct gs_side {
    const char *path;
    struct gs_runs runs;
    struct gs_buffer kernels;             /* of struct gs_kernel */
    struct gs_buffer aspects[GS_ASPECTS]; /* of interned texts, without repeats */
    uint64_t timed, lost, damaged_bytes;
    bool is_tile_based; /* some device of it */
    struct gs_buffer calls;
};

/* Returns false after saying why. Free the side either way. */
bool gs_side_read(struct gs_side *side, char *path, double warm_up_share);
void gs_side_free(struct gs_side *side);

#endif
