#include "cli/page/lanes.h"

#include <stdlib.h>

#include "cli/page/writing.h"

/* A lane's intervals may come this far out of order. */
#define WINDOW ((size_t)4096)
/* A packed span is rarely shorter than the first, and a packed bin is never longer than the second. */
#define SPAN_BYTES 7
#define BIN_BYTES 20

struct interval {
    uint64_t start_ns, end_ns;
    uint16_t key;
};

struct bin {
    uint64_t busy_ns, lead_ns;
    uint16_t key; /* that had lead_ns of it, the most */
};

struct gs_page_lane {
    struct bin *bins;
    struct interval waiting[2 * WINDOW];
    size_t waiting_count;
    bool unsorted;
    uint64_t swept_ns, reach_ns; /* the latest start and end that the bins hold */
    struct {
        size_t bin;
        uint64_t ns;
    } tallies[GS_PAGE_KEYS];
};

/* Two significant digits, so that the width can be stated exactly. */
static uint64_t round_up(uint64_t ns)
{
    uint64_t unit = 1;
    while (ns / unit >= 100)
        unit *= 10;
    return (ns + unit - 1) / unit * unit;
}

bool gs_page_lanes_init(struct gs_page_lanes *lanes, size_t lane_count, uint64_t span_ns, size_t budget)
{
    *lanes = (struct gs_page_lanes){.budget = budget};
    if (!lane_count)
        return true;
    lanes->bin_count = budget / BIN_BYTES / lane_count;
    lanes->bin_ns = round_up(span_ns / lanes->bin_count + 1);
    lanes->lanes = calloc(lane_count, sizeof *lanes->lanes);
    for (; lanes->lanes && lanes->lane_count < lane_count; lanes->lane_count++) {
        lanes->lanes[lanes->lane_count].bins = calloc(lanes->bin_count, sizeof(struct bin));
        if (!lanes->lanes[lanes->lane_count].bins)
            return false;
    }
    return lanes->lanes != NULL;
}

static void fill_bins(const struct gs_page_lanes *lanes, struct gs_page_lane *lane, struct interval interval)
{
    for (size_t i = interval.start_ns / lanes->bin_ns;
         i < lanes->bin_count && interval.start_ns < interval.end_ns; i++) {
        struct bin *bin = &lane->bins[i];
        uint64_t part_ns =
            GS_MIN(interval.end_ns - interval.start_ns, lanes->bin_ns - interval.start_ns % lanes->bin_ns);
        uint64_t key_ns =
            part_ns + (lane->tallies[interval.key].bin == i ? lane->tallies[interval.key].ns : 0);
        lane->tallies[interval.key].bin = i;
        lane->tallies[interval.key].ns = key_ns;
        bin->busy_ns = GS_MIN(bin->busy_ns + part_ns, lanes->bin_ns);
        if (key_ns > bin->lead_ns)
            *bin = (struct bin){bin->busy_ns, key_ns, interval.key};
        interval.start_ns += part_ns;
    }
}

static int compare_numbers(uint64_t a, uint64_t b)
{
    return (a > b) - (a < b);
}

static int compare_starts(const void *a, const void *b)
{
    return compare_numbers(((const struct interval *)a)->start_ns, ((const struct interval *)b)->start_ns);
}

/* Moves the earliest waiting intervals into the bins. Shared time goes to the one that started first. */
static void sweep(struct gs_page_lanes *lanes, struct gs_page_lane *lane, size_t count)
{
    if (lane->unsorted)
        qsort(lane->waiting, lane->waiting_count, sizeof *lane->waiting, compare_starts);
    lane->unsorted = false;
    for (size_t i = 0; i < count; i++) {
        struct interval interval = lane->waiting[i];
        if (interval.start_ns < lane->swept_ns) {
            lanes->late++;
        } else {
            lane->swept_ns = interval.start_ns;
            interval.start_ns = GS_MAX(interval.start_ns, lane->reach_ns);
            lane->reach_ns = GS_MAX(lane->reach_ns, interval.end_ns);
        }
        fill_bins(lanes, lane, interval);
    }
    lane->waiting_count -= count;
    memmove(lane->waiting, lane->waiting + count, lane->waiting_count * sizeof *lane->waiting);
}

static size_t kept_count(const struct gs_page_lanes *lanes)
{
    return GS_ITEM_COUNT(&lanes->kept, struct gs_page_span);
}

static uint64_t rank_of(const struct gs_page_span *span)
{
    return span->is_pinned ? UINT64_MAX : span->duration_ns;
}

static int compare_ranks(const void *a, const void *b)
{
    return compare_numbers(rank_of(b), rank_of(a));
}

static int compare_places(const void *left, const void *right)
{
    const struct gs_page_span *a = left, *b = right;
    if (a->lane != b->lane)
        return a->lane - b->lane;
    return a->start_ns != b->start_ns ? compare_numbers(a->start_ns, b->start_ns)
                                      : compare_numbers(a->end_ns, b->end_ns);
}

static void keep_longest(struct gs_page_lanes *lanes, size_t count)
{
    gs_buffer_sort(&lanes->kept, sizeof(struct gs_page_span), compare_ranks);
    lanes->floor_ns = GS_ITEMS(&lanes->kept, struct gs_page_span)[count].duration_ns;
    lanes->kept.length = count * sizeof(struct gs_page_span);
}

struct gs_page_span *gs_page_lanes_add(struct gs_page_lanes *lanes, const struct gs_page_span *span)
{
    struct gs_page_lane *lane = &lanes->lanes[span->lane];
    lane->unsorted |= lane->waiting_count && span->start_ns < lane->waiting[lane->waiting_count - 1].start_ns;
    lane->waiting[lane->waiting_count++] = (struct interval){span->start_ns, span->end_ns, span->key};
    if (lane->waiting_count == GS_COUNT(lane->waiting))
        sweep(lanes, lane, WINDOW);

    if (kept_count(lanes) >= lanes->budget / SPAN_BYTES)
        keep_longest(lanes, kept_count(lanes) / 3);
    bool has_all = kept_count(lanes) == lanes->count++;
    struct gs_page_span *copy =
        has_all || rank_of(span) > lanes->floor_ns ? gs_buffer_push(&lanes->kept, sizeof *copy) : NULL;
    if (copy)
        *copy = *span;
    return copy;
}

/* Returns the first span of a later lane. */
static size_t write_spans(const struct gs_page_lanes *lanes, struct gs_buffer *out, size_t lane, size_t at)
{
    const struct gs_page_span *spans = GS_ITEMS(&lanes->kept, const struct gs_page_span);
    gs_page_open_packed(out, "spans");
    for (uint64_t last_ns = 0; at < kept_count(lanes) && spans[at].lane == lane;
         last_ns = spans[at++].start_ns) {
        const struct gs_page_span *span = &spans[at];
        uint64_t length_ns = span->end_ns - span->start_ns;
        /* The sign is in the lowest bit. */
        uint64_t drift = span->duration_ns >= length_ns ? (span->duration_ns - length_ns) * 2
                                                        : (length_ns - span->duration_ns) * 2 - 1;
        uint64_t numbers[] = {
            span->start_ns - last_ns, length_ns, drift, span->key, span->context, span->detail};
        gs_page_pack(out, numbers, GS_COUNT(numbers));
    }
    gs_page_close_packed(out);
    return at;
}

static void write_bins(const struct bin *bins, size_t count, struct gs_buffer *out)
{
    gs_page_open_packed(out, "bins");
    for (size_t i = 0, last = 0; i < count; i++) {
        if (!bins[i].busy_ns)
            continue;
        uint64_t numbers[] = {i - last, bins[i].busy_ns, bins[i].key};
        gs_page_pack(out, numbers, GS_COUNT(numbers));
        last = i;
    }
    gs_page_close_packed(out);
}

static void write_kept(struct gs_page_lanes *lanes, struct gs_buffer *out, const char *key)
{
    bool has_all = kept_count(lanes) == lanes->count;
    gs_buffer_sort(&lanes->kept, sizeof(struct gs_page_span), compare_places);
    gs_json_open(out, key, '{');
    gs_json_number(out, "count", lanes->count);
    gs_json_number(out, "shown", kept_count(lanes));
    gs_json_number(out, "bin_ns", has_all ? 0 : lanes->bin_ns);
    gs_json_number(out, "late", has_all ? 0 : lanes->late);
    gs_json_open(out, "lanes", '[');
    for (size_t lane = 0, at = 0; lane < lanes->lane_count; lane++) {
        gs_json_open(out, NULL, '{');
        at = write_spans(lanes, out, lane, at);
        write_bins(lanes->lanes[lane].bins, has_all ? 0 : lanes->bin_count, out);
        gs_json_close(out, '}');
    }
    gs_json_close(out, ']');
    gs_json_close(out, '}');
}

void gs_page_lanes_write(struct gs_page_lanes *lanes, struct gs_buffer *out, const char *key)
{
    size_t mark = out->length;
    for (size_t i = 0; i < lanes->lane_count; i++)
        sweep(lanes, &lanes->lanes[i], lanes->lanes[i].waiting_count);
    write_kept(lanes, out, key);
    while (kept_count(lanes) && !gs_page_fits(out, mark, mark + lanes->budget)) {
        keep_longest(lanes, kept_count(lanes) * 2 / 3);
        write_kept(lanes, out, key);
    }
    out->failed |= lanes->kept.failed;
}

void gs_page_lanes_free(struct gs_page_lanes *lanes)
{
    for (size_t i = 0; i < lanes->lane_count; i++)
        free(lanes->lanes[i].bins);
    free(lanes->lanes);
    gs_buffer_free(&lanes->kept);
}
