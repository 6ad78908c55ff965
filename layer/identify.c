#include "layer/identify.h"

#include <sys/sysmacros.h>

bool extensions_include(const struct gs_buffer *extensions, const char *name)
{
    GS_EACH (extension, extensions, VkExtensionProperties) {
        if (strcmp(extension->extensionName, name) == 0)
            return true;
    }
    return false;
}

static void ask(const struct gs_vulkan_physical *physical, void *properties)
{
    VkPhysicalDeviceProperties2 all = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2,
                                       .pNext = properties};
    physical->get_properties2(physical->handle, &all);
}

struct gs_identity gs_vulkan_identify(const struct gs_vulkan_physical *physical)
{
    struct gs_identity identity = {.is_cpu = physical->properties->deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU,
                                   .vendor_id = physical->properties->vendorID};
    if (identity.is_cpu || !physical->get_properties2)
        return identity;
    if (GS_MIN(physical->instance_version, physical->properties->apiVersion) >= VK_API_VERSION_1_1) {
        VkPhysicalDeviceIDProperties ids = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ID_PROPERTIES};
        ask(physical, &ids);
        memcpy(identity.uuid, ids.deviceUUID, sizeof identity.uuid);
    }
    if (extensions_include(&physical->extensions, VK_EXT_PCI_BUS_INFO_EXTENSION_NAME)) {
        VkPhysicalDevicePCIBusInfoPropertiesEXT pci = {
            .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PCI_BUS_INFO_PROPERTIES_EXT};
        ask(physical, &pci);
        gs_identity_set_pci(&identity, pci.pciDomain, pci.pciBus, pci.pciDevice, pci.pciFunction);
    }
    if (extensions_include(&physical->extensions, VK_EXT_PHYSICAL_DEVICE_DRM_EXTENSION_NAME)) {
        VkPhysicalDeviceDrmPropertiesEXT drm = {.sType =
                                                    VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRM_PROPERTIES_EXT};
        ask(physical, &drm);
        if (drm.hasPrimary)
            identity.drm_nodes[0] = makedev((unsigned)drm.primaryMajor, (unsigned)drm.primaryMinor);
        if (drm.hasRender)
            identity.drm_nodes[1] = makedev((unsigned)drm.renderMajor, (unsigned)drm.renderMinor);
    }
    return identity;
}
