#include "layer/submit.h"

/* The program's items with a copy of `blank` at each insertion. If `handle_offset` is inside the item, the
 * insertion's command buffer goes there. */
static void *interleave(const void *items, uint32_t item_count, const void *blank, size_t size,
                        size_t handle_offset, const struct insertion *insertions, size_t count,
                        struct scratch *scratch)
{
    char *merged = scratch_copy(scratch, NULL, 0, (item_count + count) * size), *at = merged;
    size_t next = 0;
    for (uint32_t position = 0; merged && position <= item_count; position++) {
        for (; next < count && insertions[next].position == position; next++, at += size) {
            memcpy(at, blank, size);
            if (handle_offset < size)
                memcpy(at + handle_offset, &insertions[next].handle, sizeof(VkCommandBuffer));
        }
        if (position < item_count)
            at = mempcpy(at, (const char *)items + position * size, size);
    }
    return merged;
}

static uint32_t count1(const void *batch)
{
    return ((const VkSubmitInfo *)batch)->commandBufferCount;
}

static VkCommandBuffer handle_at1(const void *batch, uint32_t position)
{
    return ((const VkSubmitInfo *)batch)->pCommandBuffers[position];
}

static bool rewrite1(void *copy, const struct insertion *insertions, size_t count, struct scratch *scratch)
{
    VkSubmitInfo *batch = copy;
    /* It must have as many masks as the batch has buffers. We add buffers only on a group of one device. */
    if (chain_find(batch->pNext, VK_STRUCTURE_TYPE_DEVICE_GROUP_SUBMIT_INFO)) {
        VkDeviceGroupSubmitInfo *group =
            chain_edit(&batch->pNext, VK_STRUCTURE_TYPE_DEVICE_GROUP_SUBMIT_INFO, scratch);
        if (!group || group->commandBufferCount != batch->commandBufferCount)
            return false;
        group->pCommandBufferDeviceMasks =
            interleave(group->pCommandBufferDeviceMasks, group->commandBufferCount, &(uint32_t){1},
                       sizeof(uint32_t), SIZE_MAX, insertions, count, scratch);
        group->commandBufferCount += (uint32_t)count;
        if (!group->pCommandBufferDeviceMasks)
            return false;
    }
    batch->pCommandBuffers =
        interleave(batch->pCommandBuffers, batch->commandBufferCount, &(VkCommandBuffer){0},
                   sizeof(VkCommandBuffer), 0, insertions, count, scratch);
    batch->commandBufferCount += (uint32_t)count;
    return batch->pCommandBuffers != NULL;
}

static bool needs_rewrite1(const void *batch)
{
    (void)batch;
    return false;
}

static VkResult forward1(const struct device *device, VkQueue queue, uint32_t count, const void *batches,
                         VkFence fence)
{
    return device->vk.QueueSubmit(queue, count, batches, fence);
}

VkResult hook_QueueSubmit(VkQueue queue, uint32_t submitCount, const VkSubmitInfo *pSubmits, VkFence fence)
{
    static const struct style style = {
        GS_TEXT("vkQueueSubmit"), sizeof *pSubmits, count1, handle_at1, rewrite1, needs_rewrite1, forward1};
    return submit_batches(&style, queue, submitCount, pSubmits, fence);
}

static uint32_t count2(const void *batch)
{
    return ((const VkSubmitInfo2 *)batch)->commandBufferInfoCount;
}

static VkCommandBuffer handle_at2(const void *batch, uint32_t position)
{
    return ((const VkSubmitInfo2 *)batch)->pCommandBufferInfos[position].commandBuffer;
}

/* A signal that waits for only some stages may be all that the program waits for before it reuses a command
 * buffer, and our copy at the buffer's end would not be among them. Such signals are widened. */
static bool needs_rewrite2(const void *item)
{
    const VkSubmitInfo2 *batch = item;
    for (uint32_t i = 0; i < batch->signalSemaphoreInfoCount; i++) {
        if (!(batch->pSignalSemaphoreInfos[i].stageMask & VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT))
            return true;
    }
    return false;
}

static bool rewrite2(void *copy, const struct insertion *insertions, size_t count, struct scratch *scratch)
{
    static const VkCommandBufferSubmitInfo blank = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_SUBMIT_INFO};
    VkSubmitInfo2 *batch = copy;
    size_t size = batch->signalSemaphoreInfoCount * sizeof(VkSemaphoreSubmitInfo);
    VkSemaphoreSubmitInfo *signals = scratch_copy(scratch, batch->pSignalSemaphoreInfos, size, size);
    for (uint32_t i = 0; signals && i < batch->signalSemaphoreInfoCount; i++)
        signals[i].stageMask = VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT;
    batch->pSignalSemaphoreInfos = signals;
    batch->pCommandBufferInfos =
        interleave(batch->pCommandBufferInfos, batch->commandBufferInfoCount, &blank, sizeof blank,
                   offsetof(VkCommandBufferSubmitInfo, commandBuffer), insertions, count, scratch);
    batch->commandBufferInfoCount += (uint32_t)count;
    return signals && batch->pCommandBufferInfos;
}

static VkResult forward2(const struct device *device, VkQueue queue, uint32_t count, const void *batches,
                         VkFence fence)
{
    return device->vk.QueueSubmit2(queue, count, batches, fence);
}

VkResult hook_QueueSubmit2(VkQueue queue, uint32_t submitCount, const VkSubmitInfo2 *pSubmits, VkFence fence)
{
    static const struct style style = {
        GS_TEXT("vkQueueSubmit2"), sizeof *pSubmits, count2, handle_at2, rewrite2, needs_rewrite2, forward2};
    return submit_batches(&style, queue, submitCount, pSubmits, fence);
}
