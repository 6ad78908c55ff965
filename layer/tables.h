/* The tables that generate.py derives from entry_points.txt and the registry. */
#ifndef LAYER_TABLES_H
#define LAYER_TABLES_H

#include "core/record.h"
#include "layer/vk_newer.h"

#include "generated_tables.h"

#define LAYER_NAME "VK_LAYER_GPUSTAMP_profiler"

/* A dispatchable handle as a number. Non-dispatchable ones cast to uint64_t directly. */
#define HANDLE_KEY(handle) ((uint64_t)(uintptr_t)(handle))

enum bind_point {
    BIND_GRAPHICS,
    BIND_COMPUTE,
    BIND_RAY_TRACING,
    BIND_NONE
};

struct call {
    struct gs_text name;
    enum gs_kind kind;
    enum bind_point bind_point;
};

struct hook {
    const char *name;
    PFN_vkVoidFunction function;
    bool device_level;
};

/* A name to ask the next layer for, and its place in instance_functions or device_functions. */
struct next_function {
    const char *name;
    size_t offset;
};

struct struct_size {
    VkStructureType type;
    size_t size;
};

struct texel_block {
    VkFormat format;
    uint32_t bytes, extent[3];
};

#define LAYER_TABLE(type, name) \
    extern const type name[];   \
    extern const size_t name##_count;

LAYER_TABLE(struct call, timed_calls)
LAYER_TABLE(struct hook, hooks) /* sorted by name */
LAYER_TABLE(struct next_function, instance_function_list)
LAYER_TABLE(struct next_function, device_function_list)
LAYER_TABLE(char *const, known_extensions) /* sorted */
LAYER_TABLE(struct struct_size, struct_sizes)
LAYER_TABLE(struct texel_block, texel_blocks)

#endif
