/* The loader's way in. */
#include <stdlib.h>

#include "layer/device.h"

static int compare_hook(const void *name, const void *hook)
{
    return strcmp(name, ((const struct hook *)hook)->name);
}

static const struct hook *find_hook(const char *name)
{
    return bsearch(name, hooks, hooks_count, sizeof *hooks, compare_hook);
}

/* The hooks that keep the chain itself going, even when nothing is profiled. */
static bool is_structural(const char *name)
{
    static const char *const names[] = {"vkDestroyInstance", "vkCreateDevice", "vkDestroyDevice"};
    return names_include(names, GS_COUNT(names), name);
}

/* A function that the next layer lacks stays missing, as it would be without us. */
static PFN_vkVoidFunction choose(const char *name, PFN_vkVoidFunction next, bool profiled)
{
    /* Programs push constants for nearly every command, and only `args` needs to see it. */
    if (strncmp(name, "vkCmdPushConstants", strlen("vkCmdPushConstants")) == 0 && profiled &&
        !gs_settings()->args)
        return next;
    const struct hook *hook = find_hook(name);
    return next && hook && (profiled || is_structural(name)) ? hook->function : next;
}

static VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL get_device_proc_addr(VkDevice handle, const char *name)
{
    if (strcmp(name, "vkGetDeviceProcAddr") == 0)
        return (PFN_vkVoidFunction)get_device_proc_addr;
    const struct device *device = device_find(handle);
    const struct hook *hook = find_hook(name);
    if (device_hides(device, name))
        return NULL;
    if (hook && device->provides_markers && strstr(name, "DebugMarker"))
        return hook->function;
    PFN_vkVoidFunction next = device->next_proc_addr(handle, name);
    return hook && hook->device_level ? choose(name, next, device->instance->profiled) : next;
}

static VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL get_instance_proc_addr(VkInstance handle, const char *name)
{
    if (strcmp(name, "vkGetInstanceProcAddr") == 0)
        return (PFN_vkVoidFunction)get_instance_proc_addr;
    if (strcmp(name, "vkGetDeviceProcAddr") == 0)
        return (PFN_vkVoidFunction)get_device_proc_addr;
    if (strcmp(name, "vkCreateInstance") == 0)
        return (PFN_vkVoidFunction)hook_CreateInstance;
    const struct instance *instance = handle ? instance_find(handle) : NULL;
    if (!instance)
        return is_structural(name) ? find_hook(name)->function : NULL;
    return choose(name, instance->next_proc_addr(handle, name), instance->profiled);
}

/* The loader asks here for physical device functions that it does not know itself. */
static VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL get_physical_proc_addr(VkInstance handle, const char *name)
{
    const struct instance *instance = instance_find(handle);
    if (!instance || !instance->next_physical_proc_addr)
        return NULL;
    return choose(name, instance->next_physical_proc_addr(handle, name), instance->profiled);
}

__attribute__((visibility("default"))) VKAPI_ATTR VkResult VKAPI_CALL
vkNegotiateLoaderLayerInterfaceVersion(VkNegotiateLayerInterface *pVersionStruct)
{
    if (pVersionStruct->loaderLayerInterfaceVersion < 2)
        return VK_ERROR_INITIALIZATION_FAILED;
    pVersionStruct->loaderLayerInterfaceVersion = 2;
    pVersionStruct->pfnGetInstanceProcAddr = get_instance_proc_addr;
    pVersionStruct->pfnGetDeviceProcAddr = get_device_proc_addr;
    pVersionStruct->pfnGetPhysicalDeviceProcAddr = get_physical_proc_addr;
    return VK_SUCCESS;
}
