/* Finds the whole chunks in a stream of bytes, and counts what lies between them as damage. */
#ifndef GS_CHUNKS_H
#define GS_CHUNKS_H

#include <gpustamp/trace.h>

#include "core/sink.h"

/* A payload is followed by this many readable bytes, which is more than any one record takes. */
#define GS_CHUNK_SLACK 2048

struct gs_read_result {
    int status;       /* a GPUSTAMP_TRACE_ status */
    int error;        /* the errno value of GPUSTAMP_TRACE_FAILED */
    uint32_t version; /* of the chunk behind GPUSTAMP_TRACE_NEWER */
    uint64_t chunks;  /* whole ones */
    uint64_t damaged_parts, damaged_bytes;
    uint64_t digest; /* of the whole chunks, in order */
};

struct gs_chunks {
    /* Set these and zero the rest. */
    int fd;
    bool follows;
    uint64_t left_bytes; /* the stream is taken to end after these */
    gs_deliver *watch;   /* optional: sees all bytes as they are read, and can fail the read */
    void *context;

    struct gs_read_result result;
    uint8_t *payload; /* of the latest chunk; the caller may write to it */
    size_t payload_length;
    uint64_t payload_hash;

    struct gs_buffer window; /* file contents, of which those before `at` are done with */
    size_t at;
    bool at_end, in_damage, was_in_damage, saw_magic;
    uint64_t hashed_in_vain;
};

/* False when the result's status has something to say, or at the end. */
bool gs_chunks_next(struct gs_chunks *chunks);
/* Counts the latest chunk as damage after all. */
void gs_chunks_reject(struct gs_chunks *chunks);
void gs_chunks_fail(struct gs_chunks *chunks, int error);
void gs_chunks_free(struct gs_chunks *chunks);

#endif
