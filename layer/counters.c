#include "layer/counters.h"

#include <stdlib.h>
#include <strings.h>

#include "core/io.h"
#include "layer/performance.h"
#include "layer/statistics.h"

static void complain(const char *message)
{
    gs_say("%s", message);
}

static bool is_named(const struct gs_counter *counter)
{
    const char *list = gs_settings()->counters, *item;
    for (size_t length; gs_list_next(&list, &item, &length);) {
        if (length == counter->name->length && strncasecmp(item, counter->name->bytes, length) == 0)
            return true;
    }
    return false;
}

static void choose_in_family(struct family_counters *counters, struct gs_counter_family *family,
                             bool complains)
{
    struct gs_buffer chosen = {0}, performance = {0};
    if (!gs_counter_list(family, &counters->registry))
        GS_SAY_ONCE("some counters could not be listed");
    gs_registry_choose(&counters->registry, gs_settings()->counters, &chosen, complains ? complain : NULL);
    GS_EACH (counter, &chosen, const struct gs_counter *) {
        if ((*counter)->source == GS_FROM_STATISTICS) {
            counters->statistics |= 1u << (*counter)->index;
            counters->by_bit[(*counter)->index] = *counter;
        } else if ((*counter)->scope == GS_SCOPE_COMMAND_BUFFER && !is_named(*counter)) {
            /* Whether a query can legally span a buffer shows only after it has begun. */
            GS_SAY_ONCE("counters of command-buffer scope, such as %s, are collected only if named in full",
                        (*counter)->name->bytes);
        } else {
            gs_buffer_append(&performance, counter, sizeof(const struct gs_counter *));
        }
    }
    performance_plan(counters, family, &performance);
    gs_buffer_free(&chosen);
    gs_buffer_free(&performance);
}

static bool has_queues(const VkDeviceCreateInfo *info, uint32_t family)
{
    for (uint32_t i = 0; i < info->queueCreateInfoCount; i++) {
        if (info->pQueueCreateInfos[i].queueFamilyIndex == family)
            return true;
    }
    return false;
}

/* Drivers list their most capable family first, so only that one speaks of names that match nothing. */
void counters_choose(struct device *device, VkPhysicalDevice physical, const VkDeviceCreateInfo *info,
                     bool has_statistics, bool has_performance)
{
    const struct instance_functions *vk = &device->instance->vk;
    uint32_t count = 0;
    vk->GetPhysicalDeviceQueueFamilyProperties(physical, &count, NULL);
    VkQueueFamilyProperties *properties = calloc(count, sizeof *properties);
    struct device_counters *counters =
        properties ? calloc(1, sizeof *counters + count * sizeof counters->families[0]) : NULL;
    if (counters) {
        vk->GetPhysicalDeviceQueueFamilyProperties(physical, &count, properties);
        counters->family_count = count;
    }
    bool first = true;
    for (uint32_t i = 0; counters && i < count; i++) {
        struct gs_counter_family family = {physical, i, properties[i].queueFlags,
                                           .has_statistics = has_statistics};
        if (!has_queues(info, i) || !(family.flags & (VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT)))
            continue;
        if (has_performance) {
            family.enumerate = vk->EnumeratePhysicalDeviceQueueFamilyPerformanceQueryCountersKHR;
            family.count_passes = vk->GetPhysicalDeviceQueueFamilyPerformanceQueryPassesKHR;
        }
        choose_in_family(&counters->families[i], &family, first);
        first = false;
        counters->statistics |= counters->families[i].statistics != 0;
        counters->performance |= counters->families[i].pass_count != 0;
    }
    free(properties);
    device->counters = counters;
}

struct family_counters *counters_of_family(const struct device *device, uint32_t index)
{
    struct device_counters *counters = device->counters;
    if (!counters || index >= counters->family_count)
        return NULL;
    struct family_counters *family = &counters->families[index];
    return family->statistics || family->pass_count ? family : NULL;
}

void counters_start(struct device *device, const VkPhysicalDeviceProperties *properties)
{
    struct device_counters *counters = device->counters;
    if (!counters)
        return;
    if (counters->statistics && idle_pipeline_is_needed(properties) &&
        !idle_pipeline_create(device, &counters->idle)) {
        GS_SAY_ONCE("no pipeline statistics: out of memory");
        counters->statistics = false;
    }
    counters->locked = counters->performance && performance_lock(device);
    device->record.counter_passes = 1;
    for (uint32_t i = 0; i < counters->family_count; i++) {
        if (!counters->statistics)
            counters->families[i].statistics = 0;
        if (!counters->locked)
            performance_free(device, &counters->families[i]);
        device->record.counter_passes =
            GS_MAX(device->record.counter_passes, counters->families[i].pass_count);
    }
    uint64_t pass = gs_settings()->counter_pass;
    if (counters->locked && pass != GS_UNSET && pass >= device->record.counter_passes)
        GS_SAY_ONCE("no performance counters: counter_pass is past the last pass, which is %u",
                    (unsigned)device->record.counter_passes - 1);
}

/* Families may share a counter. */
static void announce(const struct device *device, const struct gs_counter *counter, uint32_t pass,
                     struct gs_id_map *seen)
{
    static const struct gs_text scopes[] = {
        [GS_SCOPE_COMMAND] = GS_TEXT("command"),
        [GS_SCOPE_RENDER_PASS] = GS_TEXT("render_pass"),
        [GS_SCOPE_COMMAND_BUFFER] = GS_TEXT("command_buffer"),
    };
    uint64_t *times = counter ? gs_id_map_at(seen, gs_text_hash(counter->name)) : NULL;
    if (times && !(*times)++)
        gs_post(GS_COUNTER, &(struct gs_counter_record){.device = device->record.device,
                                                        .pass = pass,
                                                        .name = counter->name,
                                                        .unit = counter->unit,
                                                        .scope = &scopes[counter->scope],
                                                        .description = counter->description});
}

void counters_announce(const struct device *device)
{
    struct gs_id_map seen = {0};
    for (uint32_t i = 0; device->counters && i < device->counters->family_count; i++) {
        const struct family_counters *family = &device->counters->families[i];
        for (size_t bit = 0; family->statistics && bit < GS_STATISTIC_COUNT; bit++)
            announce(device, family->by_bit[bit], 0, &seen);
        for (uint32_t pass = 0; pass < family->pass_count; pass++) {
            GS_EACH (counter, &family->passes[pass].counters, const struct gs_counter *)
                announce(device, *counter, pass, &seen);
        }
    }
    gs_id_map_free(&seen);
}

void counters_free(struct device *device)
{
    struct device_counters *counters = device->counters;
    if (!counters)
        return;
    for (uint32_t i = 0; i < counters->family_count; i++) {
        performance_free(device, &counters->families[i]);
        gs_registry_free(&counters->families[i].registry);
    }
    idle_pipeline_destroy(device, &counters->idle);
    if (counters->locked)
        device->vk.ReleaseProfilingLockKHR(device->handle);
    free(counters);
    device->counters = NULL;
}

void counters_begin_buffer(struct command_buffer *buffer, const VkCommandBufferBeginInfo *info)
{
    buffer->program_counts = buffer->secondary && info->pInheritanceInfo->pipelineStatistics;
    buffer->statistics = buffer->performance = (struct open_query){0};
    performance_begin_buffer(buffer);
    VkPipeline idle = buffer->device->counters->idle.handle;
    if (idle && !buffer->secondary && buffer->recording->family->flags & VK_QUEUE_GRAPHICS_BIT)
        buffer->vk->CmdBindPipeline(buffer->handle, VK_PIPELINE_BIND_POINT_GRAPHICS, idle);
}

void counters_begin_command(struct command_buffer *buffer, const struct entry *entry)
{
    if (entry->kind != GS_KIND_DISPATCH && entry->kind != GS_KIND_DRAW)
        return;
    statistics_begin(buffer, entry);
    performance_begin(buffer, GS_SCOPE_COMMAND);
}

void counters_end_command(struct command_buffer *buffer)
{
    performance_end(buffer, GS_SCOPE_COMMAND);
    counters_end_query(buffer, &buffer->statistics);
}

void counters_add_sample(struct recording *recording, struct sample sample)
{
    sample.entry = (uint32_t)GS_ITEM_COUNT(&recording->entries, struct entry) - 1;
    gs_buffer_append(&recording->samples, &sample, sizeof sample);
}

void counters_end_query(const struct command_buffer *buffer, struct open_query *query)
{
    if (query->pool)
        buffer->vk->CmdEndQuery(buffer->handle, query->pool, query->query);
    query->pool = VK_NULL_HANDLE;
}
