/* Shell patterns that choose commands by name or label, while capturing and while reporting. */
#ifndef GS_PATTERNS_H
#define GS_PATTERNS_H

#include "config/values.h"
#include "core/text.h"

struct gs_patterns {
    char text[GS_PATTERN_LIMIT * GS_PATTERN_BYTES]; /* each pattern is followed by a NUL */
    unsigned count;
};

/* `list` has passed gs_parse_PATTERNS. */
void gs_patterns_split(struct gs_patterns *patterns, const char *list);
/* A bit for each pattern that matches a name or, where NULs divide the bytes, one of the labels. */
uint64_t gs_patterns_match(const struct gs_patterns *patterns, const char *bytes, size_t length);

static inline bool gs_range_holds(struct gs_range range, uint64_t value)
{
    return value >= range.first && value <= range.last;
}

static inline bool gs_range_is_bounded(struct gs_range range)
{
    return range.first || range.last != UINT64_MAX;
}

#endif
