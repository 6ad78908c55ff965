#include "layer/code.h"

#include <inttypes.h>
#include <spirv/unified1/spirv.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

#include "layer/choice.h"
#include "layer/symbols.h"

_Static_assert(sizeof(struct code) == 10 * sizeof(void *) + 12 * sizeof(uint64_t), "a code has no padding");

struct stage {
    VkShaderStageFlagBits bit;
    SpvExecutionModel model;
    struct gs_text name;
};

/* From the least telling to the most. */
static const struct stage stages[] = {
    {0, SpvExecutionModelMax, GS_TEXT("shader")},
    {VK_SHADER_STAGE_TESSELLATION_CONTROL_BIT, SpvExecutionModelTessellationControl, GS_TEXT("tessellation")},
    {VK_SHADER_STAGE_TESSELLATION_EVALUATION_BIT, SpvExecutionModelTessellationEvaluation,
     GS_TEXT("tessellation")},
    {VK_SHADER_STAGE_GEOMETRY_BIT, SpvExecutionModelGeometry, GS_TEXT("geometry")},
    {VK_SHADER_STAGE_VERTEX_BIT, SpvExecutionModelVertex, GS_TEXT("vertex")},
    {VK_SHADER_STAGE_TASK_BIT_EXT, SpvExecutionModelTaskEXT, GS_TEXT("task")},
    {VK_SHADER_STAGE_MESH_BIT_EXT, SpvExecutionModelMeshEXT, GS_TEXT("mesh")},
    {VK_SHADER_STAGE_FRAGMENT_BIT, SpvExecutionModelFragment, GS_TEXT("fragment")},
    {VK_SHADER_STAGE_RAYGEN_BIT_KHR, SpvExecutionModelRayGenerationKHR, GS_TEXT("raygen")},
    {VK_SHADER_STAGE_COMPUTE_BIT, SpvExecutionModelGLCompute, GS_TEXT("compute")},
};

static bool is_empty_word(const char *word, size_t length)
{
    static const char *const words[] = {
        "main",   "shader", "module",   "pipeline", "unnamed", "unknown", "default", "stdin",    "input",
        "source", "src",    "code",     "data",     "spv",     "spirv",   "glsl",    "hlsl",     "slang",
        "vertex", "vert",   "vs",       "fragment", "frag",    "fs",      "pixel",   "ps",       "compute",
        "comp",   "cs",     "geometry", "geom",     "mesh",    "task",    "raygen",  "graphics", "entry",
        "vsmain", "psmain", "fsmain",   "csmain",   "kernel",  "hlslcc",
    };
    for (size_t i = 0; i < GS_COUNT(words); i++) {
        if (strlen(words[i]) == length && strncasecmp(word, words[i], length) == 0)
            return true;
    }
    return false;
}

static bool is_separator(char c)
{
    return c && strchr(" _-.:<>()@", c);
}

const struct gs_text *code_telling_name(const struct gs_text *name)
{
    for (uint32_t at = 0, end; name && at < name->length; at = end + 1) {
        for (end = at; end < name->length && !is_separator(name->bytes[end]); end++)
            ;
        if (end > at && !is_empty_word(name->bytes + at, end - at))
            return name;
    }
    return NULL;
}

/* Shader generators start their functions' names with an underscore, and number them anew for each shader. */
static const struct gs_text *telling_function(const struct gs_text *name)
{
    return name && name->bytes[0] != '_' ? code_telling_name(name) : NULL;
}

/* The stage only decides between namesakes, since vendors' stages have models of their own. */
static const struct spirv_entry_point *find_entry_point(const struct shader_use *use, SpvExecutionModel model)
{
    const struct spirv_entry_point *found = NULL;
    GS_EACH (entry, &use->spirv->entry_points, const struct spirv_entry_point) {
        if (entry->name && use->entry_point && strcmp(entry->name->bytes, use->entry_point) == 0 &&
            (!found || entry->model == (uint32_t)model))
            found = entry;
    }
    return found;
}

/* Reads a constant's bits. False if it is not a scalar inside the data. */
static bool read_constant(const VkSpecializationInfo *info, const VkSpecializationMapEntry *entry,
                          uint64_t *bits)
{
    if (!entry->size || entry->size > sizeof *bits || entry->offset > info->dataSize ||
        entry->size > info->dataSize - entry->offset)
        return false;
    *bits = 0;
    memcpy(bits, (const char *)info->pData + entry->offset, entry->size);
    return true;
}

static uint32_t specialized_size(const VkSpecializationInfo *info, struct spirv_size size)
{
    for (uint32_t i = 0; info && size.constant_id != SPIRV_NOT_SPECIALIZED && i < info->mapEntryCount; i++) {
        uint64_t bits;
        if (info->pMapEntries[i].constantID == size.constant_id &&
            read_constant(info, &info->pMapEntries[i], &bits))
            return (uint32_t)bits;
    }
    return size.value;
}

static int compare_entries(const void *left, const void *right)
{
    uint32_t a = ((const VkSpecializationMapEntry *)left)->constantID,
             b = ((const VkSpecializationMapEntry *)right)->constantID;
    return (a > b) - (a < b);
}

static const struct gs_text *intern_and_free(struct gs_buffer *buffer)
{
    const struct gs_text *text =
        buffer->length ? gs_intern(buffer->bytes, GS_MIN(buffer->length, GS_NAME_LIMIT)) : NULL;
    gs_buffer_free(buffer);
    return text;
}

/* "BLOCK=64,1=0.5", by rising id. Constants that the shader lacks have no effect, and are left out. */
static const struct gs_text *describe_variant(const struct spirv *spirv, const VkSpecializationInfo *info)
{
    struct gs_buffer entries = {0}, out = {0};
    if (!info || !info->mapEntryCount ||
        !gs_buffer_append(&entries, info->pMapEntries, info->mapEntryCount * sizeof *info->pMapEntries))
        return NULL;
    qsort(entries.bytes, info->mapEntryCount, sizeof *info->pMapEntries, compare_entries);
    GS_EACH (entry, &entries, const VkSpecializationMapEntry) {
        const struct spirv_constant *constant = spirv_find_constant(spirv, entry->constantID);
        uint64_t bits;
        if ((!constant && spirv->entry_points.length) || !read_constant(info, entry, &bits))
            continue;
        gs_list_key(&out, constant && constant->name ? constant->name->bytes : NULL, entry->constantID);
        gs_scalar_print(&out, constant ? constant->type : GS_UNTYPED, &bits, entry->size);
    }
    gs_buffer_free(&entries);
    return intern_and_free(&out);
}

static const struct gs_text *join_variants(const struct gs_text *a, const struct gs_text *b)
{
    if (!a || !b || a == b)
        return a ? a : b;
    struct gs_buffer joined = {0};
    gs_buffer_printf(&joined, "%s;%s", a->bytes, b->bytes);
    return intern_and_free(&joined);
}

static bool has_rivals(const struct spirv *spirv, const struct spirv_entry_point *entry)
{
    GS_EACH (other, &spirv->entry_points, const struct spirv_entry_point) {
        if (entry && other != entry && other->model == entry->model)
            return true;
    }
    return false;
}

struct code code_of_shader(const struct shader_use *use)
{
    uint32_t index = GS_COUNT(stages) - 1;
    while (index && stages[index].bit != use->stage)
        index--;
    const struct spirv_entry_point *entry = find_entry_point(use, stages[index].model);
    const struct gs_text *entry_name = gs_intern_name(use->entry_point);
    struct code code = {
        .names[NAME_SHADER] = code_telling_name(use->debug_name),
        .names[NAME_FILE] = code_telling_name(use->spirv->source_file),
        .names[NAME_FUNCTION] = code_telling_name(entry_name),
        .variant = describe_variant(use->spirv, use->specialization),
        .stage = &stages[index].name,
        .push_fields = use->spirv->push_fields,
        .hash = use->spirv->key.whole_hash,
        .stages = use->stage,
        .keys[0] = use->spirv->key,
        .rank = (uint16_t)(index + 1),
        .leads_groups = use->stage == VK_SHADER_STAGE_TASK_BIT_EXT,
    };
    /* A module's names would not tell its entry points apart, so the variant does. */
    if (has_rivals(use->spirv, entry)) {
        code.hash += gs_text_hash(entry_name);
        code.variant = join_variants(entry_name, code.variant);
    }
    if (!entry)
        return code;
    if (!code.names[NAME_FUNCTION])
        code.names[NAME_FUNCTION] = telling_function(entry->helper);
    for (int axis = 0; axis < 3; axis++)
        code.group_size[axis] = specialized_size(use->specialization, entry->group_size[axis]);
    if (!code.group_size[0] || !code.group_size[1] || !code.group_size[2])
        memset(code.group_size, 0, sizeof code.group_size);
    return code;
}

#define EACH_FIELD(field, fields)                                                               \
    GS_EACH (field, &((struct gs_buffer){(char *)(fields)->bytes, (fields)->length, 0, false}), \
             const struct spirv_field)

/* Stages often declare the same block, or each its own part of one. */
static const struct gs_text *join_fields(const struct gs_text *a, const struct gs_text *b)
{
    if (!a || !b || a == b)
        return a ? a : b;
    struct gs_buffer joined = {0};
    gs_buffer_append(&joined, a->bytes, a->length);
    EACH_FIELD (field, b) {
        bool known = false;
        EACH_FIELD (other, a)
            known |= other->offset == field->offset;
        if (!known && joined.length + sizeof *field <= GS_NAME_LIMIT)
            gs_buffer_append(&joined, field, sizeof *field);
    }
    return intern_and_free(&joined);
}

/* A field without a name goes by its offset. */
void code_print_args(struct gs_buffer *out, const struct code *code, const char *bytes, uint64_t written)
{
    EACH_FIELD (field, code->push_fields) {
        size_t end = field->offset + (size_t)(field->count - 1) * field->stride + field->size;
        if (end > PUSH_BYTES || !(written >> field->offset / 4 & written >> (end - 1) / 4 & 1))
            continue;
        gs_list_key(out, field->name ? field->name->bytes : NULL, field->offset);
        gs_vector_print(out, field->type, bytes + field->offset, field->size, field->count, field->stride);
    }
}

void code_add(struct code *code, const struct code *part)
{
    struct code other = part->rank > code->rank ? *code : *part;
    if (part->rank > code->rank)
        *code = *part;
    for (int source = 0; source < NAME_SOURCES; source++) {
        if (!code->names[source])
            code->names[source] = other.names[source];
    }
    code->variant = join_variants(code->variant, other.variant);
    code->push_fields = join_fields(code->push_fields, other.push_fields);
    code->hash += other.hash;
    code->stages |= other.stages;
    if (!code->keys[1].whole_hash)
        code->keys[1] = other.keys[0];
    /* The groups of a mesh draw are the task shader's, if there is one. */
    if (other.group_size[0] && (!code->group_size[0] || other.leads_groups)) {
        memcpy(code->group_size, other.group_size, sizeof code->group_size);
        code->leads_groups = other.leads_groups;
    }
}

const struct code *code_intern(const struct code *code)
{
    struct code complete = *code;
    if (code->rank) {
        char by_hash[64];
        snprintf(by_hash, sizeof by_hash, "%s_%08" PRIx64, code->stage->bytes, code->hash >> 32);
        complete.hash_text = gs_intern_hash(code->hash);
        complete.hash_name = gs_intern_name(by_hash);
    }
    const struct gs_text *name = gs_selection.filters ? code_name(&complete).text : NULL;
    complete.has_name = name != NULL;
    complete.match = choice_match_name(name);
    return gs_intern_struct(&complete, sizeof complete);
}

struct code_name code_name(const struct code *code)
{
    const struct gs_text *name = NULL;
    for (int source = 0; !name && source < NAME_FUNCTION; source++)
        name = code->names[source];
    for (size_t i = 0; !name && i < GS_COUNT(code->keys); i++)
        name = code_telling_name(symbols_name(&code->keys[i]));
    if (!name)
        name = code->names[NAME_FUNCTION];
    return (struct code_name){name ? name : code->hash_name, !name};
}

const struct gs_text *code_name_at_hand(const struct code *code)
{
    for (int source = 0; source < NAME_SOURCES; source++) {
        if (code->names[source])
            return code->names[source];
    }
    return code->hash_name;
}
