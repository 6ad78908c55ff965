/* A sink that gathers the page's timeline: commands and containers by queue, and host calls by process. */
#ifndef GS_PAGE_TIMELINE_H
#define GS_PAGE_TIMELINE_H

#include "cli/page/budget.h"
#include "cli/page/label_tree.h"
#include "cli/page/lanes.h"
#include "cli/page/rows.h"
#include "cli/report/report.h"

struct gs_page_timeline {
    struct gs_sink sink;
    struct gs_report *report;
    struct gs_page_rows *rows;
    uint64_t span_ns;
    struct gs_page_lanes commands, containers, host;
    struct gs_label_tree labels;
    struct gs_page_index queues;
    struct gs_buffer queue_list; /* JSON */
    struct gs_page_names hosts, calls, details;
    struct gs_group_by sizes;
    struct gs_id_map pipelines;     /* from a process and a code hash to the name that the findings use */
    bool has_longest[GS_PAGE_KEYS]; /* by row */
    uint64_t process_id;
};

/* The rows must have been written. False when out of memory; finish it all the same. */
bool gs_page_timeline_init(struct gs_page_timeline *timeline, struct gs_report *report,
                           struct gs_page_rows *rows);
/* Writes it and frees everything. */
void gs_page_timeline_finish(struct gs_page_timeline *timeline, struct gs_buffer *out,
                             struct gs_buffer *folds);

/* The page counts from the start of the chosen work, which keeps its times exact in doubles. */
static inline uint64_t gs_page_time(const struct gs_findings *findings, uint64_t time_ns)
{
    return time_ns - GS_MIN(time_ns, findings->start_ns);
}

/* Says whose a queue or device is, if there are several processes. */
void gs_page_add_process(struct gs_buffer *title, const struct gs_report *report,
                         const struct gs_process *process);

#endif
