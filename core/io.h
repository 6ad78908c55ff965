/* Writing that cannot hurt the profiled program. */
#ifndef GS_IO_H
#define GS_IO_H

#include <stdatomic.h>
#include <stddef.h>

/* Returns 0 or an errno value. A closed pipe or a file size limit raises no signal. */
int gs_write_all(int fd, const void *bytes, size_t length);

/* Where messages and the summary go. Inside a profiled process it is replaced by one that cannot block. */
extern void (*gs_write_stderr)(const void *bytes, size_t length);

/* One "gpustamp: " line on stderr, with anything that could steer a terminal escaped. Keeps errno. */
__attribute__((format(printf, 1, 2))) void gs_say(const char *format, ...);

static inline void gs_say_message(const char *message)
{
    gs_say("%s", message);
}

#define GS_SAY_ONCE(...)                            \
    do {                                            \
        static atomic_flag said = ATOMIC_FLAG_INIT; \
        if (!atomic_flag_test_and_set(&said))       \
            gs_say(__VA_ARGS__);                    \
    } while (0)

#endif
