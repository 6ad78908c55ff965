/* Instances, and what the layer adds to physical device queries. */
#include "layer/instance.h"

#include "config/settings.h"
#include "layer/chain.h"
#include "layer/layer_settings.h"

REGISTRY_DEFINE(instances, struct instance);

struct instance *instance_find(const void *handle)
{
    return registry_find(&instances, dispatch_key(handle));
}

void functions_load(void *table, const struct next_function *list, size_t count,
                    PFN_vkVoidFunction (*resolve)(const void *context, const char *name), const void *context)
{
    for (size_t i = 0; i < count; i++) {
        PFN_vkVoidFunction function;
        memcpy(&function, (char *)table + list[i].offset, sizeof function);
        if (!function)
            function = resolve(context, list[i].name);
        memcpy((char *)table + list[i].offset, &function, sizeof function);
    }
}

bool names_include(const char *const *names, uint32_t count, const char *name)
{
    for (uint32_t i = 0; i < count; i++) {
        if (strcmp(names[i], name) == 0)
            return true;
    }
    return false;
}

static PFN_vkVoidFunction resolve(const void *context, const char *name)
{
    const struct instance *instance = context;
    return instance->next_proc_addr(instance->handle, name);
}

/* Only while the instance is being created: later, the loader answers with the top of the chain. */
static void load_functions(struct instance *instance)
{
    functions_load(&instance->vk, instance_function_list, instance_function_list_count, resolve, instance);
    /* Unlike device functions, an extension's name may resolve without the extension. */
    if (instance->api_version >= VK_API_VERSION_1_1) {
        instance->vk.GetPhysicalDeviceFeatures2 =
            (PFN_vkGetPhysicalDeviceFeatures2)resolve(instance, "vkGetPhysicalDeviceFeatures2");
        instance->vk.GetPhysicalDeviceProperties2 =
            (PFN_vkGetPhysicalDeviceProperties2)resolve(instance, "vkGetPhysicalDeviceProperties2");
    }
    instance->list_time_domains_ext = (PFN_vkGetPhysicalDeviceCalibrateableTimeDomainsEXT)resolve(
        instance, "vkGetPhysicalDeviceCalibrateableTimeDomainsEXT");
    instance->list_time_domains_khr = (PFN_vkGetPhysicalDeviceCalibrateableTimeDomainsEXT)resolve(
        instance, "vkGetPhysicalDeviceCalibrateableTimeDomainsKHR");
}

static VkResult create_next(struct instance *instance, const VkInstanceCreateInfo *info,
                            const VkAllocationCallbacks *allocator, VkInstance *handle)
{
    static const char properties2[] = VK_KHR_GET_PHYSICAL_DEVICE_PROPERTIES_2_EXTENSION_NAME;
    VkLayerInstanceCreateInfo *loader = chain_find_loader_info(
        info->pNext, VK_STRUCTURE_TYPE_LOADER_INSTANCE_CREATE_INFO, VK_LAYER_LINK_INFO);
    VkLayerInstanceLink *link = loader->u.pLayerInfo;
    instance->next_proc_addr = link->pfnNextGetInstanceProcAddr;
    instance->next_physical_proc_addr = link->pfnNextGetPhysicalDeviceProcAddr;
    PFN_vkCreateInstance create = (PFN_vkCreateInstance)instance->next_proc_addr(NULL, "vkCreateInstance");

    uint32_t count = info->enabledExtensionCount;
    instance->has_properties2 = instance->api_version >= VK_API_VERSION_1_1 ||
                                names_include(info->ppEnabledExtensionNames, count, properties2);
    struct scratch scratch = {0};
    const char **names = NULL;
    if (instance->profiled && !instance->has_properties2)
        names = scratch_copy(&scratch, info->ppEnabledExtensionNames, count * sizeof *names,
                             (count + 1) * sizeof *names);
    VkResult result = VK_ERROR_EXTENSION_NOT_PRESENT;
    if (names) {
        VkInstanceCreateInfo extended = *info;
        names[extended.enabledExtensionCount++] = properties2;
        extended.ppEnabledExtensionNames = names;
        loader->u.pLayerInfo = link->pNext;
        result = create(&extended, allocator, handle);
        instance->has_properties2 = result == VK_SUCCESS;
    }
    scratch_free(&scratch);
    if (result == VK_ERROR_EXTENSION_NOT_PRESENT) {
        loader->u.pLayerInfo = link->pNext;
        result = create(info, allocator, handle);
    }
    return result;
}

VkResult hook_CreateInstance(const VkInstanceCreateInfo *info, const VkAllocationCallbacks *allocator,
                             VkInstance *handle)
{
    struct instance *instance = registry_allocate(&instances);
    if (!instance)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    /* Newer loaders load a layer that is asked for by name even when its disable variable is set. */
    instance->profiled = !gs_disable_requested();
    instance->api_version = VK_API_VERSION_1_0;
    if (info->pApplicationInfo) {
        instance->api_version = GS_MAX(info->pApplicationInfo->apiVersion, VK_API_VERSION_1_0);
        instance->application = gs_intern_name(info->pApplicationInfo->pApplicationName);
        instance->engine = gs_intern_name(info->pApplicationInfo->pEngineName);
    }
    VkResult result = create_next(instance, info, allocator, handle);
    if (result != VK_SUCCESS) {
        registry_free(&instances, instance);
        return result;
    }
    if (instance->profiled)
        layer_settings_apply(info->pNext);
    instance->handle = *handle;
    load_functions(instance);
    registry_add(&instances, &instance->registration, dispatch_key(*handle), instance);
    return result;
}

void hook_DestroyInstance(VkInstance instance, const VkAllocationCallbacks *pAllocator)
{
    struct instance *state = instance ? registry_remove(&instances, dispatch_key(instance)) : NULL;
    if (state)
        state->vk.DestroyInstance(instance, pAllocator);
    registry_free(&instances, state);
}

VkResult instance_list_extensions(const struct instance *instance, VkPhysicalDevice physical,
                                  struct gs_buffer *list)
{
    uint32_t count = 0;
    VkResult result = instance->vk.EnumerateDeviceExtensionProperties(physical, NULL, &count, NULL);
    if (result != VK_SUCCESS)
        return result;
    void *room = gs_buffer_reserve(list, count * sizeof(VkExtensionProperties));
    if (!room)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    result = instance->vk.EnumerateDeviceExtensionProperties(physical, NULL, &count, room);
    if (result >= 0)
        list->length += count * sizeof(VkExtensionProperties);
    return result;
}

static bool is_offered(const struct instance *instance, VkPhysicalDevice physical, const char *name)
{
    struct gs_buffer list = {0};
    bool offered =
        instance_list_extensions(instance, physical, &list) >= 0 && extensions_include(&list, name);
    gs_buffer_free(&list);
    return offered;
}

/* Programs that name things with debug markers do so only where a tool offers the extension. Without memory
 * the count may be one too high, which does no harm, whereas one too low would make the next call fail. */
VkResult hook_EnumerateDeviceExtensionProperties(VkPhysicalDevice physicalDevice, const char *pLayerName,
                                                 uint32_t *pPropertyCount, VkExtensionProperties *pProperties)
{
    static const VkExtensionProperties marker = {VK_EXT_DEBUG_MARKER_EXTENSION_NAME,
                                                 VK_EXT_DEBUG_MARKER_SPEC_VERSION};
    const struct instance *instance = instance_find(physicalDevice);
    uint32_t room = pProperties ? *pPropertyCount : UINT32_MAX;
    VkResult result = instance->vk.EnumerateDeviceExtensionProperties(physicalDevice, pLayerName,
                                                                      pPropertyCount, pProperties);
    if (result != VK_SUCCESS || (pLayerName && *pLayerName))
        return result;
    struct gs_buffer listed = {.bytes = (char *)pProperties, .length = *pPropertyCount * sizeof *pProperties};
    if (pProperties ? extensions_include(&listed, marker.extensionName)
                    : is_offered(instance, physicalDevice, marker.extensionName))
        return VK_SUCCESS;
    if (*pPropertyCount >= room)
        return VK_INCOMPLETE;
    if (pProperties)
        pProperties[*pPropertyCount] = marker;
    ++*pPropertyCount;
    return VK_SUCCESS;
}

/* Those below get only the room that they need, and never an empty array: SwiftShader leaves the count as it
 * finds it, and the validation layer adds itself even to an empty array. */
VkResult hook_GetPhysicalDeviceToolProperties(VkPhysicalDevice physicalDevice, uint32_t *pToolCount,
                                              VkPhysicalDeviceToolProperties *pToolProperties)
{
    PFN_vkGetPhysicalDeviceToolProperties list =
        instance_find(physicalDevice)->vk.GetPhysicalDeviceToolProperties;
    uint32_t room = pToolProperties ? *pToolCount : UINT32_MAX, below = 0;
    VkResult result = list(physicalDevice, &below, NULL);
    *pToolCount = GS_MIN(below, room);
    if (result == VK_SUCCESS && pToolProperties && *pToolCount)
        result = list(physicalDevice, pToolCount, pToolProperties);
    if (result != VK_SUCCESS)
        return result;
    if (*pToolCount >= room)
        return VK_INCOMPLETE;
    if (pToolProperties) {
        VkPhysicalDeviceToolProperties *tool = &pToolProperties[*pToolCount];
        *tool = (VkPhysicalDeviceToolProperties){
            .sType = tool->sType,
            .pNext = tool->pNext,
            .name = "gpustamp",
            .version = GPUSTAMP_VERSION,
            .purposes = VK_TOOL_PURPOSE_PROFILING_BIT | VK_TOOL_PURPOSE_DEBUG_MARKERS_BIT_EXT,
            .description = "Times every dispatch, draw and transfer",
            .layer = LAYER_NAME,
        };
    }
    ++*pToolCount;
    return VK_SUCCESS;
}
