/* The types that settings have, and their parsers. */
#ifndef GS_VALUES_H
#define GS_VALUES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define GS_PATTERN_LIMIT 64
#define GS_PATTERN_BYTES 256
#define GS_RATE_LIMIT_HZ 10000
#define GS_UNSET UINT64_MAX

enum gs_granularity {
    GS_BY_COMMAND,
    GS_BY_PASS,
    GS_BY_SUBMIT
};

/* Both ends are included. */
struct gs_range {
    uint64_t first, last;
};

#define GS_SETTING_TEXT const char *
#define GS_SETTING_PATH const char *     /* absolute, or empty */
#define GS_SETTING_TEMPLATE const char * /* the same, for gs_output_expand */
#define GS_SETTING_COUNT uint64_t
#define GS_SETTING_ORDINAL uint64_t /* GS_UNSET if there is none */
#define GS_SETTING_RATE uint64_t    /* in hertz; 0 for off */
#define GS_SETTING_FLAG bool
#define GS_SETTING_GRANULARITY enum gs_granularity
#define GS_SETTING_PATTERNS const char * /* a list of shell patterns; empty for none */
#define GS_SETTING_KINDS uint32_t        /* a bit for each enum gs_kind */
#define GS_SETTING_RANGE struct gs_range
#define GS_SETTING_SECONDS struct gs_range /* in nanoseconds */

/* Stores the value and returns NULL, or returns what it expected. A text is borrowed. */
typedef const char *gs_parser(const char *text, void *field);
gs_parser gs_parse_TEXT, gs_parse_COUNT, gs_parse_ORDINAL, gs_parse_FLAG, gs_parse_GRANULARITY,
    gs_parse_PATTERNS, gs_parse_KINDS, gs_parse_RANGE, gs_parse_SECONDS, gs_parse_RATE;

struct gs_value_type {
    const char *name; /* what help calls a value */
    const char *help;
    gs_parser *parse;
    const char *const
        *words; /* all that a value or an item may be, then NULL; NULL if there is no such list */
    bool is_text, is_list, is_range, is_path;
};

extern const struct gs_value_type gs_value_TEXT, gs_value_PATH, gs_value_TEMPLATE, gs_value_COUNT,
    gs_value_ORDINAL, gs_value_FLAG, gs_value_GRANULARITY, gs_value_PATTERNS, gs_value_KINDS, gs_value_RANGE,
    gs_value_SECONDS, gs_value_RATE;

/* The valid word nearest to the first that is not, or NULL. */
const char *gs_value_suggest(const struct gs_value_type *type, const char *text);

/* Takes the next item of a list with commas between them; a backslash keeps a comma inside. False at the end.
 */
bool gs_list_next(const char **list, const char **item, size_t *length);

#endif
