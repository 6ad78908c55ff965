/* The loader's way in, and the stack of modules.
 *
 * MISSING   entry points that resolve to null
 * ADDED     commands with one argument that the driver lacks, and that do nothing */
#include "tests/devices/fake_device/fake.h"

#define FAKE_ADDRESS(name) &fake_##name,
static const struct fake_module *const modules[] = {FAKE_MODULES(FAKE_ADDRESS)};

static struct {
    VkInstance instance;
    VkDevice device;
    PFN_vkGetInstanceProcAddr instance_proc_addr;
    PFN_vkGetDeviceProcAddr device_proc_addr;
    struct fake_hook physical_functions[64];
    size_t physical_count;
} next;

/* The first hook of this name beneath a module, or of all if that is null. */
static PFN_vkVoidFunction find_hook(const struct fake_module *above, const char *name)
{
    for (size_t i = 0; i < GS_COUNT(modules); i++) {
        bool on = !above && (!modules[i]->setting || fake_text(modules[i]->setting));
        for (const struct fake_hook *hook = modules[i]->hooks; on && hook->name; hook++) {
            if (strcmp(hook->name, name) == 0)
                return hook->function;
        }
        if (modules[i] == above)
            above = NULL;
    }
    return NULL;
}

static VKAPI_ATTR VkResult VKAPI_CALL create_next_device(VkPhysicalDevice physical,
                                                         const VkDeviceCreateInfo *info,
                                                         const VkAllocationCallbacks *allocator,
                                                         VkDevice *device)
{
    PFN_vkCreateDevice create = (PFN_vkCreateDevice)next.instance_proc_addr(next.instance, "vkCreateDevice");
    VkResult result = create(physical, info, allocator, device);
    if (result == VK_SUCCESS)
        next.device = *device;
    return result;
}

PFN_vkVoidFunction fake_next(const struct fake_module *module, const char *name)
{
    PFN_vkVoidFunction hook = find_hook(module, name);
    if (hook)
        return hook;
    if (strcmp(name, "vkCreateDevice") == 0)
        return (PFN_vkVoidFunction)create_next_device;
    for (size_t i = 0; i < next.physical_count; i++) {
        if (strcmp(next.physical_functions[i].name, name) == 0)
            return next.physical_functions[i].function;
    }
    return next.device_proc_addr(next.device, name);
}

/* Once the instance exists, the loader would answer with the top of the chain. */
static void load_physical_functions(void)
{
    next.physical_count = 0;
    for (size_t i = 0; i < GS_COUNT(modules); i++) {
        for (const struct fake_hook *hook = modules[i]->hooks; hook->name; hook++) {
            if (strstr(hook->name, "PhysicalDevice") || strstr(hook->name, "vkEnumerate"))
                next.physical_functions[next.physical_count++] =
                    (struct fake_hook){hook->name, next.instance_proc_addr(next.instance, hook->name)};
        }
    }
}

/* The instance's and the device's struct start alike. */
static void *find_link(const void *chain, VkStructureType type)
{
    VkLayerDeviceCreateInfo *info = fake_find(chain, type);
    while (info->function != VK_LAYER_LINK_INFO)
        info = fake_find(info->pNext, type);
    return info;
}

static VKAPI_ATTR VkResult VKAPI_CALL create_instance(const VkInstanceCreateInfo *info,
                                                      const VkAllocationCallbacks *allocator,
                                                      VkInstance *instance)
{
    VkLayerInstanceCreateInfo *loader = find_link(info->pNext, VK_STRUCTURE_TYPE_LOADER_INSTANCE_CREATE_INFO);
    next.instance_proc_addr = loader->u.pLayerInfo->pfnNextGetInstanceProcAddr;
    loader->u.pLayerInfo = loader->u.pLayerInfo->pNext;
    VkResult result =
        ((PFN_vkCreateInstance)next.instance_proc_addr(NULL, "vkCreateInstance"))(info, allocator, instance);
    if (result == VK_SUCCESS) {
        next.instance = *instance;
        load_physical_functions();
    }
    return result;
}

static VKAPI_ATTR VkResult VKAPI_CALL create_device(VkPhysicalDevice physical, const VkDeviceCreateInfo *info,
                                                    const VkAllocationCallbacks *allocator, VkDevice *device)
{
    VkLayerDeviceCreateInfo *loader = find_link(info->pNext, VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO);
    next.device_proc_addr = loader->u.pLayerInfo->pfnNextGetDeviceProcAddr;
    loader->u.pLayerInfo = loader->u.pLayerInfo->pNext;
    return ((PFN_vkCreateDevice)fake_next(NULL, "vkCreateDevice"))(physical, info, allocator, device);
}

static VKAPI_ATTR void VKAPI_CALL do_nothing(VkCommandBuffer buffer, const void *info)
{
    (void)buffer;
    (void)info;
}

static bool is_own(const char *name)
{
    return strstr(name, "FakeDevice") || strstr(name, "PerformanceQuery") || strstr(name, "ProfilingLock") ||
           strstr(name, "PipelineExecutable");
}

/* What the driver lacks stays missing, unless it is a function of the fake's own. */
static PFN_vkVoidFunction choose(const char *name, PFN_vkVoidFunction below)
{
    if (fake_lists("ADDED", name))
        return (PFN_vkVoidFunction)do_nothing;
    if (fake_lists("MISSING", name) || (!below && !is_own(name)))
        return NULL;
    PFN_vkVoidFunction hook = find_hook(NULL, name);
    return hook ? hook : below;
}

static VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL get_device_proc_addr(VkDevice device, const char *name)
{
    if (strcmp(name, "vkGetDeviceProcAddr") == 0)
        return (PFN_vkVoidFunction)get_device_proc_addr;
    return choose(name, next.device_proc_addr(device, name));
}

static VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL get_instance_proc_addr(VkInstance instance, const char *name)
{
    static const struct fake_hook own[] = {
        FAKE_HOOK(vkGetInstanceProcAddr, get_instance_proc_addr),
        FAKE_HOOK(vkGetDeviceProcAddr, get_device_proc_addr),
        FAKE_HOOK(vkCreateInstance, create_instance),
        FAKE_HOOK(vkCreateDevice, create_device),
    };
    for (size_t i = 0; i < GS_COUNT(own); i++) {
        if (strcmp(name, own[i].name) == 0)
            return own[i].function;
    }
    return instance ? choose(name, next.instance_proc_addr(instance, name)) : NULL;
}

__attribute__((visibility("default"))) VKAPI_ATTR VkResult VKAPI_CALL
vkNegotiateLoaderLayerInterfaceVersion(VkNegotiateLayerInterface *pVersionStruct)
{
    *pVersionStruct = (VkNegotiateLayerInterface){
        .sType = pVersionStruct->sType,
        .loaderLayerInterfaceVersion = 2,
        .pfnGetInstanceProcAddr = get_instance_proc_addr,
        .pfnGetDeviceProcAddr = get_device_proc_addr,
    };
    return VK_SUCCESS;
}
