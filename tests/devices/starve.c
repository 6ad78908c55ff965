/* Linked into a copy of the layer, so that its own allocations fail and nobody else's do. STARVE_AT says
 * which one, from 1; with STARVE_ONWARD, all later ones fail too. */
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

void *__real_malloc(size_t size);
void *__real_calloc(size_t count, size_t size);
void *__real_realloc(void *block, size_t size);
void *__wrap_malloc(size_t size);
void *__wrap_calloc(size_t count, size_t size);
void *__wrap_realloc(void *block, size_t size);

static bool starves(void)
{
    static atomic_ulong allocations;
    const char *text = getenv("STARVE_AT");
    unsigned long number = ++allocations, first = text ? strtoul(text, NULL, 10) : 0;
    if (number == first)
        fputs("starved\n", stderr);
    return number == first || (number > first && getenv("STARVE_ONWARD"));
}

void *__wrap_malloc(size_t size)
{
    return starves() ? NULL : __real_malloc(size);
}

void *__wrap_calloc(size_t count, size_t size)
{
    return starves() ? NULL : __real_calloc(count, size);
}

void *__wrap_realloc(void *block, size_t size)
{
    return starves() ? NULL : __real_realloc(block, size);
}
