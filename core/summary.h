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
    size_t columns;    /* names are cut to fit; 0 for never */
};

/* Sorts the rows and appends the summary. */
void gs_summary_print(struct gs_buffer *out, struct gs_stats *stats,
                      const struct gs_summary_options *options);

/* The short summary, on stderr. `trace` is the file to name, or NULL. */
void gs_summary_show(struct gs_stats *stats, const char *trace);

#endif
