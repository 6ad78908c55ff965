/* What the layer enables on a device beyond what the program asked for. */
#ifndef LAYER_FEATURES_H
#define LAYER_FEATURES_H

#include "layer/device.h"

/* Creates the device below, with host query reset, calibrated timestamps and what the chosen counters need,
 * where they can be had, and notes in `device` what it has. */
VkResult features_create_device(struct device *device, VkPhysicalDevice physical, uint32_t device_version,
                                const VkDeviceCreateInfo *info, const VkAllocationCallbacks *allocator,
                                VkDevice *handle);

#endif
