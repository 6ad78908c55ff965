#include "cli/report/spans.h"

#include <stdlib.h>

static uint64_t length_of(const struct gs_span *span)
{
    return span->end_ns - span->start_ns;
}

static bool is_folded(const struct gs_span *span)
{
    return span->covered_ns < length_of(span);
}

/* What the span covers of a part of itself. */
static uint64_t share_of(const struct gs_span *span, uint64_t part_ns)
{
    if (!is_folded(span) || part_ns == length_of(span))
        return GS_MIN(part_ns, span->covered_ns);
    double share = (double)part_ns / (double)length_of(span);
    return GS_MIN((uint64_t)((double)span->covered_ns * share), GS_MIN(part_ns, span->covered_ns));
}

static size_t run_end(const struct gs_span *spans, size_t at, size_t count)
{
    for (at++; at < count && spans[at - 1].start_ns <= spans[at].start_ns;)
        at++;
    return GS_MIN(at, count);
}

/* Merges neighbouring runs and returns how many there are now. */
static size_t merge_runs(const struct gs_span *from, struct gs_span *to, size_t count)
{
    size_t runs = 0;
    for (size_t at = 0; at < count; runs++) {
        size_t left = at, middle = run_end(from, at, count), right = middle,
               end = run_end(from, middle, count);
        for (; at < end; at++) {
            bool takes_left = right == end || (left < middle && from[left].start_ns <= from[right].start_ns);
            to[at] = from[takes_left ? left++ : right++];
        }
    }
    return runs;
}

/* Queues report in long sorted runs, where this beats qsort several times over. */
static void sort(struct gs_buffer *list, struct gs_buffer *scratch)
{
    for (size_t runs = 2; runs > 1 && gs_buffer_reserve(scratch, list->length);) {
        runs = merge_runs(GS_ITEMS(list, struct gs_span), GS_ITEMS(scratch, struct gs_span),
                          GS_ITEM_COUNT(list, struct gs_span));
        struct gs_buffer sorted = {scratch->bytes, list->length, scratch->capacity, list->failed};
        *scratch = (struct gs_buffer){list->bytes, 0, list->capacity, false};
        *list = sorted;
    }
}

/* `next` starts inside `last`, or where it ends. Returns whether anything is left of `next`. */
static bool overlap(struct gs_spans *spans, struct gs_span *last, struct gs_span *next)
{
    uint64_t shared_ns = GS_MIN(last->end_ns, next->end_ns) - GS_MIN(next->start_ns, last->end_ns);
    if (!is_folded(last) && !is_folded(next)) {
        last->end_ns = GS_MAX(last->end_ns, next->end_ns);
        last->covered_ns = length_of(last);
        return false;
    }
    if (next->end_ns <= last->end_ns) {
        spans->estimated |= is_folded(last);
        last->covered_ns +=
            is_folded(last) ? GS_MIN(next->covered_ns - GS_MIN(share_of(last, shared_ns), next->covered_ns),
                                     length_of(last) - last->covered_ns)
                            : 0;
        return false;
    }
    /* The folded one gives way. */
    struct gs_span *folded = is_folded(last) ? last : next;
    spans->estimated |= shared_ns && shared_ns < length_of(folded);
    folded->covered_ns = share_of(folded, length_of(folded) - shared_ns);
    if (folded == last)
        last->end_ns = GS_MAX(next->start_ns, last->start_ns);
    else
        next->start_ns = last->end_ns;
    return true;
}

static void unite(struct gs_spans *spans)
{
    struct gs_span *last = GS_ITEMS(&spans->list, struct gs_span);
    struct gs_span *end = last + GS_ITEM_COUNT(&spans->list, struct gs_span);
    for (struct gs_span *next = last + 1; next < end; next++) {
        /* The start of `last` may have given way, to a span that covers all that. */
        if (next->start_ns < last->start_ns) {
            if (next->end_ns <= last->start_ns)
                continue;
            next->covered_ns = share_of(next, next->end_ns - last->start_ns);
            next->start_ns = last->start_ns;
        }
        if (next->start_ns > last->end_ns || overlap(spans, last, next))
            *++last = *next;
    }
    spans->list.length = (size_t)((char *)(last + 1) - spans->list.bytes);
}

/* The value that sorting would put at `rank`. */
static uint64_t select_value(uint64_t *values, ptrdiff_t count, ptrdiff_t rank)
{
    for (ptrdiff_t low = 0, high = count - 1; low < high;) {
        uint64_t pivot = values[rank];
        ptrdiff_t left = low, right = high;
        while (left <= right) {
            while (values[left] < pivot)
                left++;
            while (values[right] > pivot)
                right--;
            if (left <= right) {
                uint64_t swapped = values[left];
                values[left++] = values[right];
                values[right--] = swapped;
            }
        }
        low = right < rank ? left : low;
        high = rank < left ? right : high;
    }
    return values[rank];
}

/* Folds, in all but the last `spared` spans, every gap below the bound and `ties` of those that equal it. */
static void fold(struct gs_spans *spans, size_t spared, size_t ties)
{
    struct gs_span *last = GS_ITEMS(&spans->list, struct gs_span);
    const struct gs_span *end = last + GS_ITEM_COUNT(&spans->list, struct gs_span);
    for (const struct gs_span *next = last + 1; next < end; next++) {
        uint64_t gap_ns = next->start_ns - last->end_ns;
        bool is_tie = gap_ns == spans->folded_below_ns && ties;
        ties -= is_tie;
        if (next < end - spared && (gap_ns < spans->folded_below_ns || is_tie)) {
            last->end_ns = next->end_ns;
            last->covered_ns += next->covered_ns;
        } else {
            *++last = *next;
        }
    }
    spans->list.length = (size_t)((char *)(last + 1) - spans->list.bytes);
}

/* Leaves `kept` gaps before the last `kept` spans. */
static void fold_down(struct gs_spans *spans, size_t kept, struct gs_buffer *scratch)
{
    const struct gs_span *list = GS_ITEMS(&spans->list, struct gs_span);
    size_t count = GS_ITEM_COUNT(&spans->list, struct gs_span) - kept - 1, ties = count - kept;
    uint64_t *gaps = (uint64_t *)(void *)gs_buffer_reserve(scratch, count * sizeof *gaps);
    if (!gaps)
        return;
    for (size_t i = 0; i < count; i++)
        gaps[i] = list[i + 1].start_ns - list[i].end_ns;
    spans->folded_below_ns = select_value(gaps, (ptrdiff_t)count, (ptrdiff_t)ties);
    for (size_t i = 0; i < count; i++)
        ties -= gaps[i] < spans->folded_below_ns;
    fold(spans, kept, ties);
}

void gs_spans_settle(struct gs_spans *spans, size_t limit)
{
    struct gs_buffer scratch = {0};
    bool is_full = GS_ITEM_COUNT(&spans->list, struct gs_span) >= limit;
    if (spans->unsorted)
        sort(&spans->list, &scratch);
    if (spans->unsorted && !scratch.failed)
        unite(spans);
    spans->unsorted = false;
    /* The last bound usually frees enough, and spares the search for a new one. */
    size_t kept = limit / 4;
    if (is_full && !scratch.failed && GS_ITEM_COUNT(&spans->list, struct gs_span) > 2 * kept + kept / 2)
        fold(spans, kept, 0);
    if (is_full && !scratch.failed && GS_ITEM_COUNT(&spans->list, struct gs_span) > 2 * kept + kept / 2)
        fold_down(spans, kept, &scratch);
    spans->list.failed |= scratch.failed;
    gs_buffer_free(&scratch);
}

uint64_t gs_spans_cover(const struct gs_spans *spans, uint64_t start_ns, uint64_t end_ns)
{
    const struct gs_span *list = GS_ITEMS(&spans->list, struct gs_span);
    size_t count = GS_ITEM_COUNT(&spans->list, struct gs_span), low = 0;
    for (size_t high = count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (list[middle].end_ns <= start_ns)
            low = middle + 1;
        else
            high = middle;
    }
    uint64_t covered_ns = 0;
    for (size_t i = low; i < count && list[i].start_ns < end_ns && start_ns < end_ns; i++)
        covered_ns += share_of(&list[i], GS_MIN(list[i].end_ns, end_ns) - GS_MAX(list[i].start_ns, start_ns));
    return covered_ns;
}

void gs_spans_free(struct gs_spans *spans)
{
    gs_buffer_free(&spans->list);
    *spans = (struct gs_spans){0};
}
