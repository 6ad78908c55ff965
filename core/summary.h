/* The table that says where the time went, for the summary at exit and for `gpustamp report`. */
#ifndef GS_SUMMARY_H
#define GS_SUMMARY_H

#include "core/stats.h"
#include "core/table.h"

/* The summary at exit stays short; `report` shows every row. */
#define GS_SUMMARY_ROWS 20

struct gs_summary_options {
    const char *trace; /* the file to name; NULL for none */
    size_t max_rows;   /* 0 for all */
    bool is_short;     /* cuts the counters too, and points at `report` */
    struct gs_terminal terminal;
};

/* Sorts the rows and appends the summary. */
void gs_summary_print(struct gs_buffer *out, struct gs_stats *stats,
                      const struct gs_summary_options *options);

/* Appends the struct gs_row * of sorted rows that a table of this length shows; 0 is no limit. */
void gs_summary_choose_rows(struct gs_buffer *shown, const struct gs_stats *stats, size_t max_rows);

/* The lines that end the summary: what the figures mean, and what they lack. */
void gs_summary_notes(struct gs_buffer *out, const struct gs_stats *stats);

/* The short summary, on stderr. `trace` is the file to name, or NULL. False when out of memory. */
bool gs_summary_show(struct gs_stats *stats, const char *trace);

#endif
