/* Deliberately invalid: two writes to one buffer with no barrier, which only synchronization validation sees.
 */
#include "samples/support/vk.h"

int main(void)
{
    struct sample_vk vk;
    sample_vk_init(&vk, &(struct sample_vk_options){.api_version = VK_API_VERSION_1_1});
    struct sample_buffer buffer = sample_buffer_create(&vk, 256);

    VkCommandBuffer commands = sample_vk_begin(&vk, 0);
    vkCmdFillBuffer(commands, buffer.handle, 0, 256, 1);
    vkCmdFillBuffer(commands, buffer.handle, 0, 256, 2);
    SAMPLE_CHECK(vkEndCommandBuffer(commands));
    sample_vk_submit(&vk, commands);

    sample_buffer_destroy(&vk, &buffer);
    sample_vk_finish(&vk);
    return 0;
}
