/* Lavapipe 22.3 crashes when a query begins after constants were pushed to graphics stages, unless a graphics
 * pipeline has been bound. So there, with statistics on, each primary starts by binding one that does
 * nothing. No state is defined at that point, so the program loses none. */
#ifndef LAYER_IDLE_PIPELINE_H
#define LAYER_IDLE_PIPELINE_H

#include "layer/device.h"

struct idle_pipeline {
    VkShaderModule module;
    VkPipelineLayout layout;
    VkRenderPass pass;
    VkPipeline handle;
};

bool idle_pipeline_is_needed(const VkPhysicalDeviceProperties *properties);
/* Into a zeroed struct, which is to be destroyed even on failure. */
bool idle_pipeline_create(const struct device *device, struct idle_pipeline *idle);
void idle_pipeline_destroy(const struct device *device, const struct idle_pipeline *idle);

#endif
