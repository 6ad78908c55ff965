#include <stdio.h>

#include "core/labels.h"
#include "tests/unit/support.h"

static void push(struct gs_labels *labels, const char *label)
{
    gs_labels_push(labels, label, strlen(label));
}

#define EXPECT(labels, literal)                                               \
    do {                                                                      \
        assert_int_equal((labels).joined.length, sizeof(literal));            \
        assert_memory_equal((labels).joined.bytes, literal, sizeof(literal)); \
    } while (0)

TEST(labels_nest_and_survive_extra_pops)
{
    struct gs_labels labels = {0};
    gs_labels_pop(&labels);
    push(&labels, "frame");
    push(&labels, "");
    push(&labels, "post");
    EXPECT(labels, "frame\0\0post");
    gs_labels_pop(&labels);
    gs_labels_pop(&labels);
    EXPECT(labels, "frame");
    gs_labels_pop(&labels);
    gs_labels_pop(&labels);
    assert_int_equal(labels.joined.length, 0);
    gs_labels_free(&labels);
}

TEST(repeats_collapse_but_still_balance)
{
    struct gs_labels labels = {0};
    for (int i = 0; i < 1000; i++)
        push(&labels, "token");
    push(&labels, "tok");
    EXPECT(labels, "token\0tok");
    for (int i = 0; i < 1000; i++)
        gs_labels_pop(&labels);
    EXPECT(labels, "token");
    gs_labels_pop(&labels);
    assert_int_equal(labels.joined.length, 0);
    gs_labels_free(&labels);
}

TEST(depth_and_length_are_bounded)
{
    struct gs_labels labels = {0};
    char label[2 * GS_LABEL_LIMIT];
    push(&labels, "outer");
    for (int i = 0; i < 1000; i++) {
        snprintf(label, sizeof label, "%-*d", GS_LABEL_LIMIT + 10, i);
        push(&labels, label);
    }
    assert_int_equal(labels.joined.length,
                     sizeof "outer" + (size_t)(GS_LABEL_DEPTH - 1) * (GS_LABEL_LIMIT + 1));
    for (int i = 0; i < 1000; i++)
        gs_labels_pop(&labels);
    EXPECT(labels, "outer");
    gs_labels_free(&labels);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(labels_nest_and_survive_extra_pops),
        cmocka_unit_test(repeats_collapse_but_still_balance),
        cmocka_unit_test(depth_and_length_are_bounded),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
