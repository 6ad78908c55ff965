/* What a program's file says about it, found without running it or the dynamic linker. */
#ifndef GS_LINKAGE_H
#define GS_LINKAGE_H

#include <limits.h>
#include <stdbool.h>

#include "core/buffer.h"

/* Of one file; further ones are passed over. */
#define GS_NEEDED_LIMIT 256

struct gs_link {
    char library[NAME_MAX + 1];
    char through[NAME_MAX + 1]; /* the direct dependency that needs it; empty if the program does */
};

struct gs_linkage {
    bool other_word_size, is_static;
    /* Of struct gs_link. The caller frees both. */
    struct gs_buffer links;    /* the direct ones first */
    struct gs_buffer mentions; /* library names anywhere in the file, which the program may open as it runs */
};

/* `path` is absolute. A script, or a file that is unreadable or malformed, has nothing to tell. */
struct gs_linkage gs_linkage_read(const char *path);

/* The real path of the file that a shell would run for this name. */
bool gs_find_program(const char *name, char path[PATH_MAX]);

#endif
