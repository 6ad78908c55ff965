#include "icd_shim/latch.h"

#include <errno.h>

#include "core/clock.h"

/* A running holder is usually done by then. One that was descheduled needs the processor. */
#define SPIN_NS 2000
#define NAP_NS 20000

bool gs_cl_latch_wait(struct gs_cl_latch *latch, uint64_t wait_ns)
{
    if (gs_cl_latch_is_mine(latch))
        return false;
    int saved_errno = errno;
    bool taken = false;
    for (uint64_t start_ns = gs_now_ns(), waited_ns = 0; !taken && waited_ns < wait_ns;
         waited_ns = gs_now_ns() - start_ns) {
        if (waited_ns > SPIN_NS)
            nanosleep(&(struct timespec){0, NAP_NS}, NULL);
        taken = !latch->holder && gs_cl_latch_try(latch);
    }
    errno = saved_errno;
    return taken;
}
