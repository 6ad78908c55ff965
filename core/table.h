/* Columns of text that fit a terminal. Cells may hold any bytes: they are made safe as they are printed. */
#ifndef GS_TABLE_H
#define GS_TABLE_H

#include "core/phrases.h"

#define GS_TABLE_COLUMNS 24

struct gs_terminal {
    size_t columns; /* 0 for a file or pipe, where nothing is cut */
    bool colour;
};

/* Colour follows NO_COLOR and TERM=dumb. */
struct gs_terminal gs_terminal_of(int fd);

enum gs_style {
    GS_PLAIN,
    GS_BOLD,
    GS_FAINT,
    GS_RED,
    GS_GREEN,
    GS_YELLOW
};

/* Sets the style of what follows, where there is colour. */
void gs_print_style(struct gs_buffer *out, struct gs_terminal terminal, enum gs_style style);

struct gs_column {
    const char *title;
    bool is_text;       /* stands on the left and may be cut; figures stand on the right and never are */
    unsigned spareness; /* on a narrow terminal the sparest columns are left out first; 0 always shows */
};

/* Starts zeroed. Add the columns, then the cells row by row. */
struct gs_table {
    struct gs_column columns[GS_TABLE_COLUMNS];
    size_t column_count;
    struct gs_buffer text; /* append a cell's bytes here, then end it */
    struct gs_buffer cells;
};

void gs_table_add_columns(struct gs_table *table, const struct gs_column *columns, size_t count);
void gs_table_end_cell(struct gs_table *table, enum gs_style style);
/* Ends what was appended as a line of its own between rows. */
void gs_table_end_note(struct gs_table *table);

/* Whole plain cells. */
void gs_table_string(struct gs_table *table, const char *string);
void gs_table_text(struct gs_table *table, const struct gs_text *text); /* "-" if null */
void gs_table_number(struct gs_table *table, uint64_t number);
void gs_table_time(struct gs_table *table, uint64_t ns);
void gs_table_share(struct gs_table *table, double share);

/* Appends the titles and the rows, then frees the table. */
void gs_table_print(struct gs_buffer *out, struct gs_table *table, struct gs_terminal terminal);

#endif
