/* A process that keeps the program's output while the screen is up, and shows it afterwards.
 *
 * The program writes to a pseudo-terminal, so it buffers and formats as it would have. The keeper copies that
 * to a nameless file, and so never makes the program wait for a redraw. It lives apart so that, if top is
 * killed or crashes, the terminal is still restored, the output is still shown and the program can go on
 * writing. */
#ifndef GS_TOP_KEEPER_H
#define GS_TOP_KEEPER_H

#include <stdatomic.h>
#include <stdbool.h>
#include <termios.h>

/* In memory that both processes share. */
struct gs_keeper_board {
    atomic_bool screen_is_up;
    atomic_int spool_error; /* the program waits until the output is shown */
    struct termios shell_modes, screen_modes;
    char leave[256]; /* what takes the screen down */
};

struct gs_keeper {
    struct gs_keeper_board *board;
    int terminal, socket;
    int program_end, spool; /* -1 without a program */
};

/* Returns false after saying why. */
bool gs_keeper_start(struct gs_keeper *keeper, int terminal, bool has_program);
/* For the program's process: takes the terminal away from it, and leaves its other streams alone. */
void gs_keeper_divert(void *keeper);
void gs_keeper_pass_size(const struct gs_keeper *keeper);
/* Returns when all output so far is on the terminal. Later output follows as it comes. */
void gs_keeper_show(const struct gs_keeper *keeper);

#endif
