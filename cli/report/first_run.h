/* A kernel's earliest run against its later runs of the same size. They may come in any order. */
#ifndef GS_FIRST_RUN_H
#define GS_FIRST_RUN_H

#include "core/record.h"

/* Starts zeroed, but for a `start_ns` of UINT64_MAX. */
struct gs_first_run {
    uint64_t start_ns, duration_ns, size;
    uint64_t later_count, later_ns, later_max_ns;
};

void gs_first_run_add(struct gs_first_run *first, const struct gs_command *command);
bool gs_first_run_stands_out(const struct gs_first_run *first);

/* These need a later run. */
static inline uint64_t gs_later_mean_ns(const struct gs_first_run *first)
{
    return first->later_ns / first->later_count;
}

static inline uint64_t gs_first_run_excess_ns(const struct gs_first_run *first)
{
    return first->duration_ns - gs_later_mean_ns(first);
}

#endif
