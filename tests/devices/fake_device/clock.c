/* The device's clock. The driver's own must count nanoseconds of CLOCK_MONOTONIC, as software drivers' do.
 *
 * CLOCK           switches this on
 * VALID_BITS      which families.c reports
 * PERIOD_NS       which physical.c reports
 * DRIFT_PPM       how much faster than its period says the clock runs; -2000000 runs it backwards
 * WRAP_AFTER_NS   from when the clock is first read
 * ZERO_STAMP      the number, from 0, of a timestamp that reads as 0; or "all"
 * EARLY_STAMP     the number of one that reads ten seconds early
 * NO_MONOTONIC    calibration lacks that time domain
 * DEVIATION_NS    calibration is off by this much, and says so
 *
 * Timestamps that are copied on the device arrive in mapped memory, where no call passes them through us. So
 * memory bound to a buffer for transfers alone is mapped as a shadow, which gets the converted form of every
 * changed word whenever an event is seen to be set. The real words stay as they are, so none is converted
 * twice.
 *
 * Logs "stamp TRUE_NS TICKS" and "calibrate THREAD". */
#include "tests/devices/fake_device/fake.h"

#include <inttypes.h>
#include <pthread.h>
#include <unistd.h>
#include <utlist.h>

#define THIS_MODULE fake_clock

struct shadow {
    VkBuffer buffer;
    VkDeviceMemory memory;
    size_t count;
    const volatile uint64_t *real;
    uint64_t *seen, *shown;
    struct shadow *next;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct shadow *shadows;
static uint64_t origin_ns, stamps;

static uint64_t ticks_locked(uint64_t true_ns)
{
    if (!origin_ns)
        origin_ns = true_ns;
    /* By default far from both zero and the host's clock. */
    double device_ns = (double)(int64_t)(true_ns - origin_ns) * (1 + fake_number("DRIFT_PPM", 0) / 1e6) -
                       fake_number("WRAP_AFTER_NS", -1e12);
    uint64_t ticks = (uint64_t)(int64_t)(device_ns / (float)fake_number("PERIOD_NS", 1));
    return ticks & UINT64_MAX >> (64 - (int)fake_number("VALID_BITS", 64));
}

static uint64_t stamp_locked(uint64_t true_ns)
{
    double number = (double)stamps++;
    uint64_t ticks = ticks_locked(true_ns);
    if (number == fake_number("EARLY_STAMP", -1))
        ticks = ticks_locked(true_ns - UINT64_C(10000000000));
    if (number == fake_number("ZERO_STAMP", -1) || fake_lists("ZERO_STAMP", "all"))
        ticks = 0;
    fake_log("stamp %" PRIu64 " %" PRIu64, true_ns, ticks);
    return ticks;
}

static VkResult create_buffer(VkDevice device, const VkBufferCreateInfo *info,
                              const VkAllocationCallbacks *allocator, VkBuffer *buffer)
{
    const VkBufferUsageFlags transfers = VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT;
    VkResult result = FAKE_NEXT(vkCreateBuffer)(device, info, allocator, buffer);
    if (result != VK_SUCCESS || info->usage & ~transfers)
        return result;
    struct shadow *shadow = fake_allocate(sizeof *shadow);
    shadow->buffer = *buffer;
    shadow->count = info->size / sizeof(uint64_t);
    shadow->seen = fake_allocate(info->size);
    shadow->shown = fake_allocate(info->size);
    pthread_mutex_lock(&lock);
    LL_APPEND(shadows, shadow);
    pthread_mutex_unlock(&lock);
    return result;
}

static void destroy_buffer(VkDevice device, VkBuffer buffer, const VkAllocationCallbacks *allocator)
{
    struct shadow *shadow;
    pthread_mutex_lock(&lock);
    LL_SEARCH_SCALAR(shadows, shadow, buffer, buffer);
    if (shadow) {
        LL_DELETE(shadows, shadow);
        free(shadow->seen);
        free(shadow->shown);
        free(shadow);
    }
    pthread_mutex_unlock(&lock);
    FAKE_NEXT(vkDestroyBuffer)(device, buffer, allocator);
}

static VkResult bind_memory(VkDevice device, VkBuffer buffer, VkDeviceMemory memory, VkDeviceSize offset)
{
    struct shadow *shadow;
    pthread_mutex_lock(&lock);
    LL_SEARCH_SCALAR(shadows, shadow, buffer, buffer);
    if (shadow)
        shadow->memory = memory;
    pthread_mutex_unlock(&lock);
    return FAKE_NEXT(vkBindBufferMemory)(device, buffer, memory, offset);
}

static VkResult map_memory(VkDevice device, VkDeviceMemory memory, VkDeviceSize offset, VkDeviceSize size,
                           VkMemoryMapFlags flags, void **data)
{
    VkResult result = FAKE_NEXT(vkMapMemory)(device, memory, offset, size, flags, data);
    struct shadow *shadow;
    pthread_mutex_lock(&lock);
    LL_SEARCH_SCALAR(shadows, shadow, memory, memory);
    if (shadow && result == VK_SUCCESS) {
        shadow->real = memset(*data, 0, shadow->count * sizeof(uint64_t));
        *data = shadow->shown;
    }
    pthread_mutex_unlock(&lock);
    return result;
}

static VkResult get_event_status(VkDevice device, VkEvent event)
{
    VkResult status = FAKE_NEXT(vkGetEventStatus)(device, event);
    pthread_mutex_lock(&lock);
    for (struct shadow *shadow = shadows; shadow && status == VK_EVENT_SET; shadow = shadow->next) {
        for (size_t i = 0; shadow->real && i < shadow->count; i++) {
            uint64_t word = shadow->real[i];
            if (word != shadow->seen[i])
                shadow->shown[i] = word > 1 ? stamp_locked(word) : word; /* else an availability */
            shadow->seen[i] = word;
        }
    }
    pthread_mutex_unlock(&lock);
    return status;
}

/* Only for 64-bit timestamps. */
static VkResult get_results(VkDevice device, VkQueryPool pool, uint32_t first, uint32_t count, size_t size,
                            void *data, VkDeviceSize stride, VkQueryResultFlags flags)
{
    VkResult result = FAKE_NEXT(vkGetQueryPoolResults)(device, pool, first, count, size, data, stride, flags);
    pthread_mutex_lock(&lock);
    for (uint32_t i = 0; result == VK_SUCCESS && i < count; i++) {
        uint64_t *word = (uint64_t *)data + i * stride / sizeof *word;
        *word = stamp_locked(*word);
    }
    pthread_mutex_unlock(&lock);
    return result;
}

static VkResult list_domains(VkPhysicalDevice physical, uint32_t *room, VkTimeDomainEXT *out)
{
    static const VkTimeDomainEXT domains[] = {VK_TIME_DOMAIN_DEVICE_EXT,
                                              VK_TIME_DOMAIN_CLOCK_MONOTONIC_RAW_EXT,
                                              VK_TIME_DOMAIN_CLOCK_MONOTONIC_EXT};
    (void)physical;
    return fake_enumerate(domains, fake_text("NO_MONOTONIC") ? 2 : 3, sizeof *domains, room, out);
}

static VkResult calibrate(VkDevice device, uint32_t count, const VkCalibratedTimestampInfoEXT *infos,
                          uint64_t *values, uint64_t *deviation_ns)
{
    VkResult result = FAKE_NEXT(vkGetCalibratedTimestampsEXT)(device, count, infos, values, deviation_ns);
    uint64_t error_ns = (uint64_t)fake_number("DEVIATION_NS", 0);
    *deviation_ns += error_ns;
    pthread_mutex_lock(&lock);
    for (uint32_t i = 0; result == VK_SUCCESS && i < count; i++) {
        if (infos[i].timeDomain == VK_TIME_DOMAIN_DEVICE_EXT)
            values[i] = ticks_locked(values[i] - error_ns);
    }
    pthread_mutex_unlock(&lock);
    fake_log("calibrate %d", gettid());
    return result;
}

static const struct fake_hook hooks[] = {
    FAKE_HOOK(vkCreateBuffer, create_buffer),
    FAKE_HOOK(vkDestroyBuffer, destroy_buffer),
    FAKE_HOOK(vkBindBufferMemory, bind_memory),
    FAKE_HOOK(vkMapMemory, map_memory),
    FAKE_HOOK(vkGetEventStatus, get_event_status),
    FAKE_HOOK(vkGetQueryPoolResults, get_results),
    FAKE_HOOK(vkGetPhysicalDeviceCalibrateableTimeDomainsEXT, list_domains),
    FAKE_HOOK(vkGetCalibratedTimestampsEXT, calibrate),
    {0},
};
const struct fake_module fake_clock = {"CLOCK", hooks};
