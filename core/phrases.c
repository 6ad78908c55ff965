#include "core/phrases.h"

#include "core/scalar.h"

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

static void print_with_symbol(struct gs_buffer *out, double value, const char *symbol)
{
    if (value < 999.5 || !(value < 1e18)) {
        gs_scalar_print_rounded(out, value, 3);
        gs_buffer_puts(out, *symbol ? " " : "");
    } else {
        gs_print_amount(out, (uint64_t)(value + 0.5));
    }
    gs_buffer_puts(out, symbol);
}

void gs_print_quantity(struct gs_buffer *out, double value, const struct gs_text *unit, bool per_second)
{
    static const char *const symbols[][2] = {{"bytes", "B"},  {"bytes_per_second", "B/s"},
                                             {"hertz", "Hz"}, {"watts", "W"},
                                             {"volts", "V"},  {"amps", "A"},
                                             {"kelvin", "K"}};
    const char *symbol = "";
    for (size_t i = 0; i < GS_COUNT(symbols); i++)
        symbol = gs_text_is(unit, symbols[i][0]) ? symbols[i][1] : symbol;
    gs_buffer_puts(out, value < 0 ? "-" : "");
    value = value < 0 ? -value : value;
    bool is_time = gs_text_is(unit, "nanoseconds") && value < 1e19;
    if (is_time && per_second) {
        gs_print_share(out, value / 1e9);
        return;
    }
    if (is_time)
        gs_print_time(out, (uint64_t)(value + 0.5));
    else if (gs_text_is(unit, "percent") && value < 1e19)
        gs_print_share(out, value / 100);
    else
        print_with_symbol(out, value, symbol);
    gs_buffer_puts(out, per_second ? "/s" : "");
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
