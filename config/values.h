/* The types that settings have, and their parsers. */
#ifndef GS_VALUES_H
#define GS_VALUES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define GS_PATTERN_LIMIT 64
#define GS_PATTERN_BYTES 256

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
#define GS_SETTING_COUNT uint64_t
#define GS_SETTING_FLAG bool
#define GS_SETTING_GRANULARITY enum gs_granularity
#define GS_SETTING_PATTERNS const char * /* a list of shell patterns; empty for none */
#define GS_SETTING_KINDS uint32_t        /* a bit for each enum gs_kind */
#define GS_SETTING_RANGE struct gs_range
#define GS_SETTING_SECONDS struct gs_range /* in nanoseconds */

/* Stores the value and returns NULL, or returns what it expected. A text is borrowed. */
typedef const char *gs_parser(const char *text, void *field);
gs_parser gs_parse_TEXT, gs_parse_COUNT, gs_parse_FLAG, gs_parse_GRANULARITY, gs_parse_PATTERNS,
    gs_parse_KINDS, gs_parse_RANGE, gs_parse_SECONDS;

/* Takes the next item of a list with commas between them; a backslash keeps a comma inside. False at the end.
 */
bool gs_list_next(const char **list, const char **item, size_t *length);

#endif
