/* The steps that draw. Pipelines take the last vertex and the last fragment module. */
#include "tests/names/steps.h"

static VkPipelineShaderStageCreateInfo stage_of(const struct script *script, VkShaderStageFlagBits stage)
{
    return (VkPipelineShaderStageCreateInfo){
        .sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
        .stage = stage,
        .module = (VkShaderModule)script_last(script, VK_OBJECT_TYPE_SHADER_MODULE, stage),
        .pName = "main",
    };
}

static void create(struct script *script, VkPipelineCreateFlags flags, const void *chain,
                   const VkPipelineShaderStageCreateInfo *stages, uint32_t count)
{
    struct sample_graphics_options options = {.layout = script->bindings.layout, .size = IMAGE_SIZE};
    VkPipeline pipeline =
        sample_vk_graphics_pipeline_from(&script->vk, &options, flags, chain, stages, count);
    script_made(script, VK_OBJECT_TYPE_PIPELINE, (uint64_t)pipeline,
                flags ? VK_SHADER_STAGE_ALL : VK_SHADER_STAGE_ALL_GRAPHICS);
}

void step_graphics(struct script *script, const char *text)
{
    (void)text;
    VkPipelineShaderStageCreateInfo stages[] = {stage_of(script, VK_SHADER_STAGE_VERTEX_BIT),
                                                stage_of(script, VK_SHADER_STAGE_FRAGMENT_BIT)};
    create(script, 0, NULL, stages, SAMPLE_COUNT(stages));
}

/* "vertex", "fragment", or with no text the two parts that have no shader. */
void step_library(struct script *script, const char *text)
{
    VkGraphicsPipelineLibraryCreateInfoEXT parts = {
        .sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_LIBRARY_CREATE_INFO_EXT,
        .flags = VK_GRAPHICS_PIPELINE_LIBRARY_VERTEX_INPUT_INTERFACE_BIT_EXT |
                 VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_OUTPUT_INTERFACE_BIT_EXT,
    };
    VkPipelineShaderStageCreateInfo stage = {0};
    if (*text) {
        stage = stage_of(script, script_stage(text));
        parts.flags = stage.stage == VK_SHADER_STAGE_VERTEX_BIT
                          ? VK_GRAPHICS_PIPELINE_LIBRARY_PRE_RASTERIZATION_SHADERS_BIT_EXT
                          : VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_SHADER_BIT_EXT;
    }
    create(script, VK_PIPELINE_CREATE_LIBRARY_BIT_KHR, &parts, *text ? &stage : NULL, *text != 0);
}

/* Links the last three libraries. */
void step_link(struct script *script, const char *text)
{
    (void)text;
    VkPipeline libraries[3];
    uint32_t count = 0;
    for (uint32_t i = script->made_count; i-- && count < SAMPLE_COUNT(libraries);) {
        if (script->made[i].stage == VK_SHADER_STAGE_ALL)
            libraries[count++] = (VkPipeline)script->made[i].handle;
    }
    create(script, 0,
           &(VkPipelineLibraryCreateInfoKHR){VK_STRUCTURE_TYPE_PIPELINE_LIBRARY_CREATE_INFO_KHR, NULL, count,
                                             libraries},
           NULL, 0);
}

static void draw(struct script *script)
{
    sample_image_begin_rendering(&script->image, script->commands);
    vkCmdDraw(script->commands, 3, 1, 0, 0);
    vkCmdEndRendering(script->commands);
    sample_vk_barrier(script->commands);
}

void step_draw(struct script *script, const char *text)
{
    (void)text;
    vkCmdBindPipeline(script->commands, VK_PIPELINE_BIND_POINT_GRAPHICS,
                      (VkPipeline)script_last(script, VK_OBJECT_TYPE_PIPELINE, VK_SHADER_STAGE_ALL_GRAPHICS));
    draw(script);
}

/* With rasterization off, since all state is dynamic and most of it then goes unused. */
void step_draw_objects(struct script *script, const char *text)
{
    (void)text;
    VkCommandBuffer commands = script->commands;
    vkCmdSetRasterizerDiscardEnable(commands, VK_TRUE);
    vkCmdSetPrimitiveTopology(commands, VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST);
    vkCmdSetPrimitiveRestartEnable(commands, VK_FALSE);
    vkCmdSetViewportWithCount(commands, 1, &(VkViewport){0, 0, IMAGE_SIZE, IMAGE_SIZE, 0, 1});
    vkCmdSetScissorWithCount(commands, 1, &(VkRect2D){.extent = {IMAGE_SIZE, IMAGE_SIZE}});
    DEVICE_FUNCTION(script, vkCmdSetVertexInputEXT)(commands, 0, NULL, 0, NULL);
    draw(script);
}
