/* How many bytes a transfer moves, where the layer can know. */
#ifndef LAYER_SIZES_H
#define LAYER_SIZES_H

#include "layer/stamps.h"

/* Macros, since the region structs of the two generations of commands differ only in their headers. */
#define SIZE_BUFFER_COPY(entry, count, regions) \
    do {                                        \
        uint64_t total = 0;                     \
        for (uint32_t i = 0; i < (count); i++)  \
            total += (regions)[i].size;         \
        entry_set_bytes(entry, total);          \
    } while (0)

#define SIZE_IMAGE_COPY(buffer, entry, image, count, regions, subresource, extent)                   \
    do {                                                                                             \
        const struct texel_block *block =                                                            \
            gs_handle_map_get(&(buffer)->device->image_blocks, (uint64_t)(image));                   \
        uint64_t total = 0;                                                                          \
        for (uint32_t i = 0; block && i < (count); i++)                                              \
            block = size_add_region(&total, block, &(regions)[i].subresource, &(regions)[i].extent); \
        if (block)                                                                                   \
            entry_set_bytes(entry, total);                                                           \
    } while (0)

/* Returns the block, or null if the region's size is not known. */
const struct texel_block *size_add_region(uint64_t *total, const struct texel_block *block,
                                          const VkImageSubresourceLayers *subresource,
                                          const VkExtent3D *extent);

void size_fill(struct command_buffer *buffer, struct entry *entry, VkBuffer target, VkDeviceSize offset,
               VkDeviceSize size);

#endif
