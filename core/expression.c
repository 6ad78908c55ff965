#include "core/expression.h"

#include <locale.h>
#include <math.h>
#include <stdlib.h>

#define DIGITS "0123456789"
#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_." DIGITS

enum {
    NUMBER = 'n',
    INPUT = 'i'
};

/* In postfix order. */
struct step {
    char operation; /* NUMBER, INPUT or an operator's own character */
    double number;
    size_t input;
};

struct parser {
    struct gs_expression *expression;
    const char *at, *problem;
    unsigned depth;
};

static bool fail(struct parser *parser, const char *problem)
{
    parser->problem = problem;
    return false;
}

static char peek(struct parser *parser)
{
    parser->at += strspn(parser->at, " \t\r\n");
    return *parser->at;
}

static bool emit(struct parser *parser, struct step step)
{
    return gs_buffer_append(&parser->expression->steps, &step, sizeof step) || fail(parser, "out of memory");
}

static bool emit_input(struct parser *parser, const char *bytes, size_t length)
{
    const struct gs_text *name = gs_intern(bytes, length);
    struct gs_buffer *inputs = &parser->expression->inputs;
    size_t input = 0, count = GS_ITEM_COUNT(inputs, const struct gs_text *);
    while (input < count && GS_ITEMS(inputs, const struct gs_text *)[input] != name)
        input++;
    if (!name || (input == count && !gs_buffer_append(inputs, &name, sizeof name)))
        return fail(parser, "out of memory");
    return emit(parser, (struct step){.operation = INPUT, .input = input});
}

static bool parse_number(struct parser *parser)
{
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!plain)
        return fail(parser, "out of memory");
    char *end;
    double number = strtod_l(parser->at, &end, plain);
    freelocale(plain);
    if (end == parser->at || !isfinite(number))
        return fail(parser, "expected a finite number");
    parser->at = end;
    return emit(parser, (struct step){.operation = NUMBER, .number = number});
}

static bool parse_leaf(struct parser *parser)
{
    const char *start = parser->at;
    if (strspn(start, DIGITS "."))
        return parse_number(parser);
    if (strncmp(start, "${", 2) == 0) {
        size_t length = strcspn(start + 2, "}");
        if (!length || !start[2 + length])
            return fail(parser, "expected a name and } after ${");
        parser->at += length + 3;
        return emit_input(parser, start + 2, length);
    }
    parser->at += strspn(start, NAME_CHARACTERS);
    return parser->at > start ? emit_input(parser, start, (size_t)(parser->at - start))
                              : fail(parser, "expected a number, a name or (");
}

static bool parse_sum(struct parser *parser);

static bool parse_closing(struct parser *parser)
{
    if (peek(parser) != ')')
        return fail(parser, "expected an operator or )");
    parser->at++;
    return true;
}

static bool parse_factor(struct parser *parser)
{
    char first = peek(parser);
    if (first != '(' && first != '-')
        return parse_leaf(parser);
    if (++parser->depth > GS_EXPRESSION_DEPTH)
        return fail(parser, "nested more than 32 deep");
    parser->at++;
    bool parsed = first == '(' ? parse_sum(parser) && parse_closing(parser)
                               : emit(parser, (struct step){.operation = NUMBER}) && parse_factor(parser) &&
                                     emit(parser, (struct step){.operation = '-'});
    parser->depth--;
    return parsed;
}

static bool parse_chain(struct parser *parser, const char *operators, bool (*parse_operand)(struct parser *))
{
    bool parsed = parse_operand(parser);
    while (parsed && peek(parser) && strchr(operators, *parser->at)) {
        struct step step = {.operation = *parser->at++};
        parsed = parse_operand(parser) && emit(parser, step);
    }
    return parsed;
}

static bool parse_product(struct parser *parser)
{
    return parse_chain(parser, "*/", parse_factor);
}

static bool parse_sum(struct parser *parser)
{
    return parse_chain(parser, "+-", parse_product);
}

const char *gs_expression_parse(struct gs_expression *expression, const char *text, size_t *offset)
{
    struct parser parser = {.expression = expression, .at = text};
    if (strlen(text) > GS_EXPRESSION_BYTES)
        fail(&parser, "longer than 1024 bytes");
    else if (parse_sum(&parser) && peek(&parser))
        fail(&parser, "expected an operator; write a name with spaces or signs as ${NAME}");
    *offset = (size_t)(parser.at - text);
    return parser.problem;
}

/* Divides by no zero, since the profiled program may trap on that. */
static double apply(char operation, double a, double b)
{
    switch (operation) {
    case '+':
        return a + b;
    case '-':
        return a - b;
    case '*':
        return a * b;
    default:
        return b == 0 ? NAN : a / b;
    }
}

bool gs_expression_evaluate(const struct gs_expression *expression, const double *inputs, double *result)
{
    /* Each level of nesting leaves at most a sum's and a product's left side waiting. */
    double stack[2 * GS_EXPRESSION_DEPTH + 3] = {0};
    size_t height = 0;
    GS_EACH (step, &expression->steps, const struct step) {
        double value = step->operation == INPUT ? inputs[step->input] : step->number;
        if (step->operation != INPUT && step->operation != NUMBER && height >= 2) {
            height -= 2;
            value = apply(step->operation, stack[height], stack[height + 1]);
        }
        if (!isfinite(value))
            return false;
        stack[height++] = value;
    }
    *result = stack[0];
    return true;
}

void gs_expression_free(struct gs_expression *expression)
{
    gs_buffer_free(&expression->inputs);
    gs_buffer_free(&expression->steps);
}
