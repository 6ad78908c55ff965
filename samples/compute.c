/* Blurs an image many times over, takes its histogram, and checks that against the host's. */
#include <stdio.h>
#include <string.h>

#include "samples/support/vk.h"

#include "blur_h.comp.h"
#include "blur_v.comp.h"
#include "histogram.comp.h"

enum {
    SIZE = 256,
    TEXELS = SIZE * SIZE,
    RADIUS = 4,
    PASSES = 20,
    LEVELS = 256,
    GROUP_WIDTH = 16,
    GROUP_HEIGHT = 8,
};

enum {
    IMAGE,
    HALFWAY,
    BINS,
    STAGING,
    BUFFER_COUNT,
};

struct app {
    struct sample_vk vk;
    struct sample_buffer buffers[BUFFER_COUNT];
    struct sample_bindings bindings;
    VkPipeline blur_h, blur_v, histogram;
};

static void app_init(struct app *app)
{
    VkPhysicalDeviceVulkan13Features features = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES,
        .synchronization2 = VK_TRUE,
    };
    struct sample_vk *vk = &app->vk;
    sample_vk_init(vk, &(struct sample_vk_options){.features = &features});
    for (int i = 0; i < BUFFER_COUNT; i++)
        app->buffers[i] = sample_buffer_create(vk, sizeof(uint32_t) * (i == BINS ? LEVELS : TEXELS));
    app->bindings = sample_bindings_create(vk, app->buffers, BINS + 1);

    VkPipelineLayout layout = app->bindings.layout;
    app->blur_h = sample_vk_compute_pipeline(vk, layout, "blur_h", SAMPLE_SPIRV(blur_h_comp));
    app->blur_v = sample_vk_compute_pipeline(vk, layout, "blur_v", SAMPLE_SPIRV(blur_v_comp));
    app->histogram = sample_vk_compute_pipeline(vk, layout, "histogram", SAMPLE_SPIRV(histogram_comp));
}

static void app_finish(struct app *app)
{
    vkDestroyPipeline(app->vk.device, app->blur_h, NULL);
    vkDestroyPipeline(app->vk.device, app->blur_v, NULL);
    vkDestroyPipeline(app->vk.device, app->histogram, NULL);
    sample_bindings_destroy(&app->vk, &app->bindings);
    for (int i = 0; i < BUFFER_COUNT; i++)
        sample_buffer_destroy(&app->vk, &app->buffers[i]);
    sample_vk_finish(&app->vk);
}

static void dispatch(const struct app *app, VkCommandBuffer commands, VkPipeline pipeline)
{
    const int32_t shape[] = {SIZE, RADIUS};
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
    sample_bindings_bind(&app->bindings, commands, VK_PIPELINE_BIND_POINT_COMPUTE);
    vkCmdPushConstants(commands, app->bindings.layout, VK_SHADER_STAGE_ALL, 0, sizeof(shape), shape);
    vkCmdDispatch(commands, SIZE / GROUP_WIDTH, SIZE / GROUP_HEIGHT, 1);
    sample_vk_barrier(commands);
}

static void upload(const struct app *app)
{
    VkCommandBuffer commands = sample_vk_begin(&app->vk, VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT);
    sample_vk_begin_label(&app->vk, commands, "upload");
    VkBufferCopy all = {.size = sizeof(uint32_t) * TEXELS};
    vkCmdCopyBuffer(commands, app->buffers[STAGING].handle, app->buffers[IMAGE].handle, 1, &all);
    sample_vk_barrier(commands);
    app->vk.end_label(commands);
    SAMPLE_CHECK(vkEndCommandBuffer(commands));
    sample_vk_submit(&app->vk, commands);
}

static void blur(const struct app *app)
{
    VkCommandBuffer commands = sample_vk_begin(&app->vk, 0);
    sample_vk_begin_label(&app->vk, commands, "blur");
    dispatch(app, commands, app->blur_h);
    dispatch(app, commands, app->blur_v);
    app->vk.end_label(commands);
    SAMPLE_CHECK(vkEndCommandBuffer(commands));
    for (int pass = 0; pass < PASSES; pass++)
        sample_vk_submit(&app->vk, commands);
}

static void measure(const struct app *app)
{
    VkCommandBuffer commands = sample_vk_begin(&app->vk, VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT);
    sample_vk_begin_label(&app->vk, commands, "measure");
    vkCmdFillBuffer(commands, app->buffers[BINS].handle, 0, sizeof(uint32_t) * LEVELS, 0);
    sample_vk_barrier(commands);
    dispatch(app, commands, app->histogram);
    app->vk.end_label(commands);
    SAMPLE_CHECK(vkEndCommandBuffer(commands));
    sample_vk_submit2(&app->vk, commands);
}

/* Blurs the rows and transposes, so two calls make one pass. */
static void host_blur(const uint32_t *from, uint32_t *to)
{
    for (int y = 0; y < SIZE; y++) {
        for (int x = 0; x < SIZE; x++) {
            uint32_t sum = 0;
            for (int i = -RADIUS; i <= RADIUS; i++)
                sum += from[y * SIZE + (x + i + SIZE) % SIZE];
            to[x * SIZE + y] = sum / (2 * RADIUS + 1);
        }
    }
}

int main(void)
{
    static uint32_t image[TEXELS], halfway[TEXELS], bins[LEVELS];
    for (uint32_t i = 0; i < TEXELS; i++)
        image[i] = ((i / SIZE) ^ (i * 3)) % LEVELS;

    struct app app;
    app_init(&app);
    memcpy(app.buffers[STAGING].data, image, sizeof(image));
    upload(&app);
    blur(&app);
    measure(&app);

    for (int pass = 0; pass < PASSES; pass++) {
        host_blur(image, halfway);
        host_blur(halfway, image);
    }
    for (int i = 0; i < TEXELS; i++)
        bins[image[i]]++;
    if (memcmp(bins, app.buffers[BINS].data, sizeof(bins)) != 0)
        sample_fail("the histogram differs from the host's");

    app_finish(&app);
    printf("compute: %d blur passes, histogram correct\n", PASSES);
    return 0;
}
