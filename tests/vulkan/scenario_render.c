#include "tests/vulkan/scenario.h"

#include "count.frag.h"
#include "cover.vert.h"

static VkDeviceMemory allocate(struct fixture *fixture, VkMemoryRequirements needs,
                               VkMemoryPropertyFlags flags)
{
    VkPhysicalDeviceMemoryProperties types;
    vkGetPhysicalDeviceMemoryProperties(fixture->vk.physical, &types);
    VkMemoryAllocateFlagsInfo addressed = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO, NULL,
                                           VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT, 0};
    VkMemoryAllocateInfo info = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, flags ? &addressed : NULL,
                                 needs.size, 0};
    while (!(needs.memoryTypeBits >> info.memoryTypeIndex & 1) ||
           (types.memoryTypes[info.memoryTypeIndex].propertyFlags & flags) != flags)
        info.memoryTypeIndex++;
    VkDeviceMemory memory;
    SAMPLE_CHECK(vkAllocateMemory(fixture->vk.device, &info, NULL, &memory));
    FIXTURE_OWN(fixture, DEVICE_MEMORY, memory);
    return memory;
}

struct fixture_buffer fixture_create_buffer(struct fixture *fixture, const VkBufferCreateInfo *info)
{
    VkDevice device = fixture->vk.device;
    struct fixture_buffer buffer;
    VkMemoryRequirements needs;
    SAMPLE_CHECK(vkCreateBuffer(device, info, NULL, &buffer.handle));
    vkGetBufferMemoryRequirements(device, buffer.handle, &needs);
    VkDeviceMemory memory =
        allocate(fixture, needs, VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT);
    FIXTURE_OWN(fixture, BUFFER, buffer.handle);
    SAMPLE_CHECK(vkBindBufferMemory(device, buffer.handle, memory, 0));
    SAMPLE_CHECK(vkMapMemory(device, memory, 0, VK_WHOLE_SIZE, 0, &buffer.data));
    buffer.address = vkGetBufferDeviceAddress(
        device,
        &(VkBufferDeviceAddressInfo){VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO, NULL, buffer.handle});
    return buffer;
}

struct fixture_buffer fixture_buffer(struct fixture *fixture, VkBufferUsageFlags usage, const void *data,
                                     size_t bytes)
{
    VkBufferCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
        .size = bytes,
        .usage = usage | VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT |
                 VK_BUFFER_USAGE_INDEX_BUFFER_BIT | VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT |
                 VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT,
    };
    struct fixture_buffer buffer = fixture_create_buffer(fixture, &info);
    if (data)
        memcpy(buffer.data, data, bytes);
    return buffer;
}

static void make_general(const struct fixture *fixture, VkImage image, VkImageSubresourceRange range)
{
    VkImageMemoryBarrier barrier = {
        .sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
        .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT,
        .newLayout = VK_IMAGE_LAYOUT_GENERAL,
        .image = image,
        .subresourceRange = range,
    };
    VkCommandBuffer commands = sample_vk_begin(&fixture->vk, 0);
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0,
                         0, NULL, 0, NULL, 1, &barrier);
    sample_vk_submit(&fixture->vk, fixture_end(commands));
}

struct fixture_image fixture_image(struct fixture *fixture, VkFormat format, VkSampleCountFlagBits samples)
{
    bool depth = format == VK_FORMAT_D16_UNORM;
    VkImageCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
        .imageType = VK_IMAGE_TYPE_2D,
        .format = format,
        .extent = {FIXTURE_SIZE, FIXTURE_SIZE, 1},
        .mipLevels = 1,
        .arrayLayers = FIXTURE_LAYERS,
        .samples = samples,
        .usage = VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT |
                 (depth ? VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT : VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT),
    };
    struct fixture_image image;
    SAMPLE_CHECK(vkCreateImage(fixture->vk.device, &info, NULL, &image.handle));
    VkMemoryRequirements needs;
    vkGetImageMemoryRequirements(fixture->vk.device, image.handle, &needs);
    SAMPLE_CHECK(vkBindImageMemory(fixture->vk.device, image.handle, allocate(fixture, needs, 0), 0));
    FIXTURE_OWN(fixture, IMAGE, image.handle);
    VkImageViewCreateInfo view = {
        .sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
        .image = image.handle,
        .viewType = VK_IMAGE_VIEW_TYPE_2D_ARRAY,
        .format = format,
        .subresourceRange = {depth ? VK_IMAGE_ASPECT_DEPTH_BIT : VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0,
                             FIXTURE_LAYERS},
    };
    SAMPLE_CHECK(vkCreateImageView(fixture->vk.device, &view, NULL, &image.view));
    FIXTURE_OWN(fixture, IMAGE_VIEW, image.view);
    make_general(fixture, image.handle, view.subresourceRange);
    return image;
}

void fixture_init_target(struct fixture *fixture)
{
    fixture->target = fixture_image(fixture, SAMPLE_COLOR_FORMAT, VK_SAMPLE_COUNT_1_BIT);
}

struct sample_spirv fixture_fragment_shader(void)
{
    return SAMPLE_SPIRV(count_frag);
}

VkPipeline fixture_graphics(struct fixture *fixture, enum kernel kernel, VkRenderPass pass, uint32_t subpass,
                            uint32_t view_mask)
{
    struct sample_graphics_options options = {
        .name = fixture_kernel_name(kernel),
        .layout = fixture->bindings.layout,
        .vertex = SAMPLE_SPIRV(cover_vert),
        .fragment = fixture_fragment_shader(),
        .size = FIXTURE_SIZE,
        .render_pass = pass,
        .subpass = subpass,
        .view_mask = view_mask,
    };
    VkPipeline pipeline = sample_vk_graphics_pipeline(&fixture->vk, &options);
    FIXTURE_OWN(fixture, PIPELINE, pipeline);
    return pipeline;
}

void fixture_draw(const struct fixture *fixture, VkCommandBuffer commands, VkPipeline pipeline,
                  enum kernel kernel, uint32_t count)
{
    fixture_bind(fixture, commands, VK_PIPELINE_BIND_POINT_GRAPHICS, pipeline, kernel);
    for (uint32_t i = 0; i < count; i++)
        vkCmdDraw(commands, 3, 1, 0, 0);
}

void fixture_order_passes(VkCommandBuffer commands)
{
    const VkPipelineStageFlags stage = VK_PIPELINE_STAGE_COLOR_ATTACHMENT_OUTPUT_BIT;
    VkMemoryBarrier barrier = {VK_STRUCTURE_TYPE_MEMORY_BARRIER, NULL, VK_ACCESS_COLOR_ATTACHMENT_WRITE_BIT,
                               VK_ACCESS_COLOR_ATTACHMENT_READ_BIT | VK_ACCESS_COLOR_ATTACHMENT_WRITE_BIT};
    vkCmdPipelineBarrier(commands, stage, stage, 0, 1, &barrier, 0, NULL, 0, NULL);
}

void fixture_begin_rendering(const struct fixture *fixture, VkCommandBuffer commands, VkRenderingFlags flags,
                             uint32_t view_mask)
{
    VkRenderingAttachmentInfo color = {
        .sType = VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_INFO,
        .imageView = fixture->target.view,
        .imageLayout = VK_IMAGE_LAYOUT_GENERAL,
        .loadOp = VK_ATTACHMENT_LOAD_OP_CLEAR,
    };
    VkRenderingInfo info = {
        .sType = VK_STRUCTURE_TYPE_RENDERING_INFO,
        .flags = flags,
        .renderArea.extent = {FIXTURE_SIZE, FIXTURE_SIZE},
        .layerCount = 1,
        .viewMask = view_mask,
        .colorAttachmentCount = 1,
        .pColorAttachments = &color,
    };
    if (!(flags & VK_RENDERING_RESUMING_BIT))
        fixture_order_passes(commands);
    vkCmdBeginRendering(commands, &info);
}

VkCommandBuffer fixture_continue_rendering(const struct fixture *fixture, VkCommandBufferUsageFlags usage,
                                           VkRenderingFlags flags, uint32_t view_mask)
{
    VkCommandBufferInheritanceRenderingInfo rendering = {
        .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_RENDERING_INFO,
        .flags = flags & ~(VkRenderingFlags)VK_RENDERING_CONTENTS_SECONDARY_COMMAND_BUFFERS_BIT,
        .viewMask = view_mask,
        .colorAttachmentCount = 1,
        .pColorAttachmentFormats = &(VkFormat){SAMPLE_COLOR_FORMAT},
        .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT,
    };
    VkCommandBufferInheritanceInfo inheritance = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_INFO,
                                                  .pNext = &rendering};
    return fixture_begin_secondary(fixture, usage | VK_COMMAND_BUFFER_USAGE_RENDER_PASS_CONTINUE_BIT,
                                   &inheritance);
}
