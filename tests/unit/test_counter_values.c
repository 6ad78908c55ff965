#include <math.h>
#include <stdlib.h>

#include "core/counter_totals.h"
#include "core/sink.h"
#include "tests/unit/support.h"

static struct gs_counter_values builder;

static void add(const char *name, struct gs_value value)
{
    gs_counter_values_add(&builder, gs_intern_name(name), value);
}

static struct gs_command take_command(uint64_t duration_ns)
{
    struct gs_command command = {.duration_ns = duration_ns};
    GS_COUNTER_VALUES_ATTACH(&builder, &command);
    gs_counter_values_clear(&builder);
    return command;
}

static int collect(void *out, const void *bytes, size_t length)
{
    return !gs_buffer_append(out, bytes, length);
}

TEST(every_value_is_valid_json)
{
    add("zero", (struct gs_value){0});
    add("\"most\"\n", (struct gs_value){.as_unsigned = UINT64_MAX});
    add("least", (struct gs_value){GS_VALUE_SIGNED, .as_signed = INT64_MIN});
    add("tenth", (struct gs_value){GS_VALUE_DOUBLE, .as_double = 0.1});
    add("nan", (struct gs_value){GS_VALUE_DOUBLE, .as_double = NAN});
    add("infinite", (struct gs_value){GS_VALUE_DOUBLE, .as_double = -INFINITY});
    struct gs_command command = take_command(1);
    struct gs_buffer out = {0};
    struct gs_encoder *encoder = gs_encoder_create(&gs_format_jsonl, collect, &out);
    encoder->sink.write(&encoder->sink, GS_COMMAND, &command);
    assert_int_equal(gs_encoder_close(encoder), 0);
    assert_non_null(strstr(as_string(&out),
                           "\"counters\":{\"zero\":0,\"\\\"most\\\"\\u000a\":18446744073709551615,"
                           "\"least\":-9223372036854775808,\"tenth\":0.1,\"nan\":null,\"infinite\":null}"));
    gs_buffer_free(&out);
}

/* In a block of its own, where a sanitizer sees any read past the end. */
static struct gs_text damaged_copy(const struct gs_text *text)
{
    size_t length = 1 + random_below(text->length);
    char *bytes = memcpy(malloc(length), text->bytes, length);
    if (random_below(2))
        bytes[random_below(length)] = (char)random_bits();
    return gs_text_view(bytes, length);
}

TEST(damaged_texts_are_read_within_their_bounds)
{
    for (int i = 0; i < 20000; i++) {
        for (int j = 0; j < 3; j++)
            add("name", (struct gs_value){.as_unsigned = random_bits() >> random_below(64)});
        struct gs_command command = take_command(1);
        struct gs_text names = damaged_copy(command.counter_names),
                       values = damaged_copy(command.counter_values);
        command.counter_names = &names;
        command.counter_values = i % 100 ? &values : NULL;
        for (struct gs_counter_cursor cursor = GS_COUNTERS_OF(&command); gs_counter_next(&cursor);) {
            assert_true(cursor.name_at <= names.length && cursor.value_at <= values.length);
            assert_true(cursor.value.type <= GS_VALUE_DOUBLE);
        }
        free((void *)names.bytes);
        free((void *)values.bytes);
    }
}

TEST(totals_stay_exact_and_feed_the_built_in_metrics)
{
    struct gs_totaller totaller = {0};
    struct gs_counter_totals totals = {0};
    for (uint64_t i = 0; i < 2; i++) {
        add("big", (struct gs_value){.as_unsigned = (UINT64_MAX >> 1) + i});
        add("big", (struct gs_value){.as_unsigned = 5});
        add("bigger", (struct gs_value){.as_unsigned = UINT64_MAX});
        add("compute_shader_invocations", (struct gs_value){.as_unsigned = 2048});
        add("ratio", (struct gs_value){GS_VALUE_DOUBLE, GS_TOTAL_MEAN_OVER_TIME, .as_double = i ? NAN : 7});
        struct gs_command command = take_command(1000);
        assert_true(gs_totaller_add(&totaller, &totals, &command, NULL));
    }
    struct gs_buffer list = {0};
    gs_totaller_figures(&totaller, &totals, &list);
    const struct gs_figure *figures = GS_ITEMS(&list, const struct gs_figure);
    assert_int_equal(GS_ITEM_COUNT(&list, struct gs_figure), 5);
    assert_true(figures[0].value.as_unsigned == UINT64_MAX && figures[0].commands == 2);
    assert_true(figures[1].value.type == GS_VALUE_DOUBLE && figures[1].value.as_double == 0x1p65);
    assert_true(figures[3].value.as_double == 7 && figures[3].commands == 1);
    assert_string_equal(figures[4].name->bytes, "compute_invocations_per_second");
    assert_true(figures[4].value.as_double == 2048e6);
    gs_buffer_free(&list);
    gs_counter_totals_free(&totals);
    gs_totaller_free(&totaller);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_value_is_valid_json),
                                       cmocka_unit_test(damaged_texts_are_read_within_their_bounds),
                                       cmocka_unit_test(totals_stay_exact_and_feed_the_built_in_metrics)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
