#include "core/buffer.h"

#include <endian.h>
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

/* The eight digits of a number below 10^8, one a byte, the first in the lowest. Each step halves every
 * group at once; the multipliers divide by 100 and by 10. */
static inline uint64_t spread_digits(uint64_t value)
{
    uint64_t fours = value / 10000 | value % 10000 << 32;
    uint64_t high = fours * 10486 >> 20 & 0x0000007f0000007f;
    uint64_t twos = (fours - high * 100) << 16 | high;
    high = twos * 103 >> 10 & 0x000f000f000f000f;
    return (twos - high * 10) << 8 | high;
}

static inline char *put_digits(char *at, uint64_t value, bool padded)
{
    uint64_t digits = spread_digits(value);
    unsigned zeros = padded ? 0 : (unsigned)__builtin_ctzll(digits | (uint64_t)1 << 56) / 8;
    digits = htole64((digits | 0x3030303030303030) >> zeros * 8);
    memcpy(at, &digits, sizeof digits);
    return at + sizeof digits - zeros;
}

/* Exports spend most of their time here, hence eight digits a step and no printf. */
char *gs_put_long_decimal(char *at, uint64_t value)
{
    const uint64_t step = 100000000;
    if (value >= step * step)
        at = put_digits(at, value / (step * step), false);
    if (value >= step)
        at = put_digits(at, value / step % step, value >= step * step);
    return put_digits(at, value % step, value >= step);
}

void gs_buffer_hex(struct gs_buffer *buffer, uint64_t value)
{
    size_t digits = (size_t)(67 - __builtin_clzll(value | 1)) / 4;
    char *at = gs_buffer_push(buffer, 2 + digits);
    if (!at)
        return;
    *at++ = '0';
    *at++ = 'x';
    for (; digits; value >>= 4)
        at[--digits] = "0123456789abcdef"[value & 15];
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
    char digits[GS_DECIMAL_ROOM];
    size_t count = (size_t)(gs_put_decimal(digits, value) - digits);
    size_t whole = count > decimals ? count - decimals : 0;
    gs_buffer_append(buffer, whole ? digits : "0", GS_MAX(whole, 1));
    if (decimals)
        gs_buffer_puts(buffer, ".");
    for (size_t i = count; i < decimals; i++)
        gs_buffer_puts(buffer, "0");
    gs_buffer_append(buffer, digits + whole, count - whole);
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

void gs_buffer_sort(struct gs_buffer *buffer, size_t size, int (*compare)(const void *, const void *))
{
    if (buffer->length)
        qsort(buffer->bytes, buffer->length / size, size, compare);
}
