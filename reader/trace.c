/* A trace's life and status. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "reader/reader.h"

gpustamp_trace *gpustamp_trace_open_fd(int fd, unsigned flags)
{
    if (fd < 0 || flags & ~(unsigned)GPUSTAMP_TRACE_FOLLOW) {
        errno = fd < 0 ? EBADF : EINVAL;
        return NULL;
    }
    gpustamp_trace *trace = calloc(1, sizeof *trace);
    if (trace)
        trace->chunks =
            (struct gs_chunks){.fd = fd, .follows = flags & GPUSTAMP_TRACE_FOLLOW, .left_bytes = UINT64_MAX};
    return trace;
}

gpustamp_trace *gpustamp_trace_open(const char *path, unsigned flags)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return NULL;
    gpustamp_trace *trace = gpustamp_trace_open_fd(fd, flags);
    if (trace)
        trace->owns_fd = true;
    else
        close(fd);
    return trace;
}

void gpustamp_trace_close(gpustamp_trace *trace)
{
    if (!trace)
        return;
    if (trace->owns_fd)
        close(trace->chunks.fd);
    gs_chunks_free(&trace->chunks);
    gs_buffer_free(&trace->texts);
    free(trace);
}

const gpustamp_trace_record *gpustamp_trace_process(const gpustamp_trace *trace)
{
    return trace->has_process ? &trace->records[GS_PROCESS] : NULL;
}

void gpustamp_trace_stop_following(gpustamp_trace *trace)
{
    trace->chunks.follows = false;
}

int gpustamp_trace_status(const gpustamp_trace *trace)
{
    return trace->chunks.result.status;
}

const char *gpustamp_trace_message(const gpustamp_trace *trace)
{
    static const char *const messages[] = {
        [GPUSTAMP_TRACE_OK] = "no error",
        [GPUSTAMP_TRACE_WAITING] = "waiting for more",
        [GPUSTAMP_TRACE_EMPTY] = "the file is empty",
        [GPUSTAMP_TRACE_FOREIGN] = "not a gpustamp trace",
        [GPUSTAMP_TRACE_NEWER] = "the trace format is newer than this library",
    };
    const struct gs_read_result *result = &trace->chunks.result;
    return result->status == GPUSTAMP_TRACE_FAILED ? strerror(result->error) : messages[result->status];
}

uint64_t gpustamp_trace_damaged_bytes(const gpustamp_trace *trace)
{
    return trace->chunks.result.damaged_bytes;
}

struct gs_read_result gs_trace_read(int fd, struct gs_sink *sink)
{
    gpustamp_trace *trace = gpustamp_trace_open_fd(fd, 0);
    if (!trace)
        return (struct gs_read_result){.status = GPUSTAMP_TRACE_FAILED, .error = errno};
    gs_trace_drain(trace, sink);
    struct gs_read_result result = trace->chunks.result;
    gpustamp_trace_close(trace);
    return result;
}
