/* Reads a native trace from front to back, in memory that does not grow with its size. */
#ifndef GS_TRACE_READER_H
#define GS_TRACE_READER_H

#include "core/sink.h"

enum gs_read_status {
    GS_READ_OK,      /* possibly with damaged parts left out */
    GS_READ_EMPTY,   /* no bytes at all */
    GS_READ_FOREIGN, /* no chunk starts in the first GS_CHUNK_LIMIT bytes */
    GS_READ_NEWER,   /* reading stopped at a chunk of a later format version */
    GS_READ_FAILED,
};

struct gs_read_result {
    enum gs_read_status status;
    int error;        /* the errno value of GS_READ_FAILED */
    uint32_t version; /* of the chunk behind GS_READ_NEWER */
    uint64_t chunks;  /* whole ones */
    uint64_t damaged_parts, damaged_bytes;
};

/* Passes every record of every whole chunk to the sink. `fd` may be a pipe. */
struct gs_read_result gs_trace_read(int fd, struct gs_sink *sink);
struct gs_read_result gs_trace_read_part(int fd, uint64_t bytes, struct gs_sink *sink);

#endif
