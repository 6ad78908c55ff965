/* What holds for every encoder, and the number printing beneath them. */
#include <inttypes.h>
#include <malloc.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdio.h>

#include <cmocka.h>

#include "core/sink.h"

static const struct gs_format *const exports[] = {&gs_format_jsonl, &gs_format_csv, &gs_format_perfetto,
                                                  &gs_format_chrome};

static void expect_printed(uint64_t value)
{
    struct gs_buffer out = {0};
    char expected[128];
    snprintf(expected, sizeof expected, "%" PRIu64 " 0x%" PRIx64 " %" PRIu64 ".%03" PRIu64, value, value,
             value / 1000, value % 1000);
    gs_buffer_decimal(&out, value);
    gs_buffer_puts(&out, " ");
    gs_buffer_hex(&out, value);
    gs_buffer_puts(&out, " ");
    gs_buffer_fixed(&out, value, 3);
    gs_buffer_append(&out, "", 1);
    assert_string_equal(out.bytes, expected);
    gs_buffer_free(&out);
}

static void numbers_print_as_printf_does(void **state)
{
    (void)state;
    for (uint64_t value = 0; value < 10000; value++)
        expect_printed(value * 10001);
    for (uint64_t power = 1, i = 0; i < 20; i++, power *= 10) {
        expect_printed(power - 1);
        expect_printed(power);
    }
    for (uint64_t value = 1, i = 0; i < 10000; i++) {
        value = value * 6364136223846793005u + 1442695040888963407u;
        expect_printed(value >> i % 64);
    }
    expect_printed(UINT64_MAX);
}

static int collect(void *buffer, const void *bytes, size_t length)
{
    gs_buffer_append(buffer, bytes, length);
    return 0;
}

static int discard(void *context, const void *bytes, size_t length)
{
    (void)context;
    (void)bytes;
    (void)length;
    return 0;
}

/* Each has a label and a frame of its own, and is earlier than the one before. */
static void write_commands(struct gs_encoder *encoder, uint64_t from, uint64_t to)
{
    static const struct gs_text name = GS_TEXT("blur");
    for (uint64_t i = from; i < to; i++) {
        char label[32];
        struct gs_text labels =
            gs_text_view(label, (size_t)snprintf(label, sizeof label, "step %" PRIu64, i) + 1);
        uint64_t start_ns = 1000000000 - i * 100;
        struct gs_command command = {.start_ns = start_ns,
                                     .end_ns = start_ns + 50,
                                     .submit = i,
                                     .frame = i,
                                     .flags = GS_HAS_FRAME,
                                     .name = &name,
                                     .labels = &labels};
        encoder->sink.write(&encoder->sink, GS_COMMAND, &command);
    }
}

static struct gs_encoder *start(const struct gs_format *format, gs_deliver *deliver, void *context)
{
    struct gs_encoder *encoder = gs_encoder_create(format, deliver, context);
    encoder->sink.write(&encoder->sink, GS_PROCESS, &(struct gs_process){.pid = 1, .id = 1});
    return encoder;
}

static void flushes_do_not_change_the_file(void **state)
{
    (void)state;
    for (size_t i = 0; i < GS_COUNT(exports); i++) {
        struct gs_buffer files[2] = {{0}};
        for (size_t flushes = 0; flushes < 2; flushes++) {
            struct gs_encoder *encoder = start(exports[i], collect, &files[flushes]);
            for (uint64_t command = 0; command < 2000; command++) {
                write_commands(encoder, command, command + 1);
                if (flushes)
                    gs_encoder_flush(encoder);
            }
            assert_int_equal(gs_encoder_close(encoder), 0);
        }
        assert_int_equal(files[0].length, files[1].length);
        assert_memory_equal(files[0].bytes, files[1].bytes, files[0].length);
        gs_buffer_free(&files[0]);
        gs_buffer_free(&files[1]);
    }
}

static size_t allocated_bytes(void)
{
    struct mallinfo2 heap = mallinfo2();
    return heap.uordblks + heap.hblkhd;
}

static void memory_does_not_grow_with_the_records(void **state)
{
    (void)state;
    for (size_t i = 0; i < GS_COUNT(exports); i++) {
        struct gs_encoder *encoder = start(exports[i], discard, NULL);
        write_commands(encoder, 0, 10000);
        size_t before = allocated_bytes();
        write_commands(encoder, 10000, 100000);
        assert_in_range(allocated_bytes(), 0, before + 4096);
        assert_int_equal(gs_encoder_close(encoder), 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(numbers_print_as_printf_does),
                                       cmocka_unit_test(flushes_do_not_change_the_file),
                                       cmocka_unit_test(memory_does_not_grow_with_the_records)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
