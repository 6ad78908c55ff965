#include "core/counter_summary.h"

#include <inttypes.h>

#include "core/scalar.h"

#define LINE_COLUMNS 56
#define SIGNIFICANT_DIGITS 6

/* Rounded down, so that only all is 100%. */
static void print_coverage(struct gs_buffer *out, uint64_t commands, uint64_t row_commands)
{
    gs_buffer_printf(out, " over %" PRIu64 " of %" PRIu64 " commands (", commands, row_commands);
    gs_buffer_fixed(out, commands * 1000 / row_commands, 1);
    gs_buffer_puts(out, "%)");
}

static void print_figure(struct gs_buffer *out, const struct gs_figure *figure, const struct gs_row *row)
{
    struct gs_buffer value = {0};
    if (figure->value.type == GS_VALUE_DOUBLE)
        gs_scalar_print_rounded(&value, figure->value.as_double, SIGNIFICANT_DIGITS);
    else
        gs_value_json(&value, figure->value);
    gs_buffer_puts(out, "  ");
    size_t used =
        gs_buffer_printable(out, figure->name->bytes, figure->name->length, SIZE_MAX) + value.length;
    gs_buffer_printf(out, " %*s", (int)(LINE_COLUMNS - GS_MIN(used, LINE_COLUMNS)), "");
    gs_buffer_append(out, value.bytes, value.length);
    gs_buffer_printf(out, " %s", gs_figure_how(figure));
    if (figure->commands < gs_row_commands(row))
        print_coverage(out, figure->commands, gs_row_commands(row));
    gs_buffer_puts(out, "\n");
    gs_buffer_free(&value);
}

void gs_figures_print(struct gs_buffer *out, const struct gs_buffer *figures, const struct gs_row *row,
                      size_t max_lines)
{
    size_t count = GS_ITEM_COUNT(figures, struct gs_figure);
    for (size_t i = 0; i < GS_MIN(count, max_lines); i++)
        print_figure(out, &GS_ITEMS(figures, const struct gs_figure)[i], row);
    if (count > max_lines)
        gs_buffer_printf(out, "  and %zu more; `gpustamp report` shows all\n", count - max_lines);
}

void gs_rotation_print(struct gs_buffer *out, const struct gs_stats *stats)
{
    if (stats->rotated_passes > 1)
        gs_buffer_printf(out,
                         "The counters need %" PRIu64
                         " passes, which were rotated, so each covers only some commands.\n"
                         "`gpustamp run --replay` runs the program once for each pass, to cover all.\n",
                         stats->rotated_passes);
}
