#include "tests/vulkan/scenario.h"

static void simple(const char *argument)
{
    (void)argument;
    struct fixture f;
    fixture_init(&f, NULL);
    fixture_init_target(&f);
    VkCommandBuffer commands = sample_vk_begin(&f.vk, 0);
    fixture_dispatch(&f, commands, KERNEL_FIRST, 3);
    fixture_dispatch(&f, commands, KERNEL_SLOW, 1);
    fixture_begin_rendering(&f, commands, 0, 0);
    fixture_draw(&f, commands, fixture_graphics(&f, KERNEL_SECOND, VK_NULL_HANDLE, 0, 0), KERNEL_SECOND, 2);
    vkCmdEndRendering(commands);
    fixture_submit(f.vk.queue, fixture_end(commands));
    fixture_finish(&f);
}

SCENARIO_MAIN(SCENARIO(simple))
