/* The action commands of core Vulkan and their aliases, and the program's own queries. */
#include "tests/vulkan/scenario.h"

#include <inttypes.h>

enum {
    PIXELS_BYTES = FIXTURE_SIZE * FIXTURE_SIZE * FIXTURE_LAYERS * 4
};

static struct fixture f;

/* The core function, or under the argument "KHR" its alias. */
#define CALL(function) (alias[0] ? FIXTURE_LOAD(&f, function##KHR) : function)

static VkCommandBuffer start(const char *extension, void *features)
{
    fixture_init(&f, &(struct sample_vk_options){.device_extensions = (const char *[]){extension, NULL},
                                                 .features = features});
    fixture_init_target(&f);
    return sample_vk_begin(&f.vk, 0);
}

static void finish(VkCommandBuffer commands)
{
    sample_vk_submit(&f.vk, fixture_end(commands));
    fixture_finish(&f);
}

static void dispatches(const char *alias)
{
    VkCommandBuffer commands = start(VK_KHR_DEVICE_GROUP_EXTENSION_NAME, NULL);
    fixture_dispatch(&f, commands, KERNEL_FIRST, 0);
    vkCmdDispatch(commands, 2, 3, 4);
    CALL(vkCmdDispatchBase)(commands, 0, 0, 0, 5, 1, 2);
    vkCmdDispatchIndirect(commands, fixture_buffer(&f, 0, (uint32_t[]){7, 1, 1}, 12).handle, 0);
    finish(commands);
}

/* In the buffer that begin_draws returns: the indices 0, 1 and 2, of which one serves as a count, then two
 * draws. */
enum {
    DRAW_OFFSET = 12,
    COUNT_OFFSET = 4,
    DRAW_STRIDE = 20
};

static VkBuffer begin_draws(VkCommandBuffer commands)
{
    static const uint32_t words[] = {0, 1, 2, 3, 1, 0, 0, 0, 3, 1, 0, 0, 0};
    VkBuffer buffer = fixture_buffer(&f, 0, words, sizeof words).handle;
    fixture_begin_rendering(&f, commands, 0, 0);
    fixture_draw(&f, commands, fixture_graphics(&f, KERNEL_FIRST, VK_NULL_HANDLE, 0, 0), KERNEL_FIRST, 1);
    vkCmdBindIndexBuffer(commands, buffer, 0, VK_INDEX_TYPE_UINT32);
    return buffer;
}

static void finish_draws(VkCommandBuffer commands)
{
    vkCmdEndRendering(commands);
    finish(commands);
}

static void draws(const char *argument)
{
    (void)argument;
    VkCommandBuffer commands = start(NULL, NULL);
    VkBuffer buffer = begin_draws(commands);
    vkCmdDrawIndexed(commands, 3, 1, 0, 0, 0);
    vkCmdDrawIndirect(commands, buffer, DRAW_OFFSET, 2, DRAW_STRIDE);
    vkCmdDrawIndexedIndirect(commands, buffer, DRAW_OFFSET, 2, DRAW_STRIDE);
    VkClearRect rectangle = {{.extent = {2, 2}}, 0, 1};
    vkCmdClearAttachments(commands, 1, &(VkClearAttachment){.aspectMask = VK_IMAGE_ASPECT_COLOR_BIT}, 1,
                          &rectangle);
    finish_draws(commands);
}

static void counted_draws(const char *alias)
{
    VkCommandBuffer commands = start(VK_KHR_DRAW_INDIRECT_COUNT_EXTENSION_NAME, NULL);
    VkBuffer buffer = begin_draws(commands);
    CALL(vkCmdDrawIndirectCount)(commands, buffer, DRAW_OFFSET, buffer, COUNT_OFFSET, 2, DRAW_STRIDE);
    CALL(vkCmdDrawIndexedIndirectCount)(commands, buffer, DRAW_OFFSET, buffer, COUNT_OFFSET, 2, DRAW_STRIDE);
    finish_draws(commands);
}

static void multi_draws(const char *argument)
{
    (void)argument;
    VkPhysicalDeviceMultiDrawFeaturesEXT features = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MULTI_DRAW_FEATURES_EXT};
    VkCommandBuffer commands = start(VK_EXT_MULTI_DRAW_EXTENSION_NAME, &features);
    VkMultiDrawInfoEXT plain[] = {{0, 3}, {0, 3}};
    VkMultiDrawIndexedInfoEXT indexed[] = {{0, 3, 0}, {0, 3, 0}};
    begin_draws(commands);
    FIXTURE_LOAD(&f, vkCmdDrawMultiEXT)(commands, 2, plain, 1, 0, sizeof plain[0]);
    FIXTURE_LOAD(&f, vkCmdDrawMultiIndexedEXT)(commands, 2, indexed, 1, 0, sizeof indexed[0], NULL);
    finish_draws(commands);
}

/* No feedback has been captured, so it draws nothing. */
static void byte_count_draw(const char *argument)
{
    (void)argument;
    VkPhysicalDeviceTransformFeedbackFeaturesEXT features = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_TRANSFORM_FEEDBACK_FEATURES_EXT};
    VkCommandBuffer commands = start(VK_EXT_TRANSFORM_FEEDBACK_EXTENSION_NAME, &features);
    VkBuffer buffer = begin_draws(commands);
    FIXTURE_LOAD(&f, vkCmdDrawIndirectByteCountEXT)(commands, 1, 0, buffer, 0, 0, 4);
    finish_draws(commands);
}

/* Each transfer works on what the one before left, so the last buffer shows them all. */
struct transfers {
    VkCommandBuffer commands;
    struct fixture_buffer from, to;
    VkImage multisampled, other;
};

static const VkImageLayout general = VK_IMAGE_LAYOUT_GENERAL;
static const VkImageSubresourceLayers two_layers = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 2};
static const VkOffset3D origin = {0, 0, 0};

static VkCommandBuffer next(const struct transfers *t)
{
    sample_vk_barrier(t->commands);
    return t->commands;
}

static struct transfers begin_transfers(const char *extension)
{
    static const uint8_t zeros[PIXELS_BYTES];
    static const VkImageSubresourceRange color = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, FIXTURE_LAYERS},
                                         depth = {VK_IMAGE_ASPECT_DEPTH_BIT, 0, 1, 0, FIXTURE_LAYERS};
    struct transfers t = {.commands = start(extension, NULL)};
    t.from = fixture_buffer(&f, 0, zeros, PIXELS_BYTES - 1);
    t.to = fixture_buffer(&f, 0, zeros, PIXELS_BYTES);
    t.multisampled = fixture_image(&f, SAMPLE_COLOR_FORMAT, VK_SAMPLE_COUNT_4_BIT).handle;
    t.other = fixture_image(&f, SAMPLE_COLOR_FORMAT, VK_SAMPLE_COUNT_1_BIT).handle;
    vkCmdFillBuffer(next(&t), t.from.handle, 8, VK_WHOLE_SIZE, 0x01020304);
    vkCmdFillBuffer(next(&t), t.from.handle, 0, 12, 0x05060708);
    vkCmdUpdateBuffer(next(&t), t.from.handle, 16, 8, "updated");
    vkCmdClearColorImage(next(&t), t.multisampled, general, &(VkClearColorValue){{1, 0, 1, 0}}, 1, &color);
    vkCmdClearDepthStencilImage(next(&t),
                                fixture_image(&f, VK_FORMAT_D16_UNORM, VK_SAMPLE_COUNT_1_BIT).handle, general,
                                &(VkClearDepthStencilValue){1, 0}, 1, &depth);
    return t;
}

static void finish_transfers(const struct transfers *t)
{
    sample_vk_submit(&f.vk, fixture_end(next(t)));
    for (uint32_t i = 0; i < PIXELS_BYTES; i++)
        printf("%02x", ((const uint8_t *)t->to.data)[i]);
    putchar('\n');
    fixture_finish(&f);
}

static void transfers(const char *argument)
{
    (void)argument;
    struct transfers t = begin_transfers(NULL);
    VkImage target = f.target.handle;
    vkCmdCopyBuffer(next(&t), t.from.handle, t.to.handle, 2, (VkBufferCopy[]){{0, 900, 30}, {40, 1000, 7}});
    vkCmdResolveImage(next(&t), t.multisampled, general, target, general, 1,
                      &(VkImageResolve){two_layers, origin, two_layers, origin, {8, 8, 1}});
    vkCmdCopyBufferToImage(next(&t), t.from.handle, t.other, general, 1,
                           &(VkBufferImageCopy){0, 0, 0, two_layers, origin, {4, 4, 1}});
    vkCmdCopyImage(next(&t), t.other, general, target, general, 1,
                   &(VkImageCopy){two_layers, origin, two_layers, origin, {3, 2, 1}});
    vkCmdBlitImage(next(&t), t.other, general, target, general, 1,
                   &(VkImageBlit){two_layers, {origin, {2, 2, 1}}, two_layers, {{4, 4, 0}, {8, 8, 1}}},
                   VK_FILTER_NEAREST);
    vkCmdCopyImageToBuffer(next(&t), target, general, t.to.handle, 1,
                           &(VkBufferImageCopy){0, 0, 0, two_layers, origin, {8, 8, 1}});
    finish_transfers(&t);
}

#define HEADER(TYPE) VK_STRUCTURE_TYPE_##TYPE##_2, NULL

static void transfers2(const char *alias)
{
    struct transfers t = begin_transfers(VK_KHR_COPY_COMMANDS_2_EXTENSION_NAME);
    VkImage target = f.target.handle;
    VkBufferCopy2 pieces[] = {{HEADER(BUFFER_COPY), 0, 900, 30}, {HEADER(BUFFER_COPY), 40, 1000, 7}};
    VkImageResolve2 resolve = {HEADER(IMAGE_RESOLVE), two_layers, origin, two_layers, origin, {8, 8, 1}};
    VkBufferImageCopy2 upload = {HEADER(BUFFER_IMAGE_COPY), 0, 0, 0, two_layers, origin, {4, 4, 1}};
    VkImageCopy2 copy = {HEADER(IMAGE_COPY), two_layers, origin, two_layers, origin, {3, 2, 1}};
    VkImageBlit2 blit = {
        HEADER(IMAGE_BLIT), two_layers, {origin, {2, 2, 1}}, two_layers, {{4, 4, 0}, {8, 8, 1}}};
    VkBufferImageCopy2 download = {HEADER(BUFFER_IMAGE_COPY), 0, 0, 0, two_layers, origin, {8, 8, 1}};
    CALL(vkCmdCopyBuffer2)
    (next(&t), &(VkCopyBufferInfo2){HEADER(COPY_BUFFER_INFO), t.from.handle, t.to.handle, 2, pieces});
    CALL(vkCmdResolveImage2)
    (next(&t), &(VkResolveImageInfo2){HEADER(RESOLVE_IMAGE_INFO), t.multisampled, general, target, general, 1,
                                      &resolve});
    CALL(vkCmdCopyBufferToImage2)
    (next(&t), &(VkCopyBufferToImageInfo2){HEADER(COPY_BUFFER_TO_IMAGE_INFO), t.from.handle, t.other, general,
                                           1, &upload});
    CALL(vkCmdCopyImage2)
    (next(&t), &(VkCopyImageInfo2){HEADER(COPY_IMAGE_INFO), t.other, general, target, general, 1, &copy});
    CALL(vkCmdBlitImage2)
    (next(&t), &(VkBlitImageInfo2){HEADER(BLIT_IMAGE_INFO), t.other, general, target, general, 1, &blit,
                                   VK_FILTER_NEAREST});
    CALL(vkCmdCopyImageToBuffer2)
    (next(&t), &(VkCopyImageToBufferInfo2){HEADER(COPY_IMAGE_TO_BUFFER_INFO), target, general, t.to.handle, 1,
                                           &download});
    finish_transfers(&t);
}

/* Three adjacent dispatches, a long one, a barrier and a short one; several times, to get past compilation.
 */
static void long_then_short(const char *argument)
{
    (void)argument;
    VkCommandBuffer commands = start(NULL, NULL);
    fixture_dispatch(&f, commands, KERNEL_FIRST, 3);
    fixture_dispatch(&f, commands, KERNEL_SLOW, 0);
    vkCmdDispatch(commands, 100, 1, 1);
    sample_vk_barrier(commands);
    fixture_dispatch(&f, commands, KERNEL_SECOND, 1);
    fixture_end(commands);
    for (int i = 0; i < 5; i++)
        sample_vk_submit(&f.vk, commands);
    fixture_finish(&f);
}

static void print_queries(VkCommandBuffer commands, VkQueryPool pool, uint32_t count)
{
    uint64_t values[2];
    sample_vk_submit(&f.vk, fixture_end(commands));
    SAMPLE_CHECK(vkGetQueryPoolResults(f.vk.device, pool, 0, count, sizeof values, values, sizeof values[0],
                                       VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT));
    for (uint32_t i = 0; i < count; i++)
        printf("%" PRIu64 "\n", values[i]);
    fixture_finish(&f);
}

/* Prints ticks, which differ from run to run. */
static void own_timestamps(const char *argument)
{
    (void)argument;
    VkCommandBuffer commands = start(NULL, NULL);
    VkQueryPool pool = fixture_queries(&f, VK_QUERY_TYPE_TIMESTAMP, 2);
    vkCmdResetQueryPool(commands, pool, 0, 2);
    fixture_dispatch(&f, commands, KERNEL_FIRST, 1);
    vkCmdWriteTimestamp(commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, pool, 0);
    fixture_dispatch(&f, commands, KERNEL_SLOW, 1);
    vkCmdWriteTimestamp2(commands, VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT, pool, 1);
    fixture_dispatch(&f, commands, KERNEL_SECOND, 1);
    print_queries(commands, pool, 2);
}

static void own_occlusion(const char *argument)
{
    (void)argument;
    VkCommandBuffer commands = start(NULL, NULL);
    VkQueryPool pool = fixture_queries(&f, VK_QUERY_TYPE_OCCLUSION, 1);
    vkCmdResetQueryPool(commands, pool, 0, 1);
    begin_draws(commands);
    vkCmdBeginQuery(commands, pool, 0, VK_QUERY_CONTROL_PRECISE_BIT);
    vkCmdDraw(commands, 3, 1, 0, 0);
    vkCmdDraw(commands, 3, 1, 0, 0);
    vkCmdEndQuery(commands, pool, 0);
    vkCmdEndRendering(commands);
    print_queries(commands, pool, 1);
}

static void own_statistics(const char *argument)
{
    (void)argument;
    VkCommandBuffer commands = start(NULL, NULL);
    scenario_require(f.features.features.pipelineStatisticsQuery, "pipeline statistics");
    VkQueryPool pool = fixture_queries(&f, VK_QUERY_TYPE_PIPELINE_STATISTICS, 1);
    vkCmdResetQueryPool(commands, pool, 0, 1);
    /* Lavapipe 22.3 crashes on this query unless both kinds of pipeline are bound. */
    begin_draws(commands);
    vkCmdEndRendering(commands);
    fixture_dispatch(&f, commands, KERNEL_SECOND, 1);
    vkCmdBeginQuery(commands, pool, 0, 0);
    vkCmdDispatch(commands, 4, 1, 1);
    vkCmdEndQuery(commands, pool, 0);
    print_queries(commands, pool, 1);
}

/* More stamps than any one range or pool of queries holds. The argument is a view mask. */
static void many_draws(const char *argument)
{
    uint32_t view_mask = sample_parse_count(argument);
    VkCommandBuffer commands = start(NULL, NULL);
    fixture_begin_rendering(&f, commands, 0, view_mask);
    fixture_draw(&f, commands, fixture_graphics(&f, KERNEL_FIRST, VK_NULL_HANDLE, 0, view_mask), KERNEL_FIRST,
                 view_mask ? 2000 : 6000);
    finish_draws(commands);
}

SCENARIO_MAIN(SCENARIO(dispatches), SCENARIO(draws), SCENARIO(counted_draws), SCENARIO(multi_draws),
              SCENARIO(byte_count_draw), SCENARIO(transfers), SCENARIO(transfers2), SCENARIO(long_then_short),
              SCENARIO(own_timestamps), SCENARIO(own_occlusion), SCENARIO(own_statistics),
              SCENARIO(many_draws))
