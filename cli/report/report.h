/* What `gpustamp report` knows once it has read the traces. Each way of showing it starts from here. */
#ifndef GS_REPORT_H
#define GS_REPORT_H

#include "cli/input.h"
#include "cli/report/filter.h"
#include "cli/report/findings.h"
#include "cli/report/grouping.h"
#include "cli/report/samples.h"

struct gs_report {
    struct gs_inputs inputs;
    struct gs_filter filter;
    struct gs_group_by by;
    struct gs_stats stats; /* sorted; gs_summary_notes gives its notes */
    struct gs_findings findings;
    struct gs_samples samples;
    size_t max_rows; /* 0 for all */
};

/* Passes the records behind `stats` to a sink once more. While it does, gs_stats_row_of finds their rows.
 * `frames` gets those behind the findings' frames. */
bool gs_report_read(struct gs_report *report, struct gs_sink *sink, struct gs_frames *frames);

void gs_report_write_text(struct gs_buffer *out, struct gs_report *report, struct gs_terminal terminal);
void gs_report_write_json(struct gs_buffer *out, struct gs_report *report);

#endif
