#include "cli/capture.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/input.h"
#include "core/io.h"
#include "core/output.h"

/* Makes the destination if it is to be new. With -o, a file that is not native is made only at the end. */
static bool claim_destination(struct gs_capture *capture, uint64_t pid)
{
    if (capture->replaces && capture->format != &gs_format_native)
        return true;
    int fd = capture->replaces ? open(capture->destination, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666)
                               : gs_output_create(capture->destination, pid);
    if (fd < 0)
        return (capture->replaces && errno == EEXIST) || gs_cannot_write(capture->destination, errno);
    close(fd);
    capture->created = true;
    return true;
}

static bool gather_in_place(struct gs_capture *capture)
{
    capture->published = true;
    capture->gathered.fd = open(capture->destination, O_RDWR | O_APPEND | O_CLOEXEC);
    return (capture->gathered.fd >= 0 && realpath(capture->destination, capture->path)) ||
           gs_cannot_write(capture->destination, errno);
}

static bool gather_beside(struct gs_capture *capture)
{
    if (!gs_replacement_open(&capture->gathered, capture->destination, gs_format_native.extension))
        return false;
    memcpy(capture->path, capture->gathered.temporary, sizeof capture->path);
    capture->waits_for_data = capture->format == &gs_format_native;
    return true;
}

bool gs_capture_open(struct gs_capture *capture, const char *destination, bool replaces, uint64_t pid)
{
    *capture = (struct gs_capture){
        .format = gs_destination_format(destination), .replaces = replaces, .gathered = {.fd = -1}};
    if (!capture->format)
        return false;
    if (snprintf(capture->destination, PATH_MAX, "%s", destination) >= PATH_MAX)
        return gs_cannot_write("the trace", ENAMETOOLONG);
    if (!claim_destination(capture, pid))
        return false;
    bool in_place = capture->created && capture->format == &gs_format_native;
    if (in_place ? gather_in_place(capture) : gather_beside(capture))
        return true;
    gs_capture_abandon(capture);
    return false;
}

bool gs_capture_has_data(const struct gs_capture *capture)
{
    struct stat status;
    return fstat(capture->gathered.fd, &status) == 0 && status.st_size > 0;
}

/* On a file system without hard links, the trace stays beside the destination until the end. */
void gs_capture_poll(struct gs_capture *capture)
{
    if (!capture->waits_for_data || !gs_capture_has_data(capture))
        return;
    capture->waits_for_data = false;
    char second_name[PATH_MAX + 1];
    snprintf(second_name, sizeof second_name, "%s~", capture->path);
    if (link(capture->path, second_name) != 0)
        return;
    capture->published = rename(second_name, capture->gathered.target) == 0;
    if (!capture->published)
        unlink(second_name);
}

bool gs_capture_replay(void *context, struct gs_sink *sink)
{
    const struct gs_capture *capture = context;
    return !gs_capture_has_data(capture) || (lseek(capture->gathered.fd, 0, SEEK_SET) == 0 &&
                                             gs_input_read(capture->gathered.fd, capture->path, sink, NULL));
}

bool gs_capture_rewrite(struct gs_capture *capture, gs_producer *produce, void *context)
{
    struct gs_replacement rewritten;
    if (!gs_replacement_open(&rewritten, capture->destination, gs_format_native.extension) ||
        !gs_encode_to(rewritten.fd, capture->destination, &gs_format_native, produce, context)) {
        gs_replacement_discard(&rewritten);
        return false;
    }
    gs_replacement_discard(&capture->gathered);
    capture->gathered = rewritten;
    memcpy(capture->path, rewritten.temporary, sizeof capture->path);
    capture->published = false;
    return true;
}

static bool convert(struct gs_capture *capture)
{
    struct gs_replacement converted;
    bool done =
        gs_replacement_open(&converted, capture->destination, ".part") &&
        gs_encode_to(converted.fd, capture->destination, capture->format, gs_capture_replay, capture) &&
        gs_replacement_commit(&converted);
    gs_replacement_discard(&converted);
    return done;
}

static bool publish(struct gs_capture *capture)
{
    if (!gs_capture_has_data(capture) && !gs_encode_to(capture->gathered.fd, capture->destination,
                                                       capture->format, gs_capture_replay, capture))
        return false;
    return capture->published || rename(capture->path, capture->gathered.target) == 0 ||
           gs_cannot_write(capture->destination, errno);
}

/* Another launcher may have put its own trace there meanwhile. */
static void remove_empty_destination(const struct gs_capture *capture)
{
    struct stat status;
    if (capture->created && lstat(capture->destination, &status) == 0 && status.st_size == 0)
        unlink(capture->destination);
}

const char *gs_capture_finish(struct gs_capture *capture)
{
    if (capture->format == &gs_format_native ? publish(capture) : convert(capture)) {
        gs_replacement_discard(&capture->gathered);
        return capture->destination;
    }
    if (!gs_capture_has_data(capture)) {
        gs_capture_abandon(capture);
        return NULL;
    }
    remove_empty_destination(capture);
    gs_say("the records are kept in %s", capture->path);
    return capture->path;
}

void gs_capture_abandon(struct gs_capture *capture)
{
    gs_replacement_discard(&capture->gathered);
    remove_empty_destination(capture);
}
