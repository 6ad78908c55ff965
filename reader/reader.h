/* The inside of <gpustamp/trace.h>, for the command line, which takes whole records instead of named
 * fields. */
#ifndef GS_READER_H
#define GS_READER_H

#include "reader/chunks.h"

struct gpustamp_trace_record {
    enum gs_type type;
    union gs_record fields; /* each text is followed by a NUL */
};

struct gpustamp_trace {
    struct gs_chunks chunks;
    bool owns_fd;
    /* The rest describes the chunk being decoded. */
    uint8_t *at, *end;
    bool has_process;
    struct gs_buffer texts; /* never moves during a chunk */
    size_t text_count;
    struct gpustamp_trace_record records[GS_TYPE_COUNT]; /* the latest of each type */
};

/* NULL at the chunk's end. Until then, the texts of the chunk's earlier records stay valid. */
const gpustamp_trace_record *gs_trace_next_in_chunk(gpustamp_trace *trace);

/* The next record will be the first of a chunk, which is its process. */
static inline void gs_trace_skip_chunk(gpustamp_trace *trace)
{
    trace->at = trace->end;
}

/* Passes the remaining records to the sink. */
void gs_trace_drain(gpustamp_trace *trace, struct gs_sink *sink);
/* The same from a descriptor's position. */
struct gs_read_result gs_trace_read(int fd, struct gs_sink *sink);

#endif
