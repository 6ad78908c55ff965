/* Expressions. */
#include <math.h>
#include <stdlib.h>

#include "core/expression.h"
#include "tests/fuzz/fuzz.h"

static void evaluate(const struct gs_expression *expression, double first_input)
{
    size_t count = GS_ITEM_COUNT(&expression->inputs, const struct gs_text *);
    double *inputs = calloc(count + !count, sizeof *inputs), result = 0;
    REQUIRE(inputs);
    for (size_t i = 0; i < count; i++)
        inputs[i] = first_input + (double)i;
    REQUIRE(!gs_expression_evaluate(expression, inputs, &result) || isfinite(result));
    free(inputs);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = fuzz_text(data, size);
    struct gs_expression expression = {0};
    size_t offset = 0;
    bool is_valid = !gs_expression_parse(&expression, text, &offset);
    REQUIRE(offset <= size);
    free(text);
    if (is_valid) {
        evaluate(&expression, 0);
        evaluate(&expression, 1e300);
    }
    gs_expression_free(&expression);
    return 0;
}
