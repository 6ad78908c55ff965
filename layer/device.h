/* How the layer works.
 *
 * Recording: hooks put a timestamp around each command and append an entry to the command buffer's recording
 * (stamps.c). The end of a primary copies its timestamps to mapped memory, resets them and sets an event
 * (readback.c).
 *
 * Submission: each command buffer becomes an execution on its queue's list (submit.c). Most need nothing
 * added. One that may be pending several times, or that ends inside a suspended pass, is followed by a small
 * command buffer of ours that does the copy.
 *
 * Resolving: the worker polls the events and turns entries and ticks into records (resolve.c). An event,
 * unlike a fence, costs no extra submission and tells of each command buffer even while a later one is
 * blocked. */
#ifndef LAYER_DEVICE_H
#define LAYER_DEVICE_H

#include "core/handle_map.h"
#include "core/hash_table.h"
#include "core/session.h"
#include "layer/command_buffer.h"
#include "layer/family.h"
#include "layer/instance.h"

/* The non-dispatchable objects that the layer follows, each in a map of its own. */
enum object_map {
    OBJECTS_COMMAND_POOL,
    OBJECTS_SHADER_MODULE,
    OBJECTS_PIPELINE,
    OBJECTS_SHADER,
    OBJECTS_RENDER_PASS,
    OBJECTS_HARMLESS_QUERY_POOL, /* the program's, other than for statistics; only while we count those */
    OBJECT_MAPS
};

struct device {
    struct gs_source source;
    struct registration registration;
    VkDevice handle;
    struct instance *instance;
    PFN_vkGetDeviceProcAddr next_proc_addr;
    PFN_vkSetDeviceLoaderData set_loader_data;
    struct device_functions vk;
    VkPhysicalDeviceMemoryProperties memory;
    struct gs_device record;
    atomic_bool announced, lost;

    bool has_host_reset;
    bool can_calibrate, calibrates_monotonic;
    bool provides_markers;  /* the program enabled VK_EXT_debug_marker and nothing below has it */
    bool shares_stamps;     /* we know every command that the program can record */
    bool keeps_buffer_ends; /* the program may need a performance query's end to be a buffer's last command */
    bool presents;
    bool chooses; /* the settings need choice.c */
    unsigned added_count;
    const char *added_extensions[4];
    struct device_counters *counters; /* null when they are off */
    _Atomic uint64_t frame;

    struct family *families;
    uint32_t family_count;
    atomic_int allocations_left; /* of our share of the device's limit */
    struct queue *_Atomic queues;
    struct host_reader *_Atomic host_reader;

    pthread_mutex_t lock; /* for adding queues, and adding, removing and renaming objects */
    struct gs_handle_map objects[OBJECT_MAPS];
    struct gs_handle_map buffer_sizes, image_blocks;
    struct command_buffer untracked; /* stands in for those that we had no memory for */
};

/* From a device, a queue or a command buffer. */
struct device *device_find(const void *handle);

/* Whether the function belongs to an extension that only the layer enabled. */
bool device_hides(const struct device *device, const char *function);

/* Notes a lost device, and posts a host record if the call was slow. */
void device_end_call(struct device *device, const struct gs_text *call, uint64_t start_ns, VkResult result);

/* The head of a followed object's state. Equal handles may stand for several creations of equal objects. */
struct object {
    unsigned creations;
    void (*release)(struct object *object); /* optional: frees what the state points at */
};

/* Takes the state, which is one allocation and may be null. Returns the state that the handle now has. */
void *object_add(struct device *device, enum object_map map, uint64_t handle, struct object *object);
void object_remove(struct device *device, enum object_map map, uint64_t handle);

static inline void *object_find(struct device *device, enum object_map map, uint64_t handle)
{
    return gs_handle_map_get(&device->objects[map], handle);
}

#endif
