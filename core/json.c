#include "core/json.h"

#include <stdio.h>

enum {
    ESCAPE_LENGTH = 6
};

static char *escape(char *at, const char *bytes, size_t length)
{
    for (size_t i = 0, size; i < length; i += size) {
        uint32_t c = (unsigned char)bytes[i];
        size = c < 0x80 ? 1 : gs_utf8_decode(bytes + i, length - i, &c);
        if (c == '"' || c == '\\') {
            *at++ = '\\';
            *at++ = (char)c;
        } else if (c >= ' ' && c < 0x7f) {
            *at++ = (char)c;
        } else if (c < 0xa0 || c == 0xfffd || c == 0x2028 || c == 0x2029) {
            /* Beyond what JSON demands: these would steer a terminal or split a line for some readers. */
            at += snprintf(at, ESCAPE_LENGTH + 1, "\\u%04x", (unsigned)c);
        } else {
            at = mempcpy(at, bytes + i, size);
        }
    }
    return at;
}

void gs_json_quote(struct gs_buffer *out, const struct gs_text *text)
{
    char *at = gs_buffer_reserve(out, (size_t)text->length * (text->plain ? 1 : ESCAPE_LENGTH) + 2);
    if (!at)
        return;
    *at++ = '"';
    at = text->plain ? mempcpy(at, text->bytes, text->length) : escape(at, text->bytes, text->length);
    *at++ = '"';
    out->length = (size_t)(at - out->bytes);
}
