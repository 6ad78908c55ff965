/* Faults begin when the program says so, which spares its own set-up. Only for a fake device. */
#ifndef FAKE_DEVICE_TRIGGER_H
#define FAKE_DEVICE_TRIGGER_H

#include <vulkan/vulkan.h>

typedef void(VKAPI_PTR *PFN_vkFakeDeviceTrigger)(VkDevice device);

static inline void fake_device_trigger(VkDevice device)
{
    ((PFN_vkFakeDeviceTrigger)vkGetDeviceProcAddr(device, "vkFakeDeviceTrigger"))(device);
}

#endif
