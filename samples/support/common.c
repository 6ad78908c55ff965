#include "samples/support/common.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

void sample_check(int status, const char *call, const char *file, int line)
{
    if (status != 0)
        sample_fail("%s:%d: %s gave %d", file, line, call, status);
}

void sample_fail(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fprintf(stderr, "%s: ", program_invocation_short_name);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    exit(EXIT_FAILURE);
}

void sample_unsupported(const char *missing)
{
    fprintf(stderr, "%s: the device lacks %s\n", program_invocation_short_name, missing);
    exit(77);
}

uint64_t sample_clock_ns(clockid_t clock)
{
    struct timespec now;
    SAMPLE_CHECK(clock_gettime(clock, &now));
    return (uint64_t)now.tv_sec * 1000000000u + (uint64_t)now.tv_nsec;
}

uint32_t sample_parse_count(const char *text)
{
    char *end;
    unsigned long long count = strtoull(text, &end, 10);
    if (end == text || *end || count > UINT32_MAX)
        sample_fail("'%s' is not a count", text);
    return (uint32_t)count;
}
