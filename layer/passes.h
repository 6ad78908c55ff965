#ifndef LAYER_PASSES_H
#define LAYER_PASSES_H

#include "layer/device.h"

struct render_pass {
    struct object object;
    const struct gs_text *_Atomic name;
    uint32_t subpass_count;
    uint32_t view_masks[];
};

/* For a secondary that continues a render pass. */
void passes_inherit(struct command_buffer *buffer, const VkCommandBufferInheritanceInfo *inheritance);

#endif
