/* Names match whatever their case, underscores or dashes. */
#ifndef GS_SPELLING_H
#define GS_SPELLING_H

#include <stdbool.h>
#include <stddef.h>

/* `given` need not end in a NUL. */
bool gs_spelled_like(const char *given, size_t length, const char *name);

/* The best of the names that a misspelt one was compared with. Start with only `given` and `length`. */
struct gs_nearest {
    const char *given;
    size_t length;
    const char *name;
    unsigned distance;
};

void gs_nearest_consider(struct gs_nearest *nearest, const char *name);

/* Whether a slip of the hand explains the difference. */
bool gs_nearest_is_close(const struct gs_nearest *nearest);

#endif
