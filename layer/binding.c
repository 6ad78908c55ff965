/* Which pipeline or shader objects a command buffer has bound. */
#include "layer/pipelines.h"

#define COMPUTE_STAGE 5
#define MAX_COMBINATIONS 4096

enum bind_point bind_point_of(VkPipelineBindPoint bind_point)
{
    switch (bind_point) {
    case VK_PIPELINE_BIND_POINT_GRAPHICS:
        return BIND_GRAPHICS;
    case VK_PIPELINE_BIND_POINT_COMPUTE:
        return BIND_COMPUTE;
    case VK_PIPELINE_BIND_POINT_RAY_TRACING_KHR:
        return BIND_RAY_TRACING;
    default:
        return BIND_NONE;
    }
}

VkShaderStageFlags stages_of(enum bind_point bind_point)
{
    static const VkShaderStageFlags stages[BIND_NONE + 1] = {
        [BIND_GRAPHICS] =
            VK_SHADER_STAGE_ALL_GRAPHICS | VK_SHADER_STAGE_TASK_BIT_EXT | VK_SHADER_STAGE_MESH_BIT_EXT,
        [BIND_COMPUTE] = VK_SHADER_STAGE_COMPUTE_BIT,
        [BIND_RAY_TRACING] = VK_SHADER_STAGE_RAYGEN_BIT_KHR | VK_SHADER_STAGE_ANY_HIT_BIT_KHR |
                             VK_SHADER_STAGE_CLOSEST_HIT_BIT_KHR | VK_SHADER_STAGE_MISS_BIT_KHR |
                             VK_SHADER_STAGE_INTERSECTION_BIT_KHR | VK_SHADER_STAGE_CALLABLE_BIT_KHR,
    };
    return stages[bind_point];
}

void hook_CmdBindPipeline(VkCommandBuffer commandBuffer, VkPipelineBindPoint pipelineBindPoint,
                          VkPipeline pipeline)
{
    struct command_buffer *buffer = command_buffer_find(commandBuffer);
    enum bind_point bind_point = bind_point_of(pipelineBindPoint);
    if (buffer->recording && bind_point != BIND_NONE) {
        buffer->bound[bind_point] = object_find(buffer->device, OBJECTS_PIPELINE, (uint64_t)pipeline);
        buffer->has_shaders &= bind_point != BIND_GRAPHICS;
    }
    buffer->vk->CmdBindPipeline(commandBuffer, pipelineBindPoint, pipeline);
}

static void bind_shader(struct command_buffer *buffer, unsigned stage, const struct pipeline *shader)
{
    if (stage == COMPUTE_STAGE) {
        buffer->bound[BIND_COMPUTE] = shader;
    } else if (stage < SHADER_STAGES) {
        if (!buffer->has_shaders)
            memset(buffer->shaders, 0, sizeof buffer->shaders);
        buffer->has_shaders = true;
        buffer->bound[BIND_GRAPHICS] = NULL;
        buffer->shaders[stage] = shader;
    }
}

void hook_CmdBindShadersEXT(VkCommandBuffer commandBuffer, uint32_t stageCount,
                            const VkShaderStageFlagBits *pStages, const VkShaderEXT *pShaders)
{
    struct command_buffer *buffer = command_buffer_find(commandBuffer);
    for (uint32_t i = 0; buffer->recording && i < stageCount; i++)
        bind_shader(buffer, (unsigned)__builtin_ctz(pStages[i] | 1u << SHADER_STAGES),
                    pShaders ? object_find(buffer->device, OBJECTS_SHADER, (uint64_t)pShaders[i]) : NULL);
    buffer->vk->CmdBindShadersEXT(commandBuffer, stageCount, pStages, pShaders);
}

/* Interning takes a global lock, so each command buffer remembers the combinations that it has seen. */
const struct code *pipelines_combine_shaders(struct command_buffer *buffer)
{
    const struct code *parts[SHADER_STAGES];
    for (int stage = 0; stage < SHADER_STAGES; stage++)
        parts[stage] = buffer->shaders[stage] ? buffer->shaders[stage]->code : NULL;
    if (buffer->combinations.count >= MAX_COMBINATIONS)
        gs_id_map_clear(&buffer->combinations);
    uint64_t *known = gs_id_map_at(&buffer->combinations, gs_hash(parts, sizeof parts));
    if (known && !*known) {
        struct code code = {0};
        for (int stage = 0; stage < SHADER_STAGES; stage++) {
            if (parts[stage])
                code_add(&code, parts[stage]);
        }
        *known = (uintptr_t)code_intern(&code);
    }
    return known ? (const struct code *)(uintptr_t)*known : NULL;
}
