/* A Vulkan layer and an OpenCL layer that pass a CPU device off as a GPU, at 0001:83:02.1 with the UUID
 * 00010203-...-0e0f and /dev/null for its render node.
 *
 * DISGUISE_VENDOR         its vendor id
 * DISGUISE_EXTENSIONS     those through which it tells where it is, of either API */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <vulkan/vk_layer.h>

#include "tests/driver/opencl_layer.h"
#include "tests/opencl/answer.h"

static const uint8_t uuid[VK_UUID_SIZE] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};

static const char *setting(const char *name)
{
    const char *value = getenv(name);
    return value ? value : "";
}

static uint32_t vendor(void)
{
    return (uint32_t)strtoul(setting("DISGUISE_VENDOR"), NULL, 0);
}

static const cl_icd_dispatch *next_opencl;

static cl_int get_device_info(cl_device_id device, cl_uint name, size_t size, void *value, size_t *size_out)
{
    const char *extensions = setting("DISGUISE_EXTENSIONS");
    switch (name) {
    case CL_DEVICE_TYPE:
        return ANSWER(cl_device_type, CL_DEVICE_TYPE_GPU);
    case CL_DEVICE_VENDOR_ID:
        return ANSWER(cl_uint, vendor());
    case CL_DEVICE_EXTENSIONS:
        return answer(extensions, strlen(extensions) + 1, size, value, size_out);
    case CL_DEVICE_UUID_KHR:
        return answer(uuid, sizeof uuid, size, value, size_out);
    case CL_DEVICE_PCI_BUS_INFO_KHR:
        return ANSWER(cl_device_pci_bus_info_khr, 1, 0x83, 2, 1);
    case 0x4008:
        return ANSWER(cl_uint, 0x83);
    case 0x4009:
        return ANSWER(cl_uint, 2 << 3 | 1);
    case 0x400a:
        return ANSWER(cl_uint, 1);
    default:
        return next_opencl->clGetDeviceInfo(device, name, size, value, size_out);
    }
}

const cl_icd_dispatch *test_layer_hooks(const cl_icd_dispatch *target)
{
    static const cl_icd_dispatch table = {.clGetDeviceInfo = get_device_info};
    next_opencl = target;
    return &table;
}

static PFN_vkGetInstanceProcAddr next_instance_proc;
static PFN_vkGetDeviceProcAddr next_device_proc;
static PFN_vkGetPhysicalDeviceProperties next_properties;
static PFN_vkGetPhysicalDeviceProperties2 next_properties2;
static PFN_vkEnumerateDeviceExtensionProperties next_extensions;
static PFN_vkCreateDevice next_create_device;

static void get_properties(VkPhysicalDevice physical, VkPhysicalDeviceProperties *properties)
{
    next_properties(physical, properties);
    properties->deviceType = VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU;
    properties->vendorID = vendor();
}

static void get_properties2(VkPhysicalDevice physical, VkPhysicalDeviceProperties2 *properties)
{
    next_properties2(physical, properties);
    for (VkBaseOutStructure *link = properties->pNext; link; link = link->pNext) {
        if (link->sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ID_PROPERTIES)
            memcpy(((VkPhysicalDeviceIDProperties *)link)->deviceUUID, uuid, sizeof uuid);
        else if (link->sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PCI_BUS_INFO_PROPERTIES_EXT)
            *(VkPhysicalDevicePCIBusInfoPropertiesEXT *)link =
                (VkPhysicalDevicePCIBusInfoPropertiesEXT){link->sType, link->pNext, 1, 0x83, 2, 1};
        else if (link->sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRM_PROPERTIES_EXT)
            *(VkPhysicalDeviceDrmPropertiesEXT *)link = (VkPhysicalDeviceDrmPropertiesEXT){
                link->sType, link->pNext, .hasRender = VK_TRUE, .renderMajor = 1, .renderMinor = 3};
    }
}

/* Every caller here asks for the count first, and then has room for all. */
static VkResult list_extensions(VkPhysicalDevice physical, const char *layer, uint32_t *count,
                                VkExtensionProperties *list)
{
    static const VkExtensionProperties ours[] = {{VK_EXT_PCI_BUS_INFO_EXTENSION_NAME, 1},
                                                 {VK_EXT_PHYSICAL_DEVICE_DRM_EXTENSION_NAME, 1}};
    VkResult result = next_extensions(physical, layer, count, list);
    for (size_t i = 0; !layer && i < sizeof ours / sizeof *ours; i++) {
        if (!strstr(setting("DISGUISE_EXTENSIONS"), ours[i].extensionName))
            continue;
        if (list)
            list[*count] = ours[i];
        ++*count;
    }
    return result;
}

/* The instance's and the device's structs begin alike. */
static void *find_link(const void *chain, VkStructureType type)
{
    const VkLayerInstanceCreateInfo *info = chain;
    while (info->sType != type || info->function != VK_LAYER_LINK_INFO)
        info = info->pNext;
    return (void *)info;
}

#define NEXT(instance, name) ((PFN_##name)next_instance_proc(instance, #name))

static VkResult create_instance(const VkInstanceCreateInfo *info, const VkAllocationCallbacks *allocator,
                                VkInstance *instance)
{
    VkLayerInstanceCreateInfo *loader = find_link(info->pNext, VK_STRUCTURE_TYPE_LOADER_INSTANCE_CREATE_INFO);
    next_instance_proc = loader->u.pLayerInfo->pfnNextGetInstanceProcAddr;
    loader->u.pLayerInfo = loader->u.pLayerInfo->pNext;
    VkResult result = NEXT(NULL, vkCreateInstance)(info, allocator, instance);
    if (result == VK_SUCCESS) {
        next_properties = NEXT(*instance, vkGetPhysicalDeviceProperties);
        next_properties2 = NEXT(*instance, vkGetPhysicalDeviceProperties2);
        next_extensions = NEXT(*instance, vkEnumerateDeviceExtensionProperties);
        next_create_device = NEXT(*instance, vkCreateDevice);
    }
    return result;
}

static VkResult create_device(VkPhysicalDevice physical, const VkDeviceCreateInfo *info,
                              const VkAllocationCallbacks *allocator, VkDevice *device)
{
    VkLayerDeviceCreateInfo *loader = find_link(info->pNext, VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO);
    next_device_proc = loader->u.pLayerInfo->pfnNextGetDeviceProcAddr;
    loader->u.pLayerInfo = loader->u.pLayerInfo->pNext;
    return next_create_device(physical, info, allocator, device);
}

GS_CL_EXPORT PFN_vkVoidFunction vkGetDeviceProcAddr(VkDevice device, const char *pName)
{
    return next_device_proc(device, pName);
}

GS_CL_EXPORT PFN_vkVoidFunction vkGetInstanceProcAddr(VkInstance instance, const char *pName)
{
    static const struct {
        const char *name;
        PFN_vkVoidFunction function;
    } hooks[] = {{"vkCreateInstance", (PFN_vkVoidFunction)create_instance},
                 {"vkCreateDevice", (PFN_vkVoidFunction)create_device},
                 {"vkGetPhysicalDeviceProperties", (PFN_vkVoidFunction)get_properties},
                 {"vkGetPhysicalDeviceProperties2", (PFN_vkVoidFunction)get_properties2},
                 {"vkEnumerateDeviceExtensionProperties", (PFN_vkVoidFunction)list_extensions}};
    for (size_t i = 0; i < sizeof hooks / sizeof *hooks; i++) {
        if (strcmp(pName, hooks[i].name) == 0)
            return hooks[i].function;
    }
    return next_instance_proc ? next_instance_proc(instance, pName) : NULL;
}
