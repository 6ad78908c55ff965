/* What the parts of the text report share. */
#ifndef GS_REPORT_TEXT_H
#define GS_REPORT_TEXT_H

#include "cli/report/report.h"

/* Prints it after a blank line, saying that it lacks `more` of this noun, and frees it. */
void gs_report_end_table(struct gs_buffer *out, struct gs_table *table, size_t more, const char *noun,
                         struct gs_terminal terminal);

void gs_report_print_sampled(struct gs_buffer *out, struct gs_report *report, struct gs_terminal terminal);

#endif
