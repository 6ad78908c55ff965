/* Render passes: the three styles, subpasses, suspension and multiview. */
#include "tests/vulkan/scenario.h"

#include <inttypes.h>

#define SUSPENDING VK_RENDERING_SUSPENDING_BIT
#define RESUMING VK_RENDERING_RESUMING_BIT

enum {
    SUBPASSES = 3
};

static const VkPipelineStageFlags output_stage = VK_PIPELINE_STAGE_COLOR_ATTACHMENT_OUTPUT_BIT;
static const VkAccessFlags output_access =
    VK_ACCESS_COLOR_ATTACHMENT_READ_BIT | VK_ACCESS_COLOR_ATTACHMENT_WRITE_BIT;

static struct fixture f;

static VkRenderPass create_pass(const uint32_t *view_masks)
{
    VkAttachmentDescription attachment = {
        .format = SAMPLE_COLOR_FORMAT,
        .samples = VK_SAMPLE_COUNT_1_BIT,
        .initialLayout = VK_IMAGE_LAYOUT_GENERAL,
        .finalLayout = VK_IMAGE_LAYOUT_GENERAL,
    };
    VkAttachmentReference color = {0, VK_IMAGE_LAYOUT_GENERAL};
    VkSubpassDescription subpasses[SUBPASSES];
    VkSubpassDependency dependencies[SUBPASSES];
    for (uint32_t i = 0; i < SUBPASSES; i++) {
        subpasses[i] = (VkSubpassDescription){.colorAttachmentCount = 1, .pColorAttachments = &color};
        dependencies[i] = (VkSubpassDependency){
            i ? i - 1 : VK_SUBPASS_EXTERNAL, i, output_stage, output_stage, output_access, output_access, 0};
    }
    VkRenderPassMultiviewCreateInfo multiview = {.sType = VK_STRUCTURE_TYPE_RENDER_PASS_MULTIVIEW_CREATE_INFO,
                                                 .subpassCount = SUBPASSES,
                                                 .pViewMasks = view_masks};
    VkRenderPassCreateInfo info = {VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO,
                                   view_masks[0] ? &multiview : NULL,
                                   0,
                                   1,
                                   &attachment,
                                   SUBPASSES,
                                   subpasses,
                                   SUBPASSES,
                                   dependencies};
    VkRenderPass pass;
    SAMPLE_CHECK(vkCreateRenderPass(f.vk.device, &info, NULL, &pass));
    return pass;
}

static VkRenderPass create_pass2(const uint32_t *view_masks)
{
    VkAttachmentDescription2 attachment = {
        .sType = VK_STRUCTURE_TYPE_ATTACHMENT_DESCRIPTION_2,
        .format = SAMPLE_COLOR_FORMAT,
        .samples = VK_SAMPLE_COUNT_1_BIT,
        .initialLayout = VK_IMAGE_LAYOUT_GENERAL,
        .finalLayout = VK_IMAGE_LAYOUT_GENERAL,
    };
    VkAttachmentReference2 color = {VK_STRUCTURE_TYPE_ATTACHMENT_REFERENCE_2, NULL, 0,
                                    VK_IMAGE_LAYOUT_GENERAL, 0};
    VkSubpassDescription2 subpasses[SUBPASSES];
    VkSubpassDependency2 dependencies[SUBPASSES];
    for (uint32_t i = 0; i < SUBPASSES; i++) {
        subpasses[i] = (VkSubpassDescription2){.sType = VK_STRUCTURE_TYPE_SUBPASS_DESCRIPTION_2,
                                               .viewMask = view_masks[i],
                                               .colorAttachmentCount = 1,
                                               .pColorAttachments = &color};
        dependencies[i] = (VkSubpassDependency2){VK_STRUCTURE_TYPE_SUBPASS_DEPENDENCY_2,
                                                 NULL,
                                                 i ? i - 1 : VK_SUBPASS_EXTERNAL,
                                                 i,
                                                 output_stage,
                                                 output_stage,
                                                 output_access,
                                                 output_access,
                                                 0,
                                                 0};
    }
    VkRenderPassCreateInfo2 info = {VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO_2,
                                    NULL,
                                    0,
                                    1,
                                    &attachment,
                                    SUBPASSES,
                                    subpasses,
                                    SUBPASSES,
                                    dependencies,
                                    0,
                                    NULL};
    VkRenderPass pass;
    SAMPLE_CHECK(vkCreateRenderPass2(f.vk.device, &info, NULL, &pass));
    return pass;
}

static VkRenderPassBeginInfo prepare_pass(VkRenderPass pass)
{
    VkFramebufferCreateInfo info = {VK_STRUCTURE_TYPE_FRAMEBUFFER_CREATE_INFO,
                                    NULL,
                                    0,
                                    pass,
                                    1,
                                    &f.target.view,
                                    FIXTURE_SIZE,
                                    FIXTURE_SIZE,
                                    1};
    VkFramebuffer framebuffer;
    SAMPLE_CHECK(vkCreateFramebuffer(f.vk.device, &info, NULL, &framebuffer));
    FIXTURE_OWN(&f, RENDER_PASS, pass);
    FIXTURE_OWN(&f, FRAMEBUFFER, framebuffer);
    sample_vk_name(&f.vk, VK_OBJECT_TYPE_RENDER_PASS, (uint64_t)pass, "scene");
    printf("0x%" PRIx64 " 0x%" PRIx64 "\n", (uint64_t)pass, (uint64_t)framebuffer);
    return (VkRenderPassBeginInfo){VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO, NULL, pass, framebuffer,
                                   {.extent = {FIXTURE_SIZE, FIXTURE_SIZE}}, 0,    NULL};
}

/* Two draws. The middle subpass has them in a secondary. */
static void fill_subpass(VkCommandBuffer commands, VkRenderPass pass, uint32_t subpass)
{
    enum kernel kernel = subpass == 1 ? KERNEL_SECOND : KERNEL_FIRST;
    VkCommandBufferInheritanceInfo inheritance = {
        .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_INFO, .renderPass = pass, .subpass = subpass};
    VkCommandBuffer inner = commands;
    if (subpass == 1)
        inner = fixture_begin_secondary(&f, VK_COMMAND_BUFFER_USAGE_RENDER_PASS_CONTINUE_BIT, &inheritance);
    fixture_draw(&f, inner, fixture_graphics(&f, kernel, pass, subpass, 0), kernel, 2);
    if (subpass == 1) {
        SAMPLE_CHECK(vkEndCommandBuffer(inner));
        vkCmdExecuteCommands(commands, 1, &inner);
    }
}

static void record_style1(VkCommandBuffer commands, const uint32_t *view_masks)
{
    VkRenderPassBeginInfo begin = prepare_pass(create_pass(view_masks));
    vkCmdBeginRenderPass(commands, &begin, VK_SUBPASS_CONTENTS_INLINE);
    for (uint32_t i = 0; i < SUBPASSES; i++) {
        if (i)
            vkCmdNextSubpass(commands, i == 1 ? VK_SUBPASS_CONTENTS_SECONDARY_COMMAND_BUFFERS
                                              : VK_SUBPASS_CONTENTS_INLINE);
        fill_subpass(commands, begin.renderPass, i);
    }
    vkCmdEndRenderPass(commands);
}

#define EITHER(khr, function) ((khr) ? FIXTURE_LOAD(&f, function##KHR) : function)

static void record_style2(VkCommandBuffer commands, const uint32_t *view_masks, bool khr)
{
    VkRenderPassBeginInfo begin = prepare_pass(create_pass2(view_masks));
    VkSubpassBeginInfo next = {VK_STRUCTURE_TYPE_SUBPASS_BEGIN_INFO, NULL, VK_SUBPASS_CONTENTS_INLINE};
    VkSubpassEndInfo end = {VK_STRUCTURE_TYPE_SUBPASS_END_INFO, NULL};
    EITHER(khr, vkCmdBeginRenderPass2)(commands, &begin, &next);
    for (uint32_t i = 0; i < SUBPASSES; i++) {
        next.contents = i == 1 ? VK_SUBPASS_CONTENTS_SECONDARY_COMMAND_BUFFERS : VK_SUBPASS_CONTENTS_INLINE;
        if (i)
            EITHER(khr, vkCmdNextSubpass2)(commands, &next, &end);
        fill_subpass(commands, begin.renderPass, i);
    }
    EITHER(khr, vkCmdEndRenderPass2)(commands, &end);
}

static void record_dynamic(VkCommandBuffer commands, uint32_t view_mask, bool khr)
{
    fixture_begin_rendering(&f, commands, 0, view_mask);
    fixture_draw(&f, commands, fixture_graphics(&f, KERNEL_FIRST, VK_NULL_HANDLE, 0, view_mask), KERNEL_FIRST,
                 2);
    EITHER(khr, vkCmdEndRendering)(commands);
}

/* A pass of the style "1", "2", "2KHR", "dynamic" or "dynamicKHR", then a dispatch; twice. Prints the handles
 * of the render pass and framebuffer, which differ from run to run. */
static void run_style(const char *style, const uint32_t *view_masks)
{
    static const char *const aliases[] = {VK_KHR_CREATE_RENDERPASS_2_EXTENSION_NAME,
                                          VK_KHR_DYNAMIC_RENDERING_EXTENSION_NAME, NULL};
    fixture_init(&f, &(struct sample_vk_options){.device_extensions = aliases});
    fixture_init_target(&f);
    VkCommandBuffer commands = sample_vk_begin(&f.vk, 0);
    if (style[0] == '1')
        record_style1(commands, view_masks);
    else if (style[0] == '2')
        record_style2(commands, view_masks, strstr(style, "KHR"));
    else
        record_dynamic(commands, view_masks[0], strstr(style, "KHR"));
    fixture_dispatch(&f, commands, KERNEL_BLOCKED, 1);
    sample_vk_submit(&f.vk, fixture_end(commands));
    sample_vk_submit(&f.vk, commands);
    fixture_finish(&f);
}

static void styles(const char *style)
{
    run_style(style, (uint32_t[SUBPASSES]){0});
}

static void multiview(const char *style)
{
    run_style(style, (uint32_t[SUBPASSES]){0xb, 0x3, 0x4});
}

/* Prints how many queries one timestamp fills in a pass of three views. */
static void own_multiview_stamp(const char *unused)
{
    (void)unused;
    fixture_init(&f, NULL);
    fixture_init_target(&f);
    VkQueryPool pool = fixture_queries(&f, VK_QUERY_TYPE_TIMESTAMP, 3);
    VkCommandBuffer commands = sample_vk_begin(&f.vk, 0);
    vkCmdResetQueryPool(commands, pool, 0, 3);
    fixture_begin_rendering(&f, commands, 0, 0xb);
    vkCmdWriteTimestamp(commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, pool, 0);
    vkCmdEndRendering(commands);
    sample_vk_submit(&f.vk, fixture_end(commands));
    uint64_t ticks[3] = {0};
    vkGetQueryPoolResults(f.vk.device, pool, 0, 3, sizeof ticks, ticks, sizeof ticks[0],
                          VK_QUERY_RESULT_64_BIT);
    printf("%d\n", !!ticks[0] + !!ticks[1] + !!ticks[2]);
    fixture_finish(&f);
}

static void record_instance(VkCommandBuffer commands, VkPipeline pipeline, VkRenderingFlags flags,
                            bool contents)
{
    fixture_begin_rendering(&f, commands,
                            flags | (contents ? VK_RENDERING_CONTENTS_SECONDARY_COMMAND_BUFFERS_BIT : 0), 0);
    VkCommandBuffer inner = contents ? fixture_continue_rendering(&f, 0, flags, 0) : commands;
    fixture_draw(&f, inner, pipeline, KERNEL_FIRST, 2);
    if (contents) {
        SAMPLE_CHECK(vkEndCommandBuffer(inner));
        vkCmdExecuteCommands(commands, 1, &inner);
    }
    vkCmdEndRendering(commands);
}

/* A dispatch, a pass in three instances and a dispatch; twice. The instances are in one "buffer", in three
 * "primaries" (which may be "simultaneous") or "secondaries", or have secondaries as their "contents". */
static void suspended(const char *shape)
{
    static const VkRenderingFlags flags[] = {SUSPENDING, SUSPENDING | RESUMING, RESUMING};
    bool simultaneous = strcmp(shape, "simultaneous") == 0, secondaries = strcmp(shape, "secondaries") == 0;
    VkCommandBufferUsageFlags usage = simultaneous ? VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT : 0;
    fixture_init(&f, NULL);
    fixture_init_target(&f);
    VkPipeline pipeline = fixture_graphics(&f, KERNEL_FIRST, VK_NULL_HANDLE, 0, 0);
    VkCommandBuffer buffers[3] = {sample_vk_begin(&f.vk, usage)};
    uint32_t last = 0;
    fixture_dispatch(&f, buffers[0], KERNEL_SECOND, 1);
    for (uint32_t i = 0; i < 3; i++) {
        if (i && (simultaneous || strcmp(shape, "primaries") == 0)) {
            SAMPLE_CHECK(vkEndCommandBuffer(buffers[last]));
            buffers[++last] = sample_vk_begin(&f.vk, usage);
        }
        VkCommandBuffer commands = secondaries ? fixture_begin_secondary(&f, 0, NULL) : buffers[last];
        record_instance(commands, pipeline, flags[i], strcmp(shape, "contents") == 0);
        if (secondaries) {
            SAMPLE_CHECK(vkEndCommandBuffer(commands));
            vkCmdExecuteCommands(buffers[last], 1, &commands);
        }
    }
    fixture_dispatch(&f, buffers[last], KERNEL_SECOND, 1);
    fixture_end(buffers[last]);
    for (int i = 0; i < 2; i++) {
        fixture_submit_batches(f.vk.queue, &(struct fixture_batch){.buffers = buffers, .count = last + 1}, 1);
        SAMPLE_CHECK(vkQueueWaitIdle(f.vk.queue));
    }
    fixture_finish(&f);
}

SCENARIO_MAIN(SCENARIO(styles), SCENARIO(multiview), SCENARIO(own_multiview_stamp), SCENARIO(suspended))
