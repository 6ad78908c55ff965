#include "core/scalar.h"

#include "tests/unit/support.h"

TEST(halves_print_exactly)
{
    static const uint16_t halves[] = {0x3c00, 0xc100, 0x7bff, 0x0001, 0x8000, 0xfc00, 0x7e00};
    struct gs_buffer out = {0};
    gs_vector_print(&out, GS_FLOAT, halves, sizeof *halves, GS_COUNT(halves), sizeof *halves);
    gs_buffer_append(&out, "", 1);
    assert_string_equal(out.bytes, "(1,-2.5,65504,5.9604645e-08,-0,-inf,nan)");
    gs_buffer_free(&out);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(halves_print_exactly)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
