/* A snapshot's three tables, as text. */
#ifndef GS_TOP_TABLES_H
#define GS_TOP_TABLES_H

#include "cli/top/snapshot.h"

/* A table takes a line for its titles and at most `lines` more. One of those tells of rows left out. */
struct gs_table_room {
    struct gs_terminal terminal;
    size_t first_row, lines;
};

void gs_top_print_queues(struct gs_buffer *out, const struct gs_snapshot *snapshot,
                         struct gs_table_room room);
void gs_top_print_kernels(struct gs_buffer *out, const struct gs_snapshot *snapshot,
                          struct gs_table_room room, enum gs_top_order order);
void gs_top_print_counters(struct gs_buffer *out, const struct gs_snapshot *snapshot,
                           struct gs_table_room room);

#endif
