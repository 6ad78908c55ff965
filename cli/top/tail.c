#include "cli/top/tail.h"

#include <unistd.h>

#define TAIL_BYTES 65536
#define TAB_COLUMNS 8

/* `at` is after the "ESC [" of a control sequence, which ends with a byte from @ to ~. */
static const char *skip_sequence(const char *at, const char *end)
{
    while (at < end && *at >= ' ' && *at < '@')
        at++;
    return at < end && *at >= '@' && *at <= '~' ? at + 1 : at;
}

static void print_line(struct gs_buffer *out, const char *at, const char *end)
{
    struct gs_buffer line = {0};
    for (bool returned = false; at < end;) {
        if (end - at > 1 && at[0] == '\033' && at[1] == '[') {
            at = skip_sequence(at + 2, end);
            continue;
        }
        if (returned && *at != '\r')
            line.length = 0;
        returned = *at == '\r';
        if (*at == '\t')
            gs_buffer_printf(&line, "%*s", (int)(TAB_COLUMNS - line.length % TAB_COLUMNS), "");
        else if (!returned)
            gs_buffer_append(&line, at, 1);
        at++;
    }
    gs_buffer_printable(out, line.bytes, line.length, SIZE_MAX);
    gs_buffer_puts(out, "\n");
    gs_buffer_free(&line);
}

void gs_tail_print(struct gs_buffer *out, int fd, uint64_t length)
{
    static char bytes[TAIL_BYTES];
    size_t wanted = (size_t)GS_MIN(length, sizeof bytes);
    ssize_t got = pread(fd, bytes, wanted, (off_t)(length - wanted));
    for (const char *line = bytes, *end = bytes + GS_MAX(got, 0); line < end;) {
        const char *newline = memchr(line, '\n', (size_t)(end - line));
        print_line(out, line, newline ? newline : end);
        line = newline ? newline + 1 : end;
    }
}
