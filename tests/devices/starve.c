/* Linked into a copy of the library, so that its own allocations fail and nobody else's do. STARVE_AT says
 * which one, from 1, or STARVE_SITE names a chain of calls whose first one does; STARVE_LIST prints those
 * names. With STARVE_ONWARD, all later ones fail too. STARVE_WIDELY takes in strings and threads. */
#include <dlfcn.h>
#include <errno.h>
#include <execinfo.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#define SITE_DEPTH 7

void *__real_malloc(size_t size);
void *__real_calloc(size_t count, size_t size);
void *__real_realloc(void *block, size_t size);
void *__wrap_malloc(size_t size);
void *__wrap_calloc(size_t count, size_t size);
void *__wrap_realloc(void *block, size_t size);
char *__real_strdup(const char *text);
char *__wrap_strdup(const char *text);
char *__real_strndup(const char *text, size_t limit);
char *__wrap_strndup(const char *text, size_t limit);
__attribute__((format(printf, 2, 3))) int __wrap_asprintf(char **text, const char *format, ...);
int __real_pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *),
                          void *argument);
int __wrap_pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *),
                          void *argument);

static atomic_bool starved;

/* The same in every run, however the threads take turns. */
static unsigned long site(void)
{
    void *frames[SITE_DEPTH];
    Dl_info ours, caller;
    unsigned long hash = 0;
    dladdr(&starved, &ours);
    for (int i = 0, count = backtrace(frames, SITE_DEPTH); i < count; i++) {
        if (dladdr(frames[i], &caller) && caller.dli_fbase == ours.dli_fbase)
            hash = hash * 1000003 + ((uintptr_t)frames[i] - (uintptr_t)ours.dli_fbase);
    }
    return hash;
}

static bool is_chosen(const char *variable, unsigned long number)
{
    const char *text = getenv(variable);
    return text && strtoul(text, NULL, 10) == number;
}

static bool starves(void)
{
    static atomic_ulong allocations;
    unsigned long here = site();
    if (getenv("STARVE_LIST"))
        fprintf(stderr, "site %lu\n", here);
    bool chosen = is_chosen("STARVE_AT", ++allocations) || is_chosen("STARVE_SITE", here);
    if (!chosen || atomic_exchange(&starved, true))
        return starved && getenv("STARVE_ONWARD");
    fputs("starved\n", stderr);
    return true;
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

static bool starves_widely(void)
{
    return getenv("STARVE_WIDELY") && starves();
}

char *__wrap_strdup(const char *text)
{
    return starves_widely() ? NULL : __real_strdup(text);
}

char *__wrap_strndup(const char *text, size_t limit)
{
    return starves_widely() ? NULL : __real_strndup(text, limit);
}

int __wrap_asprintf(char **text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    int length = starves_widely() ? -1 : vasprintf(text, format, arguments);
    va_end(arguments);
    return length;
}

int __wrap_pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *),
                          void *argument)
{
    return starves_widely() ? EAGAIN : __real_pthread_create(thread, attributes, run, argument);
}
