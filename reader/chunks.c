#include "reader/chunks.h"

#include <errno.h>
#include <unistd.h>

#include "core/trace_format.h"

#define READ_BYTES ((size_t)256 * 1024)
#define HEADER_BYTES sizeof(struct gs_chunk_header)
#define MAGIC_BYTES (sizeof GS_TRACE_MAGIC - 1)

void gs_chunks_fail(struct gs_chunks *chunks, int error)
{
    chunks->result.status = GPUSTAMP_TRACE_FAILED;
    chunks->result.error = error;
}

static bool is_reading(const struct gs_chunks *chunks)
{
    return chunks->result.status == GPUSTAMP_TRACE_OK;
}

static void take_bytes(struct gs_chunks *chunks, char *bytes, size_t length)
{
    chunks->window.length += length;
    chunks->left_bytes -= length;
    memset(bytes + length, 0, GS_CHUNK_SLACK);
    int error = chunks->watch ? chunks->watch(chunks->context, bytes, length) : 0;
    if (error)
        gs_chunks_fail(chunks, error);
}

static void read_more(struct gs_chunks *chunks)
{
    struct gs_buffer *window = &chunks->window;
    if (window->bytes && chunks->at > window->length / 2) {
        window->length -= chunks->at;
        memmove(window->bytes, window->bytes + chunks->at, window->length);
        chunks->at = 0;
    }
    char *room = gs_buffer_reserve(window, READ_BYTES + GS_CHUNK_SLACK);
    ssize_t got = room ? read(chunks->fd, room, (size_t)GS_MIN(READ_BYTES, chunks->left_bytes)) : -1;
    if (got > 0)
        take_bytes(chunks, room, (size_t)got);
    else if (got == 0 ? chunks->follows : errno == EAGAIN)
        chunks->result.status = GPUSTAMP_TRACE_WAITING;
    else if (got == 0)
        chunks->at_end = true;
    else if (errno != EINTR)
        gs_chunks_fail(chunks, errno);
}

/* Whether the window can be made to hold that many unread bytes. */
static bool fill(struct gs_chunks *chunks, size_t wanted)
{
    while (chunks->window.length - chunks->at < wanted && !chunks->at_end && is_reading(chunks))
        read_more(chunks);
    return chunks->window.length - chunks->at >= wanted && is_reading(chunks);
}

static void count_damage(struct gs_chunks *chunks, size_t bytes)
{
    chunks->result.damaged_parts += !chunks->in_damage;
    chunks->result.damaged_bytes += bytes;
    chunks->in_damage = true;
}

/* How far it is to the next place where a chunk could start. */
static size_t distance_to_magic(struct gs_chunks *chunks)
{
    const char *from = chunks->window.bytes + chunks->at;
    size_t available = chunks->window.length - chunks->at;
    if (!chunks->result.chunks && !chunks->result.damaged_bytes)
        chunks->saw_magic |= memcmp(from, GS_TRACE_MAGIC, GS_MIN(available, MAGIC_BYTES)) == 0;
    const char *next = memchr(from + 1, GS_TRACE_MAGIC[0], available - 1);
    return next ? (size_t)(next - from) : available;
}

/* A real torn chunk is hashed once. Forged headers that overlap could make the reader hash the same bytes
 * without end, so past this budget a bad chunk is skipped whole. */
static bool may_search_inside(struct gs_chunks *chunks, size_t length)
{
    chunks->hashed_in_vain += length;
    return chunks->hashed_in_vain <= 8 * GS_CHUNK_LIMIT + 64 * chunks->result.damaged_bytes;
}

static bool peek_header(struct gs_chunks *chunks, struct gs_chunk_header *header)
{
    if (!fill(chunks, HEADER_BYTES))
        return false;
    memcpy(header, chunks->window.bytes + chunks->at, HEADER_BYTES);
    if (memcmp(header->magic, GS_TRACE_MAGIC, MAGIC_BYTES) != 0 ||
        header->header_hash != gs_chunk_header_hash(header))
        return false;
    chunks->saw_magic = true;
    if (le32toh(header->version) > GS_TRACE_VERSION) {
        chunks->result.status = GPUSTAMP_TRACE_NEWER;
        chunks->result.version = le32toh(header->version);
    }
    return is_reading(chunks) && le32toh(header->length) <= GS_CHUNK_LIMIT;
}

static void accept_chunk(struct gs_chunks *chunks)
{
    uint64_t chain[] = {chunks->result.digest, chunks->payload_hash};
    chunks->result.digest = gs_hash(chain, sizeof chain);
    chunks->result.chunks++;
    chunks->was_in_damage = chunks->in_damage;
    chunks->in_damage = false;
    chunks->at += HEADER_BYTES + chunks->payload_length;
}

/* Takes the chunk that starts here, or else skips some damage. While it waits for bytes, nothing moves. */
static bool take_chunk(struct gs_chunks *chunks)
{
    struct gs_chunk_header header;
    size_t skip = 0;
    if (peek_header(chunks, &header) && fill(chunks, HEADER_BYTES + le32toh(header.length))) {
        chunks->payload = (uint8_t *)chunks->window.bytes + chunks->at + HEADER_BYTES;
        chunks->payload_length = le32toh(header.length);
        chunks->payload_hash = le64toh(header.payload_hash);
        if (chunks->payload_hash == gs_hash(chunks->payload, chunks->payload_length)) {
            accept_chunk(chunks);
            return true;
        }
        if (!may_search_inside(chunks, chunks->payload_length))
            skip = HEADER_BYTES + chunks->payload_length;
    }
    if (is_reading(chunks)) {
        skip = skip ? skip : distance_to_magic(chunks);
        count_damage(chunks, skip);
        chunks->at += skip;
    }
    return false;
}

bool gs_chunks_next(struct gs_chunks *chunks)
{
    struct gs_read_result *result = &chunks->result;
    if (result->status == GPUSTAMP_TRACE_WAITING)
        result->status = GPUSTAMP_TRACE_OK;
    while ((chunks->saw_magic || result->damaged_bytes <= GS_CHUNK_LIMIT) && fill(chunks, 1)) {
        if (take_chunk(chunks))
            return true;
    }
    if (is_reading(chunks) && !chunks->saw_magic)
        result->status = result->damaged_bytes ? GPUSTAMP_TRACE_FOREIGN : GPUSTAMP_TRACE_EMPTY;
    return false;
}

void gs_chunks_reject(struct gs_chunks *chunks)
{
    chunks->result.chunks--;
    chunks->in_damage = chunks->was_in_damage;
    count_damage(chunks, HEADER_BYTES + chunks->payload_length);
}

void gs_chunks_free(struct gs_chunks *chunks)
{
    gs_buffer_free(&chunks->window);
}
