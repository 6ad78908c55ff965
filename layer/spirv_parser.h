/* What the parts of the SPIR-V reader share. Every access is checked against the module's bounds. */
#ifndef LAYER_SPIRV_PARSER_H
#define LAYER_SPIRV_PARSER_H

#include <spirv/unified1/spirv.h>

#include "layer/spirv.h"

#define SPIRV_HEADER_WORDS 5

/* Instructions are given by the index of their first word; 0 is none. */
struct id_facts {
    uint32_t definition, name;
    uint32_t constant_id_plus_one;
    uint32_t function_words, array_stride;
    uint32_t size_mode;       /* an entry point's LocalSize or LocalSizeId */
    uint32_t helper_plus_one; /* kept, since any number of entry points may share a function */
};

struct parser {
    const uint32_t *words;
    uint32_t count, bound;
    struct id_facts *ids;
    uint32_t source_file, group_size, debug_set, function; /* ids */
    uint32_t push_blocks, push_pointer;                    /* how many, and the type of the last */
    struct spirv *spirv;
};

static inline uint32_t length_at(const uint32_t *words, size_t count, size_t at)
{
    uint32_t length = at < count ? words[at] >> SpvWordCountShift : 0;
    return length <= count - at ? length : 0;
}

#define EACH_INSTRUCTION(at, parser, from)                                                         \
    for (uint32_t at = from, length_; (length_ = length_at((parser)->words, (parser)->count, at)); \
         at += length_)

static inline uint32_t opcode(const struct parser *parser, uint32_t at)
{
    return at ? parser->words[at] & SpvOpCodeMask : SpvOpNop;
}

/* 0 beyond the instruction's end. */
static inline uint32_t operand(const struct parser *parser, uint32_t at, uint32_t index)
{
    return at && index < parser->words[at] >> SpvWordCountShift ? parser->words[at + index] : 0;
}

/* Ids out of bounds share the facts of 0, which is no id. */
static inline struct id_facts *facts(const struct parser *parser, uint32_t id)
{
    parser->ids[0] = (struct id_facts){0};
    return &parser->ids[id < parser->bound ? id : 0];
}

static inline struct gs_text string_operand(const struct parser *parser, uint32_t at, uint32_t index)
{
    uint32_t length = at ? parser->words[at] >> SpvWordCountShift : 0;
    if (index >= length)
        return (struct gs_text){.bytes = ""};
    const char *bytes = (const char *)&parser->words[at + index];
    return (struct gs_text){
        bytes, (uint32_t)strnlen(bytes, GS_MIN((size_t)(length - index) * 4, GS_NAME_LIMIT)), false, 0};
}

static inline const struct gs_text *intern(struct gs_text text)
{
    return text.length ? gs_intern(text.bytes, text.length) : NULL;
}

static inline enum gs_scalar scalar_type(const struct parser *parser, uint32_t at)
{
    if (opcode(parser, at) == SpvOpTypeFloat)
        return operand(parser, at, 0) >> SpvWordCountShift > 3
                   ? GS_UNTYPED
                   : GS_FLOAT; /* bfloat16 and others name an encoding */
    return opcode(parser, at) == SpvOpTypeInt && operand(parser, at, 3) ? GS_SIGNED : GS_UNSIGNED;
}

/* What struct spirv has as push_fields. `body` is where the functions start. */
const struct gs_text *spirv_push_fields(const struct parser *parser, uint32_t body);

#endif
