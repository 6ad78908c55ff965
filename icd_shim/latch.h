/* A lock for the enqueue path. Taking and dropping it costs one atomic operation where a mutex costs two,
 * since a waiter naps instead of being woken. A zeroed latch is free. */
#ifndef GS_CL_LATCH_H
#define GS_CL_LATCH_H

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

#define GS_CL_FOREVER UINT64_MAX

struct gs_cl_latch {
    _Atomic uintptr_t holder;
};

static inline bool gs_cl_latch_try(struct gs_cl_latch *latch)
{
    return atomic_compare_exchange_strong_explicit(&latch->holder, &(uintptr_t){0}, (uintptr_t)pthread_self(),
                                                   memory_order_acquire, memory_order_relaxed);
}

static inline bool gs_cl_latch_is_mine(const struct gs_cl_latch *latch)
{
    return latch->holder == (uintptr_t)pthread_self();
}

bool gs_cl_latch_wait(struct gs_cl_latch *latch, uint64_t wait_ns);

/* Fails if this thread holds it already, or another keeps it for longer than `wait_ns`. */
static inline bool gs_cl_latch_take(struct gs_cl_latch *latch, uint64_t wait_ns)
{
    return gs_cl_latch_try(latch) || (wait_ns && gs_cl_latch_wait(latch, wait_ns));
}

static inline void gs_cl_latch_drop(struct gs_cl_latch *latch)
{
    atomic_store_explicit(&latch->holder, 0, memory_order_release);
}

#endif
