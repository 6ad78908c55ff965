/* Both workloads run six like kernels in turn. Their arguments are the loop steps of the first kernel, and
 * those of the others. */
#ifndef WORKLOAD_H
#define WORKLOAD_H

#include "samples/support/common.h"

enum {
    KERNELS = 6,
    ROUNDS = 30,
    GROUP_SIZE = 64,
    GROUPS = 8,
};

static const char *const kernel_names[KERNELS] = {"first", "second", "third", "fourth", "fifth", "sixth"};

static inline uint32_t steps_of(int kernel, int argc, char **argv)
{
    if (argc != 3)
        sample_fail("usage: %s STEPS-OF-FIRST STEPS-OF-OTHERS", argv[0]);
    return sample_parse_count(argv[kernel ? 2 : 1]);
}

#endif
