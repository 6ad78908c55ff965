/* The life of command pools and buffers. Resets need no hook: a recording is let go when its buffer is begun
 * again or freed, and a buffer that was reset cannot be submitted before that. */
#include "layer/command_buffer.h"

#include <stdlib.h>

#include "layer/counters.h"
#include "layer/device.h"
#include "layer/passes.h"
#include "layer/performance.h"
#include "layer/readback.h"
#include "layer/stamps.h"

struct command_pool {
    struct object object;
    struct family *family;
    struct shelf *shelf;
    bool protected;
    struct command_buffer *buffers;
};

struct gs_handle_map command_buffers = GS_HANDLE_MAP_INIT;

struct command_buffer *command_buffer_untracked(VkCommandBuffer handle)
{
    return &device_find(handle)->untracked;
}

static void free_buffer(struct command_buffer *buffer)
{
    gs_handle_map_remove(&command_buffers, HANDLE_KEY(buffer->handle));
    recording_release(buffer->recording);
    gs_id_map_free(&buffer->combinations);
    free(buffer->choice);
    free(buffer);
}

static void release_pool(struct object *object)
{
    struct command_pool *pool = (struct command_pool *)object;
    struct command_buffer *buffer, *next;
    DL_FOREACH_SAFE (pool->buffers, buffer, next)
        free_buffer(buffer);
}

VkResult hook_CreateCommandPool(VkDevice device, const VkCommandPoolCreateInfo *pCreateInfo,
                                const VkAllocationCallbacks *pAllocator, VkCommandPool *pCommandPool)
{
    struct device *state = device_find(device);
    VkResult result = state->vk.CreateCommandPool(device, pCreateInfo, pAllocator, pCommandPool);
    if (result != VK_SUCCESS || pCreateInfo->queueFamilyIndex >= state->family_count)
        return result;
    struct family *family = &state->families[pCreateInfo->queueFamilyIndex];
    struct command_pool *pool = malloc(sizeof *pool);
    if (pool) {
        *pool = (struct command_pool){
            .object.release = release_pool,
            .family = family,
            .shelf = &family->shelves[family->next_shelf++ % SPARE_SHELVES],
            .protected = pCreateInfo->flags & VK_COMMAND_POOL_CREATE_PROTECTED_BIT,
        };
    }
    object_add(state, OBJECTS_COMMAND_POOL, (uint64_t)*pCommandPool, (struct object *)pool);
    return result;
}

/* Here and in all other hooks, state goes before the handle does, since another thread may get it next. */
void hook_DestroyCommandPool(VkDevice device, VkCommandPool commandPool,
                             const VkAllocationCallbacks *pAllocator)
{
    struct device *state = device_find(device);
    object_remove(state, OBJECTS_COMMAND_POOL, (uint64_t)commandPool);
    state->vk.DestroyCommandPool(device, commandPool, pAllocator);
}

VkResult hook_AllocateCommandBuffers(VkDevice device, const VkCommandBufferAllocateInfo *pAllocateInfo,
                                     VkCommandBuffer *pCommandBuffers)
{
    struct device *state = device_find(device);
    VkResult result = state->vk.AllocateCommandBuffers(device, pAllocateInfo, pCommandBuffers);
    struct command_pool *pool =
        object_find(state, OBJECTS_COMMAND_POOL, (uint64_t)pAllocateInfo->commandPool);
    if (state->counters && pAllocateInfo->level == VK_COMMAND_BUFFER_LEVEL_SECONDARY)
        state->counters->joins_buffers = true;
    for (uint32_t i = 0; result == VK_SUCCESS && pool && i < pAllocateInfo->commandBufferCount; i++) {
        struct command_buffer *buffer = malloc(sizeof *buffer);
        if (!buffer)
            continue;
        *buffer = (struct command_buffer){
            .vk = &state->vk,
            .handle = pCommandBuffers[i],
            .shares_stamps = state->shares_stamps,
            .isolates = state->record.mode != NULL,
            .counts = pool->family->counters != NULL,
            .device = state,
            .pool = pool,
            .secondary = pAllocateInfo->level == VK_COMMAND_BUFFER_LEVEL_SECONDARY,
        };
        if (gs_handle_map_put(&command_buffers, HANDLE_KEY(buffer->handle), buffer))
            DL_APPEND(pool->buffers, buffer);
        else
            free(buffer);
    }
    return result;
}

void hook_FreeCommandBuffers(VkDevice device, VkCommandPool commandPool, uint32_t commandBufferCount,
                             const VkCommandBuffer *pCommandBuffers)
{
    for (uint32_t i = 0; i < commandBufferCount; i++) {
        struct command_buffer *buffer = gs_handle_map_get(&command_buffers, HANDLE_KEY(pCommandBuffers[i]));
        if (buffer) {
            DL_DELETE(buffer->pool->buffers, buffer);
            free_buffer(buffer);
        }
    }
    device_find(device)->vk.FreeCommandBuffers(device, commandPool, commandBufferCount, pCommandBuffers);
}

/* A query's index is fixed at recording, and it must be reset between two writes. These are the cases in
 * which we could not promise that, whatever the program goes on to do with the buffer. */
static enum reason untimed_reason(const struct command_buffer *buffer, bool simultaneous, bool inside_pass)
{
    const struct family *family = buffer->pool->family;
    if (buffer->pool->protected)
        return REASON_PROTECTED;
    if (family->untimed)
        return family->untimed;
    if (family->host_read && (simultaneous || buffer->secondary))
        return REASON_NO_COPY;
    if (simultaneous && inside_pass)
        return REASON_REPEATS_IN_PASS;
    return simultaneous && family->created_queues > 1 ? REASON_SEVERAL_QUEUES : REASON_NONE;
}

static void start_recording(struct command_buffer *buffer, const VkCommandBufferBeginInfo *info)
{
    struct recording *recording = buffer->recording;
    bool inside_pass = buffer->secondary && info->flags & VK_COMMAND_BUFFER_USAGE_RENDER_PASS_CONTINUE_BIT;
    recording->simultaneous = info->flags & VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT;
    recording->secondary = buffer->secondary;
    recording->untimed = untimed_reason(buffer, recording->simultaneous, inside_pass);
    buffer->untimed = recording->untimed;
    buffer->shared_stamp = NO_STAMP;
    buffer->views = 1;
    buffer->pass = (struct pass_state){0};
    buffer->has_shaders = false;
    memset(buffer->bound, 0, sizeof buffer->bound);
    stamps_note(buffer, ENTRY_COMMAND_BUFFER, HANDLE_KEY(buffer->handle));
    if (inside_pass)
        passes_inherit(buffer, info->pInheritanceInfo);
    if (buffer->choice)
        buffer->choice->inside_pass = inside_pass;
    if (buffer->counts)
        counters_begin_buffer(buffer, info);
}

VkResult hook_BeginCommandBuffer(VkCommandBuffer commandBuffer, const VkCommandBufferBeginInfo *pBeginInfo)
{
    struct command_buffer *buffer = command_buffer_find(commandBuffer);
    VkResult result = buffer->vk->BeginCommandBuffer(commandBuffer, pBeginInfo);
    if (!buffer->pool)
        return result;
    recording_release(buffer->recording);
    buffer->recording = NULL;
    if (result == VK_SUCCESS && gs_source_live(&buffer->device->source))
        buffer->recording = recording_create(buffer->pool->family, buffer->pool->shelf);
    if (buffer->recording && buffer->device->chooses && !choice_begin(buffer)) {
        recording_release(buffer->recording);
        buffer->recording = NULL;
    }
    if (buffer->recording)
        start_recording(buffer, pBeginInfo);
    return result;
}

VkResult hook_EndCommandBuffer(VkCommandBuffer commandBuffer)
{
    struct command_buffer *buffer = command_buffer_find(commandBuffer);
    if (buffer->recording && buffer->choice)
        choice_end(buffer);
    if (buffer->recording && !buffer->secondary) {
        performance_stamp_buffer(buffer);
        readback_end_primary(buffer->recording, commandBuffer);
        performance_end(buffer, GS_SCOPE_COMMAND_BUFFER);
    }
    return buffer->vk->EndCommandBuffer(commandBuffer);
}
