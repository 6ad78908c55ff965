#include "core/table.h"

#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

#define GUTTER 2
/* Text keeps this much before spare columns go, and MIN_TEXT_COLUMNS in any case. */
#define FAIR_TEXT_COLUMNS 20
#define MIN_TEXT_COLUMNS 8
/* Where nothing is cut, a longer cell pushes its own row right and leaves the other rows alone. */
#define ALIGNED_TEXT_COLUMNS 60

struct cell {
    size_t start;
    uint32_t length;
    uint8_t style; /* an enum gs_style */
    bool is_note;
};

struct layout {
    const struct gs_table *table;
    struct gs_terminal terminal;
    size_t widths[GS_TABLE_COLUMNS];
    bool hidden[GS_TABLE_COLUMNS];
    struct gs_buffer scratch;
};

struct gs_terminal gs_terminal_of(int fd)
{
    struct winsize size;
    if (ioctl(fd, TIOCGWINSZ, &size) != 0)
        return (struct gs_terminal){0};
    const char *refused = getenv("NO_COLOR"), *kind = getenv("TERM");
    return (struct gs_terminal){size.ws_col, !(refused && *refused) && kind && strcmp(kind, "dumb") != 0};
}

void gs_print_style(struct gs_buffer *out, struct gs_terminal terminal, enum gs_style style)
{
    static const char *const codes[] = {[GS_PLAIN] = "0", [GS_BOLD] = "1",   [GS_FAINT] = "2",
                                        [GS_RED] = "31",  [GS_GREEN] = "32", [GS_YELLOW] = "33"};
    if (terminal.colour)
        gs_buffer_printf(out, "\033[%sm", codes[style]);
}

void gs_table_add_columns(struct gs_table *table, const struct gs_column *columns, size_t count)
{
    for (size_t i = 0; i < count && table->column_count < GS_TABLE_COLUMNS; i++) {
        table->columns[table->column_count++] = columns[i];
        gs_buffer_puts(&table->text, columns[i].title);
        gs_table_end_cell(table, GS_BOLD);
    }
}

static void end(struct gs_table *table, enum gs_style style, bool is_note)
{
    size_t count = GS_ITEM_COUNT(&table->cells, struct cell);
    const struct cell *last = count ? &GS_ITEMS(&table->cells, struct cell)[count - 1] : NULL;
    size_t start = last ? last->start + last->length : 0;
    struct cell cell = {start, (uint32_t)(table->text.length - start), (uint8_t)style, is_note};
    gs_buffer_append(&table->cells, &cell, sizeof cell);
}

void gs_table_end_cell(struct gs_table *table, enum gs_style style)
{
    end(table, style, false);
}

void gs_table_end_note(struct gs_table *table)
{
    end(table, GS_FAINT, true);
}

void gs_table_string(struct gs_table *table, const char *string)
{
    gs_buffer_puts(&table->text, string);
    gs_table_end_cell(table, GS_PLAIN);
}

void gs_table_text(struct gs_table *table, const struct gs_text *text)
{
    gs_buffer_append(&table->text, text ? text->bytes : "-", text ? text->length : 1);
    gs_table_end_cell(table, GS_PLAIN);
}

void gs_table_number(struct gs_table *table, uint64_t number)
{
    gs_buffer_decimal(&table->text, number);
    gs_table_end_cell(table, GS_PLAIN);
}

void gs_table_time(struct gs_table *table, uint64_t ns)
{
    gs_print_time(&table->text, ns);
    gs_table_end_cell(table, GS_PLAIN);
}

void gs_table_share(struct gs_table *table, double share)
{
    gs_print_share(&table->text, share);
    gs_table_end_cell(table, GS_PLAIN);
}

/* Into the scratch buffer. Returns the columns used. */
static size_t render(struct layout *layout, const struct cell *cell, size_t columns)
{
    layout->scratch.length = 0;
    return cell->length ? gs_buffer_printable(&layout->scratch, layout->table->text.bytes + cell->start,
                                              cell->length, columns)
                        : 0;
}

static void measure(struct layout *layout)
{
    size_t position = 0;
    GS_EACH (cell, &layout->table->cells, const struct cell) {
        if (cell->is_note)
            continue;
        size_t *width = &layout->widths[position++ % layout->table->column_count];
        size_t used = render(layout, cell, SIZE_MAX);
        *width = GS_MAX(*width, GS_MIN(used, layout->terminal.columns ? SIZE_MAX : ALIGNED_TEXT_COLUMNS));
    }
}

static size_t line_columns(const struct layout *layout, size_t text_limit)
{
    size_t columns = 0;
    for (size_t i = 0; i < layout->table->column_count; i++) {
        size_t limit = layout->table->columns[i].is_text ? text_limit : SIZE_MAX;
        if (!layout->hidden[i])
            columns += GS_MIN(layout->widths[i], limit) + (columns ? GUTTER : 0);
    }
    return columns;
}

static bool hide_sparest(struct layout *layout)
{
    unsigned most = 0;
    size_t sparest = 0;
    for (size_t i = 0; i < layout->table->column_count; i++) {
        if (!layout->hidden[i] && layout->table->columns[i].spareness > most) {
            most = layout->table->columns[i].spareness;
            sparest = i;
        }
    }
    layout->hidden[sparest] |= most > 0;
    return most > 0;
}

static void fit(struct layout *layout)
{
    size_t room = layout->terminal.columns, text_limit = room;
    while (line_columns(layout, FAIR_TEXT_COLUMNS) > room && hide_sparest(layout))
        ;
    while (text_limit > MIN_TEXT_COLUMNS && line_columns(layout, text_limit) > room)
        text_limit--;
    for (size_t i = 0; i < layout->table->column_count; i++) {
        if (layout->table->columns[i].is_text)
            layout->widths[i] = GS_MIN(layout->widths[i], text_limit);
    }
}

static void pad(struct gs_buffer *out, size_t columns)
{
    char *room = gs_buffer_push(out, columns);
    if (room)
        memset(room, ' ', columns);
}

static void put_rendered(struct gs_buffer *out, const struct layout *layout, enum gs_style style)
{
    if (style != GS_PLAIN)
        gs_print_style(out, layout->terminal, style);
    gs_buffer_append(out, layout->scratch.bytes, layout->scratch.length);
    if (style != GS_PLAIN)
        gs_print_style(out, layout->terminal, GS_PLAIN);
}

/* Spaces are owed until something follows them, so that no line ends in any. */
static void put_cell(struct gs_buffer *out, struct layout *layout, const struct cell *cell, size_t column,
                     size_t *owed)
{
    bool is_text = layout->table->columns[column].is_text;
    size_t width = layout->widths[column];
    size_t used = render(layout, cell, layout->terminal.columns ? width : SIZE_MAX);
    size_t spare = width - GS_MIN(used, width);
    *owed += is_text ? 0 : spare;
    if (used) {
        pad(out, *owed);
        put_rendered(out, layout, cell->style);
        *owed = 0;
    }
    *owed += (is_text ? spare : 0) + GUTTER;
}

static void put_rows(struct gs_buffer *out, struct layout *layout)
{
    size_t column = 0, owed = 0;
    GS_EACH (cell, &layout->table->cells, const struct cell) {
        if (cell->is_note) {
            render(layout, cell, layout->terminal.columns ? layout->terminal.columns : SIZE_MAX);
            put_rendered(out, layout, cell->style);
        } else if (!layout->hidden[column]) {
            put_cell(out, layout, cell, column, &owed);
        }
        if (cell->is_note || ++column == layout->table->column_count) {
            gs_buffer_puts(out, "\n");
            column = owed = 0;
        }
    }
}

void gs_table_print(struct gs_buffer *out, struct gs_table *table, struct gs_terminal terminal)
{
    struct layout layout = {.table = table, .terminal = terminal};
    if (table->column_count) {
        measure(&layout);
        if (terminal.columns)
            fit(&layout);
        put_rows(out, &layout);
    }
    out->failed |= table->text.failed || table->cells.failed || layout.scratch.failed;
    gs_buffer_free(&layout.scratch);
    gs_buffer_free(&table->text);
    gs_buffer_free(&table->cells);
}
