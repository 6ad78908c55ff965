/* One handle for equal objects, as Vulkan allows. The validation layer would make them unique again.
 *
 * EQUAL_HANDLES   switches this on, for shader modules with equal code and compute pipelines with equal
 * modules
 *
 * For programs that create them on one thread, one pipeline at a time. */
#include "tests/devices/fake_device/fake.h"

#include "core/text.h"

#define THIS_MODULE fake_handles

static struct shared {
    uint64_t contents, handle;
    unsigned creations;
} objects[64];

/* The entry for these contents, with one more creation; its handle is 0 if they are new. */
static struct shared *acquire(uint64_t contents)
{
    struct shared *found = NULL;
    for (struct shared *object = objects; object < objects + GS_COUNT(objects); object++) {
        if (object->creations ? object->contents == contents : !found)
            found = object;
    }
    if (!found)
        abort();
    found->contents = contents;
    found->creations++;
    return found;
}

/* Returns whether that was the last creation. */
static bool release(uint64_t handle)
{
    for (struct shared *object = objects; object < objects + GS_COUNT(objects); object++) {
        if (object->creations && object->handle == handle) {
            if (--object->creations)
                return false;
            object->handle = 0;
        }
    }
    return true;
}

static VkResult create_module(VkDevice device, const VkShaderModuleCreateInfo *info,
                              const VkAllocationCallbacks *allocator, VkShaderModule *module)
{
    struct shared *object = acquire(gs_hash(info->pCode, info->codeSize));
    *module = (VkShaderModule)object->handle;
    VkResult result = *module ? VK_SUCCESS : FAKE_NEXT(vkCreateShaderModule)(device, info, allocator, module);
    object->handle = (uint64_t)*module;
    return result;
}

static void destroy_module(VkDevice device, VkShaderModule module, const VkAllocationCallbacks *allocator)
{
    if (release((uint64_t)module))
        FAKE_NEXT(vkDestroyShaderModule)(device, module, allocator);
}

static VkResult create_pipeline(VkDevice device, VkPipelineCache cache, uint32_t count,
                                const VkComputePipelineCreateInfo *info,
                                const VkAllocationCallbacks *allocator, VkPipeline *pipeline)
{
    struct shared *object = acquire((uint64_t)info->stage.module);
    *pipeline = (VkPipeline)object->handle;
    VkResult result = VK_SUCCESS;
    if (!*pipeline)
        result = FAKE_NEXT(vkCreateComputePipelines)(device, cache, count, info, allocator, pipeline);
    object->handle = (uint64_t)*pipeline;
    return result;
}

static void destroy_pipeline(VkDevice device, VkPipeline pipeline, const VkAllocationCallbacks *allocator)
{
    if (release((uint64_t)pipeline))
        FAKE_NEXT(vkDestroyPipeline)(device, pipeline, allocator);
}

static const struct fake_hook hooks[] = {
    FAKE_HOOK(vkCreateShaderModule, create_module),
    FAKE_HOOK(vkDestroyShaderModule, destroy_module),
    FAKE_HOOK(vkCreateComputePipelines, create_pipeline),
    FAKE_HOOK(vkDestroyPipeline, destroy_pipeline),
    {0},
};
const struct fake_module fake_handles = {"EQUAL_HANDLES", hooks};
