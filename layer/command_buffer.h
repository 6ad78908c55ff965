/* A command buffer of the program's, and the state of its recording so far. Vulkan has the program keep other
 * threads away from a pool and its buffers, so none of this is locked. */
#ifndef LAYER_COMMAND_BUFFER_H
#define LAYER_COMMAND_BUFFER_H

#include "core/handle_map.h"
#include "layer/choice.h"
#include "layer/recording.h"

/* Vertex, two of tessellation, geometry, fragment, compute, task and mesh: VkShaderStageFlagBits 0 to 7. */
#define SHADER_STAGES 8

struct pass_state {
    bool inside, suspending;
    bool stamps_banned;          /* the subpass takes only secondaries */
    bool had_timed, had_untimed; /* the recording's flags from before the pass */
    size_t entry;                /* the container's index plus one; 0 outside a pass */
    uint32_t first_stamp;        /* the number that the first stamp inside has or will have */
    uint32_t left_out;           /* the recording's count from before the pass's contents */
    const struct render_pass *render_pass;
    uint32_t subpass;
    uint64_t handle, framebuffer;
};

/* No pool if it is not open. */
struct open_query {
    VkQueryPool pool;
    uint32_t query;
};

struct command_buffer {
    const struct device_functions *vk;
    VkCommandBuffer handle;
    struct recording *recording; /* null when nothing is being noted; then nothing below is written */
    uint32_t shared_stamp;       /* the end of the previous command, if nothing came between */
    uint32_t views;
    enum reason untimed; /* at this point of the recording */
    bool shares_stamps;
    const struct pipeline *bound[BIND_NONE]; /* null if unknown, or if shader objects are bound */
    const struct pipeline *shaders[SHADER_STAGES];
    bool has_shaders;
    struct choice *choice; /* null with default settings */
    bool isolates;
    bool counts;         /* its family has counters; the next three are for those */
    bool program_counts; /* a statistics query of the program's is active, or may be inherited */
    struct open_query statistics, performance;
    struct gs_id_map combinations; /* of graphics shader objects, to their code */
    struct pass_state pass;

    struct device *device;
    struct command_pool *pool;
    bool secondary;
    struct command_buffer *prev, *next;
};

extern struct gs_handle_map command_buffers;

struct command_buffer *command_buffer_untracked(VkCommandBuffer handle);

/* Never null. */
static inline struct command_buffer *command_buffer_find(VkCommandBuffer handle)
{
    struct command_buffer *buffer = gs_handle_map_get(&command_buffers, HANDLE_KEY(handle));
    return buffer ? buffer : command_buffer_untracked(handle);
}

#endif
