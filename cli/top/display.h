/* Shows a follower's trace twice a second, on a screen that takes keys or as plain snapshots. */
#ifndef GS_TOP_DISPLAY_H
#define GS_TOP_DISPLAY_H

#include "cli/top/keeper.h"
#include "cli/top/view.h"

enum gs_display_event {
    GS_DISPLAY_GOES_ON,
    GS_DISPLAY_QUIT,
    GS_DISPLAY_DETACH,
    GS_DISPLAY_OVER /* there is nothing more to show, or nowhere to show it */
};

struct gs_display {
    struct gs_follower follower; /* open it before the first step */
    struct gs_view view;
    int fd;
    bool has_screen;
    struct gs_keeper keeper; /* with a screen */
    int write_error;         /* of a plain snapshot */

    struct gs_snapshot snapshot;
    uint64_t due_ns;
    bool was_live, has_keys;
};

/* The display starts zeroed but for its view. It gets a screen if `may_draw` and the descriptor allow. */
void gs_display_open(struct gs_display *display, int fd, bool may_draw);
enum gs_display_event gs_display_step(struct gs_display *display);
/* How long to sleep before the next step. */
uint64_t gs_display_wait_ns(const struct gs_display *display);
/* Reads to the end and, without a screen, prints a last snapshot if there is anything in it. */
void gs_display_conclude(struct gs_display *display);
/* Restores the terminal and shows the program's output so far. May be repeated. */
void gs_display_close(struct gs_display *display);

#endif
