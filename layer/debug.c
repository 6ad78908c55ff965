/* Names and labels, from VK_EXT_debug_utils and VK_EXT_debug_marker. The next layer may lack either. */
#include "core/marks.h"
#include "layer/passes.h"
#include "layer/pipelines.h"
#include "layer/queue.h"
#include "layer/stamps.h"

/* Records carry these objects' handles, so their names go in the trace. */
static const struct gs_text *traced_type(uint32_t type)
{
    static const struct gs_text queue = GS_TEXT("queue"), command_buffer = GS_TEXT("command_buffer"),
                                render_pass = GS_TEXT("render_pass"), framebuffer = GS_TEXT("framebuffer");
    switch (type) {
    case VK_OBJECT_TYPE_QUEUE:
        return &queue;
    case VK_OBJECT_TYPE_COMMAND_BUFFER:
        return &command_buffer;
    case VK_OBJECT_TYPE_RENDER_PASS:
        return &render_pass;
    case VK_OBJECT_TYPE_FRAMEBUFFER:
        return &framebuffer;
    default:
        return NULL;
    }
}

/* The two extensions number the core object types alike. */
static void rename_object(struct device *device, uint32_t type, uint64_t handle, const char *name)
{
    if (!gs_source_live(&device->source))
        return;
    struct render_pass *pass =
        type == VK_OBJECT_TYPE_RENDER_PASS ? object_find(device, OBJECTS_RENDER_PASS, handle) : NULL;
    if (pass)
        pass->name = gs_intern_name(name);
    if (traced_type(type)) {
        struct gs_text text = gs_text_view(name ? name : "", name ? strnlen(name, GS_NAME_LIMIT) : 0);
        gs_post(GS_OBJECT,
                &(struct gs_object){device->record.device, handle, gs_now_ns(), traced_type(type), &text});
    } else if (type == VK_OBJECT_TYPE_PIPELINE) {
        pipelines_rename(device, OBJECTS_PIPELINE, handle, name);
    } else if (type == VK_OBJECT_TYPE_SHADER_MODULE) {
        pipelines_rename(device, OBJECTS_SHADER_MODULE, handle, name);
    } else if (type == LAYER_OBJECT_TYPE_SHADER) {
        pipelines_rename(device, OBJECTS_SHADER, handle, name);
    }
}

VkResult hook_SetDebugUtilsObjectNameEXT(VkDevice device, const VkDebugUtilsObjectNameInfoEXT *pNameInfo)
{
    struct device *state = device_find(device);
    rename_object(state, pNameInfo->objectType, pNameInfo->objectHandle, pNameInfo->pObjectName);
    return state->vk.SetDebugUtilsObjectNameEXT ? state->vk.SetDebugUtilsObjectNameEXT(device, pNameInfo)
                                                : VK_SUCCESS;
}

VkResult hook_DebugMarkerSetObjectNameEXT(VkDevice device, const VkDebugMarkerObjectNameInfoEXT *pNameInfo)
{
    struct device *state = device_find(device);
    rename_object(state, pNameInfo->objectType, pNameInfo->object, pNameInfo->pObjectName);
    return state->vk.DebugMarkerSetObjectNameEXT ? state->vk.DebugMarkerSetObjectNameEXT(device, pNameInfo)
                                                 : VK_SUCCESS;
}

VkResult hook_DebugMarkerSetObjectTagEXT(VkDevice device, const VkDebugMarkerObjectTagInfoEXT *pTagInfo)
{
    const struct device *state = device_find(device);
    return state->vk.DebugMarkerSetObjectTagEXT ? state->vk.DebugMarkerSetObjectTagEXT(device, pTagInfo)
                                                : VK_SUCCESS;
}

/* The text is copied into the recording: programs make up labels without end, so they cannot be interned. */
static const struct device_functions *push_label(VkCommandBuffer handle, const char *label)
{
    struct command_buffer *buffer = command_buffer_find(handle);
    label = label ? label : "";
    size_t length = strnlen(label, GS_LABEL_LIMIT);
    if (buffer->recording && buffer->choice)
        choice_push_label(buffer, label, length);
    struct entry *entry = stamps_note(buffer, ENTRY_PUSH_LABEL, 0);
    if (entry) {
        entry->value = buffer->recording->labels.length;
        if (gs_buffer_append(&buffer->recording->labels, label, length))
            entry->size[0] = (uint32_t)length;
    }
    return buffer->vk;
}

static const struct device_functions *pop_label(VkCommandBuffer handle)
{
    struct command_buffer *buffer = command_buffer_find(handle);
    if (buffer->recording && buffer->choice)
        choice_pop_label(buffer);
    stamps_note(buffer, ENTRY_POP_LABEL, 0);
    return buffer->vk;
}

void hook_CmdBeginDebugUtilsLabelEXT(VkCommandBuffer commandBuffer, const VkDebugUtilsLabelEXT *pLabelInfo)
{
    const struct device_functions *vk = push_label(commandBuffer, pLabelInfo->pLabelName);
    if (vk->CmdBeginDebugUtilsLabelEXT)
        vk->CmdBeginDebugUtilsLabelEXT(commandBuffer, pLabelInfo);
}

void hook_CmdEndDebugUtilsLabelEXT(VkCommandBuffer commandBuffer)
{
    const struct device_functions *vk = pop_label(commandBuffer);
    if (vk->CmdEndDebugUtilsLabelEXT)
        vk->CmdEndDebugUtilsLabelEXT(commandBuffer);
}

void hook_CmdDebugMarkerBeginEXT(VkCommandBuffer commandBuffer, const VkDebugMarkerMarkerInfoEXT *pMarkerInfo)
{
    const struct device_functions *vk = push_label(commandBuffer, pMarkerInfo->pMarkerName);
    if (vk->CmdDebugMarkerBeginEXT)
        vk->CmdDebugMarkerBeginEXT(commandBuffer, pMarkerInfo);
}

void hook_CmdDebugMarkerEndEXT(VkCommandBuffer commandBuffer)
{
    const struct device_functions *vk = pop_label(commandBuffer);
    if (vk->CmdDebugMarkerEndEXT)
        vk->CmdDebugMarkerEndEXT(commandBuffer);
}

void hook_CmdDebugMarkerInsertEXT(VkCommandBuffer commandBuffer,
                                  const VkDebugMarkerMarkerInfoEXT *pMarkerInfo)
{
    const struct device_functions *vk = command_buffer_find(commandBuffer)->vk;
    if (vk->CmdDebugMarkerInsertEXT)
        vk->CmdDebugMarkerInsertEXT(commandBuffer, pMarkerInfo);
}

/* A null label closes the innermost. */
static const struct device_functions *label_queue(VkQueue handle, const char *label)
{
    struct queue *queue = queue_find(handle);
    size_t length = label ? strnlen(label, GS_LABEL_LIMIT) : 0;
    if (label)
        gs_frames_note_label(label, length);
    if (queue) {
        pthread_mutex_lock(&queue->submit_lock);
        if (label)
            gs_labels_push(&queue->labels, label, length);
        else
            gs_labels_pop(&queue->labels);
        pthread_mutex_unlock(&queue->submit_lock);
    }
    return &device_find(handle)->vk;
}

void hook_QueueBeginDebugUtilsLabelEXT(VkQueue queue, const VkDebugUtilsLabelEXT *pLabelInfo)
{
    const struct device_functions *vk =
        label_queue(queue, pLabelInfo->pLabelName ? pLabelInfo->pLabelName : "");
    if (vk->QueueBeginDebugUtilsLabelEXT)
        vk->QueueBeginDebugUtilsLabelEXT(queue, pLabelInfo);
}

void hook_QueueEndDebugUtilsLabelEXT(VkQueue queue)
{
    const struct device_functions *vk = label_queue(queue, NULL);
    if (vk->QueueEndDebugUtilsLabelEXT)
        vk->QueueEndDebugUtilsLabelEXT(queue);
}
