#include "core/packet.h"
#include "tests/unit/support.h"

/* X(number, global start, global end, context start, context end) */
/* clang-format off */
#define SIXTEEN(X) \
    X(0, 500, 900, 0, 0) X(1, 510, 910, 7, 0) \
    X(2, 520, 0, 0, 9) X(3, 530, 930, 3000, 20) \
    X(4, 540, 940, 4294967296, 4294967297) X(5, 550, 950, 1, 2) \
    X(6, 0, 960, 61, 62) X(7, 570, 970, 71, 72) \
    X(8, 580, 980, 81, 99999) X(9, 590, 990, 91, 92) \
    X(10, 600, 1000, 0, 102) X(11, 610, 9223372036854775807, 111, 112) \
    X(12, 620, 620, 121, 121) X(13, 1, 1030, 131, 132) \
    X(14, 640, 1040, 9007199254740993, 142) X(15, 650, 1050, 151, 0)
/* clang-format on */
#define PACKET(number, a, b, c, d) {a, b, c, d},
#define LINE(number, a, b, c, d)                                                                    \
    "Timestamp 3, packet " #number ": global start: " #a ", global end: " #b ", context start: " #c \
    ", context end: " #d "\n"

static const struct gs_packet sixteen[] = {SIXTEEN(PACKET)};

TEST(sixteen_packets_print_sixteen_lines)
{
    struct gs_buffer out = {0};
    gs_packets_print(&out, 3, sixteen, GS_COUNT(sixteen));
    assert_string_equal(as_string(&out), SIXTEEN(LINE));
    gs_buffer_free(&out);
}

TEST(packets_resolve_to_the_earliest_start_and_latest_end)
{
    struct gs_packet whole = gs_packets_resolve(sixteen, GS_COUNT(sixteen));
    assert_int_equal(whole.global_start, 0);
    assert_int_equal(whole.global_end, INT64_MAX);
    assert_int_equal(whole.context_start, 61);
    assert_int_equal(whole.context_end, 112);
}

static const struct gs_placement across_wrap = {.first_ticks = 0xfff0,
                                                .span_ticks = 1000,
                                                .mask = 0xffff,
                                                .start_ns = 5000,
                                                .period_ns = 52.083,
                                                .host_period_ns = 52.083};

TEST(adjacent_durations_add_up_across_a_wrap)
{
    uint64_t sum_ns = 0, end_ns = across_wrap.start_ns;
    for (uint64_t at = across_wrap.first_ticks; at < across_wrap.first_ticks + 1000; at++) {
        struct gs_packet packet = {0};
        struct gs_command command;
        assert_true(gs_packet_place(&packet, &across_wrap, at & 0xffff, (at + 1) & 0xffff));
        gs_command_set_times(&command, &across_wrap, &packet, 1);
        assert_int_equal(command.start_ns, end_ns);
        end_ns = command.end_ns;
        sum_ns += command.duration_ns;
    }
    assert_int_equal(sum_ns, 52083);
    assert_int_equal(end_ns, 5000 + 52083);
}

TEST(ticks_out_of_order_or_range_are_refused)
{
    struct gs_packet packet;
    assert_false(gs_packet_place(&packet, &across_wrap, 20, 19));
    assert_false(gs_packet_place(&packet, &across_wrap, 0xffef, 19));
    assert_false(gs_packet_place(&packet, &across_wrap, 20, 985));
    assert_true(gs_packet_place(&packet, &across_wrap, 984, 984));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sixteen_packets_print_sixteen_lines),
        cmocka_unit_test(packets_resolve_to_the_earliest_start_and_latest_end),
        cmocka_unit_test(adjacent_durations_add_up_across_a_wrap),
        cmocka_unit_test(ticks_out_of_order_or_range_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
