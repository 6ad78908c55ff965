/* Situations that only the settings make special. */
#include "tests/vulkan/scenario.h"

#include "layer/vk_newer.h"

static struct fixture f;

static void record_instance(VkCommandBuffer commands, VkRenderingFlags flags, const VkPipeline *pipelines,
                            enum kernel last)
{
    fixture_begin_rendering(&f, commands, flags | VK_RENDERING_CONTENTS_SECONDARY_COMMAND_BUFFERS_BIT, 0);
    VkCommandBuffer inner = fixture_continue_rendering(&f, 0, flags, 0);
    fixture_draw(&f, inner, pipelines[KERNEL_FIRST], KERNEL_FIRST, 1);
    fixture_draw(&f, inner, pipelines[last], last, 1);
    SAMPLE_CHECK(vkEndCommandBuffer(inner));
    vkCmdExecuteCommands(commands, 1, &inner);
    vkCmdEndRendering(commands);
}

/* A suspended pass of secondaries. Its instances draw first and second, then first twice. */
static void mixed_suspension(const char *unused)
{
    (void)unused;
    fixture_init(&f, NULL);
    fixture_init_target(&f);
    VkPipeline pipelines[] = {fixture_graphics(&f, KERNEL_FIRST, VK_NULL_HANDLE, 0, 0),
                              fixture_graphics(&f, KERNEL_SECOND, VK_NULL_HANDLE, 0, 0)};
    VkCommandBuffer commands = sample_vk_begin(&f.vk, 0);
    record_instance(commands, VK_RENDERING_SUSPENDING_BIT, pipelines, KERNEL_SECOND);
    record_instance(commands, VK_RENDERING_RESUMING_BIT, pipelines, KERNEL_FIRST);
    sample_vk_submit(&f.vk, fixture_end(commands));
    fixture_finish(&f);
}

/* A dispatch, and another once `rounds` is 7. */
static void push_by_struct(const char *unused)
{
    (void)unused;
    fixture_init(
        &f, &(struct sample_vk_options){.device_extensions = (const char *[]){"VK_KHR_maintenance6", NULL}});
    VkCommandBuffer commands = sample_vk_begin(&f.vk, 0);
    fixture_dispatch(&f, commands, KERNEL_SECOND, 1);
    VkPushConstantsInfo info = {
        (VkStructureType)1000545004, NULL, f.bindings.layout, VK_SHADER_STAGE_ALL, 4, 4, &(uint32_t){7}};
    ((PFN_vkCmdPushConstants2)vkGetDeviceProcAddr(f.vk.device, "vkCmdPushConstants2KHR"))(commands, &info);
    vkCmdDispatch(commands, 1, 1, 1);
    sample_vk_submit(&f.vk, fixture_end(commands));
    fixture_finish(&f);
}

SCENARIO_MAIN(SCENARIO(mixed_suspension), SCENARIO(push_by_struct))
