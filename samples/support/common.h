/* Shared by the samples, test programs and benchmarks. Every helper in this folder exits the program on
 * failure, so that callers show only the work. */
#ifndef SAMPLE_COMMON_H
#define SAMPLE_COMMON_H

#include <stdint.h>
#include <time.h>

#define SAMPLE_COUNT(array) ((uint32_t)(sizeof(array) / sizeof((array)[0])))

/* For a Vulkan or OpenCL call, or status: both APIs report success as zero. */
#define SAMPLE_CHECK(call) sample_check((int)(call), #call, __FILE__, __LINE__)
void sample_check(int status, const char *call, const char *file, int line);

_Noreturn void sample_fail(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Exits with 77, which test runners read as "skipped". */
_Noreturn void sample_unsupported(const char *missing);

uint64_t sample_clock_ns(clockid_t clock);
uint32_t sample_parse_count(const char *text);

#endif
