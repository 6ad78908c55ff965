#include "core/record.h"

#define FIELD_NAME(name) #name,
#define PLUS_ONE(name) +1
#define FIELD_NAMES(TYPE, type, name)                                           \
    static const char *const type##_fields[] = {GS_##TYPE##_NUMBERS(FIELD_NAME) \
                                                    GS_##TYPE##_TEXTS(FIELD_NAME)};
#define SCHEMA(TYPE, type, name)                                                                     \
    {name, 0 GS_##TYPE##_NUMBERS(PLUS_ONE), 0 GS_##TYPE##_TEXTS(PLUS_ONE), sizeof(struct gs_##type), \
     type##_fields},
#define KIND_NAME(KIND, kind) #kind,

GS_RECORD_TYPES(FIELD_NAMES)
const struct gs_schema gs_schemas[GS_TYPE_COUNT] = {GS_RECORD_TYPES(SCHEMA)};

const struct gs_text gs_api_vulkan = GS_TEXT("vulkan");
const struct gs_text gs_api_opencl = GS_TEXT("opencl");

const char *gs_kind_name(uint64_t kind)
{
    static const char *const names[] = { GS_KINDS(KIND_NAME) };
    return names[kind < GS_KIND_COUNT ? kind : GS_KIND_OTHER];
}

bool gs_record_keep(enum gs_type type, void *record)
{
    bool kept = true;
    const struct gs_text **texts = gs_record_texts(type, record);
    for (unsigned i = 0; i < gs_schemas[type].texts; i++) {
        if (texts[i]) {
            texts[i] = gs_intern(texts[i]->bytes, texts[i]->length);
            kept &= texts[i] != NULL;
        }
    }
    return kept;
}
