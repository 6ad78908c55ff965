/* Lays out a page as lines of printable text, with gs_print_style's codes as its only controls. */
#ifndef GS_TOP_VIEW_H
#define GS_TOP_VIEW_H

#include "cli/top/snapshot.h"

enum gs_top_page {
    GS_PAGE_OVERVIEW,
    GS_PAGE_COUNTERS,
    GS_PAGE_OUTPUT,
    GS_PAGE_HELP
};

struct gs_view {
    const char *title;
    enum gs_top_page page;
    enum gs_top_order order;
    bool order_is_chosen; /* otherwise it suits the trace */
    bool paused;
    size_t scroll; /* lines from the page's start or, in the output, its end; printing keeps it in range */

    bool has_program;
    unsigned quits;        /* how often the program was asked to end */
    int output_fd;         /* the program's output so far, or -1 */
    uint64_t output_bytes; /* as of the snapshot */
};

/* A whole screen: exactly `rows` lines, the last of which lists the keys. Lines may be too long. */
void gs_view_print_screen(struct gs_buffer *out, struct gs_view *view, const struct gs_snapshot *snapshot,
                          struct gs_terminal terminal, size_t rows);
/* For a log: the overview, and a blank line. */
void gs_view_print_plain(struct gs_buffer *out, struct gs_view *view, const struct gs_snapshot *snapshot,
                         struct gs_terminal terminal);

#endif
