#include "samples/support/vk.h"

static VkDescriptorSetLayout create_set_layout(const struct sample_vk *vk, uint32_t count)
{
    VkDescriptorSetLayoutBinding slots[SAMPLE_MAX_BINDINGS];
    if (count > SAMPLE_MAX_BINDINGS)
        sample_fail("too many buffers");
    for (uint32_t i = 0; i < count; i++)
        slots[i] = (VkDescriptorSetLayoutBinding){i, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1,
                                                  VK_SHADER_STAGE_ALL, NULL};
    VkDescriptorSetLayoutCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
        .bindingCount = count,
        .pBindings = slots,
    };
    VkDescriptorSetLayout layout;
    SAMPLE_CHECK(vkCreateDescriptorSetLayout(vk->device, &info, NULL, &layout));
    return layout;
}

static void create_set(const struct sample_vk *vk, struct sample_bindings *bindings)
{
    VkDescriptorPoolCreateInfo pool = {
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
        .maxSets = 1,
        .poolSizeCount = 1,
        .pPoolSizes = &(VkDescriptorPoolSize){VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, SAMPLE_MAX_BINDINGS},
    };
    SAMPLE_CHECK(vkCreateDescriptorPool(vk->device, &pool, NULL, &bindings->pool));
    VkDescriptorSetAllocateInfo set = {
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
        .descriptorPool = bindings->pool,
        .descriptorSetCount = 1,
        .pSetLayouts = &bindings->set_layout,
    };
    SAMPLE_CHECK(vkAllocateDescriptorSets(vk->device, &set, &bindings->set));
}

struct sample_bindings sample_bindings_create(const struct sample_vk *vk, const struct sample_buffer *buffers,
                                              uint32_t count)
{
    struct sample_bindings bindings = {.set_layout = create_set_layout(vk, count)};
    create_set(vk, &bindings);
    for (uint32_t i = 0; i < count; i++) {
        VkWriteDescriptorSet write = {
            .sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
            .dstSet = bindings.set,
            .dstBinding = i,
            .descriptorCount = 1,
            .descriptorType = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
            .pBufferInfo = &(VkDescriptorBufferInfo){buffers[i].handle, 0, VK_WHOLE_SIZE},
        };
        vkUpdateDescriptorSets(vk->device, 1, &write, 0, NULL);
    }

    VkPipelineLayoutCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
        .setLayoutCount = 1,
        .pSetLayouts = &bindings.set_layout,
        .pushConstantRangeCount = 1,
        .pPushConstantRanges = &(VkPushConstantRange){VK_SHADER_STAGE_ALL, 0, SAMPLE_PUSH_CONSTANT_BYTES},
    };
    SAMPLE_CHECK(vkCreatePipelineLayout(vk->device, &info, NULL, &bindings.layout));
    return bindings;
}

void sample_bindings_bind(const struct sample_bindings *bindings, VkCommandBuffer commands,
                          VkPipelineBindPoint point)
{
    vkCmdBindDescriptorSets(commands, point, bindings->layout, 0, 1, &bindings->set, 0, NULL);
}

void sample_bindings_destroy(const struct sample_vk *vk, struct sample_bindings *bindings)
{
    vkDestroyPipelineLayout(vk->device, bindings->layout, NULL);
    vkDestroyDescriptorPool(vk->device, bindings->pool, NULL);
    vkDestroyDescriptorSetLayout(vk->device, bindings->set_layout, NULL);
    *bindings = (struct sample_bindings){0};
}

VkShaderModule sample_vk_shader(const struct sample_vk *vk, struct sample_spirv code)
{
    VkShaderModuleCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
        .codeSize = code.bytes,
        .pCode = code.words,
    };
    VkShaderModule module;
    SAMPLE_CHECK(vkCreateShaderModule(vk->device, &info, NULL, &module));
    return module;
}

static VkPipelineShaderStageCreateInfo create_stage(const struct sample_vk *vk, VkShaderStageFlagBits stage,
                                                    struct sample_spirv code)
{
    return (VkPipelineShaderStageCreateInfo){
        .sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
        .stage = stage,
        .module = sample_vk_shader(vk, code),
        .pName = "main",
    };
}

VkPipeline sample_vk_compute_pipeline(const struct sample_vk *vk, VkPipelineLayout layout, const char *name,
                                      struct sample_spirv code)
{
    VkComputePipelineCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
        .stage = create_stage(vk, VK_SHADER_STAGE_COMPUTE_BIT, code),
        .layout = layout,
    };
    VkPipeline pipeline;
    SAMPLE_CHECK(vkCreateComputePipelines(vk->device, VK_NULL_HANDLE, 1, &info, NULL, &pipeline));
    vkDestroyShaderModule(vk->device, info.stage.module, NULL);
    sample_vk_name(vk, VK_OBJECT_TYPE_PIPELINE, (uint64_t)pipeline, name);
    return pipeline;
}

static const VkPipelineVertexInputStateCreateInfo no_vertex_input = {
    .sType = VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO,
};
static const VkPipelineInputAssemblyStateCreateInfo triangle_strips = {
    .sType = VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
    .topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_STRIP,
};
static const VkPipelineRasterizationStateCreateInfo filled = {
    .sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO,
    .lineWidth = 1.0f,
};
static const VkPipelineMultisampleStateCreateInfo one_sample = {
    .sType = VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
    .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT,
};
static const VkPipelineDepthStencilStateCreateInfo no_depth = {
    .sType = VK_STRUCTURE_TYPE_PIPELINE_DEPTH_STENCIL_STATE_CREATE_INFO,
};
static const VkPipelineColorBlendStateCreateInfo opaque = {
    .sType = VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO,
    .attachmentCount = 1,
    .pAttachments = &(const VkPipelineColorBlendAttachmentState){.colorWriteMask = 0xf},
};

VkPipeline sample_vk_graphics_pipeline_from(const struct sample_vk *vk,
                                            const struct sample_graphics_options *options,
                                            VkPipelineCreateFlags flags, const void *chain,
                                            const VkPipelineShaderStageCreateInfo *stages, uint32_t count)
{
    VkPipelineViewportStateCreateInfo viewport = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO,
        .viewportCount = 1,
        .pViewports = &(VkViewport){0, 0, (float)options->size, (float)options->size, 0, 1},
        .scissorCount = 1,
        .pScissors = &(VkRect2D){.extent = {options->size, options->size}},
    };
    VkPipelineRenderingCreateInfo rendering = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO,
        .pNext = chain,
        .viewMask = options->view_mask,
        .colorAttachmentCount = 1,
        .pColorAttachmentFormats = &(VkFormat){SAMPLE_COLOR_FORMAT},
    };
    VkGraphicsPipelineCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
        .pNext = options->render_pass ? chain : &rendering,
        .flags = flags,
        .stageCount = count,
        .pStages = stages,
        .pVertexInputState = &no_vertex_input,
        .pInputAssemblyState = &triangle_strips,
        .pViewportState = &viewport,
        .pRasterizationState = &filled,
        .pMultisampleState = &one_sample,
        .pDepthStencilState = &no_depth,
        .pColorBlendState = &opaque,
        .layout = options->layout,
        .renderPass = options->render_pass,
        .subpass = options->subpass,
    };
    VkPipeline pipeline;
    SAMPLE_CHECK(vkCreateGraphicsPipelines(vk->device, VK_NULL_HANDLE, 1, &info, NULL, &pipeline));
    sample_vk_name(vk, VK_OBJECT_TYPE_PIPELINE, (uint64_t)pipeline, options->name);
    return pipeline;
}

VkPipeline sample_vk_graphics_pipeline(const struct sample_vk *vk,
                                       const struct sample_graphics_options *options)
{
    VkPipelineShaderStageCreateInfo stages[] = {
        create_stage(vk, VK_SHADER_STAGE_VERTEX_BIT, options->vertex),
        create_stage(vk, VK_SHADER_STAGE_FRAGMENT_BIT, options->fragment),
    };
    VkPipeline pipeline =
        sample_vk_graphics_pipeline_from(vk, options, 0, NULL, stages, SAMPLE_COUNT(stages));
    for (uint32_t i = 0; i < SAMPLE_COUNT(stages); i++)
        vkDestroyShaderModule(vk->device, stages[i].module, NULL);
    return pipeline;
}
