#ifndef LAYER_QUEUE_H
#define LAYER_QUEUE_H

#include "core/counter_values.h"
#include "core/labels.h"
#include "layer/device.h"
#include "layer/readback.h"

struct execution_list {
    struct execution *first, **end;
};

static inline void executions_init(struct execution_list *list)
{
    list->first = NULL;
    list->end = &list->first;
}

/* Moves all of `from` to the end of `to`. */
static inline void executions_move(struct execution_list *to, struct execution_list *from)
{
    if (!from->first)
        return;
    *to->end = from->first;
    to->end = from->end;
    executions_init(from);
}

void execution_free(struct execution *execution);

/* A submission that is timed as a whole, as far as it is resolved. */
struct whole_submit {
    bool has_work;
    struct gs_packet packet; /* all zero until a buffer gives its times */
    const struct gs_text *unmeasured;
};

struct queue {
    VkQueue handle;
    struct family *family;
    struct queue *next;

    /* Held through each submission. It is contended only on queues that the driver synchronizes itself. */
    pthread_mutex_t submit_lock;
    bool announced;
    struct gs_queue record; /* filled in when it is announced */
    uint64_t submits;
    struct gs_labels labels;
    /* For submit.c, kept for their memory. */
    struct gs_buffer insertions, followers, reset_recordings, dirty_recordings;

    pthread_mutex_t handover_lock;
    struct execution_list submitted;
    _Atomic uint64_t pending_records;

    /* The worker's. */
    struct execution_list pending;
    struct gs_labels buffer_labels; /* may stay open from one command buffer to the next */
    struct gs_buffer all_labels, args;
    struct gs_counter_values counter_values, batch_counter_values; /* a batch may be held back */
    struct whole_submit whole;
    struct gs_order order;
    uint64_t resolved_submit;
    unsigned timed_index; /* within that submission */
};

/* Null if the queue is not followed. */
struct queue *queue_find(VkQueue handle);
/* Posts the records that describe the queue and its device. */
void queue_announce(struct queue *queue);
void queues_free(struct device *device);

#endif
