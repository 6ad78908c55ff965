/* `report --html`: one page that needs nothing else, and stays under 5 MB whatever the traces hold.
 *
 * The page is web/, with the report's data appended as JSON; web/data.js describes that. Each part of the
 * data has a share of the bytes in budget.h, keeps what matters most within it, and says what it folded. */
#ifndef GS_PAGE_H
#define GS_PAGE_H

#include "core/buffer.h"

struct gs_report;

/* Reads the report's records a second time, and appends the page. False, after saying why, if they cannot be
 * read. Running out of memory marks `out` as failed. */
bool gs_page_build(struct gs_buffer *out, struct gs_report *report);

#endif
