/* SPIR-V modules. */
#include <stdlib.h>

#include "layer/spirv.h"
#include "tests/fuzz/fuzz.h"

/* The layer reads push constants by these fields. */
static void check_push_fields(const struct gs_text *fields)
{
    REQUIRE(fields->length % sizeof(struct spirv_field) == 0);
    for (size_t at = 0; at < fields->length; at += sizeof(struct spirv_field)) {
        struct spirv_field field;
        memcpy(&field, fields->bytes + at, sizeof field);
        REQUIRE(field.size >= 1 && field.size <= sizeof(uint64_t));
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    size_t count = size / sizeof(uint32_t);
    uint32_t *words = (void *)fuzz_text(data, count * sizeof *words);
    struct spirv spirv;
    spirv_read(&spirv, words, count);
    REQUIRE(spirv.key.body_words <= count && spirv_body_start(words, count) <= count);
    free(words);
    GS_EACH (entry, &spirv.entry_points, const struct spirv_entry_point)
        REQUIRE(!entry->name || strlen(entry->name->bytes) < size);
    GS_EACH (constant, &spirv.constants, const struct spirv_constant)
        REQUIRE(spirv_find_constant(&spirv, constant->constant_id)->constant_id == constant->constant_id);
    if (spirv.push_fields)
        check_push_fields(spirv.push_fields);
    spirv_free(&spirv);
    return 0;
}
