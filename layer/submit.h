/* vkQueueSubmit and vkQueueSubmit2 share one plan (submit.c), and differ in how it is written down
 * (submit_styles.c). */
#ifndef LAYER_SUBMIT_H
#define LAYER_SUBMIT_H

#include "layer/chain.h"
#include "layer/device.h"

/* A command buffer of ours, to go before the program's at `position` in a batch. */
struct insertion {
    uint32_t batch, position;
    VkCommandBuffer handle;
};

/* What differs between VkSubmitInfo and VkSubmitInfo2. */
struct style {
    struct gs_text call;
    size_t batch_size;
    uint32_t (*count)(const void *batch);
    VkCommandBuffer (*handle_at)(const void *batch, uint32_t position);
    /* Gives a copy of the batch our insertions, and whatever else it needs. False when that cannot be done.
     */
    bool (*rewrite)(void *batch, const struct insertion *insertions, size_t count, struct scratch *scratch);
    bool (*needs_rewrite)(const void *batch);
    VkResult (*forward)(const struct device *device, VkQueue queue, uint32_t count, const void *batches,
                        VkFence fence);
};

VkResult submit_batches(const struct style *style, VkQueue handle, uint32_t count, const void *batches,
                        VkFence fence);

#endif
