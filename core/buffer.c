#include "core/buffer.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "core/text.h"

bool gs_buffer_grow(struct gs_buffer *buffer, size_t extra)
{
    size_t capacity = GS_MAX(buffer->length + extra, GS_MAX(buffer->capacity * 2, 128));
    char *bytes = realloc(buffer->bytes, capacity);
    if (!bytes) {
        buffer->failed = true;
        return false;
    }
    buffer->bytes = bytes;
    buffer->capacity = capacity;
    return true;
}

void gs_buffer_free(struct gs_buffer *buffer)
{
    free(buffer->bytes);
    *buffer = (struct gs_buffer){0};
}

/* Exports spend most of their time here, hence two digits a step and no printf. */
void gs_buffer_decimal(struct gs_buffer *buffer, uint64_t value)
{
    enum {
        MAX_DIGITS = 20
    };
    static const char pairs[] = "00010203040506070809101112131415161718192021222324252627282930313233"
                                "34353637383940414243444546474849505152535455565758596061626364656667"
                                "6869707172737475767778798081828384858687888990919293949596979899";
    char *out = gs_buffer_reserve(buffer, MAX_DIGITS);
    if (!out)
        return;
    size_t digits = 1;
    for (uint64_t bound = 10; digits < MAX_DIGITS && value >= bound; bound *= 10)
        digits++;
    buffer->length += digits;
    for (; digits >= 2; digits -= 2, value /= 100)
        memcpy(out + digits - 2, pairs + value % 100 * 2, 2);
    if (digits)
        *out = (char)('0' + value);
}

void gs_buffer_sort(struct gs_buffer *buffer, size_t size, int (*compare)(const void *, const void *))
{
    if (buffer->length)
        qsort(buffer->bytes, buffer->length / size, size, compare);
}

void gs_buffer_printf(struct gs_buffer *buffer, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    char *out = length < 0 ? NULL : gs_buffer_reserve(buffer, (size_t)length + 1);
    if (!out)
        return;
    va_start(arguments, format);
    vsnprintf(out, (size_t)length + 1, format, arguments);
    va_end(arguments);
    buffer->length += (size_t)length;
}

void gs_buffer_fixed(struct gs_buffer *buffer, uint64_t value, unsigned decimals)
{
    uint64_t unit = 1;
    for (unsigned i = 0; i < decimals; i++)
        unit *= 10;
    gs_buffer_decimal(buffer, value / unit);
    if (decimals)
        gs_buffer_printf(buffer, ".%0*" PRIu64, (int)decimals, value % unit);
}

static bool steers_terminal(uint32_t c)
{
    return c < ' ' || (c >= 0x7f && c < 0xa0) || c == 0x61c || c == 0x200e || c == 0x200f ||
           (c >= 0x2028 && c <= 0x202e) || (c >= 0x2066 && c <= 0x2069);
}

/* wcwidth follows the program's locale. East Asian scripts and emoji are the wide ones that names use. */
static size_t character_columns(uint32_t c)
{
    bool wide = (c >= 0x2e80 && c <= 0xd7a3) || (c >= 0xff01 && c <= 0xff60) || (c >= 0x1f300 && c < 0x40000);
    return wide ? 2 : 1;
}

size_t gs_buffer_printable(struct gs_buffer *buffer, const char *bytes, size_t length, size_t columns)
{
    static const char ellipsis[] = "...";
    size_t used = 0, cut_length = buffer->length, cut_columns = 0;
    for (size_t at = 0, size; at < length; at += size) {
        uint32_t c;
        size = gs_utf8_decode(bytes + at, length - at, &c);
        size_t before = buffer->length;
        if (size == 1 && (steers_terminal(c) || c == 0xfffd))
            gs_buffer_printf(buffer, "\\x%02x", (unsigned char)bytes[at]);
        else if (steers_terminal(c))
            gs_buffer_printf(buffer, "\\u%04" PRIx32, c);
        bool escaped = buffer->length > before;
        used += escaped ? buffer->length - before : character_columns(c);
        if (!escaped)
            gs_buffer_append(buffer, bytes + at, size);
        if (used > columns) {
            buffer->length = cut_length;
            gs_buffer_puts(buffer, ellipsis);
            return cut_columns + strlen(ellipsis);
        }
        if (used + strlen(ellipsis) <= columns) {
            cut_length = buffer->length;
            cut_columns = used;
        }
    }
    return used;
}
