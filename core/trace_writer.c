/* The native trace: each record is stored as its differences from the previous one of its type. */
#include "core/id_map.h"
#include "core/sink.h"
#include "core/trace_format.h"

#define MAX_NUMBERS (sizeof(union gs_record) / sizeof(uint64_t))
#define MAX_TEXTS 16

struct previous {
    uint64_t numbers[MAX_NUMBERS];
    uint64_t text_keys[MAX_TEXTS];
};

struct writer {
    struct gs_encoder encoder;
    struct gs_process process; /* repeated at the start of each chunk; its texts are interned */
    /* The rest describes the open chunk. */
    struct previous previous[GS_TYPE_COUNT];
    struct gs_id_map text_numbers;
    bool has_command;
};

static inline char *put_varint(char *at, uint64_t value)
{
    for (; value >= 0x80; value >>= 7)
        *at++ = (char)(value | 0x80);
    *at++ = (char)value;
    return at;
}

static uint64_t text_number(struct writer *writer, const struct gs_text *text)
{
    if (!text)
        return 0;
    struct gs_buffer *out = &writer->encoder.bytes;
    uint64_t *number = gs_id_map_at(&writer->text_numbers, gs_text_key(text));
    if (number && *number)
        return *number;
    char *at = gs_buffer_reserve(out, 1 + GS_VARINT_LIMIT + (size_t)text->length);
    if (!number || !at) {
        out->failed = true;
        return 0;
    }
    *at++ = GS_TAG_TEXT;
    at = mempcpy(put_varint(at, text->length), text->bytes, text->length);
    out->length = (size_t)(at - out->bytes);
    *number = writer->text_numbers.count;
    return *number;
}

/* Inlined with constant counts for commands, which lets the compiler unroll the comparisons. */
__attribute__((always_inline)) static inline void
put_record(struct writer *writer, enum gs_type type, const void *record, unsigned numbers, unsigned texts)
{
    struct previous *previous = &writer->previous[type];
    uint64_t values[MAX_NUMBERS + MAX_TEXTS], number_mask = 0, text_mask = 0;
    unsigned count = 0;
#pragma GCC unroll 64
    for (unsigned i = 0; i < numbers; i++) {
        uint64_t value = gs_record_numbers(record)[i];
        if (type == GS_COMMAND && i == GS_END_FIELD)
            value -= gs_expected_end_ns(record);
        uint64_t delta = value - previous->numbers[i];
        if (__builtin_expect(delta != 0, i < GS_END_FIELD)) {
            previous->numbers[i] = value;
            number_mask |= (uint64_t)1 << i;
            values[count++] = delta << 1 ^ (0 - (delta >> 63));
        }
    }
    const struct gs_text *const *text = gs_record_texts(type, record);
#pragma GCC unroll 16
    for (unsigned i = 0; i < texts; i++) {
        uint64_t key = gs_text_key(text[i]);
        if (__builtin_expect(key != previous->text_keys[i], 0)) {
            previous->text_keys[i] = key;
            text_mask |= (uint64_t)1 << i;
            values[count++] = text_number(writer, text[i]);
        }
    }
    struct gs_buffer *out = &writer->encoder.bytes;
    char *at = gs_buffer_reserve(out, ((size_t)count + 3) * GS_VARINT_LIMIT);
    if (!at)
        return;
    at = put_varint(put_varint(put_varint(at, GS_TAG_RECORD + (uint64_t)type), number_mask), text_mask);
    for (unsigned i = 0; i < count; i++)
        at = put_varint(at, values[i]);
    out->length = (size_t)(at - out->bytes);
}

static void put_command(struct writer *writer, const struct gs_command *command)
{
    const size_t texts_offset = offsetof(struct gs_command, name);
    if (writer->encoder.repeats && writer->has_command) {
        put_record(writer, GS_COMMAND, command, GS_END_FIELD + 1, 0);
        return;
    }
    writer->has_command = true;
    put_record(writer, GS_COMMAND, command, (unsigned)(texts_offset / sizeof(uint64_t)),
               (unsigned)((sizeof *command - texts_offset) / sizeof command->name));
}

static void put_other(struct writer *writer, enum gs_type type, const void *record)
{
    put_record(writer, type, record, gs_schemas[type].numbers, gs_schemas[type].texts);
}

static void open_chunk(struct gs_encoder *encoder)
{
    struct writer *writer = (struct writer *)encoder;
    memset(writer->previous, 0, sizeof writer->previous);
    gs_id_map_clear(&writer->text_numbers);
    writer->has_command = false;
    gs_buffer_push(&encoder->bytes, sizeof(struct gs_chunk_header));
}

static void encode(struct gs_encoder *encoder, enum gs_type type, const void *record)
{
    struct writer *writer = (struct writer *)encoder;
    if (type == GS_PROCESS) {
        if (((const struct gs_process *)record)->id != writer->process.id)
            gs_encoder_flush(encoder);
        writer->process = *(const struct gs_process *)record;
        gs_record_keep(GS_PROCESS, &writer->process);
    }
    if (!encoder->bytes.length) {
        open_chunk(encoder);
        put_other(writer, GS_PROCESS, &writer->process);
    }
    if (type == GS_COMMAND)
        put_command(writer, record);
    else if (type != GS_PROCESS)
        put_other(writer, type, record);
}

static void seal(struct gs_encoder *encoder)
{
    struct gs_chunk_header header = {.version = htole32(GS_TRACE_VERSION)};
    size_t length = encoder->bytes.length - sizeof header;
    memcpy(header.magic, GS_TRACE_MAGIC, sizeof header.magic);
    header.length = htole32((uint32_t)length);
    header.payload_hash = htole64(gs_hash(encoder->bytes.bytes + sizeof header, length));
    header.header_hash = gs_chunk_header_hash(&header);
    memcpy(encoder->bytes.bytes, &header, sizeof header);
}

static void release(struct gs_encoder *encoder)
{
    gs_id_map_free(&((struct writer *)encoder)->text_numbers);
}

const struct gs_format gs_format_native = {".gpustamp",  sizeof(struct writer), encode,
                                           .seal = seal, .release = release,    .empty = open_chunk};
