#include "cli/input.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/io.h"
#include "core/trace_format.h"
#include "core/trace_reader.h"

static bool is_export(int fd, const char *path)
{
    static const char opening[] = "{\"type\":";
    char start[sizeof opening] = "";
    return gs_format_of(path) == &gs_format_jsonl ||
           (pread(fd, start, sizeof start - 1, 0) > 0 && strcmp(start, opening) == 0);
}

static void say_unreadable(int fd, const char *path, const struct gs_read_result *result)
{
    if (result->status == GS_READ_FAILED)
        gs_say("cannot read %s: %s", path, strerror(result->error));
    else if (result->status == GS_READ_NEWER)
        gs_say("%s has trace format version %" PRIu32 ", newer than this gpustamp's %d; upgrade gpustamp",
               path, result->version, GS_TRACE_VERSION);
    else if (result->status == GS_READ_EMPTY)
        gs_say("%s is empty", path);
    else if (result->status == GS_READ_OK)
        gs_say("%s is torn or damaged, and no whole chunk is left", path);
    else if (is_export(fd, path))
        gs_say("%s is a JSON Lines export, not a gpustamp trace; record to a .gpustamp file and name that",
               path);
    else
        gs_say("%s is not a gpustamp trace", path);
}

static bool read_part(int fd, uint64_t bytes, const char *path, struct gs_sink *sink, uint64_t *damaged_bytes)
{
    struct gs_read_result result = gs_trace_read_part(fd, bytes, sink);
    if (result.status != GS_READ_OK || !result.chunks) {
        say_unreadable(fd, path, &result);
        return false;
    }
    if (damaged_bytes && result.damaged_bytes) {
        *damaged_bytes += result.damaged_bytes;
        gs_say("%s is torn or damaged; using every whole chunk (%" PRIu64 ") and leaving out %" PRIu64
               " bytes",
               path, result.chunks, result.damaged_bytes);
    }
    return true;
}

bool gs_input_read_all(char *const *paths, struct gs_sink *sink, uint64_t *damaged_bytes)
{
    bool whole = true;
    for (; *paths && whole; paths++) {
        int fd = open(*paths, O_RDONLY | O_CLOEXEC);
        if (fd < 0) {
            gs_say("cannot read %s: %s", *paths, strerror(errno));
            return false;
        }
        whole = gs_input_read(fd, *paths, sink, damaged_bytes);
        close(fd);
    }
    return whole;
}

bool gs_input_read(int fd, const char *path, struct gs_sink *sink, uint64_t *damaged_bytes)
{
    return read_part(fd, UINT64_MAX, path, sink, damaged_bytes);
}

struct trace {
    const char *path;
    bool spooled;
    off_t offset, size;
};

static bool spool(struct gs_inputs *inputs, int fd, struct trace *trace)
{
    if (!inputs->spool)
        inputs->spool = open(P_tmpdir, O_TMPFILE | O_RDWR | O_CLOEXEC, 0600);
    *trace = (struct trace){trace->path, true, lseek(inputs->spool, 0, SEEK_END), 0};
    char bytes[1 << 16];
    ssize_t got;
    while ((got = read(fd, bytes, sizeof bytes)) > 0 && !gs_write_all(inputs->spool, bytes, (size_t)got))
        trace->size += got;
    return got == 0;
}

bool gs_inputs_open(struct gs_inputs *inputs, char *const *paths)
{
    *inputs = (struct gs_inputs){.hosts = 1, .clocks = 1};
    for (; *paths; paths++) {
        struct stat status = {0};
        int fd = open(*paths, O_RDONLY | O_CLOEXEC);
        bool opened = fd >= 0 && fstat(fd, &status) == 0;
        struct trace trace = {*paths, .size = status.st_size};
        opened = opened && (S_ISREG(status.st_mode) || spool(inputs, fd, &trace)) &&
                 gs_buffer_append(&inputs->traces, &trace, sizeof trace);
        if (!opened) {
            gs_say("cannot read %s: %s", *paths, strerror(errno));
            gs_inputs_close(inputs);
        }
        if (fd >= 0)
            close(fd);
        if (!opened)
            return false;
    }
    return true;
}

bool gs_inputs_read(struct gs_inputs *inputs, struct gs_sink *sink)
{
    GS_EACH (trace, &inputs->traces, const struct trace) {
        int fd = trace->spooled ? dup(inputs->spool) : open(trace->path, O_RDONLY | O_CLOEXEC);
        if (fd < 0) {
            gs_say("cannot read %s: %s", trace->path, strerror(errno));
            return false;
        }
        lseek(fd, trace->offset, SEEK_SET);
        bool whole = read_part(fd, (uint64_t)trace->size, trace->path, sink,
                               inputs->was_read ? NULL : &inputs->damaged_bytes);
        close(fd);
        if (!whole)
            return false;
    }
    inputs->was_read = true;
    return true;
}

void gs_inputs_close(struct gs_inputs *inputs)
{
    if (inputs->spool > 0)
        close(inputs->spool);
    inputs->spool = 0;
    gs_buffer_free(&inputs->traces);
}
