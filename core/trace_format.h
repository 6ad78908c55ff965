/* What the native trace's writer and reader share. docs/trace-format.md describes the format. */
#ifndef GS_TRACE_FORMAT_H
#define GS_TRACE_FORMAT_H

#include <endian.h>

#include "core/record.h"

#define GS_TRACE_VERSION 1
#define GS_TRACE_MAGIC "\x89GPUSTMP"
#define GS_CHUNK_LIMIT ((size_t)16 << 20)
#define GS_VARINT_LIMIT 10

/* Little-endian. Every version keeps this header, so that any release can tell newer from damaged. */
struct gs_chunk_header {
    char magic[8];
    uint32_t version;
    uint32_t length; /* of the payload */
    uint64_t payload_hash;
    uint64_t header_hash; /* of the fields above */
};
_Static_assert(sizeof(struct gs_chunk_header) == 32, "the chunk header has no padding");

static inline uint64_t gs_chunk_header_hash(const struct gs_chunk_header *header)
{
    return htole64(gs_hash(header, offsetof(struct gs_chunk_header, header_hash)));
}

/* An item's tag: a text, or a record's type plus GS_TAG_RECORD. */
enum {
    GS_TAG_TEXT,
    GS_TAG_RECORD
};

/* A command's end is stored as its distance from start plus duration, which is nearly always 0. */
#define GS_END_FIELD (offsetof(struct gs_command, end_ns) / sizeof(uint64_t))

static inline uint64_t gs_expected_end_ns(const struct gs_command *command)
{
    return command->start_ns + command->duration_ns;
}

#endif
