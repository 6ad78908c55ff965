/* The one JSON writer. It appends to a buffer and places commas by looking at the byte before. */
#ifndef GS_JSON_H
#define GS_JSON_H

#include "core/buffer.h"
#include "core/text.h"

/* Starts a value. `key` must need no escaping; it is NULL inside an array and at the top. */
static inline void gs_json_key(struct gs_buffer *out, const char *key)
{
    size_t length = key ? strlen(key) : 0;
    char *at = gs_buffer_reserve(out, length + 4);
    if (!at)
        return;
    if (out->length && at[-1] != '{' && at[-1] != '[' && at[-1] != '\n' && at[-1] != ':')
        *at++ = ',';
    if (key) {
        *at++ = '"';
        at = mempcpy(at, key, length);
        *at++ = '"';
        *at++ = ':';
    }
    out->length = (size_t)(at - out->bytes);
}

/* `bracket` is '{' or '['. */
static inline void gs_json_open(struct gs_buffer *out, const char *key, char bracket)
{
    gs_json_key(out, key);
    gs_buffer_append(out, &bracket, 1);
}

static inline void gs_json_close(struct gs_buffer *out, char bracket)
{
    gs_buffer_append(out, &bracket, 1);
}

static inline void gs_json_number(struct gs_buffer *out, const char *key, uint64_t value)
{
    gs_json_key(out, key);
    gs_buffer_decimal(out, value);
}

static inline void gs_json_flag(struct gs_buffer *out, const char *key, bool value)
{
    gs_json_key(out, key);
    gs_buffer_puts(out, value ? "true" : "false");
}

/* Invalid UTF-8 becomes U+FFFD. */
void gs_json_quote(struct gs_buffer *out, const struct gs_text *text);

/* Writes nothing for a null text. */
static inline void gs_json_text(struct gs_buffer *out, const char *key, const struct gs_text *text)
{
    if (!text)
        return;
    gs_json_key(out, key);
    gs_json_quote(out, text);
}

/* Starts a member whose key may hold any bytes. Its value follows with a null key. */
static inline void gs_json_foreign_key(struct gs_buffer *out, const struct gs_text *key)
{
    gs_json_text(out, NULL, key);
    gs_buffer_puts(out, ":");
}

static inline void gs_json_string(struct gs_buffer *out, const char *key, const char *string)
{
    gs_json_text(out, key, &(struct gs_text){.bytes = string, .length = (uint32_t)strlen(string)});
}

#endif
