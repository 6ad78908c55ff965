#include "tests/names/steps.h"

#include <gpustamp/markers.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tests/driver/outside.h"
#include "tests/names/embedded.h"

#define SHADER_OBJECT ((VkObjectType)LAYER_OBJECT_TYPE_SHADER)

static uint32_t words[16384];

void script_made(struct script *script, VkObjectType type, uint64_t handle, VkShaderStageFlagBits stage)
{
    if (script->made_count == MAX_OBJECTS)
        sample_fail("too many objects");
    script->made[script->made_count++] = (struct made){type, handle, stage};
}

uint64_t script_last(const struct script *script, VkObjectType type, VkShaderStageFlagBits stage)
{
    for (uint32_t i = script->made_count; i--;) {
        if (script->made[i].type == type && (!stage || script->made[i].stage == stage))
            return script->made[i].handle;
    }
    sample_fail("no object of type %d yet", type);
}

VkShaderStageFlagBits script_stage(const char *text)
{
    if (!*text)
        return VK_SHADER_STAGE_COMPUTE_BIT;
    return strcmp(text, "vertex") == 0 ? VK_SHADER_STAGE_VERTEX_BIT : VK_SHADER_STAGE_FRAGMENT_BIT;
}

/* From a file, the code is in no symbol. */
static void step_file(struct script *script, const char *path)
{
    FILE *file = fopen(path, "rb");
    if (!file)
        sample_fail("cannot read %s", path);
    script->code = (struct sample_spirv){words, fread(words, 1, sizeof words, file)};
    fclose(file);
}

/* "patched" declares the first capability once more, as programs that enable features at run time would. */
static void step_embedded(struct script *script, const char *text)
{
    enum {
        HEADER_WORDS = 5,
        CAPABILITY_WORDS = 2
    };
    struct sample_spirv code = embedded_shader();
    size_t extra = *text ? CAPABILITY_WORDS : 0;
    memcpy(words, code.words, (HEADER_WORDS + extra) * sizeof *words);
    memcpy(words + HEADER_WORDS + extra, code.words + HEADER_WORDS,
           code.bytes - HEADER_WORDS * sizeof *words);
    script->code = (struct sample_spirv){words, code.bytes + extra * sizeof *words};
}

static void step_entry(struct script *script, const char *name)
{
    script->entry_point = name;
}

/* ID:BITS */
static void step_constant(struct script *script, const char *text)
{
    char *colon;
    uint32_t index = script->constant_count++ % MAX_CONSTANTS, id = (uint32_t)strtoul(text, &colon, 10);
    script->constants[index] =
        (VkSpecializationMapEntry){id, index * (uint32_t)sizeof(uint32_t), sizeof(uint32_t)};
    script->values[index] = (uint32_t)strtoul(colon + 1, NULL, 0);
}

static VkSpecializationInfo take_constants(struct script *script)
{
    VkSpecializationInfo info = {script->constant_count, script->constants, sizeof script->values,
                                 script->values};
    script->constant_count = 0;
    return info;
}

static void step_module(struct script *script, const char *stage)
{
    script_made(script, VK_OBJECT_TYPE_SHADER_MODULE, (uint64_t)sample_vk_shader(&script->vk, script->code),
                script_stage(stage));
}

static void create_pipeline(struct script *script, VkShaderModule module, const void *chain)
{
    VkSpecializationInfo constants = take_constants(script);
    VkComputePipelineCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
        .stage = {VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO, chain, 0, VK_SHADER_STAGE_COMPUTE_BIT,
                  module, script->entry_point, &constants},
        .layout = script->bindings.layout,
    };
    VkPipeline pipeline;
    SAMPLE_CHECK(vkCreateComputePipelines(script->vk.device, VK_NULL_HANDLE, 1, &info, NULL, &pipeline));
    script_made(script, VK_OBJECT_TYPE_PIPELINE, (uint64_t)pipeline, VK_SHADER_STAGE_COMPUTE_BIT);
    vkCmdBindPipeline(script->commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
}

static void step_pipeline(struct script *script, const char *text)
{
    (void)text;
    create_pipeline(script, (VkShaderModule)script_last(script, VK_OBJECT_TYPE_SHADER_MODULE, 0), NULL);
}

static void step_inline(struct script *script, const char *name)
{
    VkDebugUtilsObjectNameInfoEXT naming = {VK_STRUCTURE_TYPE_DEBUG_UTILS_OBJECT_NAME_INFO_EXT, NULL,
                                            VK_OBJECT_TYPE_SHADER_MODULE, 0, name};
    VkShaderModuleCreateInfo module = {VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, *name ? &naming : NULL, 0,
                                       script->code.bytes, script->code.words};
    create_pipeline(script, VK_NULL_HANDLE, &module);
}

static void step_object(struct script *script, const char *text)
{
    VkSpecializationInfo constants = take_constants(script);
    VkShaderCreateInfoEXT info = {
        .sType = (VkStructureType)1000482002,
        .stage = script_stage(text),
        .nextStage = script_stage(text) == VK_SHADER_STAGE_VERTEX_BIT ? VK_SHADER_STAGE_FRAGMENT_BIT : 0,
        .codeType = VK_SHADER_CODE_TYPE_SPIRV_EXT,
        .codeSize = script->code.bytes,
        .pCode = script->code.words,
        .pName = script->entry_point,
        .setLayoutCount = 1,
        .pSetLayouts = &script->bindings.set_layout,
        .pushConstantRangeCount = 1,
        .pPushConstantRanges = &(VkPushConstantRange){VK_SHADER_STAGE_ALL, 0, SAMPLE_PUSH_CONSTANT_BYTES},
        .pSpecializationInfo = &constants,
    };
    VkShaderEXT shader;
    SAMPLE_CHECK(DEVICE_FUNCTION(script, vkCreateShadersEXT)(script->vk.device, 1, &info, NULL, &shader));
    script_made(script, SHADER_OBJECT, (uint64_t)shader, info.stage);
    DEVICE_FUNCTION(script, vkCmdBindShadersEXT)(script->commands, 1, &info.stage, &shader);
}

static void step_name(struct script *script, const char *name)
{
    const struct made *last = &script->made[script->made_count - 1];
    sample_vk_name(&script->vk, last->type, last->handle, name);
}

static void step_name_module(struct script *script, const char *name)
{
    VkObjectType type = VK_OBJECT_TYPE_SHADER_MODULE;
    sample_vk_name(&script->vk, type, script_last(script, type, 0), name);
}

static void step_name_buffer(struct script *script, const char *name)
{
    sample_vk_name(&script->vk, VK_OBJECT_TYPE_COMMAND_BUFFER, (uintptr_t)script->commands, name);
}

static void step_marker_name(struct script *script, const char *name)
{
    const struct made *last = &script->made[script->made_count - 1];
    VkDebugMarkerObjectNameInfoEXT info = {VK_STRUCTURE_TYPE_DEBUG_MARKER_OBJECT_NAME_INFO_EXT, NULL,
                                           (VkDebugReportObjectTypeEXT)last->type, last->handle, name};
    SAMPLE_CHECK(DEVICE_FUNCTION(script, vkDebugMarkerSetObjectNameEXT)(script->vk.device, &info));
}

/* For the three kinds of label, no text closes one. */
static void step_label(struct script *script, const char *label)
{
    if (*label)
        sample_vk_begin_label(&script->vk, script->commands, label);
    else
        script->vk.end_label(script->commands);
}

static void step_marker(struct script *script, const char *label)
{
    VkDebugMarkerMarkerInfoEXT info = {.sType = VK_STRUCTURE_TYPE_DEBUG_MARKER_MARKER_INFO_EXT,
                                       .pMarkerName = label};
    if (*label)
        DEVICE_FUNCTION(script, vkCmdDebugMarkerBeginEXT)(script->commands, &info);
    else
        DEVICE_FUNCTION(script, vkCmdDebugMarkerEndEXT)(script->commands);
}

static void step_queue_label(struct script *script, const char *label)
{
    VkDebugUtilsLabelEXT info = {.sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_LABEL_EXT, .pLabelName = label};
    if (*label)
        DEVICE_FUNCTION(script, vkQueueBeginDebugUtilsLabelEXT)(script->vk.queue, &info);
    else
        DEVICE_FUNCTION(script, vkQueueEndDebugUtilsLabelEXT)(script->vk.queue);
}

/* "frame" marks a frame. */
static void step_mark(struct script *script, const char *label)
{
    (void)script;
    if (strcmp(label, "frame") == 0)
        gpustamp_frame();
    else if (*label)
        gpustamp_push(label);
    else
        gpustamp_pop();
}

static void step_dispatch(struct script *script, const char *text)
{
    (void)text;
    sample_bindings_bind(&script->bindings, script->commands, VK_PIPELINE_BIND_POINT_COMPUTE);
    vkCmdDispatch(script->commands, 1, 1, 1);
    sample_vk_barrier(script->commands);
    script->recorded_runs++;
}

/* By its place among the objects made. */
static void step_bind(struct script *script, const char *index)
{
    vkCmdBindPipeline(script->commands, VK_PIPELINE_BIND_POINT_COMPUTE,
                      (VkPipeline)script->made[sample_parse_count(index) % MAX_OBJECTS].handle);
}

static void step_fill(struct script *script, const char *text)
{
    (void)text;
    vkCmdFillBuffer(script->commands, script->totals.handle, sizeof(uint32_t), sizeof(uint32_t), 0);
    sample_vk_barrier(script->commands);
}

/* OFFSET:BITS:BITS... */
static void step_push(struct script *script, const char *text)
{
    char *at;
    uint32_t offset = (uint32_t)strtoul(text, &at, 10), values[SAMPLE_PUSH_CONSTANT_BYTES / 4], count = 0;
    while (*at && count < SAMPLE_COUNT(values))
        values[count++] = (uint32_t)strtoul(at + 1, &at, 0);
    vkCmdPushConstants(script->commands, script->bindings.layout, VK_SHADER_STAGE_ALL, offset, count * 4,
                       values);
}

static void step_again(struct script *script, const char *text)
{
    (void)text;
    sample_vk_submit(&script->vk, script->submitted);
    script->expected_runs += script->submitted_runs;
}

/* The next buffer has the last compute pipeline bound, if asked. */
static void step_submit(struct script *script, const char *text)
{
    SAMPLE_CHECK(vkEndCommandBuffer(script->commands));
    script->submitted = script->commands;
    script->submitted_runs = script->recorded_runs;
    script->recorded_runs = 0;
    step_again(script, "");
    script->commands = sample_vk_begin(&script->vk, 0);
    if (*text)
        vkCmdBindPipeline(
            script->commands, VK_PIPELINE_BIND_POINT_COMPUTE,
            (VkPipeline)script_last(script, VK_OBJECT_TYPE_PIPELINE, VK_SHADER_STAGE_COMPUTE_BIT));
}

static void run_step(struct script *script, char *text)
{
    static const struct {
        const char *word;
        step *run;
    } steps[] = {
        {"file", step_file},
        {"embedded", step_embedded},
        {"entry", step_entry},
        {"constant", step_constant},
        {"module", step_module},
        {"pipeline", step_pipeline},
        {"inline", step_inline},
        {"object", step_object},
        {"name", step_name},
        {"name-module", step_name_module},
        {"name-buffer", step_name_buffer},
        {"marker-name", step_marker_name},
        {"label", step_label},
        {"marker", step_marker},
        {"queue-label", step_queue_label},
        {"own-mark", step_mark},
        {"bind", step_bind},
        {"fill", step_fill},
        {"push", step_push},
        {"again", step_again},
        {"dispatch", step_dispatch},
        {"submit", step_submit},
        {"graphics", step_graphics},
        {"library", step_library},
        {"link", step_link},
        {"draw", step_draw},
        {"draw-objects", step_draw_objects},
    };
    const char *word = text;
    strsep(&text, "=");
    for (uint32_t i = 0; i < SAMPLE_COUNT(steps); i++) {
        if (strcmp(word, steps[i].word) == 0) {
            steps[i].run(script, text ? text : "");
            return;
        }
    }
    if (!outside_step(word, text ? text : ""))
        sample_fail("no step %s", word);
}

static bool uses(char **arguments, const char *prefix)
{
    while (*arguments && strncmp(*arguments, prefix, strlen(prefix)) != 0)
        arguments++;
    return *arguments;
}

/* Only what the steps need, so that a driver without the rest can still run them. */
static void create_device(struct script *script, char **arguments)
{
    struct one_feature {
        int type;
        void *next;
        VkBool32 enabled;
    } libraries = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_GRAPHICS_PIPELINE_LIBRARY_FEATURES_EXT, NULL, VK_TRUE},
      objects = {1000482000, NULL, VK_TRUE};
    VkPhysicalDeviceVulkan13Features features = {.sType =
                                                     VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES,
                                                 .dynamicRendering = VK_TRUE,
                                                 .maintenance4 = VK_TRUE};
    const char *extensions[5] = {0}, **next = extensions;
    if (uses(arguments, "marker"))
        *next++ = VK_EXT_DEBUG_MARKER_EXTENSION_NAME;
    if (uses(arguments, "inline") || uses(arguments, "library")) {
        *next++ = VK_KHR_PIPELINE_LIBRARY_EXTENSION_NAME;
        *next++ = VK_EXT_GRAPHICS_PIPELINE_LIBRARY_EXTENSION_NAME;
        features.pNext = &libraries;
    }
    if (uses(arguments, "object")) {
        *next = "VK_EXT_shader_object";
        objects.next = features.pNext;
        features.pNext = &objects;
    }
    sample_vk_init(&script->vk,
                   &(struct sample_vk_options){
                       .instance_extensions = (const char *[]){VK_EXT_DEBUG_REPORT_EXTENSION_NAME, NULL},
                       .device_extensions = extensions,
                       .features = &features,
                   });
}

static void destroy(struct script *script, const struct made *made)
{
    if (made->type == VK_OBJECT_TYPE_SHADER_MODULE)
        vkDestroyShaderModule(script->vk.device, (VkShaderModule)made->handle, NULL);
    else if (made->type == VK_OBJECT_TYPE_PIPELINE)
        vkDestroyPipeline(script->vk.device, (VkPipeline)made->handle, NULL);
    else
        DEVICE_FUNCTION(script, vkDestroyShaderEXT)(script->vk.device, (VkShaderEXT)made->handle, NULL);
}

int main(int count, char **arguments)
{
    struct script script = {.entry_point = "main"};
    create_device(&script, arguments + 1);
    script.totals = sample_buffer_create(&script.vk, 2 * sizeof(uint32_t));
    memset(script.totals.data, 0, 2 * sizeof(uint32_t));
    script.bindings = sample_bindings_create(&script.vk, &script.totals, 1);
    script.image = sample_image_create(&script.vk, IMAGE_SIZE);
    script.commands = sample_vk_begin(&script.vk, 0);
    for (int i = 1; i < count; i++)
        run_step(&script, arguments[i]);
    step_submit(&script, "");
    if (*(uint32_t *)script.totals.data != script.expected_runs)
        sample_fail("%u dispatches ran, not %u", *(uint32_t *)script.totals.data, script.expected_runs);

    while (script.made_count)
        destroy(&script, &script.made[--script.made_count]);
    sample_image_destroy(&script.vk, &script.image);
    sample_bindings_destroy(&script.vk, &script.bindings);
    sample_buffer_destroy(&script.vk, &script.totals);
    sample_vk_finish(&script.vk);
    return 0;
}
