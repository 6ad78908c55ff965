/* The file that a profiled process writes. It is made when the first bytes arrive, and never replaces one. */
#ifndef GS_OUTPUT_H
#define GS_OUTPUT_H

#include <limits.h>
#include <stdatomic.h>
#include <sys/types.h>

#include "core/sink.h"

struct gs_output {
    char path[PATH_MAX]; /* absolute, since the program may change its working directory */
    size_t shown_offset; /* where the part that the user gave starts */
    int name_error;      /* why there is no path, if there is none */
    const struct gs_format *format;
    bool shared; /* records go to the launcher's file instead, for as long as that exists */
    char shared_path[PATH_MAX];
    int fd;      /* -1 while the file is not open */
    bool opened; /* ever; then these two say which file it is */
    dev_t device;
    ino_t inode;
    off_t size; /* of its own file, after the last delivery */
    bool cut;   /* `size` was lowered, and the file is to be cut there before the next delivery */
    /* For other threads. Once either is set, `path` is final. */
    atomic_bool has_own_bytes, moved;
};

/* Fills in %p, %e, %h, %r and %% for a process. Other text stays as it is. */
void gs_output_expand(struct gs_buffer *path, const char *pattern, const struct gs_process *process);

/* Fixes a path against the working directory, which the program may change. With a process, it is a pattern
 * as above. A path that cannot be held becomes empty, and so fails where it is used. */
void gs_absolute_path(char absolute[PATH_MAX], const char *path, const struct gs_process *process);

/* Describes the calling process. Its texts are interned. */
struct gs_process gs_process_describe(void);

/* Makes a file that did not exist and opens it for appending. If `path`, which has an extension, is taken,
 * it becomes one with the pid before the extension. Returns the descriptor, or -1 and sets errno. */
int gs_output_create(char path[PATH_MAX], uint64_t pid);

void gs_output_init(struct gs_output *output, const char *pattern, const struct gs_process *process);
/* Appends, and returns 0 or an errno value. A failure leaves no part of the bytes in a file of its own. */
int gs_output_deliver(struct gs_output *output, const void *bytes, size_t length);
/* Closes the descriptor if it is still ours. A later delivery opens the same file again. */
void gs_output_close(struct gs_output *output);

#endif
