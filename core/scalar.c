#include "core/scalar.h"

#include <inttypes.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>

/* The fewest digits, up to `most`, that give a value of this size back, whatever the program's locale. */
static void print_digits(struct gs_buffer *out, double number, size_t size, int most)
{
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0), previous = uselocale(plain);
    char text[32] = "";
    for (int digits = GS_MIN(6, most); digits <= most; digits++) {
        snprintf(text, sizeof text, "%.*g", digits, number);
        if ((size == sizeof(float) ? strtof(text, NULL) : strtod(text, NULL)) == number)
            break;
    }
    uselocale(previous);
    freelocale(plain);
    gs_buffer_puts(out, text);
}

void gs_scalar_print_rounded(struct gs_buffer *out, double number, int significant_digits)
{
    print_digits(out, number, sizeof number, significant_digits);
}

static void print_float(struct gs_buffer *out, uint64_t bits, size_t size)
{
    union {
        uint64_t bits;
        float single;
        double twice;
    } value = {bits};
    print_digits(out, size == sizeof(float) ? value.single : value.twice, size, 17);
}

/* Exactly, since every half is a float. */
static uint64_t half_to_float(uint64_t half)
{
    union {
        uint32_t bits;
        float value;
    } number = {(uint32_t)(half & 0x7fff) << 13};
    if ((half & 0x7c00) == 0x7c00)
        number.bits |= 0x7f800000;
    else
        number.value *= 0x1p112f;
    return number.bits | (half & 0x8000) << 16;
}

/* Floats of everyday sizes lie outside this. */
static bool looks_like_count(int64_t value)
{
    return value > -(1 << 23) && value < 1 << 28;
}

void gs_scalar_print(struct gs_buffer *out, enum gs_scalar type, const void *bytes, size_t size)
{
    uint64_t bits = 0, sign = (uint64_t)1 << (size * 8 - 1);
    memcpy(&bits, bytes, size);
    int64_t extended = (int64_t)((bits ^ sign) - sign);
    if (type == GS_FLOAT && size == 2)
        print_float(out, half_to_float(bits), sizeof(float));
    else if (type == GS_FLOAT && size > 2)
        print_float(out, bits, size);
    else if (type == GS_UNSIGNED)
        gs_buffer_decimal(out, bits);
    else if (type == GS_SIGNED || (type == GS_UNTYPED && looks_like_count(extended)))
        gs_buffer_printf(out, "%" PRId64, extended);
    else
        gs_buffer_printf(out, "0x%" PRIx64, bits);
}

void gs_vector_print(struct gs_buffer *out, enum gs_scalar type, const void *bytes, size_t size, size_t count,
                     size_t stride)
{
    for (size_t i = 0; i < count; i++) {
        gs_buffer_puts(out, i ? "," : count > 1 ? "(" : "");
        gs_scalar_print(out, type, (const char *)bytes + i * stride, size);
    }
    gs_buffer_puts(out, count > 1 ? ")" : "");
}

void gs_list_key(struct gs_buffer *out, const char *name, uint64_t number)
{
    gs_buffer_puts(out, out->length ? "," : "");
    if (name)
        gs_buffer_puts(out, name);
    else
        gs_buffer_decimal(out, number);
    gs_buffer_puts(out, "=");
}
