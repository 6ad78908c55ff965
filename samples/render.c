/* Draws a sky, a fractal and a row of sprites off screen for some frames, and checks a pixel of each. */
#include <stdio.h>
#include <stdlib.h>

#include "samples/support/vk.h"

#include "fractal.frag.h"
#include "quad.vert.h"
#include "sky.frag.h"
#include "sprite.frag.h"

enum {
    SIZE = 384,
    CHANNELS = 4,
    FRAMES = 10,
    SPRITES = 4,
};

/* In clip coordinates, where the image runs from -1 to 1. */
struct quad {
    float x, y, half_side;
};

struct app {
    struct sample_vk vk;
    struct sample_image target;
    struct sample_buffer pixels;
    struct sample_bindings bindings;
    VkPipeline sky, fractal, sprite;
};

static VkPipeline create_pipeline(const struct app *app, const char *name, struct sample_spirv fragment)
{
    struct sample_graphics_options options = {
        .name = name,
        .layout = app->bindings.layout,
        .vertex = SAMPLE_SPIRV(quad_vert),
        .fragment = fragment,
        .size = SIZE,
    };
    return sample_vk_graphics_pipeline(&app->vk, &options);
}

static void app_init(struct app *app)
{
    VkPhysicalDeviceVulkan13Features features = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES,
        .synchronization2 = VK_TRUE,
        .dynamicRendering = VK_TRUE,
    };
    sample_vk_init(&app->vk, &(struct sample_vk_options){.features = &features});
    app->target = sample_image_create(&app->vk, SIZE);
    app->pixels = sample_buffer_create(&app->vk, (VkDeviceSize)SIZE * SIZE * CHANNELS);
    app->bindings = sample_bindings_create(&app->vk, NULL, 0);
    app->sky = create_pipeline(app, "sky", SAMPLE_SPIRV(sky_frag));
    app->fractal = create_pipeline(app, "fractal", SAMPLE_SPIRV(fractal_frag));
    app->sprite = create_pipeline(app, "sprite", SAMPLE_SPIRV(sprite_frag));
}

static void app_finish(struct app *app)
{
    vkDestroyPipeline(app->vk.device, app->sky, NULL);
    vkDestroyPipeline(app->vk.device, app->fractal, NULL);
    vkDestroyPipeline(app->vk.device, app->sprite, NULL);
    sample_bindings_destroy(&app->vk, &app->bindings);
    sample_buffer_destroy(&app->vk, &app->pixels);
    sample_image_destroy(&app->vk, &app->target);
    sample_vk_finish(&app->vk);
}

static void draw(const struct app *app, VkCommandBuffer commands, VkPipeline pipeline, struct quad quad)
{
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, pipeline);
    vkCmdPushConstants(commands, app->bindings.layout, VK_SHADER_STAGE_ALL, 0, sizeof(quad), &quad);
    vkCmdDraw(commands, 4, 1, 0, 0);
}

static struct quad sprite_quad(int index)
{
    return (struct quad){-0.6f + 0.4f * (float)index, 0.875f, 0.1f};
}

static void render(const struct app *app)
{
    const struct sample_vk *vk = &app->vk;
    VkCommandBuffer commands = sample_vk_begin(vk, 0);
    sample_vk_begin_label(vk, commands, "frame");
    sample_image_begin_rendering(&app->target, commands);

    sample_vk_begin_label(vk, commands, "scene");
    draw(app, commands, app->sky, (struct quad){0, 0, 1});
    draw(app, commands, app->fractal, (struct quad){0, 0, 0.75f});
    vk->end_label(commands);

    sample_vk_begin_label(vk, commands, "overlay");
    for (int i = 0; i < SPRITES; i++)
        draw(app, commands, app->sprite, sprite_quad(i));
    vk->end_label(commands);

    vkCmdEndRendering(commands);
    vk->end_label(commands);
    SAMPLE_CHECK(vkEndCommandBuffer(commands));
    for (int frame = 0; frame < FRAMES; frame++)
        sample_vk_submit2(vk, commands);
}

static void read_back(const struct app *app)
{
    VkCommandBuffer commands = sample_vk_begin(&app->vk, VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT);
    VkBufferImageCopy all = {
        .imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1},
        .imageExtent = {SIZE, SIZE, 1},
    };
    sample_vk_barrier(commands);
    vkCmdCopyImageToBuffer(commands, app->target.handle, VK_IMAGE_LAYOUT_GENERAL, app->pixels.handle, 1,
                           &all);
    sample_vk_barrier(commands);
    SAMPLE_CHECK(vkEndCommandBuffer(commands));
    sample_vk_submit(&app->vk, commands);
}

static void check_pixel(const struct app *app, const char *what, float x, float y, const uint8_t expected[3])
{
    size_t column = (size_t)((x + 1) / 2 * SIZE), row = (size_t)((y + 1) / 2 * SIZE);
    const uint8_t *pixel = (const uint8_t *)app->pixels.data + (row * SIZE + column) * CHANNELS;
    for (int i = 0; i < 3; i++)
        if (abs(pixel[i] - expected[i]) > 2)
            sample_fail("%s has the wrong color: %d %d %d", what, pixel[0], pixel[1], pixel[2]);
}

int main(void)
{
    struct app app;
    app_init(&app);
    render(&app);
    read_back(&app);

    check_pixel(&app, "the sky", -0.9f, 0, (uint8_t[]){0, 128, 255});
    check_pixel(&app, "the fractal", 0, 0, (uint8_t[]){255, 0, 0});
    for (int i = 0; i < SPRITES; i++)
        check_pixel(&app, "a sprite", sprite_quad(i).x, sprite_quad(i).y, (uint8_t[]){255, 255, 0});

    app_finish(&app);
    printf("render: %d frames, pixels correct\n", FRAMES);
    return 0;
}
