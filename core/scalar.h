/* Numbers that a program hands to its kernels, as text. */
#ifndef GS_SCALAR_H
#define GS_SCALAR_H

#include "core/buffer.h"

enum gs_scalar {
    GS_UNSIGNED,
    GS_SIGNED,
    GS_FLOAT,
    GS_UNTYPED /* decimal if it looks like a count, otherwise hexadecimal */
};

/* `size` is 1 to 8. The result does not depend on the program's locale. */
void gs_scalar_print(struct gs_buffer *out, enum gs_scalar type, const void *bytes, size_t size);

void gs_scalar_print_rounded(struct gs_buffer *out, double number, int significant_digits);

/* One scalar as it is, and several as "(1,2,3)". */
void gs_vector_print(struct gs_buffer *out, enum gs_scalar type, const void *bytes, size_t size, size_t count,
                     size_t stride);

/* Starts "NAME=" in a list with commas; without a name, the number stands for it. */
void gs_list_key(struct gs_buffer *out, const char *name, uint64_t number);

#endif
