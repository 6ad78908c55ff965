#include "layer/performance_results.h"

#include <stdlib.h>

#include "core/io.h"
#include "layer/host_reader.h"
#include "layer/performance.h"

/* Results follow the ticks closely. This only keeps a driver that never gives them from holding up a queue.
 */
#define PATIENCE_NS (2000 * GS_MS)

#define SAY_UNREAD() \
    GS_SAY_ONCE("some commands lack performance counters: the results could not be read in time")

static VkResult read_results(const struct device *device, const struct recording *recording,
                             VkPerformanceCounterResultKHR *results)
{
    const struct performance_pass *pass = recording->performance_pass;
    size_t count = performance_counter_count(pass), size = count * sizeof *results;
    GS_EACH (item, &recording->performance_queries, const struct performance_query) {
        VkResult result = device->vk.GetQueryPoolResults(device->handle, pass->pool, item->query, 1, size,
                                                         results, size, 0);
        if (result != VK_SUCCESS)
            return result;
        results += count;
    }
    return VK_SUCCESS;
}

/* Another primary may have run the same secondaries since. */
static bool are_still_ours_locked(const struct recording *recording)
{
    GS_EACH (item, &recording->performance_queries, const struct performance_query) {
        if (recording->performance_pass->slots[item->query].resets != item->resets)
            return false;
    }
    return true;
}

static bool try_read(struct device *device, struct recording *recording, uint64_t run)
{
    pthread_mutex_lock(&recording->lock);
    bool wanted = recording->runs == run && recording->counted;
    bool submitted = wanted && recording->counted->submitted;
    pthread_mutex_unlock(&recording->lock);
    if (!submitted)
        return !wanted;
    VkPerformanceCounterResultKHR *results =
        calloc(GS_ITEM_COUNT(&recording->performance_queries, struct performance_query),
               performance_counter_count(recording->performance_pass) * sizeof *results);
    VkResult result = results ? read_results(device, recording, results) : VK_ERROR_OUT_OF_HOST_MEMORY;
    if (result == VK_ERROR_DEVICE_LOST)
        device->lost = true;
    bool over = result != VK_NOT_READY || device->lost;
    pthread_mutex_lock(&recording->lock);
    if (over && recording->runs == run && recording->counted) {
        if (result == VK_SUCCESS && !device->lost && are_still_ours_locked(recording)) {
            recording->counted->results = results;
            results = NULL;
        } else {
            SAY_UNREAD();
        }
        recording->counted = NULL;
    }
    pthread_mutex_unlock(&recording->lock);
    free(results);
    return over;
}

void performance_prepare(struct recording *recording, struct execution *execution)
{
    struct device *device = recording->family->device;
    const struct performance_pass *pass = recording->performance_pass;
    pthread_mutex_lock(&recording->lock);
    if (recording->counted || recording->adopted_performance) {
        pthread_mutex_unlock(&recording->lock);
        host_reader_sync(device);
        pthread_mutex_lock(&recording->lock);
    }
    if (recording->counted)
        SAY_UNREAD();
    GS_EACH (item, &recording->performance_queries, struct performance_query) {
        item->resets = ++pass->slots[item->query].resets;
        device->vk.ResetQueryPool(device->handle, pass->pool, item->query, 1);
    }
    bool watched = execution && !recording->cut_short && host_reader_watch_locked(recording, try_read);
    recording->counted = watched ? execution : NULL;
    pthread_mutex_unlock(&recording->lock);
}

bool performance_awaited_locked(struct execution *execution)
{
    if (execution->recording->counted != execution)
        return false;
    if (gs_now_ns() - execution->seen_ns < PATIENCE_NS)
        return true;
    SAY_UNREAD();
    performance_give_up_locked(execution);
    return false;
}

void performance_give_up_locked(struct execution *execution)
{
    if (execution->recording->counted == execution)
        execution->recording->counted = NULL;
}
