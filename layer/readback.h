/* Getting a recording's timestamps to the host, once for each execution. */
#ifndef LAYER_READBACK_H
#define LAYER_READBACK_H

#include "layer/recording.h"

/* What an overwritten or uncopied stamp reads as. */
#define NO_TICKS UINT64_MAX

/* One run of a primary command buffer. */
struct execution {
    struct execution *next;
    struct recording *recording; /* holds a reference */
    uint64_t submit, submit_ns, submit_call_ns, frame;
    uint32_t tid;
    uint64_t unfinished_ns; /* the worker's */
    bool silent;            /* outside the window, and kept only for its labels */
    bool ends_submit;
    atomic_bool submitted; /* kept only with counters: no performance query may be read before that */
    bool bracketed;        /* its two ticks are from before and after the buffer */

    /* Under the recording's lock until `readback` is null; then the outcome is final. */
    struct readback *readback;
    uint64_t *ticks; /* by stamp number, and then the statistics; null if there are none */
    VkPerformanceCounterResultKHR *results; /* of the performance queries; null if there are none */
    uint64_t seen_ns;
    enum reason failure;

    uint32_t labels_length;
    char labels[]; /* the thread's marks and the queue's, at submission */
};

/* A destination for one execution's timestamps, and the means to know that they have arrived. */
struct readback {
    struct execution *user;
    VkEvent event;
    struct range_list words, queries;
    struct gs_buffer places; /* for each span, unless this is the recording's own */
    struct span bracket;     /* has a range if this one stamps around the buffer */
    VkCommandBuffer before, after;
    const struct queue *queue; /* the one that `before` and `after` run on */
    struct readback *next, *next_idle;
};

/* While recording, before queries are written that a buffer of ours may have to reset: at submission it would
 * be too late to leave them out. False when out of memory. */
bool readback_reserve_resetter(struct recording *recording);
/* While recording a primary, outside any render pass: copies and resets all queries written so far. */
void readback_settle(struct recording *recording, VkCommandBuffer handle);
/* While recording a secondary, outside any render pass: resets the queries, and gives up their times. */
void readback_discard(const struct recording *recording, VkCommandBuffer handle, struct span *span);
/* Adds the commands that end a primary, where any may be added. */
void readback_end_primary(struct recording *recording, VkCommandBuffer handle);

/* The command buffers to submit around an execution. Null ones are not needed. */
struct surroundings {
    VkCommandBuffer reset;  /* at the start of the batch */
    VkCommandBuffer before; /* directly before */
    VkCommandBuffer after;  /* at the first point after it that is outside a suspended pass */
    bool leaves_dirty;
};

/* Readies a recording for submission. Without an execution, its results are discarded. */
struct surroundings readback_prepare(struct recording *recording, const struct queue *queue,
                                     struct execution *execution);
/* For when no buffer of ours can reset the queries. Returns false if the host may not either. */
bool readback_reset_on_host(const struct recording *recording);
/* Says whether the recording's queries can be written without a reset first. */
void readback_mark(const struct recording *recording, bool clean);

/* Collects the ticks if the device has finished, and returns whether the outcome is final. */
bool readback_poll(struct execution *execution);
/* Makes the outcome final without the driver. Returns false if that meant giving up on the ticks. */
bool readback_give_up(struct execution *execution);
/* Makes the outcome final. The caller holds the recording's lock, and the execution takes over the ticks. */
void readback_finish_locked(struct execution *execution, uint64_t *ticks, enum reason failure);

/* For recording.c: lets go of all but the recording's own readback, and empties that. */
void readbacks_empty(struct recording *recording);
void readback_release(struct family *family, struct readback *readback);
void readbacks_free_spares(struct family *family);

#endif
