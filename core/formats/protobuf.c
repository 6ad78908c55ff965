#include "core/formats/protobuf.h"

#include <pb_encode.h>

#define VARINT_LIMIT ((size_t)10)

static bool append(pb_ostream_t *stream, const pb_byte_t *bytes, size_t count)
{
    struct gs_buffer *out = stream->state;
    char *at = gs_buffer_reserve(out, VARINT_LIMIT);
    if (!at)
        return false;
    for (size_t i = 0; i < count; i++)
        at[i] = (char)bytes[i];
    out->length += count;
    return true;
}

/* Only for varints and fixed-width numbers. The buffer remembers a failure. */
static pb_ostream_t stream_to(struct gs_buffer *out)
{
    return (pb_ostream_t){.callback = append, .state = out, .max_size = SIZE_MAX};
}

void gs_pb_number(struct gs_buffer *out, uint32_t field, uint64_t value)
{
    pb_ostream_t stream = stream_to(out);
    pb_encode_tag(&stream, PB_WT_VARINT, field);
    pb_encode_varint(&stream, value);
}

void gs_pb_double(struct gs_buffer *out, uint32_t field, double value)
{
    pb_ostream_t stream = stream_to(out);
    pb_encode_tag(&stream, PB_WT_64BIT, field);
    pb_encode_fixed64(&stream, &value);
}

/* Leaves one byte for the length, which is enough for most. */
size_t gs_pb_open(struct gs_buffer *out, uint32_t field)
{
    pb_ostream_t stream = stream_to(out);
    pb_encode_tag(&stream, PB_WT_STRING, field);
    gs_buffer_push(out, 1);
    return out->length;
}

void gs_pb_close(struct gs_buffer *out, size_t start)
{
    size_t length = out->length - start;
    if (out->failed)
        return;
    if (length < 0x80) {
        out->bytes[start - 1] = (char)length;
        return;
    }
    pb_byte_t varint[VARINT_LIMIT];
    pb_ostream_t stream = pb_ostream_from_buffer(varint, sizeof varint);
    pb_encode_varint(&stream, length);
    if (!gs_buffer_push(out, stream.bytes_written - 1))
        return;
    memmove(out->bytes + start + stream.bytes_written - 1, out->bytes + start, length);
    memcpy(out->bytes + start - 1, varint, stream.bytes_written);
}

void gs_pb_characters(struct gs_buffer *out, const struct gs_text *text)
{
    size_t copied = 0;
    for (size_t at = 0, size; !text->plain && at < text->length; at += size) {
        uint32_t c = (unsigned char)text->bytes[at];
        size = c < 0x80 ? 1 : gs_utf8_decode(text->bytes + at, text->length - at, &c);
        if (c && c != 0xfffd)
            continue;
        gs_buffer_append(out, text->bytes + copied, at - copied);
        gs_buffer_puts(out, "\xef\xbf\xbd");
        copied = at + size;
    }
    gs_buffer_append(out, text->bytes + copied, text->length - copied);
}

void gs_pb_text(struct gs_buffer *out, uint32_t field, const struct gs_text *text)
{
    if (!text)
        return;
    size_t start = gs_pb_open(out, field);
    gs_pb_characters(out, text);
    gs_pb_close(out, start);
}

void gs_pb_word(struct gs_buffer *out, uint32_t field, const char *word)
{
    size_t start = gs_pb_open(out, field);
    gs_buffer_puts(out, word);
    gs_pb_close(out, start);
}
