/* Pools of performance queries, and their results.
 *
 * PERFORMANCE   switches this on
 *
 * Logs "performance_pool FAMILY COUNTERS PASSES" for each that is created. */
#include "tests/devices/fake_device/performance.h"

#include <pthread.h>
#include <unistd.h>
#include <utlist.h>

#define THIS_MODULE fake_queries
#define POLL_US 100

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct fake_pool *pools;

struct fake_pool *fake_pool_find(VkQueryPool handle, uint32_t first, uint32_t count)
{
    struct fake_pool *pool = NULL;
    pthread_mutex_lock(&lock);
    if (handle)
        LL_SEARCH_SCALAR(pools, pool, handle, handle);
    pthread_mutex_unlock(&lock);
    fake_require(!pool || (uint64_t)first + count <= pool->count, "queries are within their pool");
    return pool;
}

void fake_pool_reset(struct fake_pool *pool, uint32_t first, uint32_t count)
{
    pthread_mutex_lock(&lock);
    for (struct fake_query *query = pool->queries + first; count--; query++)
        *query = (struct fake_query){query->ended, .was_reset = true};
    pthread_mutex_unlock(&lock);
}

void fake_pool_store(struct fake_pool *pool, uint32_t query, uint32_t pass, struct fake_tally tally)
{
    const struct fake_selection *selection = &pool->selection;
    struct fake_query *stored = &pool->queries[query];
    fake_require(pass < selection->passes, "the pass index is one of the pool's");
    pthread_mutex_lock(&lock);
    fake_require(stored->was_reset && !(stored->passes_run >> pass & 1), "a query is reset before each use");
    stored->passes_run |= 1U << pass;
    for (uint32_t i = 0; i < selection->count; i++) {
        if (selection->pass_of[i] == pass)
            stored->values[i] = fake_counter_value(selection->counters[i], tally);
    }
    pthread_mutex_unlock(&lock);
}

static VkResult create_pool(VkDevice device, const VkQueryPoolCreateInfo *info,
                            const VkAllocationCallbacks *allocator, VkQueryPool *handle)
{
    if (info->queryType != VK_QUERY_TYPE_PERFORMANCE_QUERY_KHR)
        return FAKE_NEXT(vkCreateQueryPool)(device, info, allocator, handle);
    const VkQueryPoolPerformanceCreateInfoKHR *counters =
        fake_find(info->pNext, VK_STRUCTURE_TYPE_QUERY_POOL_PERFORMANCE_CREATE_INFO_KHR);
    fake_require(fake_performance_enabled.extension && fake_performance_enabled.pools,
                 "the feature is enabled");
    fake_require(counters, "a pool names its counters");
    /* Only for a handle that the driver knows. */
    VkQueryPoolCreateInfo real = {info->sType, .queryType = VK_QUERY_TYPE_TIMESTAMP, .queryCount = 1};
    VkResult result = FAKE_NEXT(vkCreateQueryPool)(device, &real, allocator, handle);
    if (result != VK_SUCCESS)
        return result;
    struct fake_pool *pool = fake_allocate(sizeof *pool);
    *pool = (struct fake_pool){*handle, fake_select(counters), info->queryCount,
                               .queries = fake_allocate(info->queryCount * sizeof *pool->queries)};
    VkEventCreateInfo event = {.sType = VK_STRUCTURE_TYPE_EVENT_CREATE_INFO};
    PFN_vkCreateEvent create_event = FAKE_NEXT(vkCreateEvent);
    for (uint32_t i = 0; i < pool->count; i++) {
        if (create_event(device, &event, NULL, &pool->queries[i].ended) != VK_SUCCESS)
            abort();
    }
    fake_log("performance_pool %u %u %u", pool->selection.family, pool->selection.count,
             pool->selection.passes);
    pthread_mutex_lock(&lock);
    LL_PREPEND(pools, pool);
    pthread_mutex_unlock(&lock);
    return result;
}

static void destroy_pool(VkDevice device, VkQueryPool handle, const VkAllocationCallbacks *allocator)
{
    struct fake_pool *pool = fake_pool_find(handle, 0, 0);
    if (pool) {
        PFN_vkDestroyEvent destroy_event = FAKE_NEXT(vkDestroyEvent);
        for (uint32_t i = 0; i < pool->count; i++)
            destroy_event(device, pool->queries[i].ended, NULL);
        pthread_mutex_lock(&lock);
        free(pool->queries);
        pool->handle = VK_NULL_HANDLE;
        pthread_mutex_unlock(&lock);
    }
    FAKE_NEXT(vkDestroyQueryPool)(device, handle, allocator);
}

static struct fake_query look_at(const struct fake_pool *pool, uint32_t query)
{
    pthread_mutex_lock(&lock);
    struct fake_query copy = pool->queries[query];
    pthread_mutex_unlock(&lock);
    return copy;
}

static bool has_ended(VkDevice device, const struct fake_query *query)
{
    return query->passes_run && FAKE_NEXT(vkGetEventStatus)(device, query->ended) == VK_EVENT_SET;
}

/* Returns whether it was a performance pool. */
static bool reset_on_host(VkDevice device, VkQueryPool handle, uint32_t first, uint32_t count)
{
    struct fake_pool *pool = fake_pool_find(handle, first, count);
    for (uint32_t i = first; pool && i < first + count; i++) {
        struct fake_query query = look_at(pool, i);
        fake_require(!query.passes_run || has_ended(device, &query), "the host resets no pending query");
        FAKE_NEXT(vkResetEvent)(device, query.ended);
        fake_pool_reset(pool, i, 1);
    }
    return pool;
}

static void reset_pool(VkDevice device, VkQueryPool handle, uint32_t first, uint32_t count)
{
    if (!reset_on_host(device, handle, first, count))
        FAKE_NEXT(vkResetQueryPool)(device, handle, first, count);
}

static void reset_pool_ext(VkDevice device, VkQueryPool handle, uint32_t first, uint32_t count)
{
    if (!reset_on_host(device, handle, first, count))
        FAKE_NEXT(vkResetQueryPoolEXT)(device, handle, first, count);
}

static bool read_query(VkDevice device, const struct fake_pool *pool, uint32_t index, bool wait, void *out)
{
    struct fake_query query = look_at(pool, index);
    fake_require(query.passes_run == (1U << pool->selection.passes) - 1,
                 "every pass is submitted before a read");
    while (!has_ended(device, &query)) {
        if (!wait)
            return false;
        usleep(POLL_US);
    }
    memcpy(out, query.values, pool->selection.count * sizeof *query.values);
    return true;
}

static VkResult get_results(VkDevice device, VkQueryPool handle, uint32_t first, uint32_t count, size_t size,
                            void *data, VkDeviceSize stride, VkQueryResultFlags flags)
{
    const struct fake_pool *pool = fake_pool_find(handle, first, count);
    if (!pool)
        return FAKE_NEXT(vkGetQueryPoolResults)(device, handle, first, count, size, data, stride, flags);
    const size_t unit = sizeof(VkPerformanceCounterResultKHR), row = pool->selection.count * unit;
    fake_require(!(flags & ~(VkQueryResultFlags)VK_QUERY_RESULT_WAIT_BIT),
                 "results take no flag but the wait");
    fake_require(count < 2 || (stride % unit == 0 && stride >= row), "the stride holds whole results");
    fake_require((uintptr_t)data % unit == 0 && (!count || size >= (count - 1) * stride + row),
                 "the results fit");
    VkResult result = VK_SUCCESS;
    for (uint32_t i = 0; i < count; i++) {
        if (!read_query(device, pool, first + i, flags, (char *)data + i * stride))
            result = VK_NOT_READY;
    }
    return result;
}

static const struct fake_hook hooks[] = {
    FAKE_HOOK(vkCreateQueryPool, create_pool),     FAKE_HOOK(vkDestroyQueryPool, destroy_pool),
    FAKE_HOOK(vkResetQueryPool, reset_pool),       FAKE_HOOK(vkResetQueryPoolEXT, reset_pool_ext),
    FAKE_HOOK(vkGetQueryPoolResults, get_results), {0},
};
const struct fake_module fake_queries = {"PERFORMANCE", hooks};
