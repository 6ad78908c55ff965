#include "layer/idle_pipeline.h"

/* Old lavapipes have no useful driverVersion, so this errs on the safe side and goes by the Vulkan version.
 */
bool idle_pipeline_is_needed(const VkPhysicalDeviceProperties *properties)
{
    return properties->vendorID == VK_VENDOR_ID_MESA &&
           properties->deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU &&
           properties->apiVersion < VK_MAKE_API_VERSION(0, 1, 4, 0);
}

/* clang-format off */
static const uint32_t empty_vertex_shader[] = {
    0x07230203, 0x00010000, 0, 5, 0, /* SPIR-V 1.0, with ids below 5 */
    0x00020011, 1,                   /* OpCapability Shader */
    0x0003000e, 0, 1,                /* OpMemoryModel Logical GLSL450 */
    0x0004000f, 0, 1, 'm',           /* OpEntryPoint Vertex %1 "m" */
    0x00020013, 2,                   /* %2 = OpTypeVoid */
    0x00030021, 3, 2,                /* %3 = OpTypeFunction %2 */
    0x00050036, 2, 1, 0, 3,          /* %1 = OpFunction %2 None %3 */
    0x000200f8, 4,                   /* %4 = OpLabel */
    0x000100fd,                      /* OpReturn */
    0x00010038,                      /* OpFunctionEnd */
};
/* clang-format on */

/* A failed call may leave anything in its output, so each handle is kept only once it is good. */
static bool create_parts(const struct device *device, struct idle_pipeline *idle)
{
    const struct device_functions *vk = &device->vk;
    VkShaderModuleCreateInfo module = {VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, NULL, 0,
                                       sizeof empty_vertex_shader, empty_vertex_shader};
    VkPipelineLayoutCreateInfo layout = {.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO};
    VkSubpassDescription subpass = {.pipelineBindPoint = VK_PIPELINE_BIND_POINT_GRAPHICS};
    VkRenderPassCreateInfo pass = {
        .sType = VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO, .subpassCount = 1, .pSubpasses = &subpass};
    struct idle_pipeline made;
    if (vk->CreateShaderModule(device->handle, &module, NULL, &made.module) == VK_SUCCESS)
        idle->module = made.module;
    if (vk->CreatePipelineLayout(device->handle, &layout, NULL, &made.layout) == VK_SUCCESS)
        idle->layout = made.layout;
    if (vk->CreateRenderPass(device->handle, &pass, NULL, &made.pass) == VK_SUCCESS)
        idle->pass = made.pass;
    return idle->module && idle->layout && idle->pass;
}

bool idle_pipeline_create(const struct device *device, struct idle_pipeline *idle)
{
    if (!create_parts(device, idle))
        return false;
    VkGraphicsPipelineCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
        .stageCount = 1,
        .pStages =
            &(VkPipelineShaderStageCreateInfo){.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                                               .stage = VK_SHADER_STAGE_VERTEX_BIT,
                                               .module = idle->module,
                                               .pName = "m"},
        .pVertexInputState =
            &(VkPipelineVertexInputStateCreateInfo){
                .sType = VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO},
        .pInputAssemblyState =
            &(VkPipelineInputAssemblyStateCreateInfo){
                .sType = VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
                .topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST},
        .pRasterizationState =
            &(VkPipelineRasterizationStateCreateInfo){
                .sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO,
                .rasterizerDiscardEnable = VK_TRUE,
                .lineWidth = 1},
        .layout = idle->layout,
        .renderPass = idle->pass,
    };
    return device->vk.CreateGraphicsPipelines(device->handle, VK_NULL_HANDLE, 1, &info, NULL,
                                              &idle->handle) == VK_SUCCESS;
}

void idle_pipeline_destroy(const struct device *device, const struct idle_pipeline *idle)
{
    if (idle->handle)
        device->vk.DestroyPipeline(device->handle, idle->handle, NULL);
    if (idle->pass)
        device->vk.DestroyRenderPass(device->handle, idle->pass, NULL);
    if (idle->layout)
        device->vk.DestroyPipelineLayout(device->handle, idle->layout, NULL);
    if (idle->module)
        device->vk.DestroyShaderModule(device->handle, idle->module, NULL);
}
