/* The union of time intervals that arrive in any order, in bounded memory.
 *
 * When there are too many, older spans are folded together across the shortest gaps. The total and the
 * longest gaps stay exact, unless an interval arrives so late that it falls inside a fold. A zeroed set is
 * empty. */
#ifndef GS_SPANS_H
#define GS_SPANS_H

#include "core/buffer.h"

struct gs_span {
    uint64_t start_ns, end_ns;
    uint64_t covered_ns; /* less than its length if it was folded */
    /* Of the interval that starts it. */
    uint64_t submit_ns;
    const void *owner;
};

struct gs_spans {
    struct gs_buffer list; /* of struct gs_span; in order and apart once settled */
    uint64_t folded_below_ns;
    bool unsorted;
    bool is_large;  /* for the owner, who may share out memory */
    bool estimated; /* an interval fell inside a fold, whose exact gaps are gone */
};

/* Folds them if there are `limit` or more; the latest quarter of `limit` stays as it is. */
void gs_spans_settle(struct gs_spans *spans, size_t limit);

static inline void gs_spans_add(struct gs_spans *spans, const struct gs_span *span, size_t limit)
{
    size_t count = GS_ITEM_COUNT(&spans->list, struct gs_span);
    struct gs_span *last = count ? &GS_ITEMS(&spans->list, struct gs_span)[count - 1] : NULL;
    if (last && span->start_ns >= last->start_ns && span->start_ns <= last->end_ns) {
        last->end_ns = GS_MAX(last->end_ns, span->end_ns);
        last->covered_ns = last->end_ns - last->start_ns;
        return;
    }
    spans->unsorted |= last && span->start_ns < last->start_ns;
    gs_buffer_append(&spans->list, span, sizeof *span);
    if (count + 1 >= limit)
        gs_spans_settle(spans, limit);
}

/* For settled spans: how much of this interval they cover. A fold counts in proportion. */
uint64_t gs_spans_cover(const struct gs_spans *spans, uint64_t start_ns, uint64_t end_ns);
void gs_spans_free(struct gs_spans *spans);

#endif
