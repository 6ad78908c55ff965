/* What the compiler says of a pipeline, such as its registers and spills, through
 * VK_KHR_pipeline_executable_properties. */
#ifndef LAYER_SHADER_STATISTICS_H
#define LAYER_SHADER_STATISTICS_H

#include "core/counter_values.h"
#include "layer/chain.h"
#include "layer/code.h"
#include "layer/device.h"

/* The compute or graphics create infos to hand down: the program's, or copies that ask for statistics. */
const void *shader_statistics_request(const struct device *device, const void *infos, uint32_t count,
                                      size_t size, struct scratch *scratch);
/* For a code's `shader_statistics`; null if there are none. `info` is the one that was handed down. */
const struct gs_text *shader_statistics_read(const struct device *device, VkPipeline pipeline,
                                             const void *info);
void shader_statistics_add(struct gs_counter_values *values, const struct code *code);

#endif
