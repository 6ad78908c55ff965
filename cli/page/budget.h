/* How the page's bytes are shared out. docs/page.md lists the counts. */
#ifndef GS_PAGE_BUDGET_H
#define GS_PAGE_BUDGET_H

#define GS_PAGE_BYTES 5000000

#define GS_PAGE_ROW_BYTES 750000
#define GS_PAGE_CONTAINER_ROW_BYTES 80000
#define GS_PAGE_COUNTER_BYTES 100000
#define GS_PAGE_COMMAND_BYTES 2300000
#define GS_PAGE_CONTAINER_BYTES 300000
#define GS_PAGE_HOST_BYTES 300000
#define GS_PAGE_CALL_BYTES 20000
#define GS_PAGE_DETAIL_BYTES 150000
#define GS_PAGE_LABEL_BYTES 270000
#define GS_PAGE_FRAME_BYTES 250000
#define GS_PAGE_SAMPLED_BYTES 120000
#define GS_PAGE_SENTENCE_BYTES 50000 /* for the findings, and again for the notes */
/* For web/, and for the lists that are bounded by their number of short names alone. */
#define GS_PAGE_OTHER_BYTES 250000

_Static_assert(GS_PAGE_ROW_BYTES + GS_PAGE_CONTAINER_ROW_BYTES + GS_PAGE_COUNTER_BYTES +
                       GS_PAGE_COMMAND_BYTES + GS_PAGE_CONTAINER_BYTES + GS_PAGE_HOST_BYTES +
                       GS_PAGE_CALL_BYTES + GS_PAGE_DETAIL_BYTES + GS_PAGE_LABEL_BYTES + GS_PAGE_FRAME_BYTES +
                       GS_PAGE_SAMPLED_BYTES + 2 * GS_PAGE_SENTENCE_BYTES + GS_PAGE_OTHER_BYTES <
                   GS_PAGE_BYTES,
               "the shares must fit the page");

#define GS_PAGE_ROWS 1800
#define GS_PAGE_CONTAINER_ROWS 200
#define GS_PAGE_COUNTERS 1000
#define GS_PAGE_QUEUES 32
#define GS_PAGE_FRAME_STREAMS 8
#define GS_PAGE_SAMPLED 16
#define GS_PAGE_LABELS 3000
#define GS_PAGE_HEADER_ITEMS 8 /* programs, and devices */
#define GS_PAGE_SHORT_NAME_BYTES 240

#endif
