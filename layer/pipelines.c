#include "layer/pipelines.h"

#include <stdlib.h>

#include "core/printer.h"
#include "layer/shader_statistics.h"

/* A module that is named after use passes its name to at most this many of its pipelines. */
#define MAX_MODULE_USERS 256

struct shader_module {
    struct object object;
    struct spirv spirv;
    /* Under the device's lock. */
    const struct gs_text *name;
    struct gs_buffer users; /* handles of pipelines, which may be gone */
};

static void release_module(struct object *object)
{
    struct shader_module *module = (struct shader_module *)object;
    spirv_free(&module->spirv);
    gs_buffer_free(&module->users);
}

/* The driver's part of a call that makes pipelines or shader objects. */
struct build {
    struct device *device;
    uint64_t start_ns, end_ns;
    const struct code *code; /* of the last one made */
};

static struct build begin_build(VkDevice device)
{
    return (struct build){device_find(device), .start_ns = gs_now_ns()};
}

/* It is named after what it made only if that is one thing. The program has had no chance to name that yet,
 * so it is the hash that ties the record to its commands. */
static void report_build(const struct build *build, const struct gs_text *call, uint32_t count)
{
    const struct code *code = count == 1 ? build->code : NULL;
    uint64_t elapsed_ns = build->end_ns - build->start_ns;
    if (!gs_source_live(&build->device->source))
        return;
    if (gs_settings()->print_program_binary_processing_time)
        gs_print_build(call, code ? code_name(code).text : NULL, elapsed_ns);
    const struct gs_text *name = code ? code_name_at_hand(code) : NULL;
    if (elapsed_ns >= GS_SLOW_CALL_NS)
        gs_post(GS_HOST, &(struct gs_host){gs_thread_id(), build->start_ns, build->end_ns, &gs_api_vulkan,
                                           call, name ? name : call, code ? code->hash_text : NULL});
}

VkResult hook_CreateShaderModule(VkDevice device, const VkShaderModuleCreateInfo *pCreateInfo,
                                 const VkAllocationCallbacks *pAllocator, VkShaderModule *pShaderModule)
{
    static const struct gs_text call = GS_TEXT("vkCreateShaderModule");
    struct device *state = device_find(device);
    uint64_t start_ns = gs_now_ns();
    VkResult result = state->vk.CreateShaderModule(device, pCreateInfo, pAllocator, pShaderModule);
    device_end_call(state, &call, start_ns, result);
    if (result != VK_SUCCESS)
        return result;
    struct shader_module *module = calloc(1, sizeof *module);
    if (module) {
        module->object.release = release_module;
        spirv_read(&module->spirv, pCreateInfo->pCode, pCreateInfo->codeSize / sizeof(uint32_t));
    }
    object_add(state, OBJECTS_SHADER_MODULE, (uint64_t)*pShaderModule, (struct object *)module);
    return result;
}

void hook_DestroyShaderModule(VkDevice device, VkShaderModule shaderModule,
                              const VkAllocationCallbacks *pAllocator)
{
    struct device *state = device_find(device);
    object_remove(state, OBJECTS_SHADER_MODULE, (uint64_t)shaderModule);
    state->vk.DestroyShaderModule(device, shaderModule, pAllocator);
}

static const struct gs_text *chained_name(const void *chain)
{
    const VkDebugUtilsObjectNameInfoEXT *info =
        chain_find(chain, VK_STRUCTURE_TYPE_DEBUG_UTILS_OBJECT_NAME_INFO_EXT);
    return info ? gs_intern_name(info->pObjectName) : NULL;
}

/* A stage has a module, or its code inline, or only an identifier for code that the driver has cached. */
static void add_stage(struct device *device, struct code *code, const VkPipelineShaderStageCreateInfo *stage,
                      VkPipeline pipeline)
{
    struct spirv own = {0};
    struct shader_use use = {&own, stage->stage, stage->pName, stage->pSpecializationInfo,
                             chained_name(stage->pNext)};
    struct shader_module *module = object_find(device, OBJECTS_SHADER_MODULE, (uint64_t)stage->module);
    const VkShaderModuleCreateInfo *inlined =
        chain_find(stage->pNext, VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO);
    const VkPipelineShaderStageModuleIdentifierCreateInfoEXT *identifier =
        chain_find(stage->pNext, VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_MODULE_IDENTIFIER_CREATE_INFO_EXT);
    if (module) {
        use.spirv = &module->spirv;
        pthread_mutex_lock(&device->lock);
        use.debug_name = use.debug_name ? use.debug_name : module->name;
        if (GS_ITEM_COUNT(&module->users, uint64_t) < MAX_MODULE_USERS)
            gs_buffer_append(&module->users, &(uint64_t){(uint64_t)pipeline}, sizeof(uint64_t));
        pthread_mutex_unlock(&device->lock);
    } else if (inlined) {
        spirv_read(&own, inlined->pCode, inlined->codeSize / sizeof(uint32_t));
    } else if (identifier) {
        own.key.whole_hash = gs_hash(identifier->pIdentifier, identifier->identifierSize);
    } else {
        return;
    }
    struct code part = code_of_shader(&use);
    code_add(code, &part);
    spirv_free(&own);
}

static const struct code *follow(struct device *device, enum object_map map, uint64_t handle,
                                 const struct code *code)
{
    const struct code *interned = code_intern(code);
    struct pipeline *pipeline = interned ? calloc(1, sizeof *pipeline) : NULL;
    if (pipeline) {
        pipeline->code = interned;
        pipeline->library_name = code->names[NAME_PIPELINE];
    }
    object_add(device, map, handle, (struct object *)pipeline);
    return interned;
}

static const struct code *follow_pipeline(struct device *device, VkPipeline handle,
                                          const VkPipelineShaderStageCreateInfo *stages, uint32_t stage_count,
                                          const VkPipelineLibraryCreateInfoKHR *libraries, const void *info)
{
    if (!handle)
        return NULL;
    struct code code = {0};
    for (uint32_t i = 0; i < stage_count; i++)
        add_stage(device, &code, &stages[i], handle);
    for (uint32_t i = 0; libraries && i < libraries->libraryCount; i++) {
        const struct pipeline *library =
            object_find(device, OBJECTS_PIPELINE, (uint64_t)libraries->pLibraries[i]);
        /* One without shaders is shared widely, and its name says nothing about this pipeline. */
        if (library && library->code->rank)
            code_add(&code, library->code);
    }
    code.shader_statistics = shader_statistics_read(device, handle, info);
    return follow(device, OBJECTS_PIPELINE, (uint64_t)handle, &code);
}

/* Creation can fail for some pipelines and succeed for others; the failed ones have null handles. */
VkResult hook_CreateComputePipelines(VkDevice device, VkPipelineCache pipelineCache, uint32_t createInfoCount,
                                     const VkComputePipelineCreateInfo *pCreateInfos,
                                     const VkAllocationCallbacks *pAllocator, VkPipeline *pPipelines)
{
    static const struct gs_text call = GS_TEXT("vkCreateComputePipelines");
    struct build build = begin_build(device);
    struct scratch scratch = {0};
    pCreateInfos = shader_statistics_request(build.device, pCreateInfos, createInfoCount,
                                             sizeof *pCreateInfos, &scratch);
    VkResult result = build.device->vk.CreateComputePipelines(device, pipelineCache, createInfoCount,
                                                              pCreateInfos, pAllocator, pPipelines);
    build.end_ns = gs_now_ns();
    for (uint32_t i = 0; i < createInfoCount; i++)
        build.code =
            follow_pipeline(build.device, pPipelines[i], &pCreateInfos[i].stage, 1, NULL, &pCreateInfos[i]);
    scratch_free(&scratch);
    report_build(&build, &call, createInfoCount);
    return result;
}

/* Where a pipeline defines no shader state of its own, its stages are ignored and may be garbage. */
static uint32_t own_stage_count(const VkGraphicsPipelineCreateInfo *info,
                                const VkPipelineLibraryCreateInfoKHR *libraries)
{
    const VkGraphicsPipelineLibraryFlagsEXT shaders =
        VK_GRAPHICS_PIPELINE_LIBRARY_PRE_RASTERIZATION_SHADERS_BIT_EXT |
        VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_SHADER_BIT_EXT;
    const VkGraphicsPipelineLibraryCreateInfoEXT *parts =
        chain_find(info->pNext, VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_LIBRARY_CREATE_INFO_EXT);
    bool whole =
        !(info->flags & VK_PIPELINE_CREATE_LIBRARY_BIT_KHR) && !(libraries && libraries->libraryCount);
    return info->pStages && (parts ? parts->flags & shaders : whole) ? info->stageCount : 0;
}

VkResult hook_CreateGraphicsPipelines(VkDevice device, VkPipelineCache pipelineCache,
                                      uint32_t createInfoCount,
                                      const VkGraphicsPipelineCreateInfo *pCreateInfos,
                                      const VkAllocationCallbacks *pAllocator, VkPipeline *pPipelines)
{
    static const struct gs_text call = GS_TEXT("vkCreateGraphicsPipelines");
    struct build build = begin_build(device);
    struct scratch scratch = {0};
    pCreateInfos = shader_statistics_request(build.device, pCreateInfos, createInfoCount,
                                             sizeof *pCreateInfos, &scratch);
    VkResult result = build.device->vk.CreateGraphicsPipelines(device, pipelineCache, createInfoCount,
                                                               pCreateInfos, pAllocator, pPipelines);
    build.end_ns = gs_now_ns();
    for (uint32_t i = 0; i < createInfoCount; i++) {
        const VkGraphicsPipelineCreateInfo *info = &pCreateInfos[i];
        const VkPipelineLibraryCreateInfoKHR *libraries =
            chain_find(info->pNext, VK_STRUCTURE_TYPE_PIPELINE_LIBRARY_CREATE_INFO_KHR);
        build.code = follow_pipeline(build.device, pPipelines[i], info->pStages,
                                     own_stage_count(info, libraries), libraries, info);
    }
    scratch_free(&scratch);
    report_build(&build, &call, createInfoCount);
    return result;
}

VkResult hook_CreateRayTracingPipelinesKHR(VkDevice device, VkDeferredOperationKHR deferredOperation,
                                           VkPipelineCache pipelineCache, uint32_t createInfoCount,
                                           const VkRayTracingPipelineCreateInfoKHR *pCreateInfos,
                                           const VkAllocationCallbacks *pAllocator, VkPipeline *pPipelines)
{
    static const struct gs_text call = GS_TEXT("vkCreateRayTracingPipelinesKHR");
    struct build build = begin_build(device);
    VkResult result = build.device->vk.CreateRayTracingPipelinesKHR(
        device, deferredOperation, pipelineCache, createInfoCount, pCreateInfos, pAllocator, pPipelines);
    build.end_ns = gs_now_ns();
    /* A deferred pipeline's handle is not there yet. It is followed from when the program names it. */
    for (uint32_t i = 0; result != VK_OPERATION_DEFERRED_KHR && i < createInfoCount; i++)
        build.code = follow_pipeline(build.device, pPipelines[i], pCreateInfos[i].pStages,
                                     pCreateInfos[i].stageCount, pCreateInfos[i].pLibraryInfo, NULL);
    report_build(&build, &call, createInfoCount);
    return result;
}

VkResult hook_CreateRayTracingPipelinesNV(VkDevice device, VkPipelineCache pipelineCache,
                                          uint32_t createInfoCount,
                                          const VkRayTracingPipelineCreateInfoNV *pCreateInfos,
                                          const VkAllocationCallbacks *pAllocator, VkPipeline *pPipelines)
{
    static const struct gs_text call = GS_TEXT("vkCreateRayTracingPipelinesNV");
    struct build build = begin_build(device);
    VkResult result = build.device->vk.CreateRayTracingPipelinesNV(device, pipelineCache, createInfoCount,
                                                                   pCreateInfos, pAllocator, pPipelines);
    build.end_ns = gs_now_ns();
    for (uint32_t i = 0; i < createInfoCount; i++)
        build.code = follow_pipeline(build.device, pPipelines[i], pCreateInfos[i].pStages,
                                     pCreateInfos[i].stageCount, NULL, NULL);
    report_build(&build, &call, createInfoCount);
    return result;
}

void hook_DestroyPipeline(VkDevice device, VkPipeline pipeline, const VkAllocationCallbacks *pAllocator)
{
    struct device *state = device_find(device);
    object_remove(state, OBJECTS_PIPELINE, (uint64_t)pipeline);
    state->vk.DestroyPipeline(device, pipeline, pAllocator);
}

static const struct code *follow_shader(struct device *device, VkShaderEXT handle,
                                        const VkShaderCreateInfoEXT *info)
{
    struct spirv spirv = {0};
    if (info->codeType == VK_SHADER_CODE_TYPE_SPIRV_EXT)
        spirv_read(&spirv, info->pCode, info->codeSize / sizeof(uint32_t));
    else
        spirv.key.whole_hash = gs_hash(info->pCode, info->codeSize);
    struct code code = code_of_shader(
        &(struct shader_use){&spirv, info->stage, info->pName, info->pSpecializationInfo, NULL});
    spirv_free(&spirv);
    return follow(device, OBJECTS_SHADER, (uint64_t)handle, &code);
}

VkResult hook_CreateShadersEXT(VkDevice device, uint32_t createInfoCount,
                               const VkShaderCreateInfoEXT *pCreateInfos,
                               const VkAllocationCallbacks *pAllocator, VkShaderEXT *pShaders)
{
    static const struct gs_text call = GS_TEXT("vkCreateShadersEXT");
    struct build build = begin_build(device);
    VkResult result =
        build.device->vk.CreateShadersEXT(device, createInfoCount, pCreateInfos, pAllocator, pShaders);
    build.end_ns = gs_now_ns();
    for (uint32_t i = 0; i < createInfoCount; i++)
        build.code = pShaders[i] ? follow_shader(build.device, pShaders[i], &pCreateInfos[i]) : NULL;
    report_build(&build, &call, createInfoCount);
    return result;
}

void hook_DestroyShaderEXT(VkDevice device, VkShaderEXT shader, const VkAllocationCallbacks *pAllocator)
{
    struct device *state = device_find(device);
    object_remove(state, OBJECTS_SHADER, (uint64_t)shader);
    state->vk.DestroyShaderEXT(device, shader, pAllocator);
}

static void set_name_locked(struct pipeline *pipeline, enum name_source source, const struct gs_text *name)
{
    struct code code = *pipeline->code;
    code.names[source] = name;
    const struct code *renamed = code_intern(&code);
    if (renamed)
        pipeline->code = renamed;
}

static void rename_module_locked(struct device *device, struct shader_module *module,
                                 const struct gs_text *name)
{
    const struct gs_text *previous = module->name;
    module->name = name;
    GS_EACH (user, &module->users, const uint64_t) {
        struct pipeline *pipeline = object_find(device, OBJECTS_PIPELINE, *user);
        if (!pipeline)
            continue;
        /* The handle may be another pipeline's by now, so the code decides. */
        const struct code *code = pipeline->code;
        uint64_t hash = module->spirv.key.whole_hash;
        bool gave_name = code->names[NAME_SHADER] == previous;
        if ((code->keys[0].whole_hash == hash && (name || gave_name)) ||
            (code->keys[1].whole_hash == hash && gave_name))
            set_name_locked(pipeline, NAME_SHADER, name);
    }
}

void pipelines_rename(struct device *device, enum object_map map, uint64_t handle, const char *name)
{
    const struct gs_text *text = code_telling_name(gs_intern_name(name));
    if (map == OBJECTS_PIPELINE && handle && !object_find(device, map, handle))
        follow(device, map, handle, &(struct code){0});
    pthread_mutex_lock(&device->lock);
    void *object = object_find(device, map, handle);
    if (object && map == OBJECTS_SHADER_MODULE)
        rename_module_locked(device, object, text);
    else if (object && map == OBJECTS_SHADER)
        set_name_locked(object, NAME_SHADER, text);
    else if (object)
        set_name_locked(object, NAME_PIPELINE, text ? text : ((struct pipeline *)object)->library_name);
    pthread_mutex_unlock(&device->lock);
}
