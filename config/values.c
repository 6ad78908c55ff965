#include "config/values.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "config/kinds.h"

#define BLANKS " \t"

const char *gs_parse_TEXT(const char *text, void *field)
{
    *(const char **)field = text;
    return NULL;
}

const char *gs_parse_COUNT(const char *text, void *field)
{
    char *end;
    errno = 0;
    uint64_t value = strtoull(text, &end, 10);
    if (!isdigit((unsigned char)*text) || *end || errno || !value)
        return "a whole number above 0";
    *(uint64_t *)field = value;
    return NULL;
}

const char *gs_parse_FLAG(const char *text, void *field)
{
    static const char *const words[] = {"0", "1", "false", "true", "no", "yes", "off", "on"};
    for (size_t i = 0; i < sizeof words / sizeof *words; i++) {
        if (strcasecmp(text, words[i]) == 0) {
            *(bool *)field = i % 2;
            return NULL;
        }
    }
    return "1 or 0";
}

const char *gs_parse_GRANULARITY(const char *text, void *field)
{
    static const char *const words[] = {"command", "pass", "submit"};
    for (size_t i = 0; i < sizeof words / sizeof *words; i++) {
        if (strcasecmp(text, words[i]) == 0) {
            *(enum gs_granularity *)field = (enum gs_granularity)i;
            return NULL;
        }
    }
    return "command, pass or submit";
}

bool gs_list_next(const char **list, const char **item, size_t *length)
{
    const char *start = *list + strspn(*list, "," BLANKS), *end = start;
    while (*end && *end != ',')
        end += 1 + (end[0] == '\\' && end[1]);
    *list = end;
    while (end > start && strchr(BLANKS, end[-1]))
        end--;
    *item = start;
    *length = (size_t)(end - start);
    return *length > 0;
}

const char *gs_parse_PATTERNS(const char *text, void *field)
{
    const char *list = text, *item;
    size_t count = 0, length;
    while (gs_list_next(&list, &item, &length)) {
        if (++count > GS_PATTERN_LIMIT || length >= GS_PATTERN_BYTES)
            return "at most 64 patterns of at most 255 bytes, with commas between them";
    }
    *(const char **)field = count ? text : "";
    return NULL;
}

#define KIND_NAME(KIND, kind) #kind,

const char *gs_parse_KINDS(const char *text, void *field)
{
    static const char *const words[] = { GS_KINDS(KIND_NAME) "all" };
    static const char expected[] =
        "all, or some of dispatch, draw, trace_rays, copy, fill, map, other, render_pass and batch";
    uint32_t kinds = 0;
    const char *item;
    for (size_t length; gs_list_next(&text, &item, &length);) {
        unsigned kind = 0;
        while (kind <= GS_KIND_COUNT &&
               (strlen(words[kind]) != length || strncasecmp(item, words[kind], length) != 0))
            kind++;
        if (kind > GS_KIND_COUNT)
            return expected;
        kinds |= kind == GS_KIND_COUNT ? UINT32_MAX : 1u << kind;
    }
    if (kinds)
        *(uint32_t *)field = kinds;
    return kinds ? NULL : expected;
}

/* Reads a number with up to `decimals` decimals, scaled to a whole one; strtod would follow the program's
 * locale. Leaves `value` alone if there is none, and returns false if it is too large. */
static bool read_bound(const char **text, unsigned decimals, uint64_t *value)
{
    const char *at = *text + strspn(*text, BLANKS);
    *text = at;
    if (!isdigit((unsigned char)at[decimals && *at == '.']))
        return true;
    uint64_t number = 0;
    bool fits = true;
    for (; isdigit((unsigned char)*at); at++)
        fits &= !__builtin_mul_overflow(number, 10, &number) &&
                !__builtin_add_overflow(number, *at - '0', &number);
    at += decimals && *at == '.';
    for (unsigned i = 0; i < decimals; i++) {
        int digit = isdigit((unsigned char)*at) ? *at++ - '0' : 0;
        fits &=
            !__builtin_mul_overflow(number, 10, &number) && !__builtin_add_overflow(number, digit, &number);
    }
    *value = number;
    *text = at + strspn(at, BLANKS);
    return fits;
}

/* Returns whether the text is a valid range. `single` tells whether it was one number. */
static bool read_range(const char *text, unsigned decimals, struct gs_range *range, bool *single)
{
    *range = (struct gs_range){0, UINT64_MAX};
    *single = *text && !strchr(text, '-');
    if (!read_bound(&text, decimals, &range->first))
        return false;
    text += *text == '-';
    return read_bound(&text, decimals, &range->last) && !*text && range->first <= range->last &&
           (!*single || range->last == UINT64_MAX);
}

const char *gs_parse_RANGE(const char *text, void *field)
{
    struct gs_range range;
    bool single;
    if (!read_range(text, 0, &range, &single))
        return "a number or a range such as 10-20, 10- or -20";
    *(struct gs_range *)field = (struct gs_range){range.first, single ? range.first : range.last};
    return NULL;
}

const char *gs_parse_SECONDS(const char *text, void *field)
{
    struct gs_range range;
    bool single;
    if (!read_range(text, 9, &range, &single))
        return "a length such as 2.5, or a span such as 1-2.5 or 10-";
    *(struct gs_range *)field = single ? (struct gs_range){0, range.first} : range;
    return NULL;
}
