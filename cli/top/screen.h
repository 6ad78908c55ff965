/* The terminal, through curses. A process has one screen. It is up only while our job is in the foreground.
 */
#ifndef GS_TOP_SCREEN_H
#define GS_TOP_SCREEN_H

#include "cli/top/keeper.h"
#include "core/table.h"

/* Beside the characters. */
enum {
    GS_KEY_NONE = -1,
    GS_KEY_ESCAPE = 27,
    GS_KEY_UP = 0x10000,
    GS_KEY_DOWN,
    GS_KEY_PAGE_UP,
    GS_KEY_PAGE_DOWN,
    GS_KEY_HOME,
    GS_KEY_END,
    GS_KEY_REDRAW, /* the screen is new, or has a new size */
    GS_KEY_HANG_UP /* there is no screen any more */
};

/* A descriptor of our own for the terminal behind this one, or -1 if that cannot show a screen. Changes
 * nothing that a program would inherit. */
int gs_screen_find(int fd);

/* Brings the screen up or down as job control demands, and never waits. */
int gs_screen_next_key(const struct gs_keeper *keeper);
/* No rows while the screen is down. */
struct gs_terminal gs_screen_size(size_t *rows);
/* Takes the lines of gs_view_print_screen. */
void gs_screen_draw(const struct gs_buffer *lines);
void gs_screen_close(const struct gs_keeper *keeper);

#endif
