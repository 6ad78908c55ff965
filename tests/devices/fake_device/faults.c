/* Calls that go wrong. All but the last three settings take effect at the trigger (trigger.h).
 *
 * FAIL              calls that run out of memory
 * FAIL_AT           which of those calls fails, from 1; without it, all do
 * LOST              calls that report a lost device
 * BLIND_WORKER      events look unset to all threads but the main one, as if the others never ran
 * MAX_ALLOCATIONS   of device memory, which physical.c reports
 * INVALID_CALL      each timestamp is written twice, which validation must notice
 *
 * Logs "fail CALL", and "allocations COUNT" as that grows. */
#include "tests/devices/fake_device/fake.h"

#include <stdatomic.h>
#include <unistd.h>

#include "tests/devices/fake_device/trigger.h"

#define THIS_MODULE fake_faults

static atomic_bool triggered;
static atomic_uint calls, allocations;

static void trigger(VkDevice device)
{
    (void)device;
    triggered = true;
}

static VkResult fault(const char *call)
{
    if (triggered && fake_lists("LOST", call))
        return VK_ERROR_DEVICE_LOST;
    if (!triggered || !fake_lists("FAIL", call))
        return VK_SUCCESS;
    unsigned number = ++calls;
    if (number != fake_number("FAIL_AT", number))
        return VK_SUCCESS;
    fake_log("fail %s", call);
    return VK_ERROR_OUT_OF_DEVICE_MEMORY;
}

/* A failed call may leave anything in its output. */
static VkResult spoil(VkResult result, void *output)
{
    if (output)
        memset(output, 0xa5, sizeof(void *));
    return result;
}

#define FALLIBLE(name, output, parameters, arguments)                      \
    static VkResult fallible_##name parameters                             \
    {                                                                      \
        VkResult result = fault(#name);                                    \
        return result ? spoil(result, output) : FAKE_NEXT(name) arguments; \
    }
#define FALLIBLE_CREATE(type)                                                                            \
    FALLIBLE(vkCreate##type, object,                                                                     \
             (VkDevice device, const Vk##type##CreateInfo *info, const VkAllocationCallbacks *allocator, \
              Vk##type *object),                                                                         \
             (device, info, allocator, object))

FALLIBLE_CREATE(QueryPool)
FALLIBLE_CREATE(Buffer)
FALLIBLE_CREATE(Event)
FALLIBLE_CREATE(CommandPool)
FALLIBLE(vkAllocateCommandBuffers, NULL,
         (VkDevice device, const VkCommandBufferAllocateInfo *info, VkCommandBuffer *buffers),
         (device, info, buffers))
FALLIBLE(vkBindBufferMemory, NULL,
         (VkDevice device, VkBuffer buffer, VkDeviceMemory memory, VkDeviceSize offset),
         (device, buffer, memory, offset))
FALLIBLE(vkMapMemory, data,
         (VkDevice device, VkDeviceMemory memory, VkDeviceSize offset, VkDeviceSize size,
          VkMemoryMapFlags flags, void **data),
         (device, memory, offset, size, flags, data))
FALLIBLE(vkResetEvent, NULL, (VkDevice device, VkEvent event), (device, event))
FALLIBLE(vkQueueSubmit, NULL, (VkQueue queue, uint32_t count, const VkSubmitInfo *batches, VkFence fence),
         (queue, count, batches, fence))
FALLIBLE(vkGetQueryPoolResults, NULL,
         (VkDevice device, VkQueryPool pool, uint32_t first, uint32_t count, size_t size, void *data,
          VkDeviceSize stride, VkQueryResultFlags flags),
         (device, pool, first, count, size, data, stride, flags))

static VkResult get_event_status(VkDevice device, VkEvent event)
{
    VkResult result = fault("vkGetEventStatus");
    if (result != VK_SUCCESS)
        return result;
    bool blind = fake_text("BLIND_WORKER") && gettid() != getpid();
    return blind ? VK_EVENT_RESET : FAKE_NEXT(vkGetEventStatus)(device, event);
}

static VkResult allocate_memory(VkDevice device, const VkMemoryAllocateInfo *info,
                                const VkAllocationCallbacks *allocator, VkDeviceMemory *memory)
{
    VkResult result = fault("vkAllocateMemory");
    if (allocations >= fake_number("MAX_ALLOCATIONS", UINT32_MAX))
        result = VK_ERROR_TOO_MANY_OBJECTS;
    if (result != VK_SUCCESS)
        return spoil(result, memory);
    fake_log("allocations %u", ++allocations);
    return FAKE_NEXT(vkAllocateMemory)(device, info, allocator, memory);
}

static void free_memory(VkDevice device, VkDeviceMemory memory, const VkAllocationCallbacks *allocator)
{
    allocations -= memory != VK_NULL_HANDLE;
    FAKE_NEXT(vkFreeMemory)(device, memory, allocator);
}

static void write_timestamp(VkCommandBuffer buffer, VkPipelineStageFlagBits stage, VkQueryPool pool,
                            uint32_t query)
{
    for (int i = fake_text("INVALID_CALL") ? 2 : 1; i > 0; i--)
        FAKE_NEXT(vkCmdWriteTimestamp)(buffer, stage, pool, query);
}

#define FALLIBLE_HOOK(name) FAKE_HOOK(name, fallible_##name)
static const struct fake_hook hooks[] = {
    FAKE_HOOK(vkFakeDeviceTrigger, trigger),
    FALLIBLE_HOOK(vkCreateQueryPool),
    FALLIBLE_HOOK(vkCreateBuffer),
    FALLIBLE_HOOK(vkCreateEvent),
    FALLIBLE_HOOK(vkCreateCommandPool),
    FALLIBLE_HOOK(vkAllocateCommandBuffers),
    FALLIBLE_HOOK(vkBindBufferMemory),
    FALLIBLE_HOOK(vkMapMemory),
    FALLIBLE_HOOK(vkResetEvent),
    FALLIBLE_HOOK(vkQueueSubmit),
    FALLIBLE_HOOK(vkGetQueryPoolResults),
    FAKE_HOOK(vkGetEventStatus, get_event_status),
    FAKE_HOOK(vkAllocateMemory, allocate_memory),
    FAKE_HOOK(vkFreeMemory, free_memory),
    FAKE_HOOK(vkCmdWriteTimestamp, write_timestamp),
    {0},
};
const struct fake_module fake_faults = {NULL, hooks};
