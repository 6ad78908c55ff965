/* What a SPIR-V module says about itself. Malformed code gives fewer facts, never a fault. */
#ifndef LAYER_SPIRV_H
#define LAYER_SPIRV_H

#include "core/scalar.h"
#include "core/text.h"

/* Recognises a module even after a program has patched its capabilities or decorations. */
struct spirv_key {
    uint64_t whole_hash;
    uint64_t body_hash; /* from the first function on */
    uint64_t body_words;
};

#define SPIRV_NOT_SPECIALIZED UINT32_MAX

struct spirv_size {
    uint32_t value; /* 0 when unknown */
    uint32_t constant_id;
};

/* Texts are interned, and null where there is none. */
struct spirv_entry_point {
    uint32_t model, id;
    const struct gs_text *name;
    const struct gs_text *helper; /* the largest named function that it calls */
    struct spirv_size group_size[3];
};

struct spirv_constant {
    uint32_t constant_id;
    enum gs_scalar type;
    const struct gs_text *name;
};

/* A scalar, vector or array of scalars among the push constants. It has no padding. */
struct spirv_field {
    const struct gs_text *name;
    uint16_t offset, count, stride;
    uint8_t size, type; /* of one scalar; an enum gs_scalar */
};

struct spirv {
    struct spirv_key key;
    const struct gs_text *source_file; /* without its folder */
    const struct gs_text *push_fields; /* an interned array of struct spirv_field, or null */
    struct gs_buffer entry_points;
    struct gs_buffer constants; /* specialization constants, by rising id */
};

void spirv_read(struct spirv *spirv, const uint32_t *words, size_t count);
void spirv_free(struct spirv *spirv);

/* The index of the first function's first word, or 0 if this is no SPIR-V module with a function. */
size_t spirv_body_start(const uint32_t *words, size_t count);

const struct spirv_constant *spirv_find_constant(const struct spirv *spirv, uint32_t constant_id);

#endif
