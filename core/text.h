/* Strings that records point at. They come from the profiled program or from a trace, so they may hold
 * any bytes; each output format makes them safe in its own way. */
#ifndef GS_TEXT_H
#define GS_TEXT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* Longer names are cut. */
#define GS_NAME_LIMIT 4096

struct gs_text {
    const char *bytes; /* followed by a NUL in literals and interned texts only */
    uint32_t length;
    bool plain;    /* printable ASCII without quote or backslash: no format needs to escape it */
    uint64_t hash; /* 0 in literals, which the compiler cannot hash */
};

/* Initialiser for a static text. The literal must be plain. */
#define GS_TEXT(literal)                      \
    {                                         \
        literal, sizeof(literal) - 1, true, 0 \
    }

/* Borrows the bytes. */
struct gs_text gs_text_view(const char *bytes, size_t length);

/* Returns the one copy of these bytes, which lives as long as the process, or NULL when out of memory.
 * Takes a global lock, so it is for pipelines and kernels, not for commands. */
const struct gs_text *gs_intern(const char *bytes, size_t length);
/* The same for a name: NULL for a null or empty string, cut at GS_NAME_LIMIT. */
const struct gs_text *gs_intern_name(const char *name);
const struct gs_text *gs_intern_hash(uint64_t hash); /* as 16 hexadecimal digits */

/* Interns a text, which may be null. Running out of memory gives NULL and sets `failed`. */
static inline const struct gs_text *gs_text_keep(const struct gs_text *text, bool *failed)
{
    const struct gs_text *kept = text ? gs_intern(text->bytes, text->length) : NULL;
    *failed |= text && !kept;
    return kept;
}

/* The one copy of a struct without padding; NULL when out of memory. */
static inline const void *gs_intern_struct(const void *bytes, size_t size)
{
    const struct gs_text *interned = gs_intern(bytes, size);
    return interned ? interned->bytes : NULL;
}

/* Never 0. */
uint64_t gs_hash(const void *bytes, size_t length);

/* Equal for equal contents; 0 for NULL. */
static inline uint64_t gs_text_hash(const struct gs_text *text)
{
    if (!text)
        return 0;
    return text->hash ? text->hash : gs_hash(text->bytes, text->length);
}

static inline bool gs_text_is(const struct gs_text *text, const char *string)
{
    return text && text->length == strlen(string) && memcmp(text->bytes, string, text->length) == 0;
}

/* Cheaper than the hash. Equal keys mean equal contents, but not the reverse. */
static inline uint64_t gs_text_key(const struct gs_text *text)
{
    return text && text->hash ? text->hash : (uintptr_t)text;
}

/* Decodes one UTF-8 character and returns its length. A byte that starts no valid character has
 * length 1 and decodes as U+FFFD. */
size_t gs_utf8_decode(const char *bytes, size_t available, uint32_t *character);

#endif
