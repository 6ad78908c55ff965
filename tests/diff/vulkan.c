#include "samples/support/vk.h"
#include "tests/diff/workload.h"

#include "spin.comp.h"

int main(int argc, char **argv)
{
    struct sample_vk vk;
    sample_vk_init(&vk, &(struct sample_vk_options){0});
    struct sample_buffer values = sample_buffer_create(&vk, sizeof(uint32_t) * GROUPS * GROUP_SIZE);
    struct sample_bindings bindings = sample_bindings_create(&vk, &values, 1);
    VkPipeline pipelines[KERNELS];
    VkCommandBuffer commands = sample_vk_begin(&vk, 0);
    for (int i = 0; i < KERNELS; i++) {
        uint32_t steps = steps_of(i, argc, argv);
        pipelines[i] =
            sample_vk_compute_pipeline(&vk, bindings.layout, kernel_names[i], SAMPLE_SPIRV(spin_comp));
        vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipelines[i]);
        sample_bindings_bind(&bindings, commands, VK_PIPELINE_BIND_POINT_COMPUTE);
        vkCmdPushConstants(commands, bindings.layout, VK_SHADER_STAGE_ALL, 0, sizeof steps, &steps);
        vkCmdDispatch(commands, GROUPS, 1, 1);
        sample_vk_barrier(commands);
    }
    SAMPLE_CHECK(vkEndCommandBuffer(commands));
    for (int round = 0; round < ROUNDS; round++)
        sample_vk_submit(&vk, commands);

    for (int i = 0; i < KERNELS; i++)
        vkDestroyPipeline(vk.device, pipelines[i], NULL);
    sample_bindings_destroy(&vk, &bindings);
    sample_buffer_destroy(&vk, &values);
    sample_vk_finish(&vk);
    return 0;
}
