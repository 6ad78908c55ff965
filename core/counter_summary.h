/* The counters' part of the summary. */
#ifndef GS_COUNTER_SUMMARY_H
#define GS_COUNTER_SUMMARY_H

#include "core/stats.h"

/* A line for each of a row's struct gs_figure, up to `max_lines`. */
void gs_figures_print(struct gs_buffer *out, const struct gs_buffer *figures, const struct gs_row *row,
                      size_t max_lines);
/* Says so if the passes took turns. */
void gs_rotation_print(struct gs_buffer *out, const struct gs_stats *stats);

#endif
