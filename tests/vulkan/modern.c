/* Action commands that only some drivers have: meshes, rays, generated commands and indirect copies. */
#include "tests/vulkan/scenario.h"

#include "count.rgen.h"
#include "cover.mesh.h"

#define CALL(function) FIXTURE_LOAD(&f, function)

static struct fixture f;

static VkCommandBuffer start(const char *const *extensions, void *features)
{
    fixture_init(&f, &(struct sample_vk_options){.device_extensions = extensions, .features = features});
    return sample_vk_begin(&f.vk, 0);
}

static VkPipelineShaderStageCreateInfo create_stage(VkShaderStageFlagBits stage, struct sample_spirv code)
{
    VkShaderModule module = sample_vk_shader(&f.vk, code);
    FIXTURE_OWN(&f, SHADER_MODULE, module);
    return (VkPipelineShaderStageCreateInfo){
        VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO, NULL, 0, stage, module, "main", NULL};
}

static void bind_as_first(VkCommandBuffer commands, VkPipelineBindPoint point, VkPipeline pipeline)
{
    FIXTURE_OWN(&f, PIPELINE, pipeline);
    sample_vk_name(&f.vk, VK_OBJECT_TYPE_PIPELINE, (uint64_t)pipeline, "first");
    fixture_bind(&f, commands, point, pipeline, KERNEL_FIRST);
}

static VkPipeline create_mesh_pipeline(void)
{
    VkPipelineShaderStageCreateInfo stages[] = {
        create_stage(VK_SHADER_STAGE_MESH_BIT_EXT, SAMPLE_SPIRV(cover_mesh)),
        create_stage(VK_SHADER_STAGE_FRAGMENT_BIT, fixture_fragment_shader())};
    static const VkDynamicState states[] = {VK_DYNAMIC_STATE_VIEWPORT_WITH_COUNT,
                                            VK_DYNAMIC_STATE_SCISSOR_WITH_COUNT};
    VkGraphicsPipelineCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
        .pNext =
            &(VkPipelineRenderingCreateInfo){.sType = VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO,
                                             .colorAttachmentCount = 1,
                                             .pColorAttachmentFormats = &(VkFormat){SAMPLE_COLOR_FORMAT}},
        .stageCount = 2,
        .pStages = stages,
        .pViewportState =
            &(VkPipelineViewportStateCreateInfo){.sType =
                                                     VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO},
        .pRasterizationState =
            &(VkPipelineRasterizationStateCreateInfo){
                .sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO, .lineWidth = 1},
        .pMultisampleState =
            &(VkPipelineMultisampleStateCreateInfo){
                .sType = VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
                .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT},
        .pColorBlendState =
            &(VkPipelineColorBlendStateCreateInfo){
                .sType = VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO,
                .attachmentCount = 1,
                .pAttachments = &(VkPipelineColorBlendAttachmentState){.colorWriteMask = 0xf}},
        .pDynamicState =
            &(VkPipelineDynamicStateCreateInfo){VK_STRUCTURE_TYPE_PIPELINE_DYNAMIC_STATE_CREATE_INFO, NULL, 0,
                                                2, states},
        .layout = f.bindings.layout,
    };
    VkPipeline pipeline;
    SAMPLE_CHECK(vkCreateGraphicsPipelines(f.vk.device, VK_NULL_HANDLE, 1, &info, NULL, &pipeline));
    return pipeline;
}

static void meshes(const char *argument)
{
    (void)argument;
    VkPhysicalDeviceMeshShaderFeaturesEXT features = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MESH_SHADER_FEATURES_EXT};
    VkCommandBuffer commands = start((const char *[]){VK_EXT_MESH_SHADER_EXTENSION_NAME, NULL}, &features);
    fixture_init_target(&f);
    VkBuffer sizes = fixture_buffer(&f, 0, (uint32_t[]){4, 1, 1}, 12).handle;
    fixture_begin_rendering(&f, commands, 0, 0);
    bind_as_first(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, create_mesh_pipeline());
    vkCmdSetViewportWithCount(commands, 1, &(VkViewport){0, 0, FIXTURE_SIZE, FIXTURE_SIZE, 0, 1});
    vkCmdSetScissorWithCount(commands, 1, &(VkRect2D){.extent = {FIXTURE_SIZE, FIXTURE_SIZE}});
    CALL(vkCmdDrawMeshTasksEXT)(commands, 3, 2, 1);
    CALL(vkCmdDrawMeshTasksIndirectEXT)(commands, sizes, 0, 1, 12);
    CALL(vkCmdDrawMeshTasksIndirectCountEXT)(commands, sizes, 0, sizes, 4, 1, 12);
    vkCmdEndRendering(commands);
    sample_vk_submit(&f.vk, fixture_end(commands));
    fixture_finish(&f);
}

static VkCommandBuffer start_rays(void)
{
    static const char *const extensions[] = {VK_KHR_RAY_TRACING_PIPELINE_EXTENSION_NAME,
                                             VK_KHR_ACCELERATION_STRUCTURE_EXTENSION_NAME,
                                             VK_KHR_DEFERRED_HOST_OPERATIONS_EXTENSION_NAME,
                                             VK_KHR_RAY_TRACING_MAINTENANCE_1_EXTENSION_NAME, NULL};
    static VkPhysicalDeviceRayTracingMaintenance1FeaturesKHR maintenance = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_RAY_TRACING_MAINTENANCE_1_FEATURES_KHR};
    static VkPhysicalDeviceAccelerationStructureFeaturesKHR structures = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ACCELERATION_STRUCTURE_FEATURES_KHR,
        .pNext = &maintenance};
    static VkPhysicalDeviceRayTracingPipelineFeaturesKHR pipelines = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_RAY_TRACING_PIPELINE_FEATURES_KHR, .pNext = &structures};
    return start(extensions, &pipelines);
}

/* Room for `bytes` at an address that is aligned enough for anything. */
static struct fixture_buffer aligned_buffer(VkBufferUsageFlags usage, VkDeviceSize bytes)
{
    struct fixture_buffer buffer = fixture_buffer(&f, usage, NULL, bytes + 256);
    buffer.data = (char *)buffer.data + (-buffer.address & 255);
    buffer.address += -buffer.address & 255;
    return buffer;
}

static VkPipeline create_ray_pipeline(void)
{
    VkPipelineShaderStageCreateInfo stage =
        create_stage(VK_SHADER_STAGE_RAYGEN_BIT_KHR, SAMPLE_SPIRV(count_rgen));
    VkRayTracingShaderGroupCreateInfoKHR group = {
        .sType = VK_STRUCTURE_TYPE_RAY_TRACING_SHADER_GROUP_CREATE_INFO_KHR,
        .closestHitShader = VK_SHADER_UNUSED_KHR,
        .anyHitShader = VK_SHADER_UNUSED_KHR,
        .intersectionShader = VK_SHADER_UNUSED_KHR};
    VkRayTracingPipelineCreateInfoKHR info = {
        .sType = VK_STRUCTURE_TYPE_RAY_TRACING_PIPELINE_CREATE_INFO_KHR,
        .stageCount = 1,
        .pStages = &stage,
        .groupCount = 1,
        .pGroups = &group,
        .layout = f.bindings.layout,
    };
    VkPipeline pipeline;
    SAMPLE_CHECK(CALL(vkCreateRayTracingPipelinesKHR)(f.vk.device, VK_NULL_HANDLE, VK_NULL_HANDLE, 1, &info,
                                                      NULL, &pipeline));
    return pipeline;
}

static void rays(const char *argument)
{
    (void)argument;
    enum {
        HANDLE_BYTES = 32
    };
    VkCommandBuffer commands = start_rays();
    VkPipeline pipeline = create_ray_pipeline();
    struct fixture_buffer table = aligned_buffer(VK_BUFFER_USAGE_SHADER_BINDING_TABLE_BIT_KHR, HANDLE_BYTES);
    SAMPLE_CHECK(
        CALL(vkGetRayTracingShaderGroupHandlesKHR)(f.vk.device, pipeline, 0, 1, HANDLE_BYTES, table.data));
    VkStridedDeviceAddressRegionKHR generator = {table.address, HANDLE_BYTES, HANDLE_BYTES}, none = {0};
    VkTraceRaysIndirectCommand2KHR whole = {.raygenShaderRecordAddress = table.address,
                                            .raygenShaderRecordSize = HANDLE_BYTES,
                                            .width = 5,
                                            .height = 1,
                                            .depth = 1};
    VkDeviceAddress indirect = fixture_buffer(&f, 0, &whole, sizeof whole).address;
    bind_as_first(commands, VK_PIPELINE_BIND_POINT_RAY_TRACING_KHR, pipeline);
    CALL(vkCmdTraceRaysKHR)(commands, &generator, &none, &none, &none, 4, 3, 2);
    CALL(vkCmdTraceRaysIndirectKHR)
    (commands, &generator, &none, &none, &none, indirect + offsetof(VkTraceRaysIndirectCommand2KHR, width));
    CALL(vkCmdTraceRaysIndirect2KHR)(commands, indirect);
    sample_vk_submit(&f.vk, fixture_end(commands));
    fixture_finish(&f);
}

static VkAccelerationStructureKHR create_structure(VkDeviceSize bytes)
{
    VkAccelerationStructureCreateInfoKHR info = {
        .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_CREATE_INFO_KHR,
        .buffer =
            fixture_buffer(&f, VK_BUFFER_USAGE_ACCELERATION_STRUCTURE_STORAGE_BIT_KHR, NULL, bytes).handle,
        .size = bytes,
        .type = VK_ACCELERATION_STRUCTURE_TYPE_BOTTOM_LEVEL_KHR,
    };
    VkAccelerationStructureKHR structure;
    SAMPLE_CHECK(CALL(vkCreateAccelerationStructureKHR)(f.vk.device, &info, NULL, &structure));
    return structure;
}

static VkAccelerationStructureKHR build_structure(VkCommandBuffer commands, VkDeviceSize *bytes)
{
    VkAabbPositionsKHR box = {0, 0, 0, 1, 1, 1};
    VkAccelerationStructureGeometryKHR geometry = {
        .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_KHR,
        .geometryType = VK_GEOMETRY_TYPE_AABBS_KHR,
        .geometry.aabbs = {.sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_AABBS_DATA_KHR,
                           .stride = sizeof box},
    };
    geometry.geometry.aabbs.data.deviceAddress =
        fixture_buffer(&f, VK_BUFFER_USAGE_ACCELERATION_STRUCTURE_BUILD_INPUT_READ_ONLY_BIT_KHR, &box,
                       sizeof box)
            .address;
    VkAccelerationStructureBuildGeometryInfoKHR build = {
        .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_BUILD_GEOMETRY_INFO_KHR,
        .type = VK_ACCELERATION_STRUCTURE_TYPE_BOTTOM_LEVEL_KHR,
        .geometryCount = 1,
        .pGeometries = &geometry,
    };
    VkAccelerationStructureBuildSizesInfoKHR sizes = {
        .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_BUILD_SIZES_INFO_KHR};
    CALL(vkGetAccelerationStructureBuildSizesKHR)
    (f.vk.device, VK_ACCELERATION_STRUCTURE_BUILD_TYPE_DEVICE_KHR, &build, &(uint32_t){1}, &sizes);
    *bytes = sizes.accelerationStructureSize;
    build.dstAccelerationStructure = create_structure(*bytes);
    build.scratchData.deviceAddress =
        aligned_buffer(VK_BUFFER_USAGE_STORAGE_BUFFER_BIT, sizes.buildScratchSize).address;
    const VkAccelerationStructureBuildRangeInfoKHR range = {.primitiveCount = 1}, *ranges = &range;
    CALL(vkCmdBuildAccelerationStructuresKHR)(commands, 1, &build, &ranges);
    return build.dstAccelerationStructure;
}

/* Built, cloned, serialized and restored, between two dispatches. */
static void structures(const char *argument)
{
    (void)argument;
    VkCommandBuffer commands = start_rays();
    VkDeviceSize bytes;
    fixture_dispatch(&f, commands, KERNEL_FIRST, 1);
    VkAccelerationStructureKHR built = build_structure(commands, &bytes), clone = create_structure(bytes);
    VkDeviceAddress saved =
        aligned_buffer(VK_BUFFER_USAGE_ACCELERATION_STRUCTURE_BUILD_INPUT_READ_ONLY_BIT_KHR, 2 * bytes + 4096)
            .address;
    sample_vk_barrier(commands);
    CALL(vkCmdCopyAccelerationStructureKHR)
    (commands,
     &(VkCopyAccelerationStructureInfoKHR){VK_STRUCTURE_TYPE_COPY_ACCELERATION_STRUCTURE_INFO_KHR, NULL,
                                           built, clone, VK_COPY_ACCELERATION_STRUCTURE_MODE_CLONE_KHR});
    sample_vk_barrier(commands);
    CALL(vkCmdCopyAccelerationStructureToMemoryKHR)
    (commands, &(VkCopyAccelerationStructureToMemoryInfoKHR){
                   VK_STRUCTURE_TYPE_COPY_ACCELERATION_STRUCTURE_TO_MEMORY_INFO_KHR,
                   NULL,
                   built,
                   {saved},
                   VK_COPY_ACCELERATION_STRUCTURE_MODE_SERIALIZE_KHR});
    sample_vk_barrier(commands);
    CALL(vkCmdCopyMemoryToAccelerationStructureKHR)
    (commands, &(VkCopyMemoryToAccelerationStructureInfoKHR){
                   VK_STRUCTURE_TYPE_COPY_MEMORY_TO_ACCELERATION_STRUCTURE_INFO_KHR,
                   NULL,
                   {saved},
                   clone,
                   VK_COPY_ACCELERATION_STRUCTURE_MODE_DESERIALIZE_KHR});
    vkCmdDispatch(commands, 1, 1, 1);
    sample_vk_submit(&f.vk, fixture_end(commands));
    CALL(vkDestroyAccelerationStructureKHR)(f.vk.device, built, NULL);
    CALL(vkDestroyAccelerationStructureKHR)(f.vk.device, clone, NULL);
    fixture_finish(&f);
}

#ifdef VK_EXT_device_generated_commands
static VkIndirectCommandsLayoutEXT create_dispatch_layout(void)
{
    VkIndirectCommandsLayoutTokenEXT token = {.sType = VK_STRUCTURE_TYPE_INDIRECT_COMMANDS_LAYOUT_TOKEN_EXT,
                                              .type = VK_INDIRECT_COMMANDS_TOKEN_TYPE_DISPATCH_EXT};
    VkIndirectCommandsLayoutCreateInfoEXT info = {
        .sType = VK_STRUCTURE_TYPE_INDIRECT_COMMANDS_LAYOUT_CREATE_INFO_EXT,
        .flags = VK_INDIRECT_COMMANDS_LAYOUT_USAGE_EXPLICIT_PREPROCESS_BIT_EXT,
        .shaderStages = VK_SHADER_STAGE_COMPUTE_BIT,
        .indirectStride = sizeof(VkDispatchIndirectCommand),
        .tokenCount = 1,
        .pTokens = &token,
    };
    VkIndirectCommandsLayoutEXT layout;
    SAMPLE_CHECK(CALL(vkCreateIndirectCommandsLayoutEXT)(f.vk.device, &info, NULL, &layout));
    return layout;
}

static void generated(const char *argument)
{
    (void)argument;
    static const VkDispatchIndirectCommand sequences[] = {{2, 1, 1}, {3, 1, 1}};
    VkPhysicalDeviceDeviceGeneratedCommandsFeaturesEXT features = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DEVICE_GENERATED_COMMANDS_FEATURES_EXT};
    VkCommandBuffer commands = start((const char *[]){VK_EXT_DEVICE_GENERATED_COMMANDS_EXTENSION_NAME,
                                                      VK_KHR_MAINTENANCE_5_EXTENSION_NAME, NULL},
                                     &features);
    VkIndirectCommandsLayoutEXT layout = create_dispatch_layout();
    VkGeneratedCommandsPipelineInfoEXT pipeline = {VK_STRUCTURE_TYPE_GENERATED_COMMANDS_PIPELINE_INFO_EXT,
                                                   NULL, f.kernels[KERNEL_FIRST]};
    VkGeneratedCommandsMemoryRequirementsInfoEXT question = {
        VK_STRUCTURE_TYPE_GENERATED_COMMANDS_MEMORY_REQUIREMENTS_INFO_EXT,
        &pipeline,
        VK_NULL_HANDLE,
        layout,
        2,
        0};
    VkMemoryRequirements2 needs = {.sType = VK_STRUCTURE_TYPE_MEMORY_REQUIREMENTS_2};
    CALL(vkGetGeneratedCommandsMemoryRequirementsEXT)(f.vk.device, &question, &needs);
    VkGeneratedCommandsInfoEXT info = {
        .sType = VK_STRUCTURE_TYPE_GENERATED_COMMANDS_INFO_EXT,
        .pNext = &pipeline,
        .shaderStages = VK_SHADER_STAGE_COMPUTE_BIT,
        .indirectCommandsLayout = layout,
        .indirectAddress = fixture_buffer(&f, 0, sequences, sizeof sequences).address,
        .indirectAddressSize = sizeof sequences,
        .preprocessSize = needs.memoryRequirements.size,
        .maxSequenceCount = 2,
    };
    VkBufferUsageFlags2CreateInfo usage = {VK_STRUCTURE_TYPE_BUFFER_USAGE_FLAGS_2_CREATE_INFO, NULL,
                                           VK_BUFFER_USAGE_2_PREPROCESS_BUFFER_BIT_EXT |
                                               VK_BUFFER_USAGE_2_SHADER_DEVICE_ADDRESS_BIT};
    VkBufferCreateInfo buffer = {
        .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, .pNext = &usage, .size = info.preprocessSize + 4};
    info.preprocessAddress = fixture_create_buffer(&f, &buffer).address;
    fixture_dispatch(&f, commands, KERNEL_FIRST, 0);
    CALL(vkCmdPreprocessGeneratedCommandsEXT)(commands, &info, commands);
    sample_vk_barrier(commands);
    CALL(vkCmdExecuteGeneratedCommandsEXT)(commands, VK_TRUE, &info);
    sample_vk_submit(&f.vk, fixture_end(commands));
    CALL(vkDestroyIndirectCommandsLayoutEXT)(f.vk.device, layout, NULL);
    fixture_finish(&f);
}
#else
static void generated(const char *argument)
{
    (void)argument;
    start(NULL, NULL);
    sample_unsupported("generated commands, or the headers do");
}
#endif

static void indirect_copy(const char *argument)
{
    (void)argument;
#ifdef VK_KHR_copy_memory_indirect
    VkPhysicalDeviceCopyMemoryIndirectFeaturesKHR features = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_COPY_MEMORY_INDIRECT_FEATURES_KHR};
    VkCommandBuffer commands =
        start((const char *[]){VK_KHR_COPY_MEMORY_INDIRECT_EXTENSION_NAME, NULL}, &features);
    struct fixture_buffer to = fixture_buffer(&f, 0, "missing", 8);
    VkCopyMemoryIndirectCommandKHR copy = {fixture_buffer(&f, 0, "arrived", 8).address, to.address, 8};
    VkCopyMemoryIndirectInfoKHR info = {
        .sType = VK_STRUCTURE_TYPE_COPY_MEMORY_INDIRECT_INFO_KHR,
        .srcCopyFlags = VK_ADDRESS_COPY_DEVICE_LOCAL_BIT_KHR,
        .dstCopyFlags = VK_ADDRESS_COPY_DEVICE_LOCAL_BIT_KHR,
        .copyCount = 1,
        .copyAddressRange = {fixture_buffer(&f, 0, &copy, sizeof copy).address, sizeof copy, sizeof copy}};
    CALL(vkCmdCopyMemoryIndirectKHR)(commands, &info);
    sample_vk_barrier(commands);
    sample_vk_submit(&f.vk, fixture_end(commands));
    puts(to.data);
    fixture_finish(&f);
#else
    start(NULL, NULL);
    sample_unsupported("indirect copies, or the headers do");
#endif
}

SCENARIO_MAIN(SCENARIO(meshes), SCENARIO(rays), SCENARIO(structures), SCENARIO(generated),
              SCENARIO(indirect_copy))
