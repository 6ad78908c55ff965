/* Figures and names as people read them. Nothing here follows the program's locale. */
#ifndef GS_PHRASES_H
#define GS_PHRASES_H

#include "core/buffer.h"
#include "core/text.h"

static inline const char *gs_plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}

/* Safe for a terminal. Nothing for a null text. */
void gs_print_text(struct gs_buffer *out, const struct gs_text *text);
/* These keep three significant digits: "1.27 ms", "4.19 MB", "12.5 k". */
void gs_print_time(struct gs_buffer *out, uint64_t ns);
void gs_print_bytes(struct gs_buffer *out, uint64_t bytes);
void gs_print_amount(struct gs_buffer *out, uint64_t amount);
/* "49.8%" for 0.498. The share is not negative. */
void gs_print_share(struct gs_buffer *out, double share);

/* A counter's value in its unit, which may be null: "1.41 GHz", "72.0%", "3.20 MB/s". Nanoseconds a second
 * are a share of the time. */
void gs_print_quantity(struct gs_buffer *out, double value, const struct gs_text *unit, bool per_second);

/* Breaks the printable lines from offset `from` on at spaces, so that they fit; 0 columns is no limit. What
 * follows a break is indented as its line was, and under the text of a line that starts with "- ". */
void gs_wrap(struct gs_buffer *text, size_t from, size_t columns);

#endif
