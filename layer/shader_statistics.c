#include "layer/shader_statistics.h"

#include <stdio.h>
#include <stdlib.h>

#include "layer/counters.h"

/* Interned by its bytes, so it has no padding. */
struct shader_statistic {
    const struct gs_text *name;
    struct gs_value value;
};

/* Compute and graphics create infos start alike. */
static bool can_capture(const VkComputePipelineCreateInfo *info)
{
    /* Capturing may miss the driver's cache, and so fail a creation that must not compile. Flags in the chain
     * replace the ones that we would set. */
    return !(info->flags & (VK_PIPELINE_CREATE_FAIL_ON_PIPELINE_COMPILE_REQUIRED_BIT |
                            VK_PIPELINE_CREATE_LIBRARY_BIT_KHR)) &&
           !chain_find(info->pNext, LAYER_STRUCTURE_TYPE_PIPELINE_CREATE_FLAGS_2);
}

static bool are_on(const struct device *device)
{
    return device->counters && device->counters->shader_statistics;
}

const void *shader_statistics_request(const struct device *device, const void *infos, uint32_t count,
                                      size_t size, struct scratch *scratch)
{
    char *copies = are_on(device) ? scratch_copy(scratch, infos, count * size, count * size) : NULL;
    for (uint32_t i = 0; copies && i < count; i++) {
        VkComputePipelineCreateInfo *info = (void *)(copies + i * size);
        if (can_capture(info))
            info->flags |= VK_PIPELINE_CREATE_CAPTURE_STATISTICS_BIT_KHR;
    }
    return copies ? copies : infos;
}

static struct gs_value value_of(const VkPipelineExecutableStatisticKHR *statistic)
{
    struct gs_value value = {GS_VALUE_UNSIGNED, GS_TOTAL_MEAN_OVER_TIME, .as_unsigned = statistic->value.u64};
    if (statistic->format == VK_PIPELINE_EXECUTABLE_STATISTIC_FORMAT_BOOL32_KHR)
        value.as_unsigned = statistic->value.b32 != VK_FALSE;
    else if (statistic->format == VK_PIPELINE_EXECUTABLE_STATISTIC_FORMAT_INT64_KHR)
        value.type = GS_VALUE_SIGNED;
    else if (statistic->format == VK_PIPELINE_EXECUTABLE_STATISTIC_FORMAT_FLOAT64_KHR)
        value.type = GS_VALUE_DOUBLE;
    return value;
}

/* `executable` is empty if the pipeline has only one. Of namesakes, the largest is kept. */
static void keep(struct gs_buffer *kept, const char *executable,
                 const VkPipelineExecutableStatisticKHR *statistic)
{
    char name[sizeof "shader.." + 2 * sizeof statistic->name];
    snprintf(name, sizeof name, "shader.%s%s%s", executable, *executable ? "." : "", statistic->name);
    struct shader_statistic item = {gs_intern_name(name), value_of(statistic)};
    GS_EACH (other, kept, struct shader_statistic) {
        if (other->name != item.name)
            continue;
        if (gs_value_to_double(item.value) > gs_value_to_double(other->value))
            *other = item;
        return;
    }
    if (item.name)
        gs_buffer_append(kept, &item, sizeof item);
}

static void read_executable(const struct device *device, VkPipeline pipeline, uint32_t index,
                            const char *executable, struct gs_buffer *kept)
{
    VkPipelineExecutableInfoKHR info = {VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_INFO_KHR, NULL, pipeline,
                                        index};
    uint32_t count = 0;
    if (device->vk.GetPipelineExecutableStatisticsKHR(device->handle, &info, &count, NULL) < 0 || !count)
        return;
    VkPipelineExecutableStatisticKHR *statistics = calloc(count, sizeof *statistics);
    for (uint32_t i = 0; statistics && i < count; i++)
        statistics[i].sType = VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_STATISTIC_KHR;
    if (statistics &&
        device->vk.GetPipelineExecutableStatisticsKHR(device->handle, &info, &count, statistics) >= 0) {
        for (uint32_t i = 0; i < count; i++)
            keep(kept, executable, &statistics[i]);
    }
    free(statistics);
}

const struct gs_text *shader_statistics_read(const struct device *device, VkPipeline pipeline,
                                             const void *info)
{
    const VkComputePipelineCreateInfo *head = info;
    VkPipelineInfoKHR which = {VK_STRUCTURE_TYPE_PIPELINE_INFO_KHR, NULL, pipeline};
    uint32_t count = 0;
    if (!are_on(device) || !head || !can_capture(head) ||
        !(head->flags & VK_PIPELINE_CREATE_CAPTURE_STATISTICS_BIT_KHR) ||
        device->vk.GetPipelineExecutablePropertiesKHR(device->handle, &which, &count, NULL) < 0)
        return NULL;
    struct gs_buffer kept = {0};
    VkPipelineExecutablePropertiesKHR *executables = count ? calloc(count, sizeof *executables) : NULL;
    for (uint32_t i = 0; executables && i < count; i++)
        executables[i].sType = VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_PROPERTIES_KHR;
    if (executables &&
        device->vk.GetPipelineExecutablePropertiesKHR(device->handle, &which, &count, executables) >= 0) {
        for (uint32_t i = 0; i < count; i++)
            read_executable(device, pipeline, i, count > 1 ? executables[i].name : "", &kept);
    }
    free(executables);
    const struct gs_text *interned = kept.length ? gs_intern(kept.bytes, kept.length) : NULL;
    gs_buffer_free(&kept);
    return interned;
}

void shader_statistics_add(struct gs_counter_values *values, const struct code *code)
{
    const struct gs_text *all = code->shader_statistics;
    struct shader_statistic item;
    for (size_t at = 0; all && at < all->length; at += sizeof item) {
        memcpy(&item, all->bytes + at, sizeof item);
        gs_counter_values_add(values, item.name, item.value);
    }
}
