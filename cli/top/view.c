#include "cli/top/view.h"

#include <inttypes.h>

#include "cli/top/tables.h"
#include "cli/top/tail.h"

#define PLAIN_KERNELS 20
#define PLAIN_OTHERS 64
/* A table's titles, and the blank line above them. */
#define TABLE_OVERHEAD 2
#define FEWEST_KERNELS 3
#define TITLE_COLUMNS 32

struct page {
    struct gs_buffer *out;
    struct gs_view *view;
    const struct gs_snapshot *snapshot;
    struct gs_terminal terminal;
};

static size_t count_lines(const struct gs_buffer *text)
{
    size_t lines = 0;
    GS_EACH (c, text, const char)
        lines += *c == '\n';
    return lines;
}

/* Where this line starts, or the text's end. */
static size_t line_offset(const struct gs_buffer *text, size_t line)
{
    size_t at = 0;
    for (; line && at < text->length; at++)
        line -= text->bytes[at] == '\n';
    return at;
}

static void append_lines(struct gs_buffer *out, const struct gs_buffer *text, size_t first, size_t count)
{
    size_t from = line_offset(text, first);
    if (from < text->length)
        gs_buffer_append(out, text->bytes + from, line_offset(text, first + count) - from);
}

static size_t scroll_within(struct gs_view *view, size_t count, size_t lines)
{
    return view->scroll = GS_MIN(view->scroll, count - GS_MIN(count, GS_MAX(lines, 1)));
}

static void print_state(const struct page *page)
{
    const struct gs_snapshot *snapshot = page->snapshot;
    if (page->view->paused) {
        gs_print_style(page->out, page->terminal, GS_YELLOW);
        gs_buffer_puts(page->out, "PAUSED");
        gs_print_style(page->out, page->terminal, GS_PLAIN);
    } else if (snapshot->is_catching_up) {
        gs_buffer_printf(page->out, "reading %u%%", (unsigned)(snapshot->read_share * 100));
    } else {
        gs_buffer_puts(page->out, snapshot->state >= GS_TRACE_PAUSING ? "finished" : "live");
    }
}

static void print_title(const struct page *page)
{
    const struct gs_snapshot *snapshot = page->snapshot;
    struct gs_buffer *out = page->out;
    size_t columns = page->terminal.columns;
    gs_print_style(out, page->terminal, GS_BOLD);
    gs_buffer_printable(out, page->view->title, strlen(page->view->title),
                        columns ? GS_MIN(GS_MAX(columns / 2, 4), TITLE_COLUMNS) : SIZE_MAX);
    gs_print_style(out, page->terminal, GS_PLAIN);
    gs_buffer_puts(out, ": ");
    print_state(page);
    gs_buffer_printf(out, ", %" PRIu64 " command%s in ", snapshot->commands, gs_plural(snapshot->commands));
    gs_print_time(out, snapshot->span_ns);
    gs_buffer_puts(out, ", ");
    gs_print_time(out, snapshot->total_ns);
    gs_buffer_puts(out, " of device time");
    if (snapshot->processes > 1)
        gs_buffer_printf(out, ", %" PRIu64 " processes", snapshot->processes);
    gs_buffer_puts(out, "\n");
}

static void print_rate(struct gs_buffer *out, double rate, const char *noun)
{
    gs_print_quantity(out, rate, NULL, false);
    gs_buffer_printf(out, " %s/s, ", noun);
}

static void print_rates(const struct page *page)
{
    const struct gs_snapshot *snapshot = page->snapshot;
    struct gs_buffer *out = page->out;
    print_rate(out, snapshot->dispatch_rate, "dispatches");
    print_rate(out, snapshot->command_rate, "commands");
    if (snapshot->frame_rate >= 0)
        print_rate(out, snapshot->frame_rate, "frames");
    gs_print_style(out, page->terminal, snapshot->unmeasured || snapshot->lost ? GS_RED : GS_PLAIN);
    gs_buffer_printf(out, "%" PRIu64 " unmeasured, %" PRIu64 " lost", snapshot->unmeasured, snapshot->lost);
    gs_print_style(out, page->terminal, GS_PLAIN);
    gs_buffer_puts(out, "\n");
}

/* Lines for each part of the overview, titles aside. A part with none is left out. */
struct shares {
    size_t notes, queues, kernels, counters;
    bool is_spaced;
};

/* Takes up to `wanted` lines and their overhead from what is left. */
static size_t take_lines(size_t *left, size_t wanted, size_t overhead)
{
    size_t lines = *left > overhead ? GS_MIN(wanted, *left - overhead) : 0;
    *left -= lines ? lines + overhead : 0;
    return lines;
}

/* The kernels get a few lines, the others a fair part each, the kernels what they need, the others the rest.
 */
static struct shares share_out(const struct gs_snapshot *snapshot, size_t lines)
{
    size_t queues = GS_ITEM_COUNT(&snapshot->queues, struct gs_queue_figures);
    size_t kernels = GS_ITEM_COUNT(&snapshot->kernels, struct gs_kernel_figures);
    size_t counters = GS_ITEM_COUNT(&snapshot->counters, struct gs_counter_figures);
    size_t notes = count_lines(&snapshot->notes), left = lines;
    struct shares shares = {.is_spaced = lines >= 4 * (size_t)FEWEST_KERNELS};
    size_t overhead = TABLE_OVERHEAD - !shares.is_spaced;
    shares.kernels = take_lines(&left, GS_MIN(kernels, FEWEST_KERNELS), overhead);
    shares.queues = take_lines(&left, GS_MIN(queues, GS_MAX(lines / 6, 1)), overhead);
    shares.notes = take_lines(&left, GS_MIN(notes, lines / 8), 0);
    shares.counters = take_lines(&left, GS_MIN(counters, lines / 4), overhead);
    shares.kernels += shares.kernels ? take_lines(&left, kernels - shares.kernels, 0) : 0;
    shares.queues += shares.queues ? take_lines(&left, queues - shares.queues, 0) : 0;
    shares.notes += take_lines(&left, notes - shares.notes, 0);
    shares.counters += shares.counters ? take_lines(&left, counters - shares.counters, 0) : 0;
    return shares;
}

static void print_overview(const struct page *page, struct shares shares)
{
    const struct gs_snapshot *snapshot = page->snapshot;
    size_t kernels = GS_ITEM_COUNT(&snapshot->kernels, struct gs_kernel_figures);
    const char *space = shares.is_spaced ? "\n" : "";
    append_lines(page->out, &snapshot->notes, 0, shares.notes);
    if (shares.queues) {
        gs_buffer_puts(page->out, space);
        gs_top_print_queues(page->out, snapshot, (struct gs_table_room){page->terminal, 0, shares.queues});
    }
    gs_buffer_puts(page->out, space);
    struct gs_table_room room = {page->terminal, scroll_within(page->view, kernels, shares.kernels),
                                 shares.kernels};
    if (shares.kernels)
        gs_top_print_kernels(page->out, snapshot, room, page->view->order);
    else if (!kernels)
        gs_buffer_puts(page->out, snapshot->state >= GS_TRACE_PAUSING
                                      ? "No commands were recorded.\n"
                                      : "Waiting for the first command to finish.\n");
    if (shares.counters) {
        gs_buffer_puts(page->out, space);
        gs_top_print_counters(page->out, snapshot,
                              (struct gs_table_room){page->terminal, 0, shares.counters});
    }
}

static void print_counters(const struct page *page, size_t lines)
{
    size_t count = GS_ITEM_COUNT(&page->snapshot->counters, struct gs_counter_figures);
    lines = take_lines(&lines, count, 1);
    if (count)
        gs_top_print_counters(
            page->out, page->snapshot,
            (struct gs_table_room){page->terminal, scroll_within(page->view, count, lines), lines});
    else
        gs_buffer_puts(page->out, "No counters so far. The settings sample and counters turn them on.\n");
}

static void print_output(const struct page *page, size_t lines)
{
    struct gs_buffer text = {0};
    gs_tail_print(&text, page->view->output_fd, page->view->output_bytes);
    size_t count = count_lines(&text);
    if (count)
        append_lines(page->out, &text, count - GS_MIN(count, lines + scroll_within(page->view, count, lines)),
                     lines);
    else
        gs_buffer_puts(page->out, "The program has written nothing to the terminal.\n");
    gs_buffer_free(&text);
}

static void print_help(const struct page *page, size_t lines)
{
    struct gs_buffer text = {0};
    gs_buffer_puts(&text, "s, S    next or previous order: recent, total, rate, count, mean, max, name\n"
                          "p       pause the display; the program and the recording go on\n"
                          "c       all counters\n"
                          "arrows  scroll, as do Page Up, Page Down, Home and End\n"
                          "Esc     back to the overview\n");
    gs_buffer_puts(&text,
                   page->view->has_program
                       ? "o       the program's latest output; all of it is shown when this view closes\n"
                         "d       close this view and leave the program running, as under gpustamp run\n"
                         "q       end the program with SIGTERM and print the summary; again for SIGKILL\n"
                       : "q       quit; the program that writes the trace is left alone\n");
    gs_buffer_puts(&text, "\nRates, busy and recent cover the last 2 s that a queue has reported.\n"
                          "busy     the time in which the queue ran any command; overall is since its first\n"
                          "quiet    the time since it last finished one; a command shows only when it ends\n"
                          "recent   the kernel's part of recent device time; share is its part of all\n"
                          "time/s   its device time in each second\n");
    gs_wrap(&text, 0, page->terminal.columns);
    append_lines(page->out, &text, scroll_within(page->view, count_lines(&text), lines), lines);
    gs_buffer_free(&text);
}

/* The most needed come first, since a narrow terminal cuts the line. */
static void print_keys(const struct page *page)
{
    const struct gs_view *view = page->view;
    struct gs_buffer *out = page->out;
    gs_buffer_puts(out, !view->has_program ? "q quit" : view->quits ? "q kill program" : "q end program");
    gs_buffer_printf(out, "  ? help  %s", view->has_program ? "d detach  " : "");
    if (view->page == GS_PAGE_OVERVIEW)
        gs_buffer_printf(out, "s sort:%s", gs_top_order_names[view->order]);
    else
        gs_buffer_puts(out, "Esc back");
    gs_buffer_printf(out, "  p %s  c counters%s\n", view->paused ? "go on" : "pause",
                     view->has_program ? "  o output" : "");
}

void gs_view_print_screen(struct gs_buffer *out, struct gs_view *view, const struct gs_snapshot *snapshot,
                          struct gs_terminal terminal, size_t rows)
{
    struct page page = {out, view, snapshot, terminal};
    size_t lines = rows - GS_MIN(rows, 3);
    print_title(&page);
    print_rates(&page);
    if (view->page == GS_PAGE_OVERVIEW)
        print_overview(&page, share_out(snapshot, lines));
    else if (view->page == GS_PAGE_COUNTERS)
        print_counters(&page, lines);
    else if (view->page == GS_PAGE_OUTPUT)
        print_output(&page, lines);
    else
        print_help(&page, lines);
    out->length = line_offset(out, rows - 1);
    for (size_t line = count_lines(out); line < rows - 1; line++)
        gs_buffer_puts(out, "\n");
    print_keys(&page);
}

void gs_view_print_plain(struct gs_buffer *out, struct gs_view *view, const struct gs_snapshot *snapshot,
                         struct gs_terminal terminal)
{
    struct page page = {out, view, snapshot, terminal};
    print_title(&page);
    print_rates(&page);
    print_overview(&page, (struct shares){PLAIN_OTHERS, snapshot->queues.length ? PLAIN_OTHERS : 0,
                                          snapshot->kernels.length ? PLAIN_KERNELS : 0,
                                          snapshot->counters.length ? PLAIN_OTHERS : 0, true});
    gs_buffer_puts(out, "\n");
}
