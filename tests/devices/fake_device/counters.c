/* The counters of VK_KHR_performance_query. A pass reads one bank. A compute-only family lists them
 * backwards and lacks the render-pass one; families without compute have none.
 *
 * PERFORMANCE   switches this on; "multiple_pools" also offers performanceCounterMultipleQueryPools */
#include "tests/devices/fake_device/performance.h"

#include <stdio.h>

#define THIS_MODULE fake_counters

/* Each is worth `offset` plus its factors times the tally. */
#define COUNTER(name, bank, UNIT, SCOPE, STORAGE, ...)                                                    \
    {                                                                                                     \
        name, bank, VK_PERFORMANCE_COUNTER_UNIT_##UNIT##_KHR, VK_PERFORMANCE_COUNTER_SCOPE_##SCOPE##_KHR, \
            VK_PERFORMANCE_COUNTER_STORAGE_##STORAGE##_KHR, __VA_ARGS__                                   \
    }
static const struct counter {
    const char *name;
    uint32_t bank;
    VkPerformanceCounterUnitKHR unit;
    VkPerformanceCounterScopeKHR scope;
    VkPerformanceCounterStorageKHR storage;
    double per_work, per_command, per_execution;
    int64_t offset;
} counters[] = {
    COUNTER("Fake Work", 0, GENERIC, COMMAND, UINT64, .per_work = 1),
    COUNTER("Fake Commands", 0, GENERIC, COMMAND, UINT32, .per_command = 1, .offset = INT64_C(1) << 31),
    COUNTER("Fake Execution", 0, GENERIC, COMMAND, UINT32, .per_execution = 1),
    COUNTER("Fake Debt", 0, GENERIC, COMMAND, INT32, .per_work = -1),
    COUNTER("Fake Bytes", 1, BYTES, COMMAND, UINT64, .per_work = 2, .offset = (INT64_C(1) << 53) + 1),
    COUNTER("Fake Balance", 1, CYCLES, COMMAND, INT64, .per_work = -0x1p33),
    COUNTER("Fake Busy", 1, PERCENTAGE, COMMAND, FLOAT32, .per_work = 0.25),
    COUNTER("Fake Latency", 1, NANOSECONDS, COMMAND, FLOAT64, .per_work = 0.5, .offset = 1 << 25),
    COUNTER("Fake Loads", 2, GENERIC, COMMAND, UINT32, .per_work = 5),
    COUNTER("Fake Cycles", 3, CYCLES, COMMAND_BUFFER, UINT64, .per_work = 7, .per_execution = 1000),
    COUNTER("Fake Tiles", 2, GENERIC, RENDER_PASS, UINT32, .per_work = 3),
};

struct fake_performance_features fake_performance_enabled;
static VkPhysicalDevice the_physical;

VkPerformanceCounterResultKHR fake_counter_value(uint32_t counter, struct fake_tally tally)
{
    const struct counter *kind = &counters[counter];
    double part = kind->per_work * tally.work + kind->per_command * tally.commands +
                  kind->per_execution * tally.execution;
    int64_t whole = kind->offset + (int64_t)part;
    /* The bytes that a narrow type leaves are junk. */
    VkPerformanceCounterResultKHR value = {.uint64 = UINT64_C(0xa5a5a5a5a5a5a5a5)};
    switch (kind->storage) {
    case VK_PERFORMANCE_COUNTER_STORAGE_INT32_KHR:
    case VK_PERFORMANCE_COUNTER_STORAGE_UINT32_KHR:
        value.uint32 = (uint32_t)whole;
        break;
    case VK_PERFORMANCE_COUNTER_STORAGE_FLOAT32_KHR:
        value.float32 = (float)((double)kind->offset + part);
        break;
    case VK_PERFORMANCE_COUNTER_STORAGE_FLOAT64_KHR:
        value.float64 = (double)kind->offset + part;
        break;
    default:
        value.int64 = whole;
    }
    return value;
}

/* Returns how many the family has, and their places in the table. */
static uint32_t list_family(uint32_t family, uint32_t *places)
{
    VkQueueFamilyProperties families[FAKE_FAMILIES];
    uint32_t family_count = FAKE_FAMILIES, count = 0;
    FAKE_NEXT(vkGetPhysicalDeviceQueueFamilyProperties)(the_physical, &family_count, families);
    fake_require(family < family_count, "the queue family exists");
    bool draws = families[family].queueFlags & VK_QUEUE_GRAPHICS_BIT;
    for (uint32_t i = 0; families[family].queueFlags & VK_QUEUE_COMPUTE_BIT && i < GS_COUNT(counters); i++) {
        uint32_t place = draws ? i : (uint32_t)GS_COUNT(counters) - 1 - i;
        if (draws || counters[place].scope != VK_PERFORMANCE_COUNTER_SCOPE_RENDER_PASS_KHR)
            places[count++] = place;
    }
    return count;
}

struct fake_selection fake_select(const VkQueryPoolPerformanceCreateInfoKHR *info)
{
    struct fake_selection selection = {.family = info->queueFamilyIndex, .count = info->counterIndexCount};
    uint32_t places[FAKE_MAX_COUNTERS], offered = list_family(selection.family, places), banks = 0;
    fake_require(selection.count && selection.count <= offered, "the counters are the family's");
    for (uint32_t i = 0; i < selection.count; i++) {
        fake_require(info->pCounterIndices[i] < offered, "the counters are the family's");
        selection.counters[i] = places[info->pCounterIndices[i]];
        selection.scopes |= 1U << counters[selection.counters[i]].scope;
        banks |= 1U << counters[selection.counters[i]].bank;
    }
    selection.passes = (uint32_t)__builtin_popcount(banks);
    for (uint32_t i = 0; i < selection.count; i++)
        selection.pass_of[i] =
            (uint32_t)__builtin_popcount(banks & ((1U << counters[selection.counters[i]].bank) - 1));
    return selection;
}

static void describe(const struct counter *counter, VkPerformanceCounterDescriptionKHR *out)
{
    fake_require(out->sType == VK_STRUCTURE_TYPE_PERFORMANCE_COUNTER_DESCRIPTION_KHR,
                 "outputs have their type");
    out->flags = 0;
    snprintf(out->name, sizeof out->name, "%s", counter->name);
    snprintf(out->category, sizeof out->category, "Bank %u", counter->bank);
    snprintf(out->description, sizeof out->description, "What %s counts", counter->name);
}

static VkResult list_counters(VkPhysicalDevice physical, uint32_t family, uint32_t *room,
                              VkPerformanceCounterKHR *out, VkPerformanceCounterDescriptionKHR *descriptions)
{
    the_physical = physical;
    uint32_t places[FAKE_MAX_COUNTERS], count = list_family(family, places);
    *room = out || descriptions ? GS_MIN(*room, count) : count;
    for (uint32_t i = 0; i < *room; i++) {
        const struct counter *counter = &counters[places[i]];
        if (out)
            out[i] = (VkPerformanceCounterKHR){out[i].sType,   out[i].pNext,     counter->unit,
                                               counter->scope, counter->storage, {(uint8_t)(places[i] + 1)}};
        if (descriptions)
            describe(counter, &descriptions[i]);
    }
    return *room < count ? VK_INCOMPLETE : VK_SUCCESS;
}

static void count_passes(VkPhysicalDevice physical, const VkQueryPoolPerformanceCreateInfoKHR *info,
                         uint32_t *passes)
{
    the_physical = physical;
    *passes = fake_select(info).passes;
}

static void get_features(VkPhysicalDevice physical, VkPhysicalDeviceFeatures2 *features)
{
    FAKE_NEXT(vkGetPhysicalDeviceFeatures2)(physical, features);
    VkPhysicalDevicePerformanceQueryFeaturesKHR *ours =
        fake_find(features, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PERFORMANCE_QUERY_FEATURES_KHR);
    if (ours) {
        ours->performanceCounterQueryPools = VK_TRUE;
        ours->performanceCounterMultipleQueryPools = fake_lists("PERFORMANCE", "multiple_pools");
    }
}

static void get_properties(VkPhysicalDevice physical, VkPhysicalDeviceProperties2 *properties)
{
    FAKE_NEXT(vkGetPhysicalDeviceProperties2)(physical, properties);
    VkPhysicalDevicePerformanceQueryPropertiesKHR *ours =
        fake_find(properties, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PERFORMANCE_QUERY_PROPERTIES_KHR);
    if (ours)
        ours->allowCommandBufferQueryCopies = VK_FALSE;
}

static VkResult create_device(VkPhysicalDevice physical, const VkDeviceCreateInfo *info,
                              const VkAllocationCallbacks *allocator, VkDevice *device)
{
    VkPhysicalDevicePerformanceQueryFeaturesKHR
        none = {0},
        *features = fake_find(info->pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PERFORMANCE_QUERY_FEATURES_KHR);
    features = features ? features : &none;
    VkPhysicalDevicePerformanceQueryFeaturesKHR asked = *features;
    if (asked.performanceCounterMultipleQueryPools && !fake_lists("PERFORMANCE", "multiple_pools"))
        return VK_ERROR_FEATURE_NOT_PRESENT;
    the_physical = physical;
    fake_performance_enabled = (struct fake_performance_features){
        fake_enables(info, VK_KHR_PERFORMANCE_QUERY_EXTENSION_NAME), asked.performanceCounterQueryPools,
        asked.performanceCounterMultipleQueryPools};
    features->performanceCounterQueryPools = features->performanceCounterMultipleQueryPools = VK_FALSE;
    VkResult result = FAKE_NEXT(vkCreateDevice)(physical, info, allocator, device);
    *features = asked;
    return result;
}

static const struct fake_hook hooks[] = {
    FAKE_HOOK(vkEnumeratePhysicalDeviceQueueFamilyPerformanceQueryCountersKHR, list_counters),
    FAKE_HOOK(vkGetPhysicalDeviceQueueFamilyPerformanceQueryPassesKHR, count_passes),
    FAKE_HOOK(vkGetPhysicalDeviceFeatures2, get_features),
    FAKE_HOOK(vkGetPhysicalDeviceFeatures2KHR, get_features),
    FAKE_HOOK(vkGetPhysicalDeviceProperties2, get_properties),
    FAKE_HOOK(vkGetPhysicalDeviceProperties2KHR, get_properties),
    FAKE_HOOK(vkCreateDevice, create_device),
    {0},
};
const struct fake_module fake_counters = {"PERFORMANCE", hooks};
