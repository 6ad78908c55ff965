#include <spirv/unified1/spirv.h>
#include <stdlib.h>

#include "layer/spirv.h"
#include "tests/unit/support.h"

#include "tally.comp.h"

TEST(a_module_tells_its_file_helper_sizes_and_constants)
{
    struct spirv spirv;
    spirv_read(&spirv, tally_comp, GS_COUNT(tally_comp));
    assert_string_equal(spirv.source_file->bytes, "tally.comp");
    assert_int_equal(GS_ITEM_COUNT(&spirv.entry_points, struct spirv_entry_point), 1);
    const struct spirv_entry_point *entry = GS_ITEMS(&spirv.entry_points, struct spirv_entry_point);
    assert_string_equal(entry->name->bytes, "main");
    assert_string_equal(entry->helper->bytes, "sharpen");
    const struct spirv_size sizes[] = {{2, 0}, {4, SPIRV_NOT_SPECIALIZED}, {1, SPIRV_NOT_SPECIALIZED}};
    assert_memory_equal(entry->group_size, sizes, sizeof sizes);
    assert_int_equal(spirv_find_constant(&spirv, 1)->type, GS_SIGNED);
    assert_string_equal(spirv_find_constant(&spirv, 2)->name->bytes, "SCALE");
    assert_null(spirv_find_constant(&spirv, 4));
    spirv_free(&spirv);
}

/* The copy has the exact size, so that a sanitizer sees any read past it. */
static void read_damaged(size_t count, unsigned changes)
{
    uint32_t *words = malloc(count * sizeof *words + !count);
    memcpy(words, tally_comp, count * sizeof *words);
    for (unsigned i = 0; i < changes; i++) {
        uint32_t *word = &words[random_below(count)];
        *word = random_below(2) ? (uint32_t)random_below(200) : *word ^ 1u << random_below(32);
    }
    struct spirv spirv;
    spirv_read(&spirv, words, count);
    assert_true(spirv.key.whole_hash == gs_hash(words, count * sizeof *words));
    assert_true(spirv.key.body_words <= count);
    GS_EACH (entry, &spirv.entry_points, const struct spirv_entry_point)
        assert_true(!entry->name || entry->name->length < count * sizeof *words);
    spirv_free(&spirv);
    free(words);
}

TEST(cut_and_damaged_modules_are_read_within_their_bounds)
{
    for (size_t count = 0; count <= GS_COUNT(tally_comp); count++)
        read_damaged(count, 0);
    for (unsigned round = 0; round < 20000; round++)
        read_damaged(GS_COUNT(tally_comp), 1 + round % 16);
}

TEST(a_vertex_shader_does_not_take_its_modules_group_size)
{
    uint32_t words[GS_COUNT(tally_comp)];
    memcpy(words, tally_comp, sizeof words);
    size_t at = 5;
    while ((words[at] & SpvOpCodeMask) != SpvOpEntryPoint)
        at += words[at] >> SpvWordCountShift;
    words[at + 1] = SpvExecutionModelVertex;
    struct spirv spirv;
    spirv_read(&spirv, words, GS_COUNT(words));
    assert_int_equal(GS_ITEMS(&spirv.entry_points, struct spirv_entry_point)->group_size[1].value, 0);
    spirv_free(&spirv);
}

static void repeat(struct gs_buffer *module, unsigned times, SpvOp op, const uint32_t *operands,
                   uint32_t count)
{
    while (times--) {
        gs_buffer_append(module, &(uint32_t){(count + 1) << SpvWordCountShift | op}, sizeof(uint32_t));
        gs_buffer_append(module, operands, count * sizeof *operands);
    }
}

/* Work for each pair of an entry point and a mode or a call would take far longer than the suite allows. */
TEST(a_huge_number_of_entry_points_is_read)
{
    enum {
        MANY = 500000,
        MAIN = 1,
        HELPER,
        BOUND
    };
    struct gs_buffer module = {0};
    gs_buffer_append(&module, (uint32_t[]){SpvMagicNumber, SpvVersion, 0, BOUND, 0}, 5 * sizeof(uint32_t));
    repeat(&module, MANY, SpvOpEntryPoint, (uint32_t[]){SpvExecutionModelGLCompute, MAIN, 'm'}, 3);
    repeat(&module, MANY, SpvOpExecutionMode, (uint32_t[]){MAIN, SpvExecutionModeLocalSize, 8, 4, 2}, 5);
    repeat(&module, 1, SpvOpName, (uint32_t[]){HELPER, 'h'}, 2);
    for (uint32_t function = MAIN; function <= HELPER; function++) {
        repeat(&module, 1, SpvOpFunction, (uint32_t[]){0, function, 0, 0}, 4);
        repeat(&module, function == MAIN ? MANY : 0, SpvOpFunctionCall, (uint32_t[]){0, 0, HELPER}, 3);
        repeat(&module, 1, SpvOpFunctionEnd, NULL, 0);
    }
    struct spirv spirv;
    spirv_read(&spirv, GS_ITEMS(&module, uint32_t), GS_ITEM_COUNT(&module, uint32_t));
    assert_int_equal(GS_ITEM_COUNT(&spirv.entry_points, struct spirv_entry_point), MANY);
    GS_EACH (entry, &spirv.entry_points, const struct spirv_entry_point) {
        assert_string_equal(entry->helper->bytes, "h");
        assert_int_equal(entry->group_size[1].value, 4);
    }
    spirv_free(&spirv);
    gs_buffer_free(&module);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_module_tells_its_file_helper_sizes_and_constants),
        cmocka_unit_test(a_vertex_shader_does_not_take_its_modules_group_size),
        cmocka_unit_test(a_huge_number_of_entry_points_is_read),
        cmocka_unit_test(cut_and_damaged_modules_are_read_within_their_bounds),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
