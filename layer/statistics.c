#include "layer/statistics.h"

#include <stdlib.h>

#include "core/io.h"
#include "layer/code.h"
#include "layer/counters.h"
#include "layer/stamps.h"

#define STATISTIC(name) VK_QUERY_PIPELINE_STATISTIC_##name##_BIT

/* A statistic is undefined where its stage is absent. */
static VkQueryPipelineStatisticFlags statistics_of_stages(uint64_t stages)
{
    static const struct {
        VkShaderStageFlags stage;
        VkQueryPipelineStatisticFlags statistics;
    } table[] = {
        {VK_SHADER_STAGE_VERTEX_BIT, STATISTIC(INPUT_ASSEMBLY_VERTICES) |
                                         STATISTIC(INPUT_ASSEMBLY_PRIMITIVES) |
                                         STATISTIC(VERTEX_SHADER_INVOCATIONS) |
                                         STATISTIC(CLIPPING_INVOCATIONS) | STATISTIC(CLIPPING_PRIMITIVES)},
        {VK_SHADER_STAGE_TESSELLATION_CONTROL_BIT, STATISTIC(TESSELLATION_CONTROL_SHADER_PATCHES)},
        {VK_SHADER_STAGE_TESSELLATION_EVALUATION_BIT, STATISTIC(TESSELLATION_EVALUATION_SHADER_INVOCATIONS)},
        {VK_SHADER_STAGE_GEOMETRY_BIT,
         STATISTIC(GEOMETRY_SHADER_INVOCATIONS) | STATISTIC(GEOMETRY_SHADER_PRIMITIVES)},
        {VK_SHADER_STAGE_FRAGMENT_BIT, STATISTIC(FRAGMENT_SHADER_INVOCATIONS)},
        {VK_SHADER_STAGE_COMPUTE_BIT, STATISTIC(COMPUTE_SHADER_INVOCATIONS)},
    };
    VkQueryPipelineStatisticFlags statistics = 0;
    for (size_t i = 0; i < GS_COUNT(table); i++)
        statistics |= stages & table[i].stage ? table[i].statistics : 0;
    return statistics;
}

VkQueryPipelineStatisticFlags statistics_of_pool(const struct family *family, enum query_kind kind)
{
    static const VkShaderStageFlags stages[QUERY_KINDS] = {
        [QUERY_DISPATCH] = VK_SHADER_STAGE_COMPUTE_BIT,
        [QUERY_DRAW] = VK_SHADER_STAGE_ALL_GRAPHICS,
        [QUERY_MESH_DRAW] = VK_SHADER_STAGE_FRAGMENT_BIT,
    };
    return family->counters ? family->counters->statistics & statistics_of_stages(stages[kind]) : 0;
}

void statistics_begin(struct command_buffer *buffer, const struct entry *entry)
{
    struct recording *recording = buffer->recording;
    uint64_t stages = entry->code ? entry->code->stages : 0;
    enum query_kind kind = stages & VK_SHADER_STAGE_COMPUTE_BIT  ? QUERY_DISPATCH
                           : stages & VK_SHADER_STAGE_VERTEX_BIT ? QUERY_DRAW
                                                                 : QUERY_MESH_DRAW;
    VkQueryPipelineStatisticFlags reported =
        recording->family->queries[kind].statistics & statistics_of_stages(stages);
    if (!reported)
        return;
    if (buffer->program_counts) {
        GS_SAY_ONCE(
            "some commands lack pipeline statistics: the program's own query may be active around them");
        return;
    }
    /* A span's values are numbered in a row, so only one span of statistics can grow at a time. */
    for (enum query_kind other = QUERY_DISPATCH; other < QUERY_KINDS; other++) {
        if (other != kind)
            recording->lanes[other].open_span = 0;
    }
    const struct span *span = recording_take_queries(recording, kind, buffer->views);
    if (!span)
        return;
    counters_add_sample(recording, (struct sample){0, recording->statistics, kind, reported});
    recording->statistics += buffer->views * span->statistics;
    buffer->statistics =
        (struct open_query){span->range->slab->pool, span->first + span->count - buffer->views};
    buffer->vk->CmdBeginQuery(buffer->handle, buffer->statistics.pool, buffer->statistics.query, 0);
}

/* It is the harmless pools that are noted, so that one that there was no memory for keeps our queries out. */
VkResult hook_CreateQueryPool(VkDevice device, const VkQueryPoolCreateInfo *pCreateInfo,
                              const VkAllocationCallbacks *pAllocator, VkQueryPool *pQueryPool)
{
    struct device *state = device_find(device);
    VkResult result = state->vk.CreateQueryPool(device, pCreateInfo, pAllocator, pQueryPool);
    if (result == VK_SUCCESS && state->counters &&
        pCreateInfo->queryType != VK_QUERY_TYPE_PIPELINE_STATISTICS)
        object_add(state, OBJECTS_HARMLESS_QUERY_POOL, (uint64_t)*pQueryPool,
                   calloc(1, sizeof(struct object)));
    return result;
}

void hook_DestroyQueryPool(VkDevice device, VkQueryPool queryPool, const VkAllocationCallbacks *pAllocator)
{
    struct device *state = device_find(device);
    if (state->counters)
        object_remove(state, OBJECTS_HARMLESS_QUERY_POOL, (uint64_t)queryPool);
    state->vk.DestroyQueryPool(device, queryPool, pAllocator);
}

static const struct device_functions *note_query(VkCommandBuffer handle, VkQueryPool pool, bool active)
{
    struct command_buffer *buffer = command_buffer_find(handle);
    stamps_separate(buffer);
    if (buffer->counts && !object_find(buffer->device, OBJECTS_HARMLESS_QUERY_POOL, (uint64_t)pool))
        buffer->program_counts = active;
    return buffer->vk;
}

void hook_CmdBeginQuery(VkCommandBuffer commandBuffer, VkQueryPool queryPool, uint32_t query,
                        VkQueryControlFlags flags)
{
    note_query(commandBuffer, queryPool, true)->CmdBeginQuery(commandBuffer, queryPool, query, flags);
}

void hook_CmdEndQuery(VkCommandBuffer commandBuffer, VkQueryPool queryPool, uint32_t query)
{
    note_query(commandBuffer, queryPool, false)->CmdEndQuery(commandBuffer, queryPool, query);
}

void hook_CmdBeginQueryIndexedEXT(VkCommandBuffer commandBuffer, VkQueryPool queryPool, uint32_t query,
                                  VkQueryControlFlags flags, uint32_t index)
{
    note_query(commandBuffer, queryPool, true)
        ->CmdBeginQueryIndexedEXT(commandBuffer, queryPool, query, flags, index);
}

void hook_CmdEndQueryIndexedEXT(VkCommandBuffer commandBuffer, VkQueryPool queryPool, uint32_t query,
                                uint32_t index)
{
    note_query(commandBuffer, queryPool, false)
        ->CmdEndQueryIndexedEXT(commandBuffer, queryPool, query, index);
}
