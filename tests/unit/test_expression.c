#include "core/expression.h"

#include <math.h>

#include "tests/unit/support.h"

static const char *const spellings[] = {"a", "shader.b_2", "${c d-e}"};
static const double values[] = {3, 0, -0.5};

static bool evaluate(const char *text, double *result)
{
    struct gs_expression expression = {0};
    size_t offset, count = 0;
    assert_null(gs_expression_parse(&expression, text, &offset));
    double inputs[GS_COUNT(values)];
    GS_EACH (name, &expression.inputs, const struct gs_text *)
        inputs[count++] = values[(*name)->bytes[0] == 'a' ? 0 : (*name)->bytes[0] == 's' ? 1 : 2];
    bool defined = gs_expression_evaluate(&expression, inputs, result);
    gs_expression_free(&expression);
    return defined;
}

/* Writes a random tree with only the parentheses that it needs. Its value is NaN after a division by zero. */
static double generate(struct gs_buffer *out, unsigned depth, uint64_t least_precedence)
{
    uint64_t choice = random_below(depth ? 7 : 2), leaf = random_below(GS_COUNT(values));
    if (choice < 2) {
        gs_buffer_puts(out, choice ? spellings[leaf] : " 2.5e1 ");
        return choice ? values[leaf] : 25;
    }
    if (choice == 2) {
        gs_buffer_puts(out, "-");
        return -generate(out, depth - 1, 2);
    }
    uint64_t operation = choice - 3, precedence = operation / 2;
    gs_buffer_puts(out, precedence < least_precedence ? "(" : "");
    double a = generate(out, depth - 1, precedence);
    gs_buffer_append(out, &"+-*/"[operation], 1);
    double b = generate(out, depth - 1, precedence + 1);
    gs_buffer_puts(out, precedence < least_precedence ? ")" : "");
    return (double[]){a + b, a - b, a * b, b == 0 ? NAN : a / b}[operation];
}

TEST(random_trees_keep_their_value)
{
    struct gs_buffer text = {0};
    for (int i = 0; i < 5000; i++) {
        gs_buffer_clear(&text);
        double expected = generate(&text, 5, 0), result = 0;
        assert_int_equal(evaluate(as_string(&text), &result), !isnan(expected));
        assert_true(isnan(expected) || result == expected);
    }
    gs_buffer_free(&text);
}

TEST(random_text_gives_a_finite_value_or_none)
{
    static const char alphabet[] = "a19e.+-*/()${} \xff";
    static const double inputs[12] = {1e300, 0, 2};
    for (int i = 0; i < 50000; i++) {
        char text[13] = "";
        for (uint64_t at = random_below(sizeof text); at--;)
            text[at] = alphabet[random_below(sizeof alphabet - 1)];
        struct gs_expression expression = {0};
        size_t offset;
        double result = 0;
        if (!gs_expression_parse(&expression, text, &offset) &&
            gs_expression_evaluate(&expression, inputs, &result))
            assert_true(isfinite(result));
        assert_true(offset <= strlen(text));
        gs_expression_free(&expression);
    }
}

TEST(the_deepest_nesting_fits_the_stack)
{
    struct gs_buffer text = {0};
    for (int i = 0; i < GS_EXPRESSION_DEPTH; i++)
        gs_buffer_puts(&text, "1+1*(");
    gs_buffer_puts(&text, "1+1*a");
    for (int i = 0; i < GS_EXPRESSION_DEPTH; i++)
        gs_buffer_puts(&text, ")");
    double result = 0;
    assert_true(evaluate(as_string(&text), &result) && result == GS_EXPRESSION_DEPTH + 4);
    assert_false(evaluate("1 / (1e308 * 1e308)", &result));
    gs_buffer_free(&text);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(random_trees_keep_their_value),
                                       cmocka_unit_test(random_text_gives_a_finite_value_or_none),
                                       cmocka_unit_test(the_deepest_nesting_fits_the_stack)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
