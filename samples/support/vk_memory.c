#include "samples/support/vk.h"

static const VkImageSubresourceRange whole_image = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1};

static VkDeviceMemory allocate(const struct sample_vk *vk, const VkMemoryRequirements *needs,
                               VkMemoryPropertyFlags flags)
{
    VkPhysicalDeviceMemoryProperties properties;
    vkGetPhysicalDeviceMemoryProperties(vk->physical, &properties);
    for (uint32_t i = 0; i < properties.memoryTypeCount; i++) {
        if (!(needs->memoryTypeBits & (1u << i)) ||
            (properties.memoryTypes[i].propertyFlags & flags) != flags)
            continue;
        VkMemoryAllocateInfo info = {
            .sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
            .allocationSize = needs->size,
            .memoryTypeIndex = i,
        };
        VkDeviceMemory memory;
        SAMPLE_CHECK(vkAllocateMemory(vk->device, &info, NULL, &memory));
        return memory;
    }
    sample_unsupported("a suitable memory type");
}

struct sample_buffer sample_buffer_create(const struct sample_vk *vk, VkDeviceSize bytes)
{
    VkBufferCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
        .size = bytes,
        .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_TRANSFER_SRC_BIT |
                 VK_BUFFER_USAGE_TRANSFER_DST_BIT | VK_BUFFER_USAGE_INDEX_BUFFER_BIT |
                 VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT,
    };
    struct sample_buffer buffer;
    SAMPLE_CHECK(vkCreateBuffer(vk->device, &info, NULL, &buffer.handle));

    VkMemoryRequirements needs;
    vkGetBufferMemoryRequirements(vk->device, buffer.handle, &needs);
    buffer.memory =
        allocate(vk, &needs, VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT);
    SAMPLE_CHECK(vkBindBufferMemory(vk->device, buffer.handle, buffer.memory, 0));
    SAMPLE_CHECK(vkMapMemory(vk->device, buffer.memory, 0, VK_WHOLE_SIZE, 0, &buffer.data));
    return buffer;
}

void sample_buffer_destroy(const struct sample_vk *vk, struct sample_buffer *buffer)
{
    vkDestroyBuffer(vk->device, buffer->handle, NULL);
    vkFreeMemory(vk->device, buffer->memory, NULL);
    *buffer = (struct sample_buffer){0};
}

struct sample_image sample_image_create(const struct sample_vk *vk, uint32_t size)
{
    VkImageCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
        .imageType = VK_IMAGE_TYPE_2D,
        .format = SAMPLE_COLOR_FORMAT,
        .extent = {size, size, 1},
        .mipLevels = 1,
        .arrayLayers = 1,
        .samples = VK_SAMPLE_COUNT_1_BIT,
        .usage = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | VK_IMAGE_USAGE_TRANSFER_SRC_BIT |
                 VK_IMAGE_USAGE_TRANSFER_DST_BIT,
    };
    struct sample_image image = {.size = size};
    SAMPLE_CHECK(vkCreateImage(vk->device, &info, NULL, &image.handle));

    VkMemoryRequirements needs;
    vkGetImageMemoryRequirements(vk->device, image.handle, &needs);
    image.memory = allocate(vk, &needs, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT);
    SAMPLE_CHECK(vkBindImageMemory(vk->device, image.handle, image.memory, 0));

    VkImageViewCreateInfo view = {
        .sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
        .image = image.handle,
        .viewType = VK_IMAGE_VIEW_TYPE_2D,
        .format = SAMPLE_COLOR_FORMAT,
        .subresourceRange = whole_image,
    };
    SAMPLE_CHECK(vkCreateImageView(vk->device, &view, NULL, &image.view));
    return image;
}

void sample_image_destroy(const struct sample_vk *vk, struct sample_image *image)
{
    vkDestroyImageView(vk->device, image->view, NULL);
    vkDestroyImage(vk->device, image->handle, NULL);
    vkFreeMemory(vk->device, image->memory, NULL);
    *image = (struct sample_image){0};
}

void sample_image_begin_rendering(const struct sample_image *image, VkCommandBuffer commands)
{
    VkImageMemoryBarrier discard = {
        .sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
        .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
        .dstAccessMask = VK_ACCESS_COLOR_ATTACHMENT_WRITE_BIT,
        .oldLayout = VK_IMAGE_LAYOUT_UNDEFINED,
        .newLayout = VK_IMAGE_LAYOUT_GENERAL,
        .srcQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
        .dstQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
        .image = image->handle,
        .subresourceRange = whole_image,
    };
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                         VK_PIPELINE_STAGE_COLOR_ATTACHMENT_OUTPUT_BIT, 0, 0, NULL, 0, NULL, 1, &discard);

    VkRenderingAttachmentInfo color = {
        .sType = VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_INFO,
        .imageView = image->view,
        .imageLayout = VK_IMAGE_LAYOUT_GENERAL,
        .loadOp = VK_ATTACHMENT_LOAD_OP_CLEAR,
        .storeOp = VK_ATTACHMENT_STORE_OP_STORE,
    };
    VkRenderingInfo info = {
        .sType = VK_STRUCTURE_TYPE_RENDERING_INFO,
        .renderArea.extent = {image->size, image->size},
        .layerCount = 1,
        .colorAttachmentCount = 1,
        .pColorAttachments = &color,
    };
    vkCmdBeginRendering(commands, &info);
}
