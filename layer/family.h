/* What the layer keeps for each queue family: how its commands can be timed, and the resources for that. */
#ifndef LAYER_FAMILY_H
#define LAYER_FAMILY_H

#include "core/clock.h"
#include "layer/reasons.h"
#include "layer/slots.h"

#define SPARE_SHELVES 16

/* Finished recordings, kept for their memory. Each command pool uses one shelf, so that threads with their
 * own pools share no lock. */
struct shelf {
    pthread_mutex_t lock;
    struct recording *recordings;
    size_t bytes;
    char own_cache_line[64];
};

struct family {
    struct device *device;
    uint32_t index, created_queues;
    VkQueueFlags flags;
    enum reason untimed;
    bool host_read; /* its command buffers can write timestamps, but not copy them */
    struct slots queries[QUERY_KINDS], words;
    struct family_counters *counters; /* null if it collects none */
    struct shelf shelves[SPARE_SHELVES];
    atomic_uint next_shelf, queues_past_window;

    pthread_mutex_t lock; /* for the rest, and while recording into the pool's buffers */
    VkCommandPool pool;
    struct readback *spare_readbacks;

    struct gs_clock clock; /* the worker's */
};

#endif
