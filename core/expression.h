/* Arithmetic over named inputs: numbers, names, ${any name}, + - * / and parentheses. */
#ifndef GS_EXPRESSION_H
#define GS_EXPRESSION_H

#include "core/buffer.h"
#include "core/text.h"

#define GS_EXPRESSION_BYTES 1024
#define GS_EXPRESSION_DEPTH 32

/* Starts zeroed. */
struct gs_expression {
    struct gs_buffer inputs; /* of interned const struct gs_text *, without repeats */
    struct gs_buffer steps;
};

/* Returns NULL, or what is wrong at `offset`. Free the expression either way. Ignores the locale. */
const char *gs_expression_parse(struct gs_expression *expression, const char *text, size_t *offset);
/* Takes a value for each input. False if any step divides by zero or overflows. */
bool gs_expression_evaluate(const struct gs_expression *expression, const double *inputs, double *result);
void gs_expression_free(struct gs_expression *expression);

#endif
