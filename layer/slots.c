#include "layer/slots.h"

#include <stdlib.h>

#include "layer/device.h"

/* Lavapipe 26.2 goes on stamping every view after a multiview pass has ended, and so writes past a stamp's
 * one query. Within a range, later stamps overwrite that; this keeps it out of the next range. */
#define QUERY_GAP 8
#define QUERIES_PER_SLAB (LARGEST_RANGE + QUERY_GAP)
#define WORDS_PER_SLAB 32768

struct carved_slab {
    struct slab slab;
    struct range ranges[];
};

static uint32_t class_size(unsigned size_class)
{
    return 16u << 2 * size_class;
}

/* Every device has a coherent type for such a buffer. Reading uncached memory is slow, so cached comes first.
 */
static uint32_t readable_memory_type(const struct device *device, uint32_t allowed)
{
    const VkMemoryPropertyFlags needed =
        VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
    uint32_t chosen = 0;
    int best = 0;
    for (uint32_t i = 0; i < device->memory.memoryTypeCount; i++) {
        VkMemoryPropertyFlags flags = device->memory.memoryTypes[i].propertyFlags;
        bool fits = allowed >> i & 1 && (flags & needed) == needed &&
                    !(flags & VK_MEMORY_PROPERTY_DEVICE_COHERENT_BIT_AMD);
        int score = fits ? 1 + !!(flags & VK_MEMORY_PROPERTY_HOST_CACHED_BIT) : 0;
        if (score > best) {
            best = score;
            chosen = i;
        }
    }
    return chosen;
}

/* A failed call may leave anything in its output, so the slab gets each handle only once it is good. */
static bool create_words(const struct device *device, struct slab *slab)
{
    const struct device_functions *vk = &device->vk;
    VkBufferCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
        .size = WORDS_PER_SLAB * sizeof(uint64_t),
        .usage = VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT,
    };
    VkBuffer buffer;
    if (vk->CreateBuffer(device->handle, &info, NULL, &buffer) != VK_SUCCESS)
        return false;
    slab->buffer = buffer;
    VkMemoryRequirements needs;
    vk->GetBufferMemoryRequirements(device->handle, buffer, &needs);
    VkMemoryAllocateInfo allocation = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, NULL, needs.size,
                                       readable_memory_type(device, needs.memoryTypeBits)};
    VkDeviceMemory memory;
    if (vk->AllocateMemory(device->handle, &allocation, NULL, &memory) != VK_SUCCESS)
        return false;
    slab->memory = memory;
    void *words;
    if (vk->BindBufferMemory(device->handle, buffer, memory, 0) != VK_SUCCESS ||
        vk->MapMemory(device->handle, memory, 0, VK_WHOLE_SIZE, 0, &words) != VK_SUCCESS)
        return false;
    slab->words = words;
    return true;
}

static bool create_queries(const struct device *device, struct slab *slab,
                           VkQueryPipelineStatisticFlags statistics)
{
    VkQueryPoolCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
        .queryType = statistics ? VK_QUERY_TYPE_PIPELINE_STATISTICS : VK_QUERY_TYPE_TIMESTAMP,
        .queryCount = QUERIES_PER_SLAB,
        .pipelineStatistics = statistics,
    };
    VkQueryPool pool;
    if (device->vk.CreateQueryPool(device->handle, &info, NULL, &pool) != VK_SUCCESS)
        return false;
    slab->pool = pool;
    if (device->has_host_reset)
        device->vk.ResetQueryPool(device->handle, pool, 0, QUERIES_PER_SLAB);
    return true;
}

static void destroy_slab(const struct device *device, struct slab *slab)
{
    if (slab->pool)
        device->vk.DestroyQueryPool(device->handle, slab->pool, NULL);
    if (slab->buffer)
        device->vk.DestroyBuffer(device->handle, slab->buffer, NULL);
    if (slab->memory)
        device->vk.FreeMemory(device->handle, slab->memory, NULL);
    free(slab);
}

static bool create_slab(struct slots *slots, struct slab *slab)
{
    struct device *device = slots->device;
    if (slots->queries)
        return create_queries(device, slab, slots->statistics);
    bool created = --device->allocations_left >= 0 && create_words(device, slab);
    device->allocations_left += !created;
    return created;
}

static void add_slab_locked(struct slots *slots, unsigned size_class)
{
    uint32_t size = class_size(size_class), stride = size + (slots->queries ? QUERY_GAP : 0);
    uint32_t count = (slots->queries ? QUERIES_PER_SLAB : WORDS_PER_SLAB) / stride;
    struct carved_slab *carved = calloc(1, sizeof *carved + count * sizeof(struct range));
    if (!carved)
        return;
    if (!create_slab(slots, &carved->slab)) {
        destroy_slab(slots->device, &carved->slab);
        return;
    }
    LL_PREPEND(slots->slabs, &carved->slab);
    for (uint32_t i = count; i--;) {
        carved->ranges[i] =
            (struct range){&carved->slab, i * stride, size, size_class, slots->device->has_host_reset, NULL};
        LL_PREPEND(slots->free[size_class], &carved->ranges[i]);
    }
}

void slots_init(struct slots *slots, struct device *device, bool queries,
                VkQueryPipelineStatisticFlags statistics)
{
    *slots = (struct slots){
        .device = device, .queries = queries, .statistics = statistics, .lock = PTHREAD_MUTEX_INITIALIZER};
}

static struct range *take(struct slots *slots, unsigned size_class, uint32_t count)
{
    size_class = GS_MIN(size_class, RANGE_CLASSES - 1);
    while (size_class < RANGE_CLASSES - 1 && class_size(size_class) < count)
        size_class++;
    pthread_mutex_lock(&slots->lock);
    if (!slots->free[size_class])
        add_slab_locked(slots, size_class);
    struct range *range = slots->free[size_class];
    if (range) {
        slots->free[size_class] = range->next;
        range->next = NULL;
    }
    pthread_mutex_unlock(&slots->lock);
    return range;
}

static void give(struct slots *slots, struct range *ranges)
{
    if (!ranges)
        return;
    struct range *range, *next;
    pthread_mutex_lock(&slots->lock);
    LL_FOREACH_SAFE (ranges, range, next)
        LL_PREPEND(slots->free[range->size_class], range);
    pthread_mutex_unlock(&slots->lock);
}

/* Each range is four times the one before, so small buffers stay small and large ones need few copies. */
bool slots_reserve(struct slots *slots, struct range_list *list, uint32_t count)
{
    if (slots_fit(list, count))
        return true;
    struct range **next = list->current ? &list->current->next : &list->first;
    if (*next && (*next)->size < count) {
        give(slots, *next);
        *next = NULL;
    }
    if (!*next)
        *next = take(slots, list->current ? list->current->size_class + 1 : 0, count);
    if (!*next)
        return false;
    list->current = *next;
    list->used = 0;
    return true;
}

void slots_rewind(struct slots *slots, struct range_list *list)
{
    struct range **unused = list->current ? &list->current->next : &list->first;
    give(slots, *unused);
    *unused = list->current = NULL;
}

void slots_release(struct slots *slots, struct range_list *list)
{
    list->current = NULL;
    slots_rewind(slots, list);
}

void slots_finish(struct slots *slots)
{
    struct slab *slab, *next;
    LL_FOREACH_SAFE (slots->slabs, slab, next)
        destroy_slab(slots->device, slab);
}
