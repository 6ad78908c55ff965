/* The profiler's state for a command queue.
 *
 * Events outlive their queue's last release and must keep answering as it would. So the state stays in the
 * map until a new queue takes the address. It is then reused, never freed, so lists of queues need no lock.
 */
#ifndef GS_CL_QUEUE_H
#define GS_CL_QUEUE_H

#include "core/handle_map.h"
#include "icd_shim/device.h"
#include "icd_shim/pending.h"

/* How a queue differs from what the program asked for. */
struct gs_cl_disguise {
    bool profiling_added;
    const struct gs_text *properties; /* the bytes of the program's own list, if the driver saw another */
};

struct gs_cl_queue {
    struct gs_cl_device *device;
    struct gs_cl_pending pending;
    _Atomic(cl_context) context;
    atomic_uint references; /* the program's */
    atomic_bool hide_profiling, out_of_order, replaced;
    atomic_bool saved; /* since its last release */
    const struct gs_text *properties;
    struct gs_cl_queue *older, *next_spare;

    /* The worker's. */
    uint32_t number;
    struct gs_order order;
    uint64_t next_sweep_ns, busy_ns;
};

extern struct gs_handle_map gs_cl_queues;

/* Above 0 inside the program's event callbacks. A driver may hold the event's lock there, so nothing is
 * collected. */
extern _Thread_local unsigned gs_cl_callback_depth;

static inline struct gs_cl_queue *gs_cl_queue_find(cl_command_queue handle)
{
    return gs_handle_map_get(&gs_cl_queues, (uintptr_t)handle);
}

/* For a new queue. Returns false if it is not profiled, in which case it cannot be disguised either. */
bool gs_cl_queue_track(cl_command_queue handle, struct gs_cl_disguise disguise);
/* For a queue that was first seen in an enqueue. NULL if it is invalid or not profiled. */
struct gs_cl_queue *gs_cl_queue_adopt(cl_command_queue handle);

/* These collect on the program's thread, never waiting for the device, and take a null queue. The first is an
 * optimisation that gives way to the worker, and returns whether nothing is left. The others are for when the
 * program could tell that we hold events. */
bool gs_cl_queue_collect(struct gs_cl_queue *queue);
void gs_cl_queue_settle(struct gs_cl_queue *queue);
void gs_cl_context_settle(cl_context context, bool only_released_queues);
/* Writes out what has finished, once the program has released all of the context's queues. */
void gs_cl_context_save(cl_context context);
/* Collects if many commands await that. On some drivers releasing an event from the worker takes longer than
 * enqueueing, and the events of a program that never waits would pile up. */
void gs_cl_queue_relieve(struct gs_cl_queue *queue);

/* For the device's source. */
bool gs_cl_queue_poll(struct gs_cl_queue *queue, uint64_t now_ns, bool exiting);
void gs_cl_queue_abandon(struct gs_cl_queue *queue, const struct gs_text *reason);

#endif
