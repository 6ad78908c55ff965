#include "cli/input.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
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

bool gs_input_read(int fd, const char *path, struct gs_sink *sink, uint64_t *damaged_bytes)
{
    struct gs_read_result result = gs_trace_read(fd, sink);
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
