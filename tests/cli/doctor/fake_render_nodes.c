/* Preloaded, it makes the pattern in FAKE_RENDER_NODES stand in for any under /dev/dri. */
#include <dlfcn.h>
#include <glob.h>
#include <stdlib.h>
#include <string.h>

__attribute__((visibility("default"))) int glob(const char *pattern, int flags,
                                                int (*on_error)(const char *, int), glob_t *found)
{
    __typeof__(glob) *next;
    void *address = dlsym(RTLD_NEXT, "glob64");
    memcpy(&next, &address, sizeof next);
    return next(strstr(pattern, "/dev/dri/") ? getenv("FAKE_RENDER_NODES") : pattern, flags, on_error, found);
}
