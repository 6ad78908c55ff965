/* Puts the folder "proc" in the working directory in the place of /proc/self. Preloaded, or linked in. */
#include <fcntl.h>
#include <stdarg.h>
#include <string.h>

__attribute__((visibility("default"))) int open(const char *path, int flags, ...)
{
    va_list arguments;
    va_start(arguments, flags);
    mode_t mode = flags & O_CREAT || (flags & O_TMPFILE) == O_TMPFILE ? va_arg(arguments, mode_t) : 0;
    va_end(arguments);
    return openat(AT_FDCWD, strcmp(path, "/proc/self") == 0 ? "proc" : path, flags, mode);
}
