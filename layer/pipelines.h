/* Shader modules, pipelines and shader objects. */
#ifndef LAYER_PIPELINES_H
#define LAYER_PIPELINES_H

#include "layer/code.h"
#include "layer/device.h"

/* A pipeline or a shader object. */
struct pipeline {
    struct object object;
    const struct code *_Atomic code;    /* swapped by a rename */
    const struct gs_text *library_name; /* what it is called when it has no name of its own */
};

enum bind_point bind_point_of(VkPipelineBindPoint bind_point);
VkShaderStageFlags stages_of(enum bind_point bind_point);

/* The code of the graphics shader objects that are bound. */
const struct code *pipelines_combine_shaders(struct command_buffer *buffer);

/* A null name takes the name away. */
void pipelines_rename(struct device *device, enum object_map map, uint64_t handle, const char *name);

#endif
