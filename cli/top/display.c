#include "cli/top/display.h"

#include <unistd.h>

#include "cli/top/screen.h"
#include "core/io.h"

#define REFRESH_NS (500 * GS_MS)
/* Keys are polled, since the launcher sleeps in its wait for signals. */
#define POLL_NS (25 * GS_MS)
#define PAGE_LINES 10
#define FAR_LINES (SIZE_MAX / 2)

void gs_display_open(struct gs_display *display, int fd, bool may_draw)
{
    int terminal = may_draw ? gs_screen_find(fd) : -1;
    display->fd = fd;
    display->has_screen =
        terminal >= 0 && gs_keeper_start(&display->keeper, terminal, display->view.has_program);
    display->view.output_fd = display->has_screen ? display->keeper.spool : -1;
    display->due_ns = display->view.has_program && !display->has_screen ? gs_now_ns() + REFRESH_NS : 0;
}

static void take_snapshot(struct gs_display *display)
{
    struct gs_view *view = &display->view;
    struct stat output;
    gs_snapshot_take(&display->snapshot, &display->follower);
    if (view->output_fd >= 0 && fstat(view->output_fd, &output) == 0)
        view->output_bytes = (uint64_t)output.st_size;
    if (!view->order_is_chosen)
        view->order = display->snapshot.state >= GS_TRACE_PAUSING ? GS_BY_TOTAL : GS_BY_RECENT;
    gs_snapshot_sort(&display->snapshot, view->order);
}

static void print_plain(struct gs_display *display)
{
    struct gs_buffer text = {0};
    take_snapshot(display);
    gs_view_print_plain(&text, &display->view, &display->snapshot,
                        (struct gs_terminal){.columns = gs_terminal_of(display->fd).columns});
    display->write_error = gs_write_all(display->fd, text.bytes, text.length);
    gs_buffer_free(&text);
}

static void draw(struct gs_display *display)
{
    struct gs_buffer text = {0};
    size_t rows;
    struct gs_terminal terminal = gs_screen_size(&rows);
    if (!rows)
        return;
    gs_view_print_screen(&text, &display->view, &display->snapshot, terminal, rows);
    gs_screen_draw(&text);
    gs_buffer_free(&text);
}

static void turn_to(struct gs_view *view, enum gs_top_page page)
{
    view->page = view->page == page ? GS_PAGE_OVERVIEW : page;
    view->scroll = 0;
}

static void sort_by_next(struct gs_display *display, unsigned steps)
{
    struct gs_view *view = &display->view;
    view->order = (view->order + steps) % GS_TOP_ORDERS;
    view->order_is_chosen = true;
    turn_to(view, GS_PAGE_OVERVIEW);
    gs_snapshot_sort(&display->snapshot, view->order);
}

static void scroll_by_key(struct gs_view *view, int key)
{
    bool up = key == GS_KEY_UP || key == GS_KEY_PAGE_UP || key == GS_KEY_HOME;
    size_t lines = key <= GS_KEY_DOWN ? 1 : key <= GS_KEY_PAGE_DOWN ? PAGE_LINES : FAR_LINES;
    if (up == (view->page == GS_PAGE_OUTPUT))
        view->scroll = GS_MIN(view->scroll + lines, FAR_LINES);
    else
        view->scroll -= GS_MIN(view->scroll, lines);
}

static enum gs_display_event obey(struct gs_display *display, int key)
{
    struct gs_view *view = &display->view;
    if (key == GS_KEY_HANG_UP)
        return GS_DISPLAY_OVER;
    if (key == 'q')
        return GS_DISPLAY_QUIT;
    if (key == 'd' && view->has_program)
        return GS_DISPLAY_DETACH;
    if (key == 's' || key == 'S')
        sort_by_next(display, key == 's' ? 1 : GS_TOP_ORDERS - 1);
    else if (key == 'p' || key == ' ')
        view->paused = !view->paused;
    else if (key == 'c')
        turn_to(view, GS_PAGE_COUNTERS);
    else if (key == 'o' && view->has_program)
        turn_to(view, GS_PAGE_OUTPUT);
    else if (key == '?' || key == 'h')
        turn_to(view, GS_PAGE_HELP);
    else if (key == GS_KEY_ESCAPE)
        turn_to(view, GS_PAGE_OVERVIEW);
    else if (key >= GS_KEY_UP && key <= GS_KEY_END)
        scroll_by_key(view, key);
    return GS_DISPLAY_GOES_ON;
}

static enum gs_display_event step_screen(struct gs_display *display, bool is_due)
{
    int key = gs_screen_next_key(&display->keeper);
    enum gs_display_event event = obey(display, key);
    if (is_due && !display->view.paused)
        take_snapshot(display);
    if (event == GS_DISPLAY_GOES_ON && (is_due || key != GS_KEY_NONE))
        draw(display);
    display->has_keys = key != GS_KEY_NONE;
    return event;
}

/* A file that is already there gives one snapshot, however long it takes to read. */
static enum gs_display_event step_plain(struct gs_display *display, bool is_due)
{
    enum gs_trace_state state = display->follower.state;
    display->was_live |= is_due && state == GS_TRACE_LIVE;
    if (state == GS_TRACE_FINISHED)
        return GS_DISPLAY_OVER;
    if (is_due && display->was_live && state != GS_TRACE_PAUSING)
        print_plain(display);
    return display->write_error ? GS_DISPLAY_OVER : GS_DISPLAY_GOES_ON;
}

enum gs_display_event gs_display_step(struct gs_display *display)
{
    gs_follower_read(&display->follower);
    uint64_t now_ns = gs_now_ns();
    bool is_due = now_ns >= display->due_ns;
    /* A finished file need not wait for its snapshot. */
    if (is_due || (!display->has_screen && !display->was_live))
        gs_follower_check(&display->follower);
    if (is_due)
        display->due_ns = (now_ns - display->due_ns < REFRESH_NS ? display->due_ns : now_ns) + REFRESH_NS;
    if (display->follower.state == GS_TRACE_UNREADABLE)
        return GS_DISPLAY_OVER;
    return display->has_screen ? step_screen(display, is_due) : step_plain(display, is_due);
}

uint64_t gs_display_wait_ns(const struct gs_display *display)
{
    return display->follower.state == GS_TRACE_BEHIND || display->has_keys ? 0 : POLL_NS;
}

void gs_display_conclude(struct gs_display *display)
{
    struct gs_follower *follower = &display->follower;
    if (display->has_screen || display->write_error)
        return;
    gpustamp_trace_stop_following(follower->trace);
    do
        gs_follower_read(follower);
    while (follower->state == GS_TRACE_BEHIND);
    if (follower->live.processes.length)
        print_plain(display);
}

void gs_display_close(struct gs_display *display)
{
    if (display->has_screen) {
        gs_screen_close(&display->keeper);
        gs_keeper_show(&display->keeper);
    }
    gs_snapshot_free(&display->snapshot);
}
