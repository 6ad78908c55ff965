#include "config/values.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "config/kinds.h"
#include "config/spelling.h"

#define BLANKS " \t"
#define KIND_LIST "dispatch, draw, trace_rays, copy, fill, map, other, render_pass and batch"
#define KIND_NAME(KIND, kind) #kind,

/* In pairs of off and on. */
static const char *const flag_words[] = {"0", "1", "false",   "true",   "no",       "yes",     "off", "on",
                                         "n", "y", "disable", "enable", "disabled", "enabled", NULL};
static const char *const granularity_words[] = {"command", "pass", "submit", NULL};
static const char *const kind_words[] = {GS_KINDS(KIND_NAME) "all", NULL};

/* Returns -1 if it is none of them. */
static int find_word(const char *const *words, const char *text, size_t length)
{
    for (int i = 0; words[i]; i++) {
        if (gs_spelled_like(text, length, words[i]))
            return i;
    }
    return -1;
}

const char *gs_parse_TEXT(const char *text, void *field)
{
    *(const char **)field = text;
    return NULL;
}

static bool read_whole(const char *text, uint64_t *value)
{
    char *end;
    errno = 0;
    *value = strtoull(text, &end, 10);
    return isdigit((unsigned char)*text) && !*end && !errno;
}

const char *gs_parse_COUNT(const char *text, void *field)
{
    uint64_t value;
    if (!read_whole(text, &value) || !value)
        return "a whole number above 0";
    *(uint64_t *)field = value;
    return NULL;
}

const char *gs_parse_ORDINAL(const char *text, void *field)
{
    uint64_t value = GS_UNSET;
    if (*text && (!read_whole(text, &value) || value >= UINT32_MAX))
        return "a whole number from 0 to 4294967294";
    *(uint64_t *)field = value;
    return NULL;
}

const char *gs_parse_FLAG(const char *text, void *field)
{
    int word = find_word(flag_words, text, strlen(text));
    if (word < 0)
        return "1 or 0";
    *(bool *)field = word % 2;
    return NULL;
}

const char *gs_parse_GRANULARITY(const char *text, void *field)
{
    int word = find_word(granularity_words, text, strlen(text));
    if (word < 0)
        return "command, pass or submit";
    *(enum gs_granularity *)field = (enum gs_granularity)word;
    return NULL;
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

const char *gs_parse_KINDS(const char *text, void *field)
{
    static const char expected[] = "all, or some of " KIND_LIST;
    uint32_t kinds = 0;
    const char *item;
    for (size_t length; gs_list_next(&text, &item, &length);) {
        int kind = find_word(kind_words, item, length);
        if (kind < 0)
            return expected;
        kinds |= kind == GS_KIND_COUNT ? UINT32_MAX : 1u << kind;
    }
    if (kinds)
        *(uint32_t *)field = kinds == (1u << GS_KIND_COUNT) - 1 ? UINT32_MAX : kinds;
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
    *single = text[strspn(text, BLANKS)] && !strchr(text, '-');
    if (!read_bound(&text, decimals, &range->first))
        return false;
    if (*text != '-')
        return !*text;
    text++;
    return read_bound(&text, decimals, &range->last) && !*text && range->first <= range->last;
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

const char *gs_parse_RATE(const char *text, void *field)
{
    static const char expected[] = "a whole number of hertz up to 10000, such as 100 or 100Hz, or off";
    bool on = true;
    uint64_t rate_hz = UINT64_MAX;
    if (!gs_parse_FLAG(text, &on) && !on)
        rate_hz = 0;
    else if (!read_bound(&text, 0, &rate_hz) || (*text && strcasecmp(text, "Hz") != 0))
        return expected;
    if (rate_hz > GS_RATE_LIMIT_HZ)
        return expected;
    *(uint64_t *)field = rate_hz;
    return NULL;
}

const char *gs_value_suggest(const struct gs_value_type *type, const char *text)
{
    struct gs_nearest nearest = {0};
    while (type->words && !nearest.name && gs_list_next(&text, &nearest.given, &nearest.length)) {
        if (find_word(type->words, nearest.given, nearest.length) >= 0)
            continue;
        for (const char *const *word = type->words; *word; word++)
            gs_nearest_consider(&nearest, *word);
    }
    if (!nearest.name || type != &gs_value_FLAG)
        return nearest.name;
    /* A far guess at a flag is as likely to be the opposite of what was meant. */
    return gs_nearest_is_close(&nearest) && strlen(nearest.name) >= 3 ? nearest.name : NULL;
}

const struct gs_value_type gs_value_TEXT = {"TEXT", "Any text.", gs_parse_TEXT, .is_text = true};
const struct gs_value_type gs_value_PATH = {
    "PATH", "A file's name. A relative one starts from the folder that the run began in.", gs_parse_TEXT,
    .is_text = true, .is_path = true};
const struct gs_value_type gs_value_TEMPLATE = {
    "TEMPLATE",
    "A PATH in which %p is the pid, %e the program, %h the host, %r the MPI rank and %% a percent sign.",
    gs_parse_TEXT, .is_text = true, .is_path = true};
const struct gs_value_type gs_value_COUNT = {"COUNT", "A whole number above 0.", .parse = gs_parse_COUNT};
const struct gs_value_type gs_value_ORDINAL = {"ORDINAL", "A whole number, counting from 0.",
                                               .parse = gs_parse_ORDINAL};
const struct gs_value_type gs_value_FLAG = {
    "FLAG", "1, true, yes, y, on, enable or enabled; 0, false, no, n, off, disable or disabled.",
    gs_parse_FLAG, .words = flag_words};
const struct gs_value_type gs_value_GRANULARITY = {"GRANULARITY", "One of command, pass and submit.",
                                                   gs_parse_GRANULARITY, .words = granularity_words};
const struct gs_value_type gs_value_PATTERNS = {"PATTERNS",
                                                "Up to 64 shell patterns of up to 255 bytes, with commas "
                                                "between them. A backslash keeps a comma inside one.",
                                                gs_parse_PATTERNS, .is_text = true, .is_list = true};
const struct gs_value_type gs_value_KINDS = {
    "KINDS", "Either all, or some of " KIND_LIST ", with commas between them.", gs_parse_KINDS, kind_words,
    .is_list = true};
const struct gs_value_type gs_value_RANGE = {
    "RANGE", "One number, or a range that includes both ends: 10-20, 10- or -20.", gs_parse_RANGE,
    .is_range = true};
const struct gs_value_type gs_value_SECONDS = {
    "SECONDS", "A length from the start, such as 2.5, or a span: 1-2.5 or 10-.", gs_parse_SECONDS,
    .is_range = true};
const struct gs_value_type gs_value_RATE = {
    "RATE", "A whole number of hertz up to 10000, such as 100 or 100Hz; 0 or off for none.",
    .parse = gs_parse_RATE};
