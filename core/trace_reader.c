#include "core/trace_reader.h"

#include <errno.h>
#include <unistd.h>

#include "core/trace_format.h"

#define READ_BYTES ((size_t)256 * 1024)
#define HEADER_BYTES sizeof(struct gs_chunk_header)
#define MAGIC_BYTES (sizeof GS_TRACE_MAGIC - 1)

struct reader {
    int fd;
    uint64_t left_bytes;
    struct gs_buffer window; /* file contents, of which those before `at` are done with */
    size_t at;
    bool at_end, in_damage, saw_magic;
    uint64_t hashed_in_vain;
    struct gs_buffer texts; /* of the current chunk */
    struct gs_read_result result;
};

struct cursor {
    const uint8_t *at, *end;
    bool broken;
};

static inline uint64_t take_varint(struct cursor *cursor)
{
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 64 && cursor->at < cursor->end; shift += 7) {
        uint8_t byte = *cursor->at++;
        value |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return value;
    }
    cursor->broken = true;
    return 0;
}

static void take_text(struct reader *reader, struct cursor *cursor)
{
    uint64_t length = take_varint(cursor);
    if (length > (uint64_t)(cursor->end - cursor->at)) {
        cursor->broken = true;
        return;
    }
    struct gs_text text = gs_text_view((const char *)cursor->at, (size_t)length);
    cursor->at += length;
    cursor->broken |= !gs_buffer_append(&reader->texts, &text, sizeof text);
}

/* Applies one record's differences. Fields beyond the schema, which later releases add, are skipped. */
static inline void take_fields(struct reader *reader, struct cursor *cursor, const struct gs_schema *schema,
                               uint64_t *numbers, uint64_t *text_numbers)
{
    uint64_t number_mask = take_varint(cursor), text_mask = take_varint(cursor);
    for (; number_mask; number_mask &= number_mask - 1) {
        unsigned field = (unsigned)__builtin_ctzll(number_mask);
        uint64_t zigzag = take_varint(cursor);
        if (field < schema->numbers)
            numbers[field] += zigzag >> 1 ^ (0 - (zigzag & 1));
    }
    for (; text_mask; text_mask &= text_mask - 1) {
        unsigned field = (unsigned)__builtin_ctzll(text_mask);
        uint64_t number = take_varint(cursor);
        cursor->broken |= number > GS_ITEM_COUNT(&reader->texts, struct gs_text);
        if (field < schema->texts)
            text_numbers[field] = number;
    }
}

static void pass_on(struct reader *reader, struct gs_sink *sink, enum gs_type type, union gs_record *record,
                    const uint64_t *text_numbers)
{
    /* Looked up afresh, since the array of texts moves as it grows. */
    const struct gs_text *known = GS_ITEMS(&reader->texts, struct gs_text);
    const struct gs_text **texts = gs_record_texts(type, record);
    for (unsigned i = 0; i < gs_schemas[type].texts; i++)
        texts[i] = text_numbers[i] ? &known[text_numbers[i] - 1] : NULL;
    uint64_t expected_end_ns = type == GS_COMMAND ? gs_expected_end_ns(&record->command) : 0;
    record->command.end_ns += expected_end_ns;
    sink->write(sink, type, record);
    record->command.end_ns -= expected_end_ns;
}

static bool decode_chunk(struct reader *reader, struct gs_sink *sink, const char *payload, size_t length)
{
    static const struct gs_schema unknown = {0};
    union gs_record records[GS_TYPE_COUNT];
    uint64_t text_numbers[GS_TYPE_COUNT][64] = {{0}};
    memset(records, 0, sizeof records);
    struct cursor cursor = {(const uint8_t *)payload, (const uint8_t *)payload + length, false};
    bool has_process = false;
    gs_buffer_clear(&reader->texts);
    while (cursor.at < cursor.end && !cursor.broken) {
        uint64_t tag = take_varint(&cursor);
        if (tag == GS_TAG_TEXT) {
            take_text(reader, &cursor);
        } else if (tag - GS_TAG_RECORD >= GS_TYPE_COUNT) {
            take_fields(reader, &cursor, &unknown, NULL, NULL);
        } else {
            enum gs_type type = (enum gs_type)(tag - GS_TAG_RECORD);
            take_fields(reader, &cursor, &gs_schemas[type], gs_record_numbers(&records[type]),
                        text_numbers[type]);
            has_process |= type == GS_PROCESS;
            cursor.broken |= !has_process;
            if (!cursor.broken)
                pass_on(reader, sink, type, &records[type], text_numbers[type]);
        }
    }
    return !cursor.broken;
}

static void fail(struct reader *reader, int error)
{
    reader->result.status = GS_READ_FAILED;
    reader->result.error = error;
    reader->at_end = true;
}

/* Returns how many unread bytes the window holds: at least `wanted` unless the file ends first. */
static size_t fill(struct reader *reader, size_t wanted)
{
    struct gs_buffer *window = &reader->window;
    while (window->length - reader->at < wanted && !reader->at_end) {
        if (window->bytes && reader->at > window->length / 2) {
            window->length -= reader->at;
            memmove(window->bytes, window->bytes + reader->at, window->length);
            reader->at = 0;
        }
        char *room = gs_buffer_reserve(window, READ_BYTES);
        ssize_t got = room ? read(reader->fd, room, GS_MIN(READ_BYTES, reader->left_bytes)) : -1;
        reader->left_bytes -= (uint64_t)GS_MAX(got, 0);
        if (got >= 0)
            window->length += (size_t)got;
        else if (errno != EINTR)
            fail(reader, errno);
        reader->at_end |= got == 0;
    }
    return window->length - reader->at;
}

static void count_damage(struct reader *reader, size_t bytes)
{
    reader->result.damaged_parts += !reader->in_damage;
    reader->result.damaged_bytes += bytes;
    reader->in_damage = true;
    reader->at += bytes;
}

/* Moves to the next place where a chunk could start. */
static void skip_damage(struct reader *reader)
{
    const char *from = reader->window.bytes + reader->at;
    size_t available = reader->window.length - reader->at;
    if (!reader->result.chunks && !reader->result.damaged_bytes)
        reader->saw_magic |= memcmp(from, GS_TRACE_MAGIC, GS_MIN(available, MAGIC_BYTES)) == 0;
    const char *next = memchr(from + 1, GS_TRACE_MAGIC[0], available - 1);
    count_damage(reader, next ? (size_t)(next - from) : available);
}

/* A real torn chunk is hashed once. Forged headers that overlap could make the reader hash the same bytes
 * without end, so past this budget a bad chunk is skipped whole. */
static bool may_search_inside(struct reader *reader, size_t length)
{
    reader->hashed_in_vain += length;
    return reader->hashed_in_vain <= 8 * GS_CHUNK_LIMIT + 64 * reader->result.damaged_bytes;
}

/* Returns false when no chunk starts here. */
static bool read_chunk(struct reader *reader, struct gs_sink *sink)
{
    struct gs_chunk_header header;
    if (fill(reader, HEADER_BYTES) < HEADER_BYTES)
        return false;
    memcpy(&header, reader->window.bytes + reader->at, HEADER_BYTES);
    if (memcmp(header.magic, GS_TRACE_MAGIC, MAGIC_BYTES) != 0 ||
        header.header_hash != gs_chunk_header_hash(&header))
        return false;
    reader->saw_magic = true;
    if (le32toh(header.version) > GS_TRACE_VERSION) {
        reader->result.status = GS_READ_NEWER;
        reader->result.version = le32toh(header.version);
        return true;
    }
    size_t length = le32toh(header.length);
    if (length > GS_CHUNK_LIMIT || fill(reader, HEADER_BYTES + length) < HEADER_BYTES + length)
        return false;
    const char *payload = reader->window.bytes + reader->at + HEADER_BYTES;
    bool intact = le64toh(header.payload_hash) == gs_hash(payload, length);
    if (!intact && may_search_inside(reader, length))
        return false;
    if (intact && decode_chunk(reader, sink, payload, length)) {
        reader->result.chunks++;
        reader->in_damage = false;
        reader->at += HEADER_BYTES + length;
    } else if (reader->texts.failed) {
        fail(reader, ENOMEM);
    } else {
        count_damage(reader, HEADER_BYTES + length);
    }
    return true;
}

struct gs_read_result gs_trace_read(int fd, struct gs_sink *sink)
{
    return gs_trace_read_part(fd, UINT64_MAX, sink);
}

struct gs_read_result gs_trace_read_part(int fd, uint64_t bytes, struct gs_sink *sink)
{
    struct reader reader = {.fd = fd, .left_bytes = bytes};
    struct gs_read_result *result = &reader.result;
    while (result->status == GS_READ_OK && (reader.saw_magic || result->damaged_bytes <= GS_CHUNK_LIMIT) &&
           fill(&reader, 1)) {
        if (!read_chunk(&reader, sink))
            skip_damage(&reader);
    }
    if (result->status == GS_READ_OK && !reader.saw_magic)
        result->status = result->damaged_bytes ? GS_READ_FOREIGN : GS_READ_EMPTY;
    gs_buffer_free(&reader.window);
    gs_buffer_free(&reader.texts);
    return reader.result;
}
