/* The floor for real Vulkan programs: a layer that places the same stamps as gpustamp, and never reads them.
 * It knows only the calls that the benchmark's programs make, on one instance and device at a time, and says
 * at exit how many commands it saw. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <vulkan/vk_layer.h>

#include "core/handle_map.h"

#define STAMPS 512

#define TIMED(X)                                                                                             \
    X(CmdDispatch, (VkCommandBuffer handle, uint32_t x, uint32_t y, uint32_t z), x, y, z)                    \
    X(CmdFillBuffer,                                                                                         \
      (VkCommandBuffer handle, VkBuffer to, VkDeviceSize at, VkDeviceSize size, uint32_t word), to, at,      \
      size, word)                                                                                            \
    X(CmdCopyBuffer,                                                                                         \
      (VkCommandBuffer handle, VkBuffer from, VkBuffer to, uint32_t n, const VkBufferCopy *parts), from, to, \
      n, parts)                                                                                              \
    X(CmdCopyBufferToImage,                                                                                  \
      (VkCommandBuffer handle, VkBuffer from, VkImage to, VkImageLayout layout, uint32_t n,                  \
       const VkBufferImageCopy *parts),                                                                      \
      from, to, layout, n, parts)                                                                            \
    X(CmdCopyImageToBuffer,                                                                                  \
      (VkCommandBuffer handle, VkImage from, VkImageLayout layout, VkBuffer to, uint32_t n,                  \
       const VkBufferImageCopy *parts),                                                                      \
      from, layout, to, n, parts)
#define OTHERS(X) X(EndCommandBuffer, , ) X(CmdPipelineBarrier, , )
#define CALLED(X) X(CreateQueryPool, , ) X(CmdResetQueryPool, , ) X(CmdWriteTimestamp, , )

struct buffer {
    VkQueryPool pool;
    uint32_t used;
    bool ends_in_stamp;
};

static struct {
#define POINTER(name, ...) PFN_vk##name name;
    TIMED(POINTER) OTHERS(POINTER) CALLED(POINTER) PFN_vkGetInstanceProcAddr instance_proc_addr;
    PFN_vkGetDeviceProcAddr device_proc_addr;
    VkDevice device;
} next;

static struct gs_handle_map buffers = GS_HANDLE_MAP_INIT;
static unsigned long commands;

__attribute__((destructor)) static void say_count(void)
{
    fprintf(stderr, "floor: %lu commands\n", commands);
}

/* A handle keeps its pool for good, since programs reuse both. */
static struct buffer *find(VkCommandBuffer handle)
{
    struct buffer *buffer = gs_handle_map_get(&buffers, (uintptr_t)handle);
    if (buffer)
        return buffer;
    VkQueryPoolCreateInfo info = {VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
                                  .queryType = VK_QUERY_TYPE_TIMESTAMP, .queryCount = STAMPS};
    buffer = calloc(1, sizeof *buffer);
    if (!buffer || next.CreateQueryPool(next.device, &info, NULL, &buffer->pool) != VK_SUCCESS ||
        !gs_handle_map_put(&buffers, (uintptr_t)handle, buffer))
        abort();
    next.CmdResetQueryPool(handle, buffer->pool, 0, STAMPS);
    return buffer;
}

static void reset(VkCommandBuffer handle, struct buffer *buffer)
{
    if (buffer->used)
        next.CmdResetQueryPool(handle, buffer->pool, 0, buffer->used);
    buffer->used = 0;
}

static void stamp(VkCommandBuffer handle, struct buffer *buffer)
{
    if (buffer->used == STAMPS)
        reset(handle, buffer);
    next.CmdWriteTimestamp(handle, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, buffer->pool, buffer->used++);
    buffer->ends_in_stamp = true;
}

#define DEFINE(name, parameters, ...)              \
    static void VKAPI_CALL floor_##name parameters \
    {                                              \
        struct buffer *buffer = find(handle);      \
        if (!buffer->ends_in_stamp)                \
            stamp(handle, buffer);                 \
        next.name(handle, __VA_ARGS__);            \
        stamp(handle, buffer);                     \
        commands++;                                \
    }
TIMED(DEFINE)

static VkResult VKAPI_CALL floor_EndCommandBuffer(VkCommandBuffer handle)
{
    struct buffer *buffer = find(handle);
    reset(handle, buffer);
    buffer->ends_in_stamp = false;
    return next.EndCommandBuffer(handle);
}

static void VKAPI_CALL floor_CmdPipelineBarrier(VkCommandBuffer handle, VkPipelineStageFlags from,
                                                VkPipelineStageFlags to, VkDependencyFlags flags, uint32_t a,
                                                const VkMemoryBarrier *memory, uint32_t b,
                                                const VkBufferMemoryBarrier *buffer, uint32_t c,
                                                const VkImageMemoryBarrier *image)
{
    find(handle)->ends_in_stamp = false;
    next.CmdPipelineBarrier(handle, from, to, flags, a, memory, b, buffer, c, image);
}

/* The instance's and the device's struct start alike. */
static void *find_link(const VkLayerDeviceCreateInfo *chain, VkStructureType type)
{
    while (chain->sType != type || chain->function != VK_LAYER_LINK_INFO)
        chain = chain->pNext;
    return (void *)chain;
}

static VkResult VKAPI_CALL floor_CreateInstance(const VkInstanceCreateInfo *info,
                                                const VkAllocationCallbacks *allocator, VkInstance *instance)
{
    VkLayerInstanceCreateInfo *link = find_link(info->pNext, VK_STRUCTURE_TYPE_LOADER_INSTANCE_CREATE_INFO);
    next.instance_proc_addr = link->u.pLayerInfo->pfnNextGetInstanceProcAddr;
    link->u.pLayerInfo = link->u.pLayerInfo->pNext;
    return ((PFN_vkCreateInstance)next.instance_proc_addr(NULL, "vkCreateInstance"))(info, allocator,
                                                                                     instance);
}

static VkResult VKAPI_CALL floor_CreateDevice(VkPhysicalDevice physical, const VkDeviceCreateInfo *info,
                                              const VkAllocationCallbacks *allocator, VkDevice *device)
{
    VkLayerDeviceCreateInfo *link = find_link(info->pNext, VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO);
    const VkLayerDeviceLink *below = link->u.pLayerInfo;
    link->u.pLayerInfo = below->pNext;
    next.device_proc_addr = below->pfnNextGetDeviceProcAddr;
    VkResult result = ((PFN_vkCreateDevice)below->pfnNextGetInstanceProcAddr(NULL, "vkCreateDevice"))(
        physical, info, allocator, device);
    if (result != VK_SUCCESS)
        return result;
    next.device = *device;
#define LOAD(name, ...) next.name = (PFN_vk##name)next.device_proc_addr(*device, "vk" #name);
    TIMED(LOAD) OTHERS(LOAD) CALLED(LOAD) return result;
}

#define OFFER(function, ...)               \
    if (strcmp(name, "vk" #function) == 0) \
        return (PFN_vkVoidFunction)floor_##function;

static PFN_vkVoidFunction VKAPI_CALL floor_GetDeviceProcAddr(VkDevice device, const char *name)
{
    TIMED(OFFER) OTHERS(OFFER) OFFER(GetDeviceProcAddr, ) return next.device_proc_addr(device, name);
}

static PFN_vkVoidFunction VKAPI_CALL floor_GetInstanceProcAddr(VkInstance instance, const char *name)
{
    OFFER(CreateInstance, )
    OFFER(CreateDevice, ) OFFER(GetInstanceProcAddr, ) return next.instance_proc_addr(instance, name);
}

__attribute__((visibility("default"))) VkResult VKAPI_CALL
vkNegotiateLoaderLayerInterfaceVersion(VkNegotiateLayerInterface *pVersionStruct)
{
    pVersionStruct->loaderLayerInterfaceVersion = 2;
    pVersionStruct->pfnGetInstanceProcAddr = floor_GetInstanceProcAddr;
    pVersionStruct->pfnGetDeviceProcAddr = floor_GetDeviceProcAddr;
    pVersionStruct->pfnGetPhysicalDeviceProcAddr = NULL;
    return VK_SUCCESS;
}
