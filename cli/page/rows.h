/* The rows of the page's table, with their histograms and counters. */
#ifndef GS_PAGE_ROWS_H
#define GS_PAGE_ROWS_H

#include "cli/page/writing.h"
#include "core/stats.h"

/* Starts zeroed. */
struct gs_page_rows {
    struct gs_page_index rows, counters;
    struct gs_buffer counter_list;
    size_t counter_bytes;
};

/* Writes the rows with the most time. */
void gs_page_rows_write(struct gs_page_rows *rows, const struct gs_stats *stats, struct gs_buffer *out,
                        struct gs_buffer *folds);
/* A row's place on the page, from 1; 0 if it was left out. */
uint16_t gs_page_rows_number(struct gs_page_rows *rows, const struct gs_row *row);
void gs_page_rows_describe_counter(struct gs_page_rows *rows, const struct gs_counter_record *record);
/* Writes the counters that the rows refer to, and frees everything. */
void gs_page_rows_finish(struct gs_page_rows *rows, struct gs_buffer *out);

#endif
