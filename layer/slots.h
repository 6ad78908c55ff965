/* Suballocation of queries, and of mapped words to copy them to. Ranges come in a few sizes and are
 * recycled, never returned to the driver before the device goes. Thread-safe. */
#ifndef LAYER_SLOTS_H
#define LAYER_SLOTS_H

#include <pthread.h>
#include <stdatomic.h>

#include "layer/tables.h"

/* Class n holds 16 * 4^n slots. */
#define RANGE_CLASSES 5
#define LARGEST_RANGE (16 << 2 * (RANGE_CLASSES - 1))

struct device;

/* Statistics need a pool for each sort of command, as Vulkan forbids some of them on the other sorts. */
enum query_kind {
    QUERY_TIMESTAMP,
    QUERY_DISPATCH,
    QUERY_DRAW,
    QUERY_MESH_DRAW,
    QUERY_KINDS
};

/* A query pool, or a mapped buffer. */
struct slab {
    VkQueryPool pool;
    VkBuffer buffer;
    VkDeviceMemory memory;
    uint64_t *words;
    struct slab *next;
};

struct range {
    const struct slab *slab;
    uint32_t first, size;
    unsigned size_class;
    /* Queries are reset after use, not before: nothing can be reset inside a render pass, and at its start we
     * do not know what it will need. So at rest they are clean, and only new ones need a reset first. */
    atomic_bool clean;
    struct range *next; /* in the free list, or in the owner's */
};

struct slots {
    struct device *device;
    bool queries;
    VkQueryPipelineStatisticFlags statistics; /* none for timestamps */
    pthread_mutex_t lock;
    struct slab *slabs;
    struct range *free[RANGE_CLASSES];
};

void slots_init(struct slots *slots, struct device *device, bool queries,
                VkQueryPipelineStatisticFlags statistics);

/* The ranges of one owner, which uses them from front to back. A zeroed list is empty. */
struct range_list {
    struct range *first, *current;
    uint32_t used; /* of the current one */
};

static inline bool slots_fit(const struct range_list *list, uint32_t count)
{
    return list->current && list->used + count <= list->current->size;
}

/* Makes `count` slots fit, which is at most the size of the largest class. False when out of memory. */
bool slots_reserve(struct slots *slots, struct range_list *list, uint32_t count);
/* Starts the list over, keeping only the ranges that it came to use. */
void slots_rewind(struct slots *slots, struct range_list *list);
void slots_release(struct slots *slots, struct range_list *list);
void slots_finish(struct slots *slots);

#endif
