#include "cli/top/screen.h"

#include <curses.h>
#include <errno.h>
#include <fcntl.h>
#include <locale.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <term.h>
#include <unistd.h>
#include <wchar.h>

#include "core/io.h"

/* term.h makes macros of all capability names. */
#undef columns
#undef lines

#define ESCAPE_DELAY_MS 50
#define CONTROL_L 12
#define FIRST_COLOUR_CODE 30

static SCREEN *screen;
static bool is_up, has_colour;
static struct winsize known_size;
static struct gs_keeper_board *board;
static struct sigaction before_stop;
static volatile sig_atomic_t stop_asked, continued;

static bool has_string(const char *capability)
{
    const char *string = tigetstr(capability);
    return string && string != (char *)-1;
}

int gs_screen_find(int fd)
{
    int status;
    if (!isatty(fd))
        return -1;
    const char *kind = getenv("TERM");
    bool known = setupterm(NULL, fd, &status) == OK, capable = known && has_string("cup");
    if (known)
        del_curterm(cur_term);
    if (!capable) {
        gs_say("TERM=%s names no terminal that can show a screen, so these are plain snapshots",
               kind ? kind : "");
        return -1;
    }
    /* The stream itself may be open for writing only. */
    return tcgetpgrp(fd) >= 0 ? open("/dev/tty", O_RDWR | O_CLOEXEC) : fcntl(fd, F_DUPFD_CLOEXEC, 0);
}

static void note_signal(int signal_number)
{
    if (signal_number == SIGTSTP)
        stop_asked = 1;
    else
        continued = 1;
}

static int add_to_leave(int c)
{
    size_t length = strlen(board->leave);
    if (length + 1 < sizeof board->leave)
        board->leave[length] = (char)c;
    return c;
}

static void prepare_rescue(int fd)
{
    static const char *const capabilities[] = {"sgr0", "cnorm", "rmkx", "rmcup"};
    for (size_t i = 0; i < GS_COUNT(capabilities); i++) {
        if (has_string(capabilities[i]))
            tputs(tigetstr(capabilities[i]), 1, add_to_leave);
    }
    tcgetattr(fd, &board->screen_modes);
}

/* Curses leaves Ctrl-Z to a handler that is there before it. Its own would bring the screen back in the
 * background. */
static bool start_curses(int fd)
{
    struct sigaction note = {.sa_handler = note_signal, .sa_flags = SA_RESTART};
    sigaction(SIGTSTP, NULL, &before_stop);
    if (before_stop.sa_handler != SIG_IGN)
        sigaction(SIGTSTP, &note, NULL);
    sigaction(SIGCONT, &note, NULL);
    setlocale(LC_CTYPE, "");
    FILE *file = fdopen(fd, "r+");
    screen = file ? newterm(NULL, file, file) : NULL;
    if (!screen)
        return false;
    cbreak();
    noecho();
    nodelay(stdscr, TRUE);
    keypad(stdscr, TRUE);
    set_escdelay(ESCAPE_DELAY_MS);
    curs_set(0);
    has_colour =
        gs_terminal_of(fd).colour && has_colors() && start_color() == OK && use_default_colors() == OK;
    for (short colour = COLOR_RED; has_colour && colour <= COLOR_YELLOW; colour++)
        init_pair(colour, colour, -1);
    prepare_rescue(fd);
    return true;
}

static bool bring_up(const struct gs_keeper *keeper)
{
    board = keeper->board;
    if (!screen) {
        tcgetattr(keeper->terminal, &board->shell_modes);
        if (!start_curses(keeper->terminal))
            return false;
    }
    board->screen_is_up = is_up = true;
    refresh();
    return true;
}

static void take_down(void)
{
    if (!is_up)
        return;
    endwin();
    board->screen_is_up = is_up = false;
}

static void stop_until_continued(void)
{
    struct sigaction ours;
    stop_asked = continued = 0;
    take_down();
    sigaction(SIGTSTP, &before_stop, &ours);
    /* If the shell took the terminal first, restoring it has stopped us already. */
    if (!continued)
        raise(SIGTSTP);
    sigaction(SIGTSTP, &ours, NULL);
}

static int read_key(void)
{
    static const int keys[][2] = {
        {ERR, GS_KEY_NONE},          {KEY_UP, GS_KEY_UP},           {KEY_DOWN, GS_KEY_DOWN},
        {KEY_PPAGE, GS_KEY_PAGE_UP}, {KEY_NPAGE, GS_KEY_PAGE_DOWN}, {KEY_HOME, GS_KEY_HOME},
        {KEY_END, GS_KEY_END}};
    int key = getch();
    if (key == CONTROL_L)
        clearok(curscr, TRUE);
    for (size_t i = 0; i < GS_COUNT(keys); i++) {
        if (key == keys[i][0])
            return keys[i][1];
    }
    return key;
}

int gs_screen_next_key(const struct gs_keeper *keeper)
{
    if (stop_asked)
        stop_until_continued();
    struct winsize size;
    if (ioctl(keeper->terminal, TIOCGWINSZ, &size) != 0)
        return GS_KEY_HANG_UP;
    pid_t foreground = tcgetpgrp(keeper->terminal);
    if (foreground > 0 && foreground != getpgrp())
        return GS_KEY_NONE;
    /* After SIGSTOP, the shell has used the terminal without our knowing. */
    if (continued)
        take_down();
    continued = 0;
    bool is_new = !is_up;
    if (is_new && !bring_up(keeper))
        return GS_KEY_HANG_UP;
    if (!is_new && size.ws_row == known_size.ws_row && size.ws_col == known_size.ws_col)
        return read_key();
    known_size = size;
    if (size.ws_row && size.ws_col)
        resize_term(size.ws_row, size.ws_col);
    clearok(curscr, TRUE);
    gs_keeper_pass_size(keeper);
    return GS_KEY_REDRAW;
}

struct gs_terminal gs_screen_size(size_t *rows)
{
    *rows = is_up && !continued ? (size_t)LINES : 0;
    return (struct gs_terminal){(size_t)COLS, true};
}

static attr_t attribute_of(unsigned long code)
{
    if (code >= FIRST_COLOUR_CODE)
        return has_colour ? (attr_t)COLOR_PAIR(code - FIRST_COLOUR_CODE) : A_NORMAL;
    return code == 1 ? A_BOLD : code == 2 ? A_DIM : A_NORMAL;
}

/* What the locale cannot show becomes a question mark. */
static void draw_line(const char *at, const char *end, attr_t base)
{
    attr_set(base, 0, NULL);
    for (int used = 0; at < end;) {
        if (*at == '\033') {
            char *final;
            attrset((int)(base | attribute_of(strtoul(at + 2, &final, 10))));
            at = final + 1;
            continue;
        }
        uint32_t code;
        at += gs_utf8_decode(at, (size_t)(end - at), &code);
        wchar_t character = wcwidth((wchar_t)code) < 0 ? L'?' : (wchar_t)code;
        used += wcwidth(character);
        if (used > COLS)
            return;
        addnwstr(&character, 1);
    }
}

void gs_screen_draw(const struct gs_buffer *lines)
{
    erase();
    const char *at = lines->bytes, *end = at + lines->length, *line_end;
    for (int row = 0; !lines->failed && at < end && (line_end = memchr(at, '\n', (size_t)(end - at)));
         row++) {
        bool is_last = row == LINES - 1;
        move(row, 0);
        if (is_last)
            hline(' ' | A_REVERSE, COLS);
        draw_line(at, line_end, is_last ? A_REVERSE : A_NORMAL);
        attr_set(A_NORMAL, 0, NULL);
        at = line_end + 1;
    }
    refresh();
}

void gs_screen_close(const struct gs_keeper *keeper)
{
    /* Keys that were meant for us must not reach the shell. */
    if (is_up)
        tcflush(keeper->terminal, TCIFLUSH);
    take_down();
    if (screen)
        sigaction(SIGTSTP, &before_stop, NULL);
    if (stop_asked)
        raise(SIGTSTP);
    stop_asked = 0;
}
