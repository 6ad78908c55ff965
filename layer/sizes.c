#include "layer/sizes.h"

static uint64_t blocks_across(uint32_t texels, uint32_t block_texels)
{
    return ((uint64_t)texels + block_texels - 1) / block_texels;
}

/* Depth, stencil and plane aspects are laid out as the driver likes, and "all remaining layers" is open. */
const struct texel_block *size_add_region(uint64_t *total, const struct texel_block *block,
                                          const VkImageSubresourceLayers *subresource,
                                          const VkExtent3D *extent)
{
    if (subresource->aspectMask != VK_IMAGE_ASPECT_COLOR_BIT ||
        subresource->layerCount == VK_REMAINING_ARRAY_LAYERS)
        return NULL;
    /* Between an array and a 3D image, depth and layers describe the same slices. */
    uint64_t slices = GS_MAX(blocks_across(extent->depth, block->extent[2]), subresource->layerCount);
    *total += blocks_across(extent->width, block->extent[0]) *
              blocks_across(extent->height, block->extent[1]) * slices * block->bytes;
    return block;
}

void size_fill(struct command_buffer *buffer, struct entry *entry, VkBuffer target, VkDeviceSize offset,
               VkDeviceSize size)
{
    uintptr_t whole = (uintptr_t)gs_handle_map_get(&buffer->device->buffer_sizes, (uint64_t)target);
    if (size != VK_WHOLE_SIZE)
        entry_set_bytes(entry, size);
    else if (whole > offset)
        entry_set_bytes(entry, (whole - offset) & ~(VkDeviceSize)3);
}

VkResult hook_CreateBuffer(VkDevice device, const VkBufferCreateInfo *pCreateInfo,
                           const VkAllocationCallbacks *pAllocator, VkBuffer *pBuffer)
{
    struct device *state = device_find(device);
    VkResult result = state->vk.CreateBuffer(device, pCreateInfo, pAllocator, pBuffer);
    uintptr_t size = (uintptr_t)pCreateInfo->size;
    if (result == VK_SUCCESS && size == pCreateInfo->size)
        gs_handle_map_put(&state->buffer_sizes, (uint64_t)*pBuffer, (void *)size);
    return result;
}

void hook_DestroyBuffer(VkDevice device, VkBuffer buffer, const VkAllocationCallbacks *pAllocator)
{
    struct device *state = device_find(device);
    gs_handle_map_remove(&state->buffer_sizes, (uint64_t)buffer);
    state->vk.DestroyBuffer(device, buffer, pAllocator);
}

VkResult hook_CreateImage(VkDevice device, const VkImageCreateInfo *pCreateInfo,
                          const VkAllocationCallbacks *pAllocator, VkImage *pImage)
{
    struct device *state = device_find(device);
    VkResult result = state->vk.CreateImage(device, pCreateInfo, pAllocator, pImage);
    if (result != VK_SUCCESS || pCreateInfo->samples != VK_SAMPLE_COUNT_1_BIT)
        return result;
    for (size_t i = 0; i < texel_blocks_count; i++) {
        if (texel_blocks[i].format == pCreateInfo->format)
            gs_handle_map_put(&state->image_blocks, (uint64_t)*pImage, (void *)&texel_blocks[i]);
    }
    return result;
}

void hook_DestroyImage(VkDevice device, VkImage image, const VkAllocationCallbacks *pAllocator)
{
    struct device *state = device_find(device);
    gs_handle_map_remove(&state->image_blocks, (uint64_t)image);
    state->vk.DestroyImage(device, image, pAllocator);
}
