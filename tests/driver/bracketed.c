/* Takes turns between Vulkan and OpenCL, and between a light kernel and one with four times its work.
 * For each it prints "API NAME BEFORE_NS AFTER_NS": the host's clock around the submit and the wait. */
#include <inttypes.h>
#include <stdio.h>

#include "samples/support/cl.h"
#include "samples/support/vk.h"

#include "spin.comp.h"

enum {
    /* Few items with long loops: a CPU overlaps short ones, which makes them cheaper per step. */
    ITEMS = 256,
    GROUP_SIZE = 64,
};

struct load {
    const char *name;
    uint32_t vulkan_steps, opencl_steps;
    VkPipeline pipeline;
    VkCommandBuffer commands;
    cl_kernel kernel;
};

static const char source[] = "void spin(global uint *values, uint steps) {\n"
                             "    uint value = get_global_id(0);\n"
                             "    for (uint i = 0; i < steps; i++)\n"
                             "        value = (value ^ (value >> 7)) * 2654435761u + 1u;\n"
                             "    values[get_global_id(0)] = value;\n"
                             "}\n"
                             "kernel void light(global uint *values, uint steps) { spin(values, steps); }\n"
                             "kernel void heavy(global uint *values, uint steps) { spin(values, steps); }\n";

static void record(const struct sample_vk *vk, const struct sample_bindings *bindings, struct load *load)
{
    load->pipeline = sample_vk_compute_pipeline(vk, bindings->layout, load->name, SAMPLE_SPIRV(spin_comp));
    load->commands = sample_vk_begin(vk, 0);
    vkCmdBindPipeline(load->commands, VK_PIPELINE_BIND_POINT_COMPUTE, load->pipeline);
    sample_bindings_bind(bindings, load->commands, VK_PIPELINE_BIND_POINT_COMPUTE);
    vkCmdPushConstants(load->commands, bindings->layout, VK_SHADER_STAGE_ALL, 0, sizeof(load->vulkan_steps),
                       &load->vulkan_steps);
    vkCmdDispatch(load->commands, ITEMS / GROUP_SIZE, 1, 1);
    sample_vk_barrier(load->commands);
    SAMPLE_CHECK(vkEndCommandBuffer(load->commands));
}

static void print_bracket(const char *api, const struct load *load, uint64_t before_ns)
{
    printf("%s %s %" PRIu64 " %" PRIu64 "\n", api, load->name, before_ns, sample_clock_ns(CLOCK_MONOTONIC));
}

static void run(const struct sample_vk *vk, const struct sample_cl *cl, const struct load *load)
{
    uint64_t before_ns = sample_clock_ns(CLOCK_MONOTONIC);
    sample_vk_submit(vk, load->commands);
    print_bracket("vulkan", load, before_ns);

    const size_t items = ITEMS, group = GROUP_SIZE;
    before_ns = sample_clock_ns(CLOCK_MONOTONIC);
    SAMPLE_CHECK(clEnqueueNDRangeKernel(cl->queue, load->kernel, 1, NULL, &items, &group, 0, NULL, NULL));
    SAMPLE_CHECK(clFinish(cl->queue));
    print_bracket("opencl", load, before_ns);
}

int main(int argc, char **argv)
{
    if (argc != 4)
        sample_fail("usage: bracketed ROUNDS VULKAN-STEPS OPENCL-STEPS");
    uint32_t vulkan_steps = sample_parse_count(argv[2]), opencl_steps = sample_parse_count(argv[3]);
    struct load loads[] = {
        {.name = "light", .vulkan_steps = vulkan_steps, .opencl_steps = opencl_steps},
        {.name = "heavy", .vulkan_steps = 4 * vulkan_steps, .opencl_steps = 4 * opencl_steps},
    };

    struct sample_vk vk;
    sample_vk_init(&vk, &(struct sample_vk_options){.api_version = VK_API_VERSION_1_1});
    struct sample_buffer values = sample_buffer_create(&vk, sizeof(uint32_t) * ITEMS);
    struct sample_bindings bindings = sample_bindings_create(&vk, &values, 1);

    struct sample_cl cl;
    sample_cl_init(&cl, 0);
    cl_program program = sample_cl_program(&cl, source, NULL);
    cl_mem cl_values = sample_cl_buffer(&cl, sizeof(uint32_t) * ITEMS);

    for (uint32_t i = 0; i < SAMPLE_COUNT(loads); i++) {
        record(&vk, &bindings, &loads[i]);
        loads[i].kernel = sample_cl_kernel(program, loads[i].name, &cl_values, 1);
        SAMPLE_CHECK(
            clSetKernelArg(loads[i].kernel, 1, sizeof(loads[i].opencl_steps), &loads[i].opencl_steps));
    }
    for (uint32_t rounds = sample_parse_count(argv[1]); rounds > 0; rounds--)
        for (uint32_t i = 0; i < SAMPLE_COUNT(loads); i++)
            run(&vk, &cl, &loads[i]);

    for (uint32_t i = 0; i < SAMPLE_COUNT(loads); i++) {
        vkDestroyPipeline(vk.device, loads[i].pipeline, NULL);
        SAMPLE_CHECK(clReleaseKernel(loads[i].kernel));
    }
    SAMPLE_CHECK(clReleaseMemObject(cl_values));
    SAMPLE_CHECK(clReleaseProgram(program));
    sample_cl_finish(&cl);
    sample_bindings_destroy(&vk, &bindings);
    sample_buffer_destroy(&vk, &values);
    sample_vk_finish(&vk);
    return 0;
}
