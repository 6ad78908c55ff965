#include <stdlib.h>

#include "config/settings.h"
#include "tests/unit/support.h"

static struct gs_buffer complaints;
static struct gs_settings settings;

static void note(const char *message)
{
    gs_buffer_printf(&complaints, "%s\n", message);
}

static void load_with(const char *variable, const char *value)
{
    setenv(variable, value, 1);
    gs_buffer_clear(&complaints);
    gs_settings_load(&settings, note);
}

TEST(an_empty_variable_gives_the_default)
{
    load_with("GPUSTAMP_OUTPUT", "");
    assert_string_equal(settings.output, "%e-%p.gpustamp");
    assert_string_equal(settings.opencl_vendors, "");
    assert_false(settings.print_timestamp_packet_contents);
    assert_int_equal(complaints.length, 0);
    for (size_t i = 0; i < GS_SETTING_TABLE_SIZE; i++) {
        const struct gs_setting *setting = &gs_setting_table[i];
        assert_null(setting->parse(setting->fallback, (char *)&settings + setting->offset));
    }
}

TEST(a_text_outlives_its_variable)
{
    static char variable[] = "GPUSTAMP_OUTPUT=a.jsonl";
    static struct gs_settings kept;
    putenv(variable);
    gs_settings_load(&kept, note);
    variable[strlen("GPUSTAMP_OUTPUT=")] = 'b';
    assert_string_equal(kept.output, "a.jsonl");
}

TEST(flags_take_the_usual_spellings)
{
    static const char *const words[] = {"0", "1", "False", "TRUE", "no", "Yes", "off", "on"};
    for (size_t i = 0; i < GS_COUNT(words); i++) {
        load_with("PrintTimestampPacketContents", words[i]);
        assert_int_equal(settings.print_timestamp_packet_contents, i % 2);
        assert_int_equal(complaints.length, 0);
    }
    load_with("GPUSTAMP_PRINT_TIMESTAMP_PACKET_CONTENTS", "0");
    assert_false(settings.print_timestamp_packet_contents);
}

TEST(a_bad_count_is_named_and_keeps_the_default)
{
    static const char *const values[] = {"0", "-1", "+1", "12x", "1.5", "18446744073709551616"};
    load_with("GPUSTAMP_BUFFER_LIMIT", "42");
    assert_int_equal(settings.buffer_limit, 42);
    for (size_t i = 0; i < GS_COUNT(values); i++) {
        load_with("GPUSTAMP_BUFFER_LIMIT", values[i]);
        assert_int_equal(settings.buffer_limit, 1000000);
        assert_non_null(strstr(as_string(&complaints), "GPUSTAMP_BUFFER_LIMIT"));
        assert_non_null(strstr(as_string(&complaints), values[i]));
    }
}

TEST(enable_and_disable_need_a_true_value)
{
    assert_false(gs_enable_requested() || gs_disable_requested());
    setenv("GPUSTAMP_ENABLE", "1", 1);
    setenv("GPUSTAMP_DISABLE", "0", 1);
    assert_true(gs_enable_requested() && !gs_disable_requested());
    setenv("GPUSTAMP_DISABLE", "1", 1);
    assert_true(gs_disable_requested());
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_SCRATCH(an_empty_variable_gives_the_default),
        IN_SCRATCH(a_text_outlives_its_variable),
        IN_SCRATCH(flags_take_the_usual_spellings),
        IN_SCRATCH(a_bad_count_is_named_and_keeps_the_default),
        IN_SCRATCH(enable_and_disable_need_a_true_value),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
