/* Sampled counters over the timeline, in equal bins: levels as means, and amounts as rates. */
#ifndef GS_PAGE_SAMPLED_H
#define GS_PAGE_SAMPLED_H

#include "cli/report/report.h"

void gs_page_sampled_write(struct gs_report *report, struct gs_buffer *out, struct gs_buffer *folds);

#endif
