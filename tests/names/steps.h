/* name-steps STEP...: does what its arguments say, one Vulkan call or so each, so that a test reads as the
 * program that it profiles. A step is WORD or WORD=TEXT. */
#ifndef NAMES_STEPS_H
#define NAMES_STEPS_H

#include <stdbool.h>

#include "samples/support/vk.h"

/* Shader objects, which older headers lack. */
#include "layer/vk_newer.h"

enum {
    MAX_CONSTANTS = 8,
    MAX_OBJECTS = 32,
    IMAGE_SIZE = 8,
};

struct script {
    struct sample_vk vk;
    struct sample_buffer totals;
    struct sample_bindings bindings;
    struct sample_image image;
    VkCommandBuffer commands, submitted;
    uint32_t recorded_runs, submitted_runs; /* dispatches in each of the two */
    uint32_t expected_runs;

    /* What the next module, pipeline or shader object is made from. */
    struct sample_spirv code;
    const char *entry_point;
    VkSpecializationMapEntry constants[MAX_CONSTANTS];
    uint32_t values[MAX_CONSTANTS], constant_count;

    /* Everything made so far. `name` names the last. */
    struct made {
        VkObjectType type;
        uint64_t handle;
        VkShaderStageFlagBits stage;
    } made[MAX_OBJECTS];
    uint32_t made_count;
};

#define DEVICE_FUNCTION(script, name) ((PFN_##name)vkGetDeviceProcAddr((script)->vk.device, #name))

typedef void step(struct script *script, const char *text);

void script_made(struct script *script, VkObjectType type, uint64_t handle, VkShaderStageFlagBits stage);
/* The last object of this type and, unless it is 0, of this stage. */
uint64_t script_last(const struct script *script, VkObjectType type, VkShaderStageFlagBits stage);
VkShaderStageFlagBits script_stage(const char *text);

step step_graphics, step_library, step_link, step_draw, step_draw_objects;

#endif
