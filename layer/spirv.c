#include "layer/spirv.h"

#include <stdlib.h>

#include <spirv/unified1/NonSemanticShaderDebugInfo100.h>

#include "layer/spirv_parser.h"

#define BOUND_WORD 3
/* The universal limit of the SPIR-V specification. */
#define MAX_BOUND 4194304

size_t spirv_body_start(const uint32_t *words, size_t count)
{
    if (count < SPIRV_HEADER_WORDS || words[0] != SpvMagicNumber)
        return 0;
    for (size_t at = SPIRV_HEADER_WORDS, length; (length = length_at(words, count, at)); at += length) {
        if ((words[at] & SpvOpCodeMask) == SpvOpFunction)
            return at;
    }
    return 0;
}

/* glslang appends a function's parameter types to its name. */
static struct gs_text name_of(const struct parser *parser, uint32_t id)
{
    struct gs_text name = string_operand(parser, facts(parser, id)->name, 2);
    const char *bracket = memchr(name.bytes, '(', name.length);
    name.length = bracket ? (uint32_t)(bracket - name.bytes) : name.length;
    return name;
}

static const struct gs_text *file_name(const struct parser *parser, uint32_t id)
{
    uint32_t at = facts(parser, id)->definition;
    struct gs_text path = string_operand(parser, opcode(parser, at) == SpvOpString ? at : 0, 2);
    uint32_t start = path.length;
    while (start && path.bytes[start - 1] != '/' && path.bytes[start - 1] != '\\')
        start--;
    return intern((struct gs_text){.bytes = path.bytes + start, .length = path.length - start});
}

static void note_decoration(struct parser *parser, uint32_t at)
{
    uint32_t target = operand(parser, at, 1), decoration = operand(parser, at, 2),
             value = operand(parser, at, 3);
    if (decoration == SpvDecorationSpecId)
        facts(parser, target)->constant_id_plus_one = value + 1;
    else if (decoration == SpvDecorationArrayStride)
        facts(parser, target)->array_stride = value;
    else if (decoration == SpvDecorationBuiltIn && value == SpvBuiltInWorkgroupSize)
        parser->group_size = target;
}

static void note_source(struct parser *parser, uint32_t file)
{
    if (!parser->source_file)
        parser->source_file = file;
}

/* The compilation unit names the main file; other sources are included ones. */
static void note_debug_info(struct parser *parser, uint32_t at)
{
    facts(parser, operand(parser, at, 2))->definition = at;
    if (operand(parser, at, 4) == NonSemanticShaderDebugInfo100DebugCompilationUnit)
        note_source(parser, operand(parser, facts(parser, operand(parser, at, 7))->definition, 5));
}

static void note(struct parser *parser, uint32_t at)
{
    static const char debug_set[] = "NonSemantic.Shader.DebugInfo.100";
    switch (opcode(parser, at)) {
    case SpvOpExtInstImport:
        if (string_operand(parser, at, 2).length == strlen(debug_set) &&
            memcmp(string_operand(parser, at, 2).bytes, debug_set, strlen(debug_set)) == 0)
            parser->debug_set = operand(parser, at, 1);
        break;
    case SpvOpExtInst:
        if (parser->debug_set && operand(parser, at, 3) == parser->debug_set)
            note_debug_info(parser, at);
        break;
    case SpvOpSource:
        note_source(parser, operand(parser, at, 3));
        break;
    case SpvOpLine:
        note_source(parser, operand(parser, at, 1));
        break;
    case SpvOpName:
        facts(parser, operand(parser, at, 1))->name = at;
        break;
    case SpvOpExecutionMode:
    case SpvOpExecutionModeId:
        if (operand(parser, at, 2) == SpvExecutionModeLocalSize ||
            operand(parser, at, 2) == SpvExecutionModeLocalSizeId)
            facts(parser, operand(parser, at, 1))->size_mode = at;
        break;
    case SpvOpDecorate:
        note_decoration(parser, at);
        break;
    case SpvOpVariable:
        if (operand(parser, at, 3) == SpvStorageClassPushConstant) {
            parser->push_blocks++;
            parser->push_pointer = operand(parser, at, 1);
        }
        break;
    case SpvOpString:
    case SpvOpTypeArray:
    case SpvOpTypePointer:
    case SpvOpTypeStruct:
    case SpvOpTypeVector:
    case SpvOpTypeInt:
    case SpvOpTypeFloat:
        facts(parser, operand(parser, at, 1))->definition = at;
        break;
    case SpvOpFunction:
        parser->function = operand(parser, at, 2);
        /* fall through */
    case SpvOpConstant:
    case SpvOpConstantComposite:
    case SpvOpSpecConstant:
    case SpvOpSpecConstantTrue:
    case SpvOpSpecConstantFalse:
    case SpvOpSpecConstantComposite:
        facts(parser, operand(parser, at, 2))->definition = at;
        break;
    case SpvOpFunctionEnd:
        facts(parser, parser->function)->function_words = at - facts(parser, parser->function)->definition;
        break;
    default:
        break;
    }
}

/* A size that is computed from constants stays unknown. */
static struct spirv_size size_from(const struct parser *parser, uint32_t id)
{
    uint32_t at = facts(parser, id)->definition;
    bool scalar = opcode(parser, at) == SpvOpConstant || opcode(parser, at) == SpvOpSpecConstant;
    return (struct spirv_size){scalar ? operand(parser, at, 3) : 0,
                               facts(parser, id)->constant_id_plus_one - 1};
}

static uint32_t largest_callee(const struct parser *parser, uint32_t function)
{
    uint32_t start = facts(parser, function)->definition, best = 0, best_words = 0;
    uint32_t end = start + facts(parser, function)->function_words;
    EACH_INSTRUCTION(at, parser, start ? start : parser->count)
    {
        if (at >= end)
            break;
        uint32_t callee = opcode(parser, at) == SpvOpFunctionCall ? operand(parser, at, 3) : 0;
        if (callee && facts(parser, callee)->function_words > best_words && name_of(parser, callee).length) {
            best = callee;
            best_words = facts(parser, callee)->function_words;
        }
    }
    return best;
}

static const struct gs_text *helper_of(const struct parser *parser, uint32_t function)
{
    if (!facts(parser, function)->helper_plus_one) {
        uint32_t helper = largest_callee(parser, function);
        facts(parser, function)->helper_plus_one = helper + 1;
    }
    return intern(name_of(parser, facts(parser, function)->helper_plus_one - 1));
}

static bool has_groups(uint32_t model)
{
    return model == SpvExecutionModelGLCompute || model == SpvExecutionModelTaskEXT ||
           model == SpvExecutionModelMeshEXT || model == SpvExecutionModelTaskNV ||
           model == SpvExecutionModelMeshNV;
}

static void add_entry_point(struct parser *parser, uint32_t at)
{
    struct spirv_entry_point entry = {
        .model = operand(parser, at, 1),
        .id = operand(parser, at, 2),
        .name = intern(string_operand(parser, at, 3)),
        .helper = helper_of(parser, operand(parser, at, 2)),
    };
    /* The built-in, where there is one, overrides any execution mode. It is the whole module's. */
    uint32_t composite = has_groups(entry.model) ? facts(parser, parser->group_size)->definition : 0;
    uint32_t sizes = parser->group_size ? composite : facts(parser, entry.id)->size_mode;
    bool is_literal = !parser->group_size && operand(parser, sizes, 2) == SpvExecutionModeLocalSize;
    for (uint32_t axis = 0; axis < 3; axis++) {
        uint32_t value = operand(parser, sizes, 3 + axis);
        entry.group_size[axis] =
            is_literal ? (struct spirv_size){value, SPIRV_NOT_SPECIALIZED} : size_from(parser, value);
    }
    gs_buffer_append(&parser->spirv->entry_points, &entry, sizeof entry);
}

static void add_constant(struct parser *parser, uint32_t at)
{
    uint32_t id = operand(parser, at, 2), type = facts(parser, operand(parser, at, 1))->definition;
    struct spirv_constant constant = {facts(parser, id)->constant_id_plus_one - 1, scalar_type(parser, type),
                                      NULL};
    if (constant.constant_id == SPIRV_NOT_SPECIALIZED)
        return;
    constant.name = intern(name_of(parser, id));
    gs_buffer_append(&parser->spirv->constants, &constant, sizeof constant);
}

static int compare_ids(const void *left, const void *right)
{
    uint32_t a = ((const struct spirv_constant *)left)->constant_id,
             b = ((const struct spirv_constant *)right)->constant_id;
    return (a > b) - (a < b);
}

/* Of two constants with one id, the named one comes first. */
static int compare_constants(const void *left, const void *right)
{
    int by_id = compare_ids(left, right);
    return by_id
               ? by_id
               : !((const struct spirv_constant *)left)->name - !((const struct spirv_constant *)right)->name;
}

static void collect(struct parser *parser, size_t body)
{
    struct spirv *spirv = parser->spirv;
    EACH_INSTRUCTION(at, parser, SPIRV_HEADER_WORDS)
    {
        uint32_t op = opcode(parser, at);
        if (at >= body)
            break;
        if (op == SpvOpEntryPoint)
            add_entry_point(parser, at);
        else if (op == SpvOpSpecConstant || op == SpvOpSpecConstantTrue || op == SpvOpSpecConstantFalse)
            add_constant(parser, at);
    }
    if (spirv->constants.length)
        qsort(spirv->constants.bytes, GS_ITEM_COUNT(&spirv->constants, struct spirv_constant),
              sizeof(struct spirv_constant), compare_constants);
    spirv->push_fields = spirv_push_fields(parser, (uint32_t)body);
    spirv->source_file = file_name(parser, parser->source_file);
}

void spirv_read(struct spirv *spirv, const uint32_t *words, size_t count)
{
    *spirv = (struct spirv){.key.whole_hash = gs_hash(words, count * sizeof *words)};
    size_t body = spirv_body_start(words, count);
    if (!body || count > UINT32_MAX)
        return;
    spirv->key.body_words = count - body;
    spirv->key.body_hash = gs_hash(words + body, (count - body) * sizeof *words);
    struct parser parser = {words, (uint32_t)count, GS_MIN(words[BOUND_WORD], MAX_BOUND), .spirv = spirv};
    parser.ids = calloc((size_t)parser.bound + 1, sizeof *parser.ids);
    if (!parser.ids)
        return;
    EACH_INSTRUCTION(at, &parser, SPIRV_HEADER_WORDS)
    note(&parser, at);
    collect(&parser, body);
    free(parser.ids);
}

void spirv_free(struct spirv *spirv)
{
    gs_buffer_free(&spirv->entry_points);
    gs_buffer_free(&spirv->constants);
}

const struct spirv_constant *spirv_find_constant(const struct spirv *spirv, uint32_t constant_id)
{
    const struct spirv_constant *first = GS_ITEMS(&spirv->constants, const struct spirv_constant),
                                *found = NULL;
    if (first)
        found = bsearch(&(struct spirv_constant){.constant_id = constant_id}, first,
                        GS_ITEM_COUNT(&spirv->constants, struct spirv_constant), sizeof *first, compare_ids);
    while (found && found > first && found[-1].constant_id == constant_id)
        found--;
    return found;
}
