/* A comparison as text, Markdown and JSON, and the words that they share. */
#ifndef GS_DIFF_WRITERS_H
#define GS_DIFF_WRITERS_H

#include "cli/diff/comparison.h"

void gs_diff_write_text(struct gs_buffer *out, const struct gs_comparison *comparison,
                        struct gs_terminal terminal);
void gs_diff_write_markdown(struct gs_buffer *out, const struct gs_comparison *comparison);
void gs_diff_write_json(struct gs_buffer *out, const struct gs_comparison *comparison);

extern const char *const gs_side_names[GS_SIDES];
const char *gs_verdict_name(enum gs_verdict verdict);
/* "+20.0%" for log(1.2). */
void gs_print_change(struct gs_buffer *out, double log_ratio);

/* The time that is shown for a side; negative if there is none. */
double gs_pair_shown_ns(const struct gs_pair *pair, size_t side);
bool gs_pair_code_changed(const struct gs_pair *pair);
/* The name before, where that was another; else NULL. */
const struct gs_text *gs_pair_former_name(const struct gs_pair *pair);

/* Rounds, and stays in range. */
static inline uint64_t gs_whole(double value)
{
    return (uint64_t)(GS_MIN(value, 1e19) + 0.5);
}

#endif
