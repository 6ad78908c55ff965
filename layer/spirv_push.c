/* The numbers in a module's push constant block. */
#include "layer/spirv_parser.h"

#define MAX_FIELDS 64
/* Each struct costs a pass over the declarations. */
#define MAX_STRUCTS 16
#define MAX_MEMBERS 64

struct walk {
    const struct parser *parser;
    uint32_t body;
    struct spirv_field fields[MAX_FIELDS];
    unsigned field_count, struct_count;
};

static uint32_t definition(const struct parser *parser, uint32_t id)
{
    return facts(parser, id)->definition;
}

static void add_struct(struct walk *walk, uint32_t id, uint32_t offset);

/* Matrices, addresses and arrays of anything but scalars say little about the size of the work, and are left
 * out. */
static void add_member(struct walk *walk, uint32_t id, uint32_t offset, struct gs_text name)
{
    const struct parser *parser = walk->parser;
    uint32_t at = definition(parser, id), count = 1, stride = 0;
    if (opcode(parser, at) == SpvOpTypeStruct) {
        add_struct(walk, id, offset);
        return;
    }
    if (opcode(parser, at) == SpvOpTypeVector) {
        count = operand(parser, at, 3);
        at = definition(parser, operand(parser, at, 2));
    } else if (opcode(parser, at) == SpvOpTypeArray) {
        uint32_t length = definition(parser, operand(parser, at, 3));
        count = opcode(parser, length) == SpvOpConstant ? operand(parser, length, 3) : 0;
        stride = facts(parser, id)->array_stride;
        at = definition(parser, operand(parser, at, 2));
    }
    bool scalar = opcode(parser, at) == SpvOpTypeInt || opcode(parser, at) == SpvOpTypeFloat;
    uint32_t size = scalar ? operand(parser, at, 2) / 8 : 0;
    stride = GS_MAX(stride, size);
    if (size && size <= sizeof(uint64_t) && count && walk->field_count < MAX_FIELDS &&
        offset + (uint64_t)count * stride <= UINT16_MAX)
        walk->fields[walk->field_count++] =
            (struct spirv_field){intern(name),     (uint16_t)offset, (uint16_t)count,
                                 (uint16_t)stride, (uint8_t)size,    (uint8_t)scalar_type(parser, at)};
}

static void add_struct(struct walk *walk, uint32_t id, uint32_t offset)
{
    const struct parser *parser = walk->parser;
    uint32_t names[MAX_MEMBERS] = {0}, offsets[MAX_MEMBERS] = {0}, type = definition(parser, id);
    if (opcode(parser, type) != SpvOpTypeStruct || walk->struct_count++ >= MAX_STRUCTS)
        return;
    EACH_INSTRUCTION(at, parser, SPIRV_HEADER_WORDS)
    {
        uint32_t member = operand(parser, at, 2);
        if (at >= walk->body)
            break;
        if (operand(parser, at, 1) != id || member >= MAX_MEMBERS)
            continue;
        if (opcode(parser, at) == SpvOpMemberName)
            names[member] = at;
        else if (opcode(parser, at) == SpvOpMemberDecorate && operand(parser, at, 3) == SpvDecorationOffset)
            offsets[member] = operand(parser, at, 4);
    }
    for (uint32_t member = 0; member < MAX_MEMBERS && operand(parser, type, 2 + member); member++)
        add_member(walk, operand(parser, type, 2 + member), offset + offsets[member],
                   string_operand(parser, names[member], 3));
}

/* With several blocks, it would take the code to tell which an entry point uses. */
const struct gs_text *spirv_push_fields(const struct parser *parser, uint32_t body)
{
    struct walk walk = {.parser = parser, .body = body};
    if (parser->push_blocks == 1)
        add_struct(&walk, operand(parser, definition(parser, parser->push_pointer), 3), 0);
    return walk.field_count ? gs_intern((const char *)walk.fields, walk.field_count * sizeof walk.fields[0])
                            : NULL;
}
