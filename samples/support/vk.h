/* Vulkan set-up for the samples, test programs and benchmarks, on the first device that the loader lists. */
#ifndef SAMPLE_VK_H
#define SAMPLE_VK_H

#include <vulkan/vulkan.h>

#include "samples/support/common.h"

enum {
    SAMPLE_PUSH_CONSTANT_BYTES = 128,
    SAMPLE_MAX_BINDINGS = 4,
};
#define SAMPLE_COLOR_FORMAT VK_FORMAT_R8G8B8A8_UNORM

/* Zero gives Vulkan 1.3, no feature, no extension but debug utils, and one graphics and compute queue. */
struct sample_vk_options {
    uint32_t api_version;
    const void *instance_chain;
    const char *const *instance_extensions; /* ends with NULL */
    const char *const *device_extensions;   /* ends with NULL */
    const void *features;                   /* becomes VkDeviceCreateInfo::pNext */
    const VkPhysicalDeviceFeatures *core_features;
    const VkDeviceQueueCreateInfo *queues;
    uint32_t queue_count;
};

struct sample_vk {
    VkInstance instance;
    VkPhysicalDevice physical;
    VkPhysicalDeviceProperties properties;
    VkDevice device;
    uint32_t family; /* of `queue` and `pool`: the first one asked for */
    VkQueue queue;
    VkCommandPool pool; /* its buffers can be reset one by one */
    VkFence fence;      /* belongs to sample_vk_submit and sample_vk_submit2 */
    PFN_vkSetDebugUtilsObjectNameEXT set_name;
    PFN_vkCmdBeginDebugUtilsLabelEXT begin_label;
    PFN_vkCmdEndDebugUtilsLabelEXT end_label;
};

/* Call the two halves of sample_vk_init yourself to look at the physical device in between. */
void sample_vk_init(struct sample_vk *vk, const struct sample_vk_options *options);
void sample_vk_init_instance(struct sample_vk *vk, const struct sample_vk_options *options);
void sample_vk_init_device(struct sample_vk *vk, const struct sample_vk_options *options);
void sample_vk_finish(struct sample_vk *vk);

/* A null name names nothing. */
void sample_vk_name(const struct sample_vk *vk, VkObjectType type, uint64_t handle, const char *name);
void sample_vk_begin_label(const struct sample_vk *vk, VkCommandBuffer commands, const char *label);

VkCommandBuffer sample_vk_allocate(const struct sample_vk *vk, VkCommandBufferLevel level);
/* Allocates a primary command buffer and begins it. */
VkCommandBuffer sample_vk_begin(const struct sample_vk *vk, VkCommandBufferUsageFlags usage);
/* Makes all earlier writes visible to later commands and to the host. */
void sample_vk_barrier(VkCommandBuffer commands);
/* Both submit an ended buffer and wait for it. The second needs the synchronization2 feature. */
void sample_vk_submit(const struct sample_vk *vk, VkCommandBuffer commands);
void sample_vk_submit2(const struct sample_vk *vk, VkCommandBuffer commands);

/* Mapped and coherent; usable for storage, transfers, indices and indirect commands. */
struct sample_buffer {
    VkBuffer handle;
    VkDeviceMemory memory;
    void *data;
};

struct sample_buffer sample_buffer_create(const struct sample_vk *vk, VkDeviceSize bytes);
void sample_buffer_destroy(const struct sample_vk *vk, struct sample_buffer *buffer);

/* A square color attachment that transfers can read and write. */
struct sample_image {
    VkImage handle;
    VkDeviceMemory memory;
    VkImageView view;
    uint32_t size;
};

struct sample_image sample_image_create(const struct sample_vk *vk, uint32_t size);
void sample_image_destroy(const struct sample_vk *vk, struct sample_image *image);
/* Clears the image and begins dynamic rendering, with the image left in the general layout. */
void sample_image_begin_rendering(const struct sample_image *image, VkCommandBuffer commands);

/* A pipeline layout for all stages: push constants, and storage buffers at bindings 0 and up of set 0. */
struct sample_bindings {
    VkDescriptorSetLayout set_layout;
    VkDescriptorPool pool;
    VkDescriptorSet set;
    VkPipelineLayout layout;
};

struct sample_bindings sample_bindings_create(const struct sample_vk *vk, const struct sample_buffer *buffers,
                                              uint32_t count);
void sample_bindings_bind(const struct sample_bindings *bindings, VkCommandBuffer commands,
                          VkPipelineBindPoint point);
void sample_bindings_destroy(const struct sample_vk *vk, struct sample_bindings *bindings);

struct sample_spirv {
    const uint32_t *words;
    size_t bytes;
};
#define SAMPLE_SPIRV(array) ((struct sample_spirv){array, sizeof(array)})

VkShaderModule sample_vk_shader(const struct sample_vk *vk, struct sample_spirv code);
VkPipeline sample_vk_compute_pipeline(const struct sample_vk *vk, VkPipelineLayout layout, const char *name,
                                      struct sample_spirv code);

/* Draws triangle strips with no vertex input into one color attachment. */
struct sample_graphics_options {
    const char *name;
    VkPipelineLayout layout;
    struct sample_spirv vertex, fragment;
    uint32_t size;            /* of the viewport */
    VkRenderPass render_pass; /* null for dynamic rendering */
    uint32_t subpass;
    uint32_t view_mask; /* for dynamic rendering */
};

VkPipeline sample_vk_graphics_pipeline(const struct sample_vk *vk,
                                       const struct sample_graphics_options *options);
/* The same from the caller's stages, in place of the options' code. */
VkPipeline sample_vk_graphics_pipeline_from(const struct sample_vk *vk,
                                            const struct sample_graphics_options *options,
                                            VkPipelineCreateFlags flags, const void *chain,
                                            const VkPipelineShaderStageCreateInfo *stages, uint32_t count);

#endif
