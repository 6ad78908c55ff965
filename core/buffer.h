/* Growing bytes and arrays. A zeroed buffer is empty. */
#ifndef GS_BUFFER_H
#define GS_BUFFER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define GS_COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define GS_MIN(a, b) ((a) < (b) ? (a) : (b))
#define GS_MAX(a, b) ((a) > (b) ? (a) : (b))
#define GS_CONTAINER(pointer, type, member) ((type *)(void *)((char *)(pointer)-offsetof(type, member)))

struct gs_buffer {
    char *bytes;
    size_t length, capacity;
    bool failed; /* an append ran out of memory; stays set until the buffer is cleared */
};

/* The contents as an array of one type. */
#define GS_ITEMS(buffer, type) ((type *)(void *)(buffer)->bytes)
#define GS_ITEM_COUNT(buffer, type) ((buffer)->length / sizeof(type))
#define GS_EACH(item, buffer, type)           \
    for (type *item = GS_ITEMS(buffer, type); \
         (size_t)((uintptr_t)item - (uintptr_t)(buffer)->bytes) < (buffer)->length; item++)

bool gs_buffer_grow(struct gs_buffer *buffer, size_t extra);
void gs_buffer_free(struct gs_buffer *buffer);

/* Room for `extra` bytes at the end, without changing the length; NULL when out of memory. */
static inline char *gs_buffer_reserve(struct gs_buffer *buffer, size_t extra)
{
    if ((!buffer->bytes || buffer->capacity - buffer->length < extra) && !gs_buffer_grow(buffer, extra))
        return NULL;
    return buffer->bytes + buffer->length;
}

/* Adds `size` uninitialised bytes and returns them; NULL when out of memory. */
static inline void *gs_buffer_push(struct gs_buffer *buffer, size_t size)
{
    char *end = gs_buffer_reserve(buffer, size);
    if (end)
        buffer->length += size;
    return end;
}

static inline bool gs_buffer_append(struct gs_buffer *buffer, const void *bytes, size_t size)
{
    void *end = gs_buffer_push(buffer, size);
    if (end && size)
        memcpy(end, bytes, size);
    return end != NULL;
}

static inline void gs_buffer_puts(struct gs_buffer *buffer, const char *string)
{
    gs_buffer_append(buffer, string, strlen(string));
}

static inline void gs_buffer_clear(struct gs_buffer *buffer)
{
    buffer->length = 0;
    buffer->failed = false;
}

/* Sorts the contents as an array of items of this size. */
void gs_buffer_sort(struct gs_buffer *buffer, size_t size, int (*compare)(const void *, const void *));

/* These write at `at`, which has GS_DECIMAL_ROOM bytes, and return the end of the digits. */
#define GS_DECIMAL_ROOM 20
char *gs_put_long_decimal(char *at, uint64_t value);

static inline char *gs_put_decimal(char *at, uint64_t value)
{
    if (value >= 10)
        return gs_put_long_decimal(at, value);
    *at = (char)('0' + value);
    return at + 1;
}

static inline void gs_buffer_decimal(struct gs_buffer *buffer, uint64_t value)
{
    char *at = gs_buffer_reserve(buffer, GS_DECIMAL_ROOM);
    if (at)
        buffer->length = (size_t)(gs_put_decimal(at, value) - buffer->bytes);
}

/* With "0x". */
void gs_buffer_hex(struct gs_buffer *buffer, uint64_t value);
/* Leaves a NUL after the contents. Not for floating point, whose format follows the program's locale. */
__attribute__((format(printf, 2, 3))) void gs_buffer_printf(struct gs_buffer *buffer, const char *format,
                                                            ...);
/* value / 10^decimals with that many decimals. */
void gs_buffer_fixed(struct gs_buffer *buffer, uint64_t value, unsigned decimals);

/* Appends foreign bytes so that a terminal shows them as text: control and direction characters become
 * escapes. Text wider than `columns` loses its end to an ellipsis. Returns the columns used. */
size_t gs_buffer_printable(struct gs_buffer *buffer, const char *bytes, size_t length, size_t columns);

#endif
