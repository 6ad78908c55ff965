#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "config/settings.h"
#include "core/output.h"
#include "tests/unit/support.h"

static void expect_name(const char *pattern, const char *program, const char *rank, const char *expected)
{
    struct gs_buffer path = {0};
    struct gs_process process = {.pid = 42,
                                 .program = gs_intern_name(program),
                                 .host = gs_intern_name("node"),
                                 .rank = gs_intern_name(rank)};
    gs_output_expand(&path, pattern, &process);
    assert_string_equal(path.bytes, expected);
    gs_buffer_free(&path);
}

TEST(patterns_expand)
{
    expect_name("out/%e-%p-%h-%r.jsonl", "app", "3", "out/app-42-node-3.jsonl");
    expect_name("%e%r", NULL, NULL, "program0");
    expect_name("%%p %x 100%", "app", NULL, "%p %x 100%");
    expect_name("", "app", NULL, "");
}

TEST(names_from_the_program_stay_in_the_folder)
{
    expect_name("%e/%r", "../a\nb", "..", "_._a_b/_.");
}

static void deliver(struct gs_output *output, const char *text)
{
    assert_int_equal(gs_output_deliver(output, text, strlen(text)), 0);
}

static void start(struct gs_output *output, const char *pattern)
{
    gs_output_init(output, pattern, &(struct gs_process){0});
}

TEST(the_extension_picks_the_format)
{
    struct gs_output output;
    start(&output, "a.JSONL");
    assert_ptr_equal(output.format, &gs_format_jsonl);
    start(&output, "a.jsonl/b.txt");
    assert_ptr_equal(output.format, &gs_format_native);
    assert_string_equal(output.path + output.shown_offset, "a.jsonl/b.txt.gpustamp");
    assert_int_equal(count_files("*"), 0);
}

TEST(taken_names_get_the_pid_and_then_a_number)
{
    static const char *const names[] = {"a.b.jsonl", "a.b.7.jsonl", "a.b.7-2.jsonl", "a.b.7-3.jsonl"};
    for (size_t i = 0; i < GS_COUNT(names); i++) {
        char path[PATH_MAX] = "a.b.jsonl";
        assert_int_equal(close(gs_output_create(path, 7)), 0);
        assert_string_equal(path, names[i]);
    }
}

TEST(the_file_stays_where_the_program_started)
{
    struct gs_output output;
    start(&output, "a.jsonl");
    assert_int_equal(mkdir("elsewhere", 0700) || chdir("elsewhere"), 0);
    deliver(&output, "x");
    gs_output_close(&output);
    assert_string_equal(file_contents("../a.jsonl"), "x");
}

TEST(a_process_that_outlives_the_launcher_moves_to_its_own_file)
{
    struct gs_output early, late;
    write_file("shared.gpustamp", "a");
    setenv(GS_LAUNCHER_TRACE_VARIABLE, "shared.gpustamp", 1);
    start(&early, "early.jsonl");
    start(&late, "late.gpustamp");
    deliver(&early, "b");
    assert_string_equal(file_contents("shared.gpustamp"), "ab");
    unlink("shared.gpustamp");
    deliver(&early, "c");
    deliver(&late, "d");
    gs_output_close(&early);
    gs_output_close(&late);
    assert_string_equal(file_contents("early.jsonl.gpustamp"), "c");
    assert_string_equal(file_contents("late.gpustamp"), "d");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_SCRATCH(patterns_expand),
        IN_SCRATCH(names_from_the_program_stay_in_the_folder),
        IN_SCRATCH(the_extension_picks_the_format),
        IN_SCRATCH(taken_names_get_the_pid_and_then_a_number),
        IN_SCRATCH(the_file_stays_where_the_program_started),
        IN_SCRATCH(a_process_that_outlives_the_launcher_moves_to_its_own_file),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
