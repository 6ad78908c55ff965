/* The life of a device and of the objects that the layer follows on it. */
#include "layer/device.h"

#include <stdio.h>
#include <stdlib.h>

#include "core/sampler/sampler.h"
#include "layer/chain.h"
#include "layer/counters.h"
#include "layer/features.h"
#include "layer/host_reader.h"
#include "layer/identify.h"
#include "layer/queue.h"
#include "layer/resolve.h"
#include "layer/statistics.h"

/* A device may allow as few as 4,096 allocations, and the program does not know that it shares them. */
#define ALLOCATION_SHARE 32

REGISTRY_DEFINE(devices, struct device);

struct device *device_find(const void *handle)
{
    return registry_find(&devices, dispatch_key(handle));
}

void device_end_call(struct device *device, const struct gs_text *call, uint64_t start_ns, VkResult result)
{
    if (result == VK_ERROR_DEVICE_LOST)
        device->lost = true;
    if (gs_call_was_slow(start_ns) && gs_source_live(&device->source))
        gs_post_host_call(&gs_api_vulkan, call, NULL, start_ns);
}

static void free_object(void *state)
{
    struct object *object = state;
    if (object && object->release)
        object->release(object);
    free(object);
}

void *object_add(struct device *device, enum object_map map, uint64_t handle, struct object *object)
{
    pthread_mutex_lock(&device->lock);
    struct object *kept = object_find(device, map, handle);
    if (!kept && object && gs_handle_map_put(&device->objects[map], handle, object)) {
        kept = object;
        kept->creations = 0;
    }
    if (kept)
        kept->creations++;
    pthread_mutex_unlock(&device->lock);
    if (kept != object)
        free_object(object);
    return kept;
}

void object_remove(struct device *device, enum object_map map, uint64_t handle)
{
    pthread_mutex_lock(&device->lock);
    struct object *object = object_find(device, map, handle);
    bool last = object && --object->creations == 0;
    if (last)
        gs_handle_map_remove(&device->objects[map], handle);
    pthread_mutex_unlock(&device->lock);
    if (last)
        free_object(object);
}

static PFN_vkVoidFunction resolve_function(const void *context, const char *name)
{
    const struct device *device = context;
    if (device->provides_markers && strstr(name, "DebugMarker"))
        return NULL;
    PFN_vkVoidFunction function = device->next_proc_addr(device->handle, name);
    /* These belong to an instance extension, and loaders may offer them only through the instance. */
    if (!function && strstr(name, "DebugUtils"))
        function = device->instance->next_proc_addr(device->instance->handle, name);
    return function;
}

static void describe(struct device *device, VkPhysicalDevice physical,
                     const VkPhysicalDeviceProperties *properties)
{
    const struct instance *instance = device->instance;
    VkPhysicalDeviceDriverProperties driver = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRIVER_PROPERTIES};
    VkPhysicalDeviceProperties2 all = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2,
                                       .pNext = &driver};
    char text[sizeof driver.driverName + sizeof driver.driverInfo] = "";
    if (GS_MIN(instance->api_version, properties->apiVersion) >= VK_API_VERSION_1_2 &&
        instance->vk.GetPhysicalDeviceProperties2) {
        instance->vk.GetPhysicalDeviceProperties2(physical, &all);
        snprintf(text, sizeof text, "%s %s", driver.driverName, driver.driverInfo);
    }
    device->record = (struct gs_device){
        .device = gs_next_device_number(),
        .vendor_id = properties->vendorID,
        .api = &gs_api_vulkan,
        .name = gs_intern_name(properties->deviceName),
        .driver = gs_intern_name(text),
        .application = instance->application,
        .engine = instance->engine,
    };
}

static void init_family(struct family *family, const VkQueueFamilyProperties *properties,
                        const VkDeviceCreateInfo *info, double period_ns)
{
    const VkDeviceGroupDeviceCreateInfo *group =
        chain_find(info->pNext, VK_STRUCTURE_TYPE_DEVICE_GROUP_DEVICE_CREATE_INFO);
    for (uint32_t i = 0; i < info->queueCreateInfoCount; i++) {
        if (info->pQueueCreateInfos[i].queueFamilyIndex == family->index)
            family->created_queues += info->pQueueCreateInfos[i].queueCount;
    }
    family->flags = properties->queueFlags;
    family->host_read = !(properties->queueFlags & (VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT));
    if (group && group->physicalDeviceCount > 1)
        family->untimed = REASON_DEVICE_GROUP;
    else if (!properties->timestampValidBits || !(period_ns > 0))
        family->untimed = REASON_NO_TIMESTAMPS;
    else if (family->host_read && !family->device->has_host_reset)
        family->untimed = REASON_NO_RESET;
    gs_clock_init(&family->clock, period_ns, properties->timestampValidBits);
    family->counters = counters_of_family(family->device, family->index);
    for (enum query_kind kind = 0; kind < QUERY_KINDS; kind++)
        slots_init(&family->queries[kind], family->device, true, statistics_of_pool(family, kind));
    slots_init(&family->words, family->device, false, 0);
    pthread_mutex_init(&family->lock, NULL);
    for (size_t i = 0; i < GS_COUNT(family->shelves); i++)
        pthread_mutex_init(&family->shelves[i].lock, NULL);
}

/* Without memory the device has no families, and its commands are counted as lost. */
static void init_families(struct device *device, VkPhysicalDevice physical, const VkDeviceCreateInfo *info,
                          double period_ns)
{
    uint32_t count = 0;
    device->instance->vk.GetPhysicalDeviceQueueFamilyProperties(physical, &count, NULL);
    VkQueueFamilyProperties *properties = calloc(count, sizeof *properties);
    device->families = properties ? calloc(count, sizeof *device->families) : NULL;
    if (device->families) {
        device->instance->vk.GetPhysicalDeviceQueueFamilyProperties(physical, &count, properties);
        device->family_count = count;
    }
    for (uint32_t i = 0; device->families && i < count; i++) {
        device->families[i].device = device;
        device->families[i].index = i;
        init_family(&device->families[i], &properties[i], info, period_ns);
    }
    free(properties);
}

static void start_sampling(struct device *device, VkPhysicalDevice handle,
                           const VkPhysicalDeviceProperties *properties)
{
    const struct instance *instance = device->instance;
    struct gs_vulkan_physical physical = {
        handle, properties, instance->api_version,
        .get_properties2 = instance->has_properties2 ? instance->vk.GetPhysicalDeviceProperties2 : NULL};
    instance_list_extensions(instance, handle, &physical.extensions);
    struct gs_identity identity = gs_vulkan_identify(&physical);
    gs_buffer_free(&physical.extensions);
    gs_sampler_attach(&device->record, &identity);
}

static void start_profiling(struct device *device, VkPhysicalDevice physical, const VkDeviceCreateInfo *info,
                            const VkPhysicalDeviceProperties *properties)
{
    const VkLayerDeviceCreateInfo *callback = chain_find_loader_info(
        info->pNext, VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO, VK_LOADER_DATA_CALLBACK);
    device->set_loader_data = callback->u.pfnSetDeviceLoaderData;
    device->has_host_reset &= device->vk.ResetQueryPool != NULL;
    device->can_calibrate &= device->vk.GetCalibratedTimestampsEXT != NULL;
    device->instance->vk.GetPhysicalDeviceMemoryProperties(physical, &device->memory);
    device->allocations_left = (int)(properties->limits.maxMemoryAllocationCount / ALLOCATION_SHARE);
    describe(device, physical, properties);
    counters_start(device, properties);
    init_families(device, physical, info, properties->limits.timestampPeriod);
    device->source = (struct gs_source){.poll = resolve_poll, .abandon = resolve_abandon};
    if (!gs_session_add(&device->source))
        return;
    /* The settings are final only now. */
    static const struct gs_text isolate = GS_TEXT("isolate");
    device->chooses = choice_is_needed();
    device->record.mode = gs_settings()->isolate ? &isolate : NULL;
    if (gs_settings()->sample)
        start_sampling(device, physical, properties);
}

VkResult hook_CreateDevice(VkPhysicalDevice physicalDevice, const VkDeviceCreateInfo *pCreateInfo,
                           const VkAllocationCallbacks *pAllocator, VkDevice *pDevice)
{
    struct device *device = registry_allocate(&devices);
    if (!device)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    device->instance = instance_find(physicalDevice);
    device->untracked = (struct command_buffer){.vk = &device->vk, .device = device};
    pthread_mutex_init(&device->lock, NULL);
    for (int map = 0; map < OBJECT_MAPS; map++)
        device->objects[map] = (struct gs_handle_map)GS_HANDLE_MAP_INIT;
    device->buffer_sizes = device->image_blocks = (struct gs_handle_map)GS_HANDLE_MAP_INIT;

    VkPhysicalDeviceProperties properties;
    device->instance->vk.GetPhysicalDeviceProperties(physicalDevice, &properties);
    VkResult result = features_create_device(device, physicalDevice, properties.apiVersion, pCreateInfo,
                                             pAllocator, pDevice);
    if (result != VK_SUCCESS) {
        registry_free(&devices, device);
        return result;
    }
    device->handle = *pDevice;
    functions_load(&device->vk, device_function_list, device_function_list_count, resolve_function, device);
    registry_add(&devices, &device->registration, dispatch_key(*pDevice), device);
    if (device->instance->profiled)
        start_profiling(device, physicalDevice, pCreateInfo, &properties);
    return result;
}

static void finish_family(struct family *family)
{
    recordings_free_spares(family);
    readbacks_free_spares(family);
    if (family->pool)
        family->device->vk.DestroyCommandPool(family->device->handle, family->pool, NULL);
    for (enum query_kind kind = 0; kind < QUERY_KINDS; kind++)
        slots_finish(&family->queries[kind]);
    slots_finish(&family->words);
}

/* The program has waited for all its work, so one more poll finds every result. */
void hook_DestroyDevice(VkDevice device, const VkAllocationCallbacks *pAllocator)
{
    struct device *state = device ? registry_remove(&devices, dispatch_key(device)) : NULL;
    if (!state)
        return;
    host_reader_stop(state);
    bool was_live = gs_source_live(&state->source);
    gs_session_remove(&state->source, reason_text(REASON_DESTROYED));
    if (was_live)
        gs_sampler_detach(state->record.device);
    host_reader_free(state);
    queues_free(state);
    for (int map = 0; map < OBJECT_MAPS; map++)
        gs_handle_map_free(&state->objects[map], free_object);
    gs_handle_map_free(&state->buffer_sizes, NULL);
    gs_handle_map_free(&state->image_blocks, NULL);
    for (uint32_t i = 0; i < state->family_count; i++)
        finish_family(&state->families[i]);
    counters_free(state);
    state->vk.DestroyDevice(device, pAllocator);
    free(state->families);
    registry_free(&devices, state);
}
