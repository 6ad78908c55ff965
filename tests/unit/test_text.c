#include <inttypes.h>
#include <stdio.h>

#include "core/json.h"
#include "tests/unit/support.h"

static void expect_json(const char *bytes, size_t length, const char *expected)
{
    struct gs_buffer out = {0};
    struct gs_text text = gs_text_view(bytes, length);
    gs_json_quote(&out, &text);
    assert_string_equal(as_string(&out), expected);
    gs_buffer_free(&out);
}

#define EXPECT_JSON(literal, expected) expect_json(literal, sizeof(literal) - 1, "\"" expected "\"")

TEST(json_escapes_what_it_must)
{
    EXPECT_JSON("", "");
    EXPECT_JSON("a\"b\\c/", "a\\\"b\\\\c/");
    EXPECT_JSON("\0\n\x1b\x7f", "\\u0000\\u000a\\u001b\\u007f");
    EXPECT_JSON("\xc2\x9b\xe2\x80\xa8", "\\u009b\\u2028");
    EXPECT_JSON("é模🙂", "é模🙂");
}

TEST(json_replaces_invalid_utf8)
{
    EXPECT_JSON("\xff", "\\ufffd");
    EXPECT_JSON("\xe6\xa8", "\\ufffd\\ufffd");            /* cut short */
    EXPECT_JSON("\xc3\"", "\\ufffd\\\"");                 /* a lead byte must not swallow the quote */
    EXPECT_JSON("\xc0\xaf", "\\ufffd\\ufffd");            /* overlong */
    EXPECT_JSON("\xed\xa0\x80", "\\ufffd\\ufffd\\ufffd"); /* a surrogate */
    EXPECT_JSON("\xf4\x90\x80\x80", "\\ufffd\\ufffd\\ufffd\\ufffd"); /* beyond U+10FFFF */
}

TEST(json_places_commas)
{
    struct gs_buffer out = {0};
    gs_json_open(&out, NULL, '{');
    gs_json_string(&out, "a", "[");
    gs_json_text(&out, "absent", NULL);
    gs_json_open(&out, "b", '[');
    gs_json_number(&out, NULL, 0);
    gs_json_number(&out, NULL, UINT64_MAX);
    gs_json_close(&out, ']');
    gs_json_close(&out, '}');
    assert_string_equal(as_string(&out), "{\"a\":\"[\",\"b\":[0,18446744073709551615]}");
    gs_buffer_free(&out);
}

static void expect_decimal(uint64_t value)
{
    char expected[32];
    struct gs_buffer out = {0};
    snprintf(expected, sizeof expected, "%" PRIu64, value);
    gs_buffer_decimal(&out, value);
    assert_string_equal(as_string(&out), expected);
    gs_buffer_free(&out);
}

TEST(decimals_match_printf)
{
    uint64_t power = 1;
    for (int i = 0; i < 20; i++, power *= 10) {
        expect_decimal(power - 1);
        expect_decimal(power);
    }
    for (int i = 0; i < 20000; i++)
        expect_decimal(random_bits() >> random_below(64));
}

static void expect_printable(const char *text, size_t columns, const char *expected, size_t expected_columns)
{
    struct gs_buffer out = {0};
    assert_int_equal(gs_buffer_printable(&out, text, strlen(text), columns), expected_columns);
    assert_string_equal(as_string(&out), expected);
    gs_buffer_free(&out);
}

TEST(terminal_text_cannot_steer)
{
    static const char right_to_left_override[] = {'\xe2', '\x80', '\xae', 0};
    expect_printable("\x1b[2J\r\n", SIZE_MAX, "\\x1b[2J\\x0d\\x0a", 15);
    expect_printable("\xc2\x9b\x9b", SIZE_MAX, "\\u009b\\x9b", 10);
    expect_printable(right_to_left_override, SIZE_MAX, "\\u202e", 6);
    expect_printable("é模", SIZE_MAX, "é模", 3);
}

TEST(terminal_text_is_cut_between_characters)
{
    expect_printable("abcdef", 6, "abcdef", 6);
    expect_printable("abcdefg", 6, "abc...", 6);
    expect_printable("模模模模", 6, "模...", 5);
    expect_printable("a\x1b\x1b", 6, "a...", 4);
}

static void assert_clean_utf8(const struct gs_buffer *text)
{
    for (size_t at = 0, size; at < text->length; at += size) {
        uint32_t c;
        size = gs_utf8_decode(text->bytes + at, text->length - at, &c);
        assert_false(c < ' ' || (c >= 0x7f && c < 0xa0) || (c == 0xfffd && size == 1));
    }
}

TEST(any_bytes_become_utf8_without_controls)
{
    struct gs_buffer out = {0};
    for (int i = 0; i < 20000; i++) {
        uint64_t bytes[] = {random_bits(), random_bits() | 0x8080808080808080};
        struct gs_text text = gs_text_view((const char *)bytes, random_below(sizeof bytes + 1));
        gs_json_quote(&out, &text);
        gs_buffer_printable(&out, text.bytes, text.length, 3 + random_below(60));
        assert_clean_utf8(&out);
        gs_buffer_clear(&out);
    }
    gs_buffer_free(&out);
}

TEST(names_are_interned_and_bounded)
{
    char name[GS_NAME_LIMIT + 10] = "blur";
    assert_ptr_equal(gs_intern_name(name), gs_intern("blur_h", 4));
    assert_null(gs_intern_name(""));
    memset(name, 'x', sizeof name - 1);
    assert_int_equal(gs_intern_name(name)->length, GS_NAME_LIMIT);
}

TEST(a_text_is_plain_only_if_every_byte_is)
{
    for (size_t length = 1; length < 20; length++) {
        for (unsigned byte = 0; byte < 256; byte++) {
            char bytes[20];
            memset(bytes, byte % 2 ? ' ' : '~', sizeof bytes);
            bytes[random_below(length)] = (char)byte;
            assert_int_equal(gs_text_view(bytes, length).plain,
                             byte >= ' ' && byte <= '~' && !strchr("\"\\", (int)byte));
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_text_is_plain_only_if_every_byte_is),
        cmocka_unit_test(json_escapes_what_it_must),
        cmocka_unit_test(json_replaces_invalid_utf8),
        cmocka_unit_test(json_places_commas),
        cmocka_unit_test(decimals_match_printf),
        cmocka_unit_test(terminal_text_cannot_steer),
        cmocka_unit_test(terminal_text_is_cut_between_characters),
        cmocka_unit_test(any_bytes_become_utf8_without_controls),
        cmocka_unit_test(names_are_interned_and_bounded),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
