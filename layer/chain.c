#include "layer/chain.h"

#include <stdlib.h>

const void *chain_find(const void *chain, VkStructureType type)
{
    const VkBaseInStructure *link = chain;
    while (link && link->sType != type)
        link = link->pNext;
    return link;
}

/* The instance's and the device's struct start alike. */
void *chain_find_loader_info(const void *chain, VkStructureType type, VkLayerFunction function)
{
    const VkLayerDeviceCreateInfo *info = chain_find(chain, type);
    while (info && info->function != function)
        info = chain_find(info->pNext, type);
    return (void *)info;
}

void *scratch_copy(struct scratch *scratch, const void *from, size_t copied, size_t size)
{
    void *block = malloc(GS_MAX(size, 1));
    if (!block || !gs_buffer_append(&scratch->blocks, &block, sizeof block)) {
        free(block);
        return NULL;
    }
    return copied ? memcpy(block, from, copied) : block;
}

void scratch_free(struct scratch *scratch)
{
    GS_EACH (block, &scratch->blocks, void *)
        free(*block);
    gs_buffer_free(&scratch->blocks);
}

static size_t struct_size(VkStructureType type)
{
    if (type == VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO)
        return sizeof(VkLayerDeviceCreateInfo);
    for (size_t i = 0; i < struct_sizes_count; i++) {
        if (struct_sizes[i].type == type)
            return struct_sizes[i].size;
    }
    return 0;
}

void *chain_edit(const void **chain, VkStructureType type, struct scratch *scratch)
{
    VkBaseOutStructure *previous = NULL;
    for (const VkBaseInStructure *link = *chain; link; link = link->pNext) {
        size_t size = struct_size(link->sType);
        VkBaseOutStructure *copy = size ? scratch_copy(scratch, link, size, size) : NULL;
        if (!copy)
            return NULL;
        if (previous)
            previous->pNext = copy;
        else
            *chain = copy;
        if (copy->sType == type)
            return copy;
        previous = copy;
    }
    return NULL;
}
