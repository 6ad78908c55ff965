#include "cli/progress.h"

#include <inttypes.h>
#include <unistd.h>

#include "core/clock.h"
#include "core/io.h"
#include "core/table.h"

#define SILENCE_NS (500 * GS_MS)
#define INTERVAL_NS (100 * GS_MS)

void gs_progress_init(struct gs_progress *progress)
{
    *progress = (struct gs_progress){.due_ns = isatty(STDERR_FILENO) ? gs_now_ns() + SILENCE_NS : 0};
}

void gs_progress_start(struct gs_progress *progress, const char *activity, uint64_t total_bytes)
{
    progress->activity = activity;
    progress->done_bytes = 0;
    progress->total_bytes = total_bytes;
}

/* Spaces cover the old line, which works on any terminal. The cursor rests at the start, so that a message
 * from elsewhere overwrites the line instead of trailing it. Frees the line. */
static void draw(struct gs_progress *progress, struct gs_buffer *line)
{
    size_t width = line->length;
    gs_buffer_printf(line, "%*s\r", (int)(progress->width - GS_MIN(width, progress->width)), "");
    gs_write_all(STDERR_FILENO, line->bytes, line->length);
    gs_buffer_free(line);
    progress->width = width;
}

static bool is_in_background(void)
{
    pid_t foreground = tcgetpgrp(STDERR_FILENO);
    return foreground > 0 && foreground != getpgrp();
}

void gs_progress_advance(struct gs_progress *progress, uint64_t bytes)
{
    progress->done_bytes += bytes;
    if (!progress->due_ns || gs_now_ns() < progress->due_ns)
        return;
    progress->due_ns = gs_now_ns() + INTERVAL_NS;
    if (is_in_background())
        return;
    struct gs_buffer line = {0};
    gs_buffer_printf(&line, "%s ", progress->activity);
    if (progress->total_bytes)
        gs_buffer_printf(&line, "%" PRIu64 "%%",
                         GS_MIN(progress->done_bytes * 100 / progress->total_bytes, 100));
    else
        gs_print_bytes(&line, progress->done_bytes);
    /* A line that wrapped could not be wiped. */
    size_t columns = gs_terminal_of(STDERR_FILENO).columns;
    if (columns)
        line.length = GS_MIN(line.length, columns - 1);
    draw(progress, &line);
}

void gs_progress_wipe(struct gs_progress *progress)
{
    if (progress->width)
        draw(progress, &(struct gs_buffer){0});
}
