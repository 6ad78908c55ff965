#include "cli/report/order.h"

#include "config/spelling.h"
#include "core/io.h"

#define FALLING(name, figure)                                            \
    static uint64_t name##_of(const struct gs_row *row)                  \
    {                                                                    \
        return figure;                                                   \
    }                                                                    \
    static int by_##name(const struct gs_row *a, const struct gs_row *b) \
    {                                                                    \
        uint64_t first = name##_of(a), second = name##_of(b);            \
        return (first < second) - (first > second);                      \
    }

FALLING(count, gs_row_commands(row))
FALLING(mean, gs_histogram_mean(&row->durations))
FALLING(median, gs_histogram_percentile(&row->durations, 50))
FALLING(p99, gs_histogram_percentile(&row->durations, 99))
FALLING(max, row->durations.max)

/* Numbers inside the text count as numbers, so frame 9 comes before frame 10. */
static int by_key(const struct gs_row *a, const struct gs_row *b)
{
    return strverscmp(a->name ? a->name->bytes : "", b->name ? b->name->bytes : "");
}

bool gs_order_choose(struct gs_stats *stats, const char *word)
{
    static const struct {
        const char *name;
        int (*order)(const struct gs_row *a, const struct gs_row *b);
    } orders[] = {{"total", NULL},   {"share", NULL},       {"count", by_count},
                  {"mean", by_mean}, {"median", by_median}, {"p99", by_p99},
                  {"max", by_max},   {"key", by_key},       {"name", by_key}};
    struct gs_nearest nearest = {.given = word, .length = strlen(word)};
    for (size_t i = 0; i < GS_COUNT(orders); i++) {
        stats->order = orders[i].order;
        if (gs_spelled_like(word, nearest.length, orders[i].name))
            return true;
        gs_nearest_consider(&nearest, orders[i].name);
    }
    gs_say("--sort has no order \"%s\"; the nearest is %s", word, nearest.name);
    return false;
}
