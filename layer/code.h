/* What records say about a pipeline or a set of shaders. Codes are interned: they never change, and they
 * outlive the objects that they describe, so an entry needs only a pointer. */
#ifndef LAYER_CODE_H
#define LAYER_CODE_H

#include "core/selection.h"
#include "layer/spirv.h"
#include "layer/tables.h"

/* Sources of a name, best first. The program's symbols rank between the file and the function. */
enum name_source {
    NAME_PIPELINE,
    NAME_SHADER,
    NAME_FILE,
    NAME_FUNCTION,
    NAME_SOURCES
};

/* Interned by its bytes, so it has no padding. */
struct code {
    const struct gs_text *names[NAME_SOURCES]; /* null where a source says nothing */
    const struct gs_text *variant, *hash_text, *hash_name;
    const struct gs_text *stage;       /* of the leading shader: the one that says most about the work */
    const struct gs_text *push_fields; /* as in struct spirv */
    const struct gs_text *shader_statistics; /* as in shader_statistics.c; may be null */
    struct gs_match match;                   /* of its name, where the settings have patterns */
    uint64_t hash;            /* a sum over the shaders, so that their order and grouping do not matter */
    struct spirv_key keys[2]; /* of the two leading shaders */
    uint64_t stages;          /* VkShaderStageFlagBits of all the shaders */
    uint32_t group_size[3];
    uint8_t has_name;     /* so that `match` holds */
    uint8_t leads_groups; /* the group size is a task shader's */
    uint16_t rank;        /* of the leading shader; higher leads. 0 for no shader at all */
};

/* One shader as a pipeline uses it. */
struct shader_use {
    const struct spirv *spirv;
    VkShaderStageFlagBits stage;
    const char *entry_point;
    const VkSpecializationInfo *specialization;
    const struct gs_text *debug_name;
};

struct code code_of_shader(const struct shader_use *use);
/* Adds a shader's or a library's code to a pipeline's, which starts zeroed. */
void code_add(struct code *code, const struct code *part);
/* NULL when out of memory. */
const struct code *code_intern(const struct code *code);

/* Appends the push constants that the shaders declare and that were written, as "M=512,scale=0.5". `written`
 * has a bit for each four bytes. */
void code_print_args(struct gs_buffer *out, const struct code *code, const char *bytes, uint64_t written);

/* The name itself, or NULL if it says nothing, like "main" and "fragment". */
const struct gs_text *code_telling_name(const struct gs_text *name);

/* The best name that needs no search of the program's symbols. */
const struct gs_text *code_name_at_hand(const struct code *code);

struct code_name {
    const struct gs_text *text;
    bool unnamed; /* only a stage and a hash */
};

/* It may search the program's symbols, so it is left to the worker unless the settings need names sooner. */
struct code_name code_name(const struct code *code);

#endif
