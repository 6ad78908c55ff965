#include "core/phrases.h"

void gs_print_text(struct gs_buffer *out, const struct gs_text *text)
{
    if (text)
        gs_buffer_printable(out, text->bytes, text->length, SIZE_MAX);
}

/* Each unit is a thousand times the one before. */
static void print_scaled(struct gs_buffer *out, uint64_t value, const char *const *units, size_t unit_count)
{
    unsigned dropped = 0;
    uint64_t divisor = 1, digits = value;
    for (; dropped < 3 * (unit_count - 1) && digits >= 1000; dropped++) {
        divisor *= 10;
        digits = value / divisor + (value % divisor >= divisor / 2);
    }
    gs_buffer_fixed(out, digits, (3 - dropped % 3) % 3);
    gs_buffer_puts(out, units[(dropped + 2) / 3]);
}

void gs_print_time(struct gs_buffer *out, uint64_t ns)
{
    static const char *const units[] = {" ns", " us", " ms", " s"};
    print_scaled(out, ns, units, GS_COUNT(units));
}

void gs_print_bytes(struct gs_buffer *out, uint64_t bytes)
{
    static const char *const units[] = {" B", " kB", " MB", " GB", " TB", " PB"};
    print_scaled(out, bytes, units, GS_COUNT(units));
}

void gs_print_amount(struct gs_buffer *out, uint64_t amount)
{
    static const char *const units[] = {"", " k", " M", " G", " T", " P"};
    print_scaled(out, amount, units, GS_COUNT(units));
}

void gs_print_share(struct gs_buffer *out, double share)
{
    gs_buffer_fixed(out, (uint64_t)(GS_MIN(share, 1e15) * 1000 + 0.5), 1);
    gs_buffer_puts(out, "%");
}

static void wrap_line(struct gs_buffer *out, const char *line, const char *end, size_t columns)
{
    size_t indent = strspn(line, " "), used = 0;
    indent += strncmp(line + indent, "- ", 2) == 0 ? 2 : 0;
    struct gs_buffer word = {0};
    for (const char *at = line; at < end;) {
        size_t spaces = strspn(at, " "), length = strcspn(at + spaces, " \n");
        gs_buffer_clear(&word);
        size_t width = gs_buffer_printable(&word, at + spaces, length, SIZE_MAX);
        bool breaks = used > indent && used + spaces + width > columns;
        gs_buffer_printf(out, "%s%*s", breaks ? "\n" : "", (int)(breaks ? indent : spaces), "");
        gs_buffer_append(out, word.bytes, word.length);
        used = (breaks ? indent : used + spaces) + width;
        at += GS_MAX(spaces + length, 1);
    }
    gs_buffer_free(&word);
}

void gs_wrap(struct gs_buffer *text, size_t from, size_t columns)
{
    struct gs_buffer lines = {0};
    if (!columns || from == text->length)
        return;
    gs_buffer_printf(&lines, "%.*s", (int)(text->length - from), text->bytes + from);
    text->length = from;
    text->failed |= lines.failed;
    for (const char *line = lines.bytes, *end; line && *line; line = end + (*end != '\0')) {
        end = strchrnul(line, '\n');
        wrap_line(text, line, end, columns);
        gs_buffer_append(text, end, *end != '\0');
    }
    gs_buffer_free(&lines);
}
