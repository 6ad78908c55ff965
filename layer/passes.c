/* Render passes of all three styles. Each instance is a container, stamped from outside where Vulkan allows;
 * between a suspended instance and its resumption nothing may be recorded, so there the stamps go inside. */
#include "layer/passes.h"

#include <stdlib.h>

#include "layer/chain.h"
#include "layer/performance.h"
#include "layer/stamps.h"
#include "layer/suspension.h"

static struct render_pass *new_render_pass(uint32_t subpass_count)
{
    struct render_pass *pass = calloc(1, sizeof *pass + subpass_count * sizeof pass->view_masks[0]);
    if (pass)
        pass->subpass_count = subpass_count;
    return pass;
}

VkResult hook_CreateRenderPass(VkDevice device, const VkRenderPassCreateInfo *pCreateInfo,
                               const VkAllocationCallbacks *pAllocator, VkRenderPass *pRenderPass)
{
    struct device *state = device_find(device);
    VkResult result = state->vk.CreateRenderPass(device, pCreateInfo, pAllocator, pRenderPass);
    if (result != VK_SUCCESS)
        return result;
    struct render_pass *pass = new_render_pass(pCreateInfo->subpassCount);
    const VkRenderPassMultiviewCreateInfo *multiview =
        chain_find(pCreateInfo->pNext, VK_STRUCTURE_TYPE_RENDER_PASS_MULTIVIEW_CREATE_INFO);
    for (uint32_t i = 0; pass && multiview && i < GS_MIN(multiview->subpassCount, pass->subpass_count); i++)
        pass->view_masks[i] = multiview->pViewMasks[i];
    object_add(state, OBJECTS_RENDER_PASS, (uint64_t)*pRenderPass, (struct object *)pass);
    return result;
}

VkResult hook_CreateRenderPass2(VkDevice device, const VkRenderPassCreateInfo2 *pCreateInfo,
                                const VkAllocationCallbacks *pAllocator, VkRenderPass *pRenderPass)
{
    struct device *state = device_find(device);
    VkResult result = state->vk.CreateRenderPass2(device, pCreateInfo, pAllocator, pRenderPass);
    if (result != VK_SUCCESS)
        return result;
    struct render_pass *pass = new_render_pass(pCreateInfo->subpassCount);
    for (uint32_t i = 0; pass && i < pass->subpass_count; i++)
        pass->view_masks[i] = pCreateInfo->pSubpasses[i].viewMask;
    object_add(state, OBJECTS_RENDER_PASS, (uint64_t)*pRenderPass, (struct object *)pass);
    return result;
}

void hook_DestroyRenderPass(VkDevice device, VkRenderPass renderPass, const VkAllocationCallbacks *pAllocator)
{
    struct device *state = device_find(device);
    object_remove(state, OBJECTS_RENDER_PASS, (uint64_t)renderPass);
    state->vk.DestroyRenderPass(device, renderPass, pAllocator);
}

static void set_views(struct command_buffer *buffer, uint32_t view_mask)
{
    buffer->views = view_mask ? (uint32_t)__builtin_popcount(view_mask) : 1;
}

static void set_subpass_views(struct command_buffer *buffer, const struct render_pass *pass, uint32_t subpass)
{
    if (pass && subpass < pass->subpass_count)
        set_views(buffer, pass->view_masks[subpass]);
    else if (!buffer->untimed)
        buffer->untimed = REASON_NO_MEMORY;
}

void passes_inherit(struct command_buffer *buffer, const VkCommandBufferInheritanceInfo *inheritance)
{
    const VkCommandBufferInheritanceRenderingInfo *rendering =
        chain_find(inheritance->pNext, VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_RENDERING_INFO);
    if (inheritance->renderPass)
        set_subpass_views(buffer,
                          object_find(buffer->device, OBJECTS_RENDER_PASS, (uint64_t)inheritance->renderPass),
                          inheritance->subpass);
    else if (rendering)
        set_views(buffer, rendering->viewMask);
}

static void note_pass(struct command_buffer *buffer, bool in_subpass)
{
    struct entry *entry = stamps_note(buffer, ENTRY_PASS, buffer->pass.handle);
    if (!entry)
        return;
    entry->second_value = buffer->pass.framebuffer;
    entry_set_size(entry, in_subpass ? GS_HAS_SUBPASS : 0, buffer->pass.subpass, 0, 0);
}

static struct entry *pass_entry(const struct command_buffer *buffer)
{
    return buffer->pass.entry ? GS_ITEMS(&buffer->recording->entries, struct entry) + buffer->pass.entry - 1
                              : NULL;
}

/* Called before the driver sees the begin. */
static void open_pass(struct command_buffer *buffer, enum container container, bool resuming, bool plain)
{
    struct recording *recording = buffer->recording;
    suspension_note(buffer, resuming, buffer->pass.suspending);
    buffer->pass.had_timed = recording->has_timed;
    buffer->pass.had_untimed = recording->has_untimed;
    recording->has_timed = recording->has_untimed = false;

    const struct gs_text *name = buffer->pass.render_pass ? buffer->pass.render_pass->name : NULL;
    enum verdict verdict = buffer->choice
                               ? choice_of_pass(buffer, name ? name : container_call(container), resuming)
                               : VERDICT_TIME;
    struct entry *entry = stamps_add_container(buffer, container, verdict);
    if (entry)
        entry->name = name;
    if (entry && verdict == VERDICT_TIME) {
        buffer->pass.entry = GS_ITEM_COUNT(&recording->entries, struct entry);
        entry->start = resuming ? NO_STAMP : stamps_write_start(buffer);
        if (buffer->counts)
            performance_begin_pass(buffer, plain);
    }
    buffer->pass.inside = true;
    if (buffer->choice)
        buffer->choice->inside_pass = true;
    buffer->pass.first_stamp = recording->stamps;
    buffer->pass.left_out = recording->left_out;
    stamps_separate(buffer);
}

static void enter_subpass(struct command_buffer *buffer, VkSubpassContents contents)
{
    buffer->pass.stamps_banned = contents == VK_SUBPASS_CONTENTS_SECONDARY_COMMAND_BUFFERS;
    set_subpass_views(buffer, buffer->pass.render_pass, buffer->pass.subpass);
    note_pass(buffer, true);
    stamps_separate(buffer);
}

static void begin_render_pass(struct command_buffer *buffer, enum container container,
                              const VkRenderPassBeginInfo *info, VkSubpassContents contents)
{
    if (!buffer->recording)
        return;
    buffer->pass = (struct pass_state){
        .render_pass = object_find(buffer->device, OBJECTS_RENDER_PASS, (uint64_t)info->renderPass),
        .handle = (uint64_t)info->renderPass,
        .framebuffer = (uint64_t)info->framebuffer,
    };
    note_pass(buffer, false);
    const struct render_pass *pass = buffer->pass.render_pass;
    open_pass(buffer, container, false,
              pass && pass->subpass_count == 1 && contents == VK_SUBPASS_CONTENTS_INLINE);
    enter_subpass(buffer, contents);
}

static void next_subpass(struct command_buffer *buffer, VkSubpassContents contents)
{
    if (!buffer->recording)
        return;
    buffer->pass.subpass++;
    enter_subpass(buffer, contents);
}

/* Where only secondaries may be recorded, their first and last stamps have to do. */
static uint32_t last_stamp_inside(struct command_buffer *buffer)
{
    /* An empty instance must not end on the stamp that starts it. */
    if (buffer->shared_stamp == buffer->pass.first_stamp)
        stamps_separate(buffer);
    uint32_t stamp = stamps_write_start(buffer);
    if (stamp == NO_STAMP && buffer->recording->stamps > buffer->pass.first_stamp)
        return buffer->recording->stamps - buffer->views;
    return stamp;
}

/* Called before the driver sees the end. */
static void leave_pass(struct command_buffer *buffer)
{
    struct entry *entry = buffer->recording ? pass_entry(buffer) : NULL;
    if (entry && buffer->pass.suspending)
        entry->end = last_stamp_inside(buffer);
}

/* Whether the totals take the pass in place of its contents. */
static bool stands_in(const struct command_buffer *buffer)
{
    const struct recording *recording = buffer->recording;
    if (buffer->choice && gs_settings()->granularity == GS_BY_PASS)
        return true;
    bool without_draws = buffer->choice && gs_rules_out(GS_KIND_DRAW, (struct gs_match){0});
    return !recording->has_timed && (recording->has_untimed || without_draws);
}

/* Called after the driver has seen the end. */
static void close_pass(struct command_buffer *buffer)
{
    struct recording *recording = buffer->recording;
    if (!recording)
        return;
    struct entry *entry = pass_entry(buffer);
    struct pass_state pass = buffer->pass;
    buffer->pass = (struct pass_state){0};
    if (buffer->choice)
        buffer->choice->inside_pass = false;
    buffer->views = 1;
    buffer->untimed = recording->untimed;
    stamps_separate(buffer);
    performance_end(buffer, GS_SCOPE_RENDER_PASS);
    if (entry) {
        /* The secondaries' stamps cannot stand for the pass's own if they cover only some of its work. */
        bool borrows = pass.stamps_banned && (pass.suspending || entry->start == NO_STAMP);
        bool partial = borrows && recording->left_out != pass.left_out;
        if (partial)
            entry->start = NO_STAMP;
        else if (entry->start == NO_STAMP && recording->stamps > pass.first_stamp)
            entry->start = pass.first_stamp;
        if (!pass.suspending && entry->start != NO_STAMP)
            entry->end = stamps_write_end(buffer);
        enum reason reason = partial || (pass.stamps_banned && recording->stamps == pass.first_stamp)
                                 ? REASON_NO_PLACE
                                 : REASON_NO_MEMORY;
        if (entry->start == NO_STAMP || entry->end == NO_STAMP)
            entry->reason = (recording->untimed ? recording->untimed : reason) & 15;
        else if (stands_in(buffer))
            entry->flags |= GS_STANDS_IN;
    }
    recording->has_timed |= pass.had_timed || (entry && entry->flags & GS_STANDS_IN);
    recording->has_untimed |= pass.had_untimed;
    if (pass.handle)
        note_pass(buffer, false);
}

void hook_CmdBeginRenderPass(VkCommandBuffer commandBuffer, const VkRenderPassBeginInfo *pRenderPassBegin,
                             VkSubpassContents contents)
{
    struct command_buffer *buffer = command_buffer_find(commandBuffer);
    begin_render_pass(buffer, CONTAINER_RENDER_PASS, pRenderPassBegin, contents);
    buffer->vk->CmdBeginRenderPass(commandBuffer, pRenderPassBegin, contents);
}

void hook_CmdBeginRenderPass2(VkCommandBuffer commandBuffer, const VkRenderPassBeginInfo *pRenderPassBegin,
                              const VkSubpassBeginInfo *pSubpassBeginInfo)
{
    struct command_buffer *buffer = command_buffer_find(commandBuffer);
    begin_render_pass(buffer, CONTAINER_RENDER_PASS2, pRenderPassBegin, pSubpassBeginInfo->contents);
    buffer->vk->CmdBeginRenderPass2(commandBuffer, pRenderPassBegin, pSubpassBeginInfo);
}

void hook_CmdNextSubpass(VkCommandBuffer commandBuffer, VkSubpassContents contents)
{
    struct command_buffer *buffer = command_buffer_find(commandBuffer);
    buffer->vk->CmdNextSubpass(commandBuffer, contents);
    next_subpass(buffer, contents);
}

void hook_CmdNextSubpass2(VkCommandBuffer commandBuffer, const VkSubpassBeginInfo *pSubpassBeginInfo,
                          const VkSubpassEndInfo *pSubpassEndInfo)
{
    struct command_buffer *buffer = command_buffer_find(commandBuffer);
    buffer->vk->CmdNextSubpass2(commandBuffer, pSubpassBeginInfo, pSubpassEndInfo);
    next_subpass(buffer, pSubpassBeginInfo->contents);
}

void hook_CmdEndRenderPass(VkCommandBuffer commandBuffer)
{
    struct command_buffer *buffer = command_buffer_find(commandBuffer);
    buffer->vk->CmdEndRenderPass(commandBuffer);
    close_pass(buffer);
}

void hook_CmdEndRenderPass2(VkCommandBuffer commandBuffer, const VkSubpassEndInfo *pSubpassEndInfo)
{
    struct command_buffer *buffer = command_buffer_find(commandBuffer);
    buffer->vk->CmdEndRenderPass2(commandBuffer, pSubpassEndInfo);
    close_pass(buffer);
}

void hook_CmdBeginRendering(VkCommandBuffer commandBuffer, const VkRenderingInfo *pRenderingInfo)
{
    struct command_buffer *buffer = command_buffer_find(commandBuffer);
    VkRenderingFlags flags = pRenderingInfo->flags;
    if (buffer->recording) {
        buffer->pass = (struct pass_state){.suspending = flags & VK_RENDERING_SUSPENDING_BIT};
        open_pass(buffer, CONTAINER_RENDERING, flags & VK_RENDERING_RESUMING_BIT,
                  !(flags & (VK_RENDERING_SUSPENDING_BIT | VK_RENDERING_RESUMING_BIT |
                             VK_RENDERING_CONTENTS_SECONDARY_COMMAND_BUFFERS_BIT)));
    }
    buffer->vk->CmdBeginRendering(commandBuffer, pRenderingInfo);
    if (!buffer->recording)
        return;
    set_views(buffer, pRenderingInfo->viewMask);
    buffer->pass.stamps_banned = flags & VK_RENDERING_CONTENTS_SECONDARY_COMMAND_BUFFERS_BIT &&
                                 !(flags & LAYER_RENDERING_CONTENTS_INLINE_BIT);
    if (flags & VK_RENDERING_RESUMING_BIT && buffer->pass.entry)
        stamps_write_end(buffer);
}

void hook_CmdEndRendering(VkCommandBuffer commandBuffer)
{
    struct command_buffer *buffer = command_buffer_find(commandBuffer);
    leave_pass(buffer);
    buffer->vk->CmdEndRendering(commandBuffer);
    close_pass(buffer);
}

void hook_CmdEndRendering2KHR(VkCommandBuffer commandBuffer, const VkRenderingEndInfoKHR *pRenderingEndInfo)
{
    struct command_buffer *buffer = command_buffer_find(commandBuffer);
    leave_pass(buffer);
    buffer->vk->CmdEndRendering2KHR(commandBuffer, pRenderingEndInfo);
    close_pass(buffer);
}

void hook_CmdBeginPerTileExecutionQCOM(VkCommandBuffer commandBuffer,
                                       const VkPerTileBeginInfoQCOM *pPerTileBeginInfo)
{
    struct command_buffer *buffer = command_buffer_find(commandBuffer);
    if (buffer->recording && !buffer->untimed)
        buffer->untimed = REASON_PER_TILE;
    stamps_separate(buffer);
    buffer->vk->CmdBeginPerTileExecutionQCOM(commandBuffer, pPerTileBeginInfo);
}

void hook_CmdEndPerTileExecutionQCOM(VkCommandBuffer commandBuffer,
                                     const VkPerTileEndInfoQCOM *pPerTileEndInfo)
{
    struct command_buffer *buffer = command_buffer_find(commandBuffer);
    if (buffer->untimed == REASON_PER_TILE)
        buffer->untimed = REASON_NONE;
    buffer->vk->CmdEndPerTileExecutionQCOM(commandBuffer, pPerTileEndInfo);
}
