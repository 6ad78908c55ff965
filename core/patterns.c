#include "core/patterns.h"

#include <fnmatch.h>

#include "core/buffer.h"

void gs_patterns_split(struct gs_patterns *patterns, const char *list)
{
    char *at = patterns->text;
    const char *item;
    patterns->count = 0;
    for (size_t length; gs_list_next(&list, &item, &length); patterns->count++) {
        at = mempcpy(at, item, length);
        *at++ = '\0';
    }
}

static uint64_t match_one(const struct gs_patterns *patterns, const char *bytes, size_t length)
{
    char text[GS_NAME_LIMIT + 1];
    *(char *)mempcpy(text, bytes, GS_MIN(length, GS_NAME_LIMIT)) = '\0';
    uint64_t bits = 0;
    const char *pattern = patterns->text;
    /* Names such as "blur[3]" are also taken as they are. */
    for (unsigned i = 0; i < patterns->count; i++, pattern += strlen(pattern) + 1)
        bits |= (uint64_t)(strcmp(pattern, text) == 0 || fnmatch(pattern, text, 0) == 0) << i;
    return bits;
}

uint64_t gs_patterns_match(const struct gs_patterns *patterns, const char *bytes, size_t length)
{
    uint64_t bits = 0;
    for (size_t at = 0, part; patterns->count && (at < length || !at); at += part + 1) {
        part = strnlen(bytes + at, length - at);
        bits |= match_one(patterns, bytes + at, part);
    }
    return bits;
}
