/* A queue's commands that have no record yet, in recycled blocks.
 *
 * A command is appended by its hook, collected by whichever thread finds it finished, and emitted by the
 * worker. Appending has its own lock, never held across a driver call. Collecting and emitting need the
 * claim, which is held across driver calls; those may run the program's callbacks, so no thread waits long
 * for it. */
#ifndef GS_CL_PENDING_H
#define GS_CL_PENDING_H

#include "icd_shim/entry.h"
#include "icd_shim/latch.h"

#define GS_CL_BLOCK_ENTRIES 64

struct gs_cl_block {
    struct gs_cl_block *_Atomic next;
    atomic_uint used;
    unsigned first_pending, first_unemitted, emitted;
    struct gs_cl_entry entries[GS_CL_BLOCK_ENTRIES];
};

/* Starts zeroed but for the limit. */
struct gs_cl_pending {
    struct gs_cl_latch append_lock;
    struct gs_cl_block *tail, *spares;
    uint64_t enqueues, limit;
    _Atomic uint64_t appended;

    struct gs_cl_latch claim;
    struct gs_cl_block *_Atomic head;
    struct gs_cl_block *cursor; /* no earlier block has a pending entry; null stands for the head */
    _Atomic uint64_t collected, emitted;
};

/* Returns the next entry, to be filled in and committed. Returns NULL, and counts the loss, if there is no
 * room. */
struct gs_cl_entry *gs_cl_pending_reserve(struct gs_cl_pending *list);
void gs_cl_pending_commit(struct gs_cl_pending *list);

/* The `submit` of the next command. With `skip`, it is used up by one that gets no entry. */
uint64_t gs_cl_pending_next_number(struct gs_cl_pending *list, bool skip);

static inline uint64_t gs_cl_pending_uncollected(const struct gs_cl_pending *list)
{
    uint64_t collected = atomic_load_explicit(&list->collected, memory_order_acquire);
    return atomic_load_explicit(&list->appended, memory_order_acquire) - collected;
}

static inline uint64_t gs_cl_pending_unemitted(const struct gs_cl_pending *list)
{
    uint64_t emitted = atomic_load_explicit(&list->emitted, memory_order_acquire);
    return atomic_load_explicit(&list->appended, memory_order_acquire) - emitted;
}

/* The rest need the claim. */

/* Collects, oldest first, until it has met `patience` commands that have not finished. */
void gs_cl_pending_collect(struct gs_cl_pending *list, const struct gs_cl_next *next, bool children,
                           uint64_t patience);
/* Emits what was collected, and the rest too if the emitter has a reason for those. */
void gs_cl_pending_emit(struct gs_cl_pending *list, struct gs_cl_emitter *emitter);
/* Frees the blocks if all is emitted, and returns whether it was. */
bool gs_cl_pending_trim(struct gs_cl_pending *list);

#endif
