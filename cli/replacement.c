#include "cli/replacement.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/doctor/probe.h"
#include "core/io.h"

/* Leaves room within NAME_MAX for the random part and the suffix. */
#define STEM_LIMIT 200

const struct gs_format *gs_destination_format(const char *path)
{
    const struct gs_format *format = gs_format_of(path);
    if (!format)
        gs_say("cannot tell the format of \"%s\": the name must end in %s", path, gs_format_list);
    return format;
}

bool gs_same_file(const char *a, const char *b)
{
    struct stat first, second;
    return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

bool gs_spares_inputs(const char *path, char *const *inputs)
{
    while (*inputs && !gs_same_file(path, *inputs))
        inputs++;
    if (*inputs)
        gs_say("will not replace %s, which is the input %s", path, *inputs);
    return !*inputs;
}

int gs_open_spool(void)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/gpustamp-XXXXXX", gs_temporary_folder());
    int fd = mkostemp(path, O_CLOEXEC | O_APPEND);
    if (fd >= 0)
        unlink(path);
    return fd;
}

bool gs_cannot_write(const char *path, int error)
{
    gs_say("cannot write %s: %s", path, strerror(error));
    return false;
}

static mode_t mode_of_new_files(void)
{
    mode_t mask = umask(0);
    umask(mask);
    return 0666 & ~mask;
}

/* Returns 0 or an errno value. */
static int create_beside(struct gs_replacement *replacement, const char *suffix)
{
    char scratch[PATH_MAX], folder[PATH_MAX];
    if (!realpath(replacement->path, replacement->target)) {
        if (errno != ENOENT)
            return errno;
        snprintf(replacement->target, PATH_MAX, "%s", replacement->path);
    }
    if (!realpath(dirname(memcpy(scratch, replacement->target, PATH_MAX)), folder))
        return errno;
    const char *slash = strrchr(replacement->target, '/');
    if (snprintf(scratch, PATH_MAX, "%s/%.*s.XXXXXX%s", folder, STEM_LIMIT,
                 slash ? slash + 1 : replacement->target, suffix) >= PATH_MAX)
        return ENAMETOOLONG;
    replacement->fd = mkostemps(scratch, (int)strlen(suffix), O_APPEND | O_CLOEXEC);
    if (replacement->fd < 0)
        return errno;
    memcpy(replacement->temporary, scratch, PATH_MAX);
    return 0;
}

bool gs_replacement_open(struct gs_replacement *replacement, const char *path, const char *suffix)
{
    *replacement = (struct gs_replacement){.path = path, .fd = -1};
    struct stat old;
    bool exists = stat(path, &old) == 0;
    if (exists && !S_ISREG(old.st_mode)) {
        gs_say("cannot write %s: it is not a regular file", path);
        return false;
    }
    /* Renaming would get around the old file's write protection. */
    int error = exists && access(path, W_OK) != 0 ? errno : create_beside(replacement, suffix);
    if (error)
        return gs_cannot_write(path, error);
    fchmod(replacement->fd, exists ? old.st_mode & 0777 : mode_of_new_files());
    return true;
}

bool gs_replacement_commit(struct gs_replacement *replacement)
{
    /* Network file systems report a failed write at close. */
    int error =
        close(replacement->fd) != 0 || rename(replacement->temporary, replacement->target) != 0 ? errno : 0;
    replacement->fd = -1;
    if (!error)
        replacement->temporary[0] = '\0';
    gs_replacement_discard(replacement);
    return !error || gs_cannot_write(replacement->path, error);
}

void gs_replacement_discard(struct gs_replacement *replacement)
{
    if (replacement->fd >= 0)
        close(replacement->fd);
    if (replacement->temporary[0])
        unlink(replacement->temporary);
    replacement->fd = -1;
    replacement->temporary[0] = '\0';
}

#define CACHED_BYTES ((uint64_t)256 << 20)
#define UNCACHE_STEP_BYTES ((uint64_t)16 << 20)

struct destination {
    int fd;
    uint64_t written, uncached;
};

/* An export can run to gigabytes. Past its first part, its pages are written back and reused, since taking
 * ever new ones is slower and pushes other files out of memory. The advice drops only those that are clean by
 * now. */
static int deliver(void *context, const void *bytes, size_t length)
{
    struct destination *destination = context;
    int error = gs_write_all(destination->fd, bytes, length);
    destination->written += length;
    if (destination->written >= GS_MAX(destination->uncached, CACHED_BYTES) + UNCACHE_STEP_BYTES) {
        posix_fadvise(destination->fd, (off_t)CACHED_BYTES, 0, POSIX_FADV_DONTNEED);
        destination->uncached = destination->written;
    }
    return error;
}

bool gs_encode_to(int fd, const char *path, const struct gs_format *format, gs_producer *produce,
                  void *context)
{
    struct destination destination = {.fd = fd};
    struct gs_encoder *encoder = gs_encoder_create(format, deliver, &destination);
    if (!encoder)
        return gs_cannot_write(path, ENOMEM);
    bool produced = produce(context, &encoder->sink);
    int error = gs_encoder_close(encoder);
    return error ? gs_cannot_write(path, error) : produced;
}
