/* What the Vulkan test programs share. Each program is a table of scenarios, run as PROGRAM NAME [ARGUMENT].
 * A scenario prints only what must be the same with and without the profiler, unless it says otherwise. */
#ifndef VULKAN_SCENARIO_H
#define VULKAN_SCENARIO_H

#include "samples/support/vk.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct scenario {
    const char *name;
    void (*run)(const char *argument);
};

/* clang-format off */
#define SCENARIO(function) {#function, function}
/* clang-format on */
#define SCENARIO_MAIN(...)                                                   \
    int main(int argc, char **argv)                                          \
    {                                                                        \
        static const struct scenario scenarios[] = {__VA_ARGS__};            \
        return scenario_run(argc, argv, scenarios, SAMPLE_COUNT(scenarios)); \
    }

int scenario_run(int argc, char **argv, const struct scenario *scenarios, uint32_t count);
/* Exits with 77 unless the device has it. */
void scenario_require(bool present, const char *what);

/* Pipelines are named "first", "second", "blocked" and "slow". Each adds to a count of its own, atomically,
 * so they need no barriers: one for a workgroup, or one for each view of a draw. "slow" also spins. */
enum kernel {
    KERNEL_FIRST,
    KERNEL_SECOND,
    KERNEL_BLOCKED,
    KERNEL_SLOW,
    KERNELS
};

enum {
    FIXTURE_SIZE = 8,   /* of every image */
    FIXTURE_LAYERS = 4, /* of the render target */
    FIXTURE_OBJECTS = 256,
};

const char *fixture_kernel_name(enum kernel kernel);

struct fixture_image {
    VkImage handle;
    VkImageView view;
};

struct fixture {
    struct sample_vk vk;
    /* What is enabled: on Vulkan 1.3, all that the device has but robustness, protection and host resets. */
    VkPhysicalDeviceFeatures2 features;
    VkPhysicalDeviceVulkan11Features features11;
    VkPhysicalDeviceVulkan12Features features12;
    VkPhysicalDeviceVulkan13Features features13;
    struct sample_buffer counts;
    struct sample_bindings bindings;
    VkPipeline kernels[KERNELS];
    struct fixture_image target; /* null before fixture_init_target */
    struct {
        VkObjectType type;
        uint64_t handle;
    } owned[FIXTURE_OBJECTS];
    uint32_t owned_count;
};

/* `options` may be null. Its `features` is a writable chain of extensions' feature structs, which are filled
 * with what the device has, and enabled. */
void fixture_init(struct fixture *fixture, const struct sample_vk_options *options);
/* Waits for the device, prints the counts and destroys everything. */
void fixture_finish(struct fixture *fixture);
void fixture_print_counts(const struct fixture *fixture);
/* Leaves an object for fixture_finish to destroy, the last first. */
#define FIXTURE_OWN(fixture, TYPE, handle) fixture_own(fixture, VK_OBJECT_TYPE_##TYPE, (uint64_t)(handle))
void fixture_own(struct fixture *fixture, VkObjectType type, uint64_t handle);
#define FIXTURE_LOAD(fixture, function) ((PFN_##function)vkGetDeviceProcAddr((fixture)->vk.device, #function))

struct fixture_buffer {
    VkBuffer handle;
    void *data;
    VkDeviceAddress address;
};

/* Mapped and addressed. Needs Vulkan 1.3. */
struct fixture_buffer fixture_create_buffer(struct fixture *fixture, const VkBufferCreateInfo *info);
/* The same, for transfers, indices, indirect commands and `usage`. A null `data` leaves it unset. */
struct fixture_buffer fixture_buffer(struct fixture *fixture, VkBufferUsageFlags usage, const void *data,
                                     size_t bytes);
/* A statistics pool counts compute shader invocations. */
VkQueryPool fixture_queries(struct fixture *fixture, VkQueryType type, uint32_t count);

/* Recording. sample_vk_begin gives a primary. */
void fixture_begin(VkCommandBuffer commands, VkCommandBufferUsageFlags usage);
/* A null `inheritance` is for use outside render passes. */
VkCommandBuffer fixture_begin_secondary(const struct fixture *fixture, VkCommandBufferUsageFlags usage,
                                        const VkCommandBufferInheritanceInfo *inheritance);
/* Makes the host see the counts, and ends a primary that is not inside a suspended pass. */
VkCommandBuffer fixture_end(VkCommandBuffer commands);
/* Binds the counts, and has the pipeline add to the kernel's. */
void fixture_bind(const struct fixture *fixture, VkCommandBuffer commands, VkPipelineBindPoint point,
                  VkPipeline pipeline, enum kernel kernel);
/* `count` dispatches of one workgroup, with nothing between them. */
void fixture_dispatch(const struct fixture *fixture, VkCommandBuffer commands, enum kernel kernel,
                      uint32_t count);
/* An ended primary with those dispatches. */
VkCommandBuffer fixture_record(const struct fixture *fixture, VkCommandBufferUsageFlags usage,
                               enum kernel kernel, uint32_t count);

/* Submitting. */
struct fixture_batch {
    const VkCommandBuffer *buffers;
    uint32_t count;
    VkSemaphore wait, signal; /* optional timelines */
    uint64_t wait_value, signal_value;
};

/* One vkQueueSubmit, with no wait. */
void fixture_submit_batches(VkQueue queue, const struct fixture_batch *batches, uint32_t count);
void fixture_submit(VkQueue queue, VkCommandBuffer commands);
/* Starts at 0. */
VkSemaphore fixture_timeline(struct fixture *fixture);
void fixture_signal(const struct fixture *fixture, VkSemaphore timeline, uint64_t value);
void fixture_wait(const struct fixture *fixture, VkSemaphore timeline, uint64_t value);

/* Rendering, in scenario_render.c. Images are in the general layout. */
struct fixture_image fixture_image(struct fixture *fixture, VkFormat format, VkSampleCountFlagBits samples);
void fixture_init_target(struct fixture *fixture);
struct sample_spirv fixture_fragment_shader(void);
/* For a subpass, or with a null `pass` for dynamic rendering with `view_mask`. */
VkPipeline fixture_graphics(struct fixture *fixture, enum kernel kernel, VkRenderPass pass, uint32_t subpass,
                            uint32_t view_mask);
void fixture_draw(const struct fixture *fixture, VkCommandBuffer commands, VkPipeline pipeline,
                  enum kernel kernel, uint32_t count);
/* The barrier that two passes on the target need between them. */
void fixture_order_passes(VkCommandBuffer commands);
/* Dynamic rendering to the target, after that barrier unless it resumes. */
void fixture_begin_rendering(const struct fixture *fixture, VkCommandBuffer commands, VkRenderingFlags flags,
                             uint32_t view_mask);
/* A begun secondary for use inside that. */
VkCommandBuffer fixture_continue_rendering(const struct fixture *fixture, VkCommandBufferUsageFlags usage,
                                           VkRenderingFlags flags, uint32_t view_mask);

#endif
