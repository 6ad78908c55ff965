/* The decoder and the layout reader on bytes in memory. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#include <cmocka.h>

#include "cli/oa/decoder.h"

static const char layout[] =
    "report_bytes: 12\ntimestamp_word: 0\ncounters: {wide: {word: 1, high_byte: 8}}\n";

static void fail_with(const char *message)
{
    fail_msg("%s", message);
}

static void make_stream(struct gs_buffer *stream, size_t reports, uint64_t step)
{
    for (size_t i = 0; i < reports; i++) {
        unsigned char record[20] = {1, 0, 0, 0, 0, 0, sizeof record, 0, (unsigned char)i};
        for (size_t byte = 0; byte < 5; byte++)
            record[12 + byte] = (unsigned char)(i * step >> byte * 8);
        gs_buffer_append(stream, record, sizeof record);
    }
}

static void pieces_of_any_size_give_the_same_totals(void **state)
{
    (void)state;
    const uint64_t step = UINT64_C(0x7123456789);
    struct gs_buffer stream = {0};
    make_stream(&stream, 10, step);
    for (size_t piece = 1; piece <= stream.length; piece++) {
        struct gs_oa_decoder *decoder = calloc(1, sizeof *decoder);
        assert_true(gs_oa_layout_read(&decoder->layout, "test", layout, strlen(layout), fail_with));
        size_t used = 0;
        for (size_t end = 0; end < stream.length;) {
            end = GS_MIN(end + piece, stream.length);
            used += gs_oa_decode(decoder, (const unsigned char *)stream.bytes + used, end - used);
        }
        assert_int_equal(used, stream.length);
        assert_int_equal(decoder->reports, 10);
        assert_int_equal(decoder->counters[0].total, 9 * step);
        gs_oa_layout_free(&decoder->layout);
        free(decoder);
    }
    gs_buffer_free(&stream);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(pieces_of_any_size_give_the_same_totals)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
