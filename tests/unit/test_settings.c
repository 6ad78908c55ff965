#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/auxv.h>

#include "config/configuration.h"
#include "config/kinds.h"
#include "tests/unit/support.h"

#define ROUNDS 5000

static struct gs_buffer complaints;
static struct gs_configuration configuration;
static const struct gs_settings *const settings = &configuration.values;
static bool is_set_uid;

/* Takes the place of the C library's, since making a set-uid program needs privileges. */
unsigned long getauxval(unsigned long type)
{
    return type == AT_SECURE && is_set_uid;
}

static void note(const char *message)
{
    gs_buffer_printf(&complaints, "%s\n", message);
}

static void load(void)
{
    gs_buffer_clear(&complaints);
    gs_configuration_free(&configuration);
    gs_configuration_init(&configuration, note);
    gs_configuration_read(&configuration);
}

static void load_with(const char *variable, const char *value)
{
    setenv(variable, value, 1);
    load();
}

TEST(every_default_is_valid_and_every_name_is_its_own)
{
    load_with("GPUSTAMP_OUTPUT", "");
    assert_string_equal(settings->output, "%e-%p.gpustamp");
    assert_int_equal(complaints.length, 0);
    for (size_t i = 0; i < GS_SETTING_TABLE_SIZE; i++) {
        const struct gs_setting *setting = &gs_setting_table[i];
        struct gs_settings scratch;
        assert_null(setting->type->parse(setting->fallback, (char *)&scratch + setting->offset));
        assert_ptr_equal(gs_setting_find(setting->name, strlen(setting->name)), setting);
        if (setting->bare) {
            load_with(setting->bare, "1");
            assert_int_equal(configuration.chosen[i].place.rank, GS_FROM_BARE_VARIABLE);
        }
    }
}

TEST(a_text_outlives_its_variable)
{
    static char variable[] = "GPUSTAMP_OUTPUT=a.jsonl";
    putenv(variable);
    load();
    variable[strlen("GPUSTAMP_OUTPUT=")] = 'b';
    assert_string_equal(settings->output, "a.jsonl");
}

TEST(flags_take_the_usual_spellings)
{
    static const char *const words[] = {"0",  "1", "False", "TRUE",     "no",      "Yes", "off",
                                        "on", "N", "y",     "disabled", "Enabled", "-1",  "enable"};
    for (size_t i = 0; i < GS_COUNT(words); i++) {
        load_with("PrintTimestampPacketContents", words[i]);
        assert_int_equal(settings->print_timestamp_packet_contents, i % 2);
        assert_int_equal(complaints.length, 0);
    }
    static const char *const others[] = {"-1", "2", "10", "maybe", " ", "_"};
    for (size_t i = 0; i < GS_COUNT(others); i++) {
        load_with("GPUSTAMP_ISOLATE", others[i]);
        assert_false(settings->isolate);
        assert_string_equal(strstr(as_string(&complaints), "must be"), "must be 1 or 0\n");
    }
}

TEST(a_bad_count_is_named_and_keeps_the_default)
{
    static const char *const values[] = {"0", "-1", "+1", "12x", "1.5", "18446744073709551616"};
    load_with("GPUSTAMP_BUFFER_LIMIT", "42");
    assert_int_equal(settings->buffer_limit, 42);
    for (size_t i = 0; i < GS_COUNT(values); i++) {
        load_with("GPUSTAMP_BUFFER_LIMIT", values[i]);
        assert_int_equal(settings->buffer_limit, 1000000);
        assert_non_null(strstr(as_string(&complaints), "GPUSTAMP_BUFFER_LIMIT"));
        assert_non_null(strstr(as_string(&complaints), values[i]));
    }
}

TEST(granularity_is_one_word)
{
    enum gs_granularity value = GS_BY_COMMAND;
    assert_null(gs_parse_GRANULARITY("Pass", &value));
    assert_non_null(gs_parse_GRANULARITY("pass,submit", &value));
    assert_int_equal(value, GS_BY_PASS);
    assert_null(gs_parse_GRANULARITY("SUBMIT", &value));
    assert_int_equal(value, GS_BY_SUBMIT);
}

__attribute__((format(printf, 4, 5))) static void assert_range(gs_parser *parse, uint64_t first,
                                                               uint64_t last, const char *format, ...)
{
    char text[128];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    struct gs_range range = {7, 7};
    assert_int_equal(parse(text, &range) == NULL, first <= last);
    assert_int_equal(range.first, first <= last ? first : 7);
    assert_int_equal(range.last, first <= last ? last : 7);
}

static uint64_t random_magnitude(void)
{
    return random_bits() >> random_below(64);
}

TEST(ranges_read_back)
{
    for (int i = 0; i < ROUNDS; i++) {
        uint64_t a = random_magnitude(), b = random_magnitude(), second = 1000000000;
        assert_range(gs_parse_RANGE, a, a, "%" PRIu64, a);
        assert_range(gs_parse_RANGE, a, b, "%" PRIu64 "-%" PRIu64, a, b);
        assert_range(gs_parse_RANGE, a, UINT64_MAX, " %" PRIu64 " - ", a);
        assert_range(gs_parse_RANGE, 0, b, "-%" PRIu64, b);
        assert_range(gs_parse_SECONDS, 0, a, "%" PRIu64 ".%09" PRIu64, a / second, a % second);
        assert_range(gs_parse_SECONDS, a / second * second, b, "%" PRIu64 "-%" PRIu64 ".%09" PRIu64,
                     a / second, b / second, b % second);
    }
    assert_range(gs_parse_SECONDS, 500000000, 2250000000, ".5-2.25");
    assert_range(gs_parse_RANGE, 0, UINT64_MAX, " ");
}

TEST(bad_ranges_change_nothing)
{
    static const char *const texts[] = {"x",
                                        "1 2",
                                        "1,2",
                                        "1-2-3",
                                        "--1",
                                        "1..2",
                                        "+1",
                                        ".",
                                        "1e3",
                                        "0x10",
                                        "18446744073709551616",
                                        "1 18446744073709551615",
                                        "0.0000000001"};
    for (size_t i = 0; i < GS_COUNT(texts); i++) {
        assert_range(gs_parse_RANGE, 1, 0, "%s", texts[i]);
        assert_range(gs_parse_SECONDS, 1, 0, "%s", texts[i]);
    }
    assert_range(gs_parse_RANGE, 1, 0, "1.5");
    assert_range(gs_parse_SECONDS, 1, 0, "18446744074");
}

#define KIND_NAME(KIND, kind) #KIND,

TEST(any_set_of_kinds_reads_back)
{
    static const char *const names[] = { GS_KINDS(KIND_NAME) };
    struct gs_buffer text = {0};
    for (uint32_t set = 1, all = (1u << GS_KIND_COUNT) - 1, kinds; set <= all; set++) {
        gs_buffer_clear(&text);
        for (unsigned kind = 0; kind < GS_KIND_COUNT; kind++) {
            if (set >> kind & 1)
                gs_buffer_printf(&text, random_below(2) ? "%s," : " %s , ", names[kind]);
        }
        assert_null(gs_parse_KINDS(text.bytes, &kinds));
        assert_int_equal(kinds, set == all ? UINT32_MAX : set);
        gs_buffer_printf(&text, "draws");
        assert_non_null(gs_parse_KINDS(text.bytes, &kinds));
        assert_string_equal(gs_value_suggest(&gs_value_KINDS, text.bytes), "draw");
    }
    gs_buffer_free(&text);
}

static void assert_same_but_for_backslashes(const char *item, size_t length, const char *expected)
{
    for (size_t i = 0; i < length; i++) {
        expected += strspn(expected, "\\");
        if (item[i] != '\\')
            assert_int_equal(item[i], *expected++);
    }
    assert_int_equal(expected[strspn(expected, "\\")], '\0');
}

TEST(the_items_of_a_list_stay_apart)
{
    load();
    for (int round = 0; round < ROUNDS; round++) {
        char storage[GS_PATTERN_LIMIT][8] = {{0}};
        const char *items[GS_PATTERN_LIMIT], *item;
        size_t count = 1 + random_below(GS_PATTERN_LIMIT), length;
        for (size_t i = 0; i < count; i++) {
            for (size_t at = 1 + random_below(7); at--;)
                storage[i][at] = "ab*,\\"[random_below(5)];
            items[i] = storage[i];
        }
        gs_offer_list(&configuration, &gs_setting_table[GS_SETTING_AT_include], items, count,
                      (struct gs_place){GS_FROM_FILE, "f", 1});
        const char *list = settings->include;
        for (size_t i = 0; i < count; i++) {
            assert_true(gs_list_next(&list, &item, &length));
            assert_same_but_for_backslashes(item, length, items[i]);
        }
        assert_false(gs_list_next(&list, &item, &length));
    }
    assert_int_equal(complaints.length, 0);
}

TEST(patterns_have_limits)
{
    char text[GS_PATTERN_BYTES + 1] = "";
    const char *value;
    memset(text, 'a', GS_PATTERN_BYTES);
    assert_non_null(gs_parse_PATTERNS(text, &value));
    assert_null(gs_parse_PATTERNS(text + 1, &value));
    for (size_t i = 0; i < GS_PATTERN_LIMIT; i++)
        text[2 * i + 1] = ',';
    assert_non_null(gs_parse_PATTERNS(text, &value));
    assert_null(gs_parse_PATTERNS(text + 2, &value));
    assert_null(gs_parse_PATTERNS(" , ", &value));
    assert_string_equal(value, "");
}

TEST(no_name_is_nearer_than_the_one_mistyped)
{
    for (int round = 0; round < ROUNDS; round++) {
        const char *name = gs_setting_table[random_below(GS_SETTING_TABLE_SIZE)].name;
        int at = (int)random_below(strlen(name));
        char typed[64];
        snprintf(typed, sizeof typed, "%.*s%s%s", at, name, random_below(2) ? "Z" : "",
                 name + at + random_below(2));
        struct gs_nearest nearest = gs_setting_nearest(typed, strlen(typed));
        assert_true(gs_nearest_is_close(&nearest));
        /* One slip can put a name halfway between frames and frame_on. */
        struct gs_nearest meant = {.given = typed, .length = strlen(typed)};
        gs_nearest_consider(&meant, name);
        assert_int_equal(nearest.distance, meant.distance);
    }
}

TEST(random_files_are_survived)
{
    static const char *const pieces[] = {"frames",
                                         "include",
                                         "kinds",
                                         ": ",
                                         " = ",
                                         "\n",
                                         "\r",
                                         "- ",
                                         "  ",
                                         "[",
                                         "]",
                                         "{",
                                         "}",
                                         "\"",
                                         "'",
                                         "&a ",
                                         "*a",
                                         ",",
                                         "#",
                                         "1",
                                         "\\",
                                         "---",
                                         "gpustamp_profiler.",
                                         "\xff",
                                         "? "};
    struct gs_buffer text = {0};
    for (int round = 0; round < ROUNDS; round++) {
        const char *path = round % 2 ? "a.yaml" : "a.config";
        gs_buffer_clear(&text);
        for (uint64_t left = random_below(16); left--;)
            gs_buffer_puts(&text, pieces[random_below(GS_COUNT(pieces))]);
        write_file(path, as_string(&text));
        load_with("GPUSTAMP_CONFIG", path);
        assert_true(settings->frames.first <= settings->frames.last && settings->kinds);
        assert_true(!complaints.length || strstr(as_string(&complaints), path));
    }
    gs_buffer_free(&text);
}

TEST(a_set_uid_program_ignores_every_source)
{
    write_file("a.yaml", "isolate: 1\n");
    write_file("vk_layer_settings.txt", "gpustamp_profiler.args = 1\n");
    setenv("GPUSTAMP_CONFIG", "a.yaml", 1);
    load_with("PrintLWSSizes", "1");
    assert_true(settings->isolate && settings->args && settings->print_lws_sizes);
    is_set_uid = true;
    load_with("GPUSTAMP_MISTAKE", "1");
    bool disabled = gs_disable_requested();
    is_set_uid = false;
    assert_true(disabled);
    assert_false(settings->isolate || settings->args || settings->print_lws_sizes || complaints.length);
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
        IN_SCRATCH(every_default_is_valid_and_every_name_is_its_own),
        IN_SCRATCH(a_text_outlives_its_variable),
        IN_SCRATCH(flags_take_the_usual_spellings),
        IN_SCRATCH(a_bad_count_is_named_and_keeps_the_default),
        IN_SCRATCH(granularity_is_one_word),
        IN_SCRATCH(ranges_read_back),
        IN_SCRATCH(bad_ranges_change_nothing),
        IN_SCRATCH(any_set_of_kinds_reads_back),
        IN_SCRATCH(the_items_of_a_list_stay_apart),
        IN_SCRATCH(patterns_have_limits),
        IN_SCRATCH(no_name_is_nearer_than_the_one_mistyped),
        IN_SCRATCH(random_files_are_survived),
        IN_SCRATCH(a_set_uid_program_ignores_every_source),
        IN_SCRATCH(enable_and_disable_need_a_true_value),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
