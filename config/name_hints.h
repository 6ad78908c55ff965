/* The table in name_hints.yaml, which is built in. */
#ifndef GS_NAME_HINTS_H
#define GS_NAME_HINTS_H

#include <stddef.h>

/* Advice for a program that goes by any of these names, which may be null. The caller frees it. NULL when out
 * of memory. */
char *gs_name_hint(const char *const *names, size_t count);

#endif
