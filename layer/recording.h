/* What one vkBeginCommandBuffer to vkEndCommandBuffer recorded: a flat list of entries, and the queries that
 * they refer to. Secondaries are copied into it, so it refers to no other recording. It outlives its command
 * buffer for as long as an execution needs it. */
#ifndef LAYER_RECORDING_H
#define LAYER_RECORDING_H

#include "core/buffer.h"
#include "core/id_map.h"
#include "layer/family.h"

/* Stamps are numbered through the recording in the order of their spans. */
#define NO_STAMP UINT32_MAX

enum entry_type {
    ENTRY_COMMAND,    /* `call` indexes timed_calls */
    ENTRY_CONTAINER,  /* `call` is an enum container */
    ENTRY_PUSH_LABEL, /* `value` is an offset in the recording's labels, `size[0]` a length */
    ENTRY_POP_LABEL,
    /* These say where the entries that follow were recorded. */
    ENTRY_COMMAND_BUFFER,
    /* `value` is the render pass, `second_value` the framebuffer, and with GS_HAS_SUBPASS `size[0]` the
     * subpass. */
    ENTRY_PASS,
    /* Push constants: `value` is an offset in the recording's labels, `second_value` says which were written.
     */
    ENTRY_ARGS,
    ENTRY_FRAME, /* `frame_on` matched */
};

enum container {
    CONTAINER_RENDER_PASS,
    CONTAINER_RENDER_PASS2,
    CONTAINER_RENDERING,
    CONTAINER_SECONDARY,
    CONTAINER_PRIMARY
};

const struct gs_text *container_call(enum container container);

struct entry {
    union {
        const struct code *code;    /* commands without GS_HAS_BYTES; may be null */
        const struct gs_text *name; /* containers; may be null */
        uint64_t value;
    };
    union {
        struct {
            uint32_t start, end; /* stamps */
        };
        uint64_t second_value;
    };
    uint32_t size[3];
    unsigned call : 8, flags : 8, type : 3, kind : 4, reason : 4;
    unsigned extra_views : 5;
};
_Static_assert(sizeof(struct entry) == 32, "entries are half a cache line");
_Static_assert(REASON_COUNT <= 16 && GS_KIND_COUNT <= 16, "reasons and kinds fit their bits");

/* A word of mapped memory. */
struct place {
    const struct slab *slab;
    uint32_t word;
};

/* Consecutive queries. A multiview stamp takes one for each view. */
struct span {
    struct range *range;
    uint32_t first, count, views;
    uint32_t stamp;      /* the number of the first; for statistics, of the next one that was written */
    uint32_t statistics; /* how many each query has; none for timestamps */
    uint32_t value;      /* the number of the first statistic */
    bool shared;         /* by every run of a simultaneous-use secondary */
    bool overwritten;    /* reset by a secondary, which has nowhere to copy them to, ahead of another run */
    struct place copied; /* where the command buffer itself copies them; no slab if it does not */
};

/* A multiview query is copied with its availability. */
static inline uint32_t span_words_per_query(const struct span *span)
{
    return GS_MAX(span->statistics, 1) + (span->views > 1);
}

/* A recording's own queries of one kind. */
struct lane {
    struct range_list held;
    size_t open_span; /* the index plus one of a span that ends where `held` is used up to, and can grow */
};

/* A query for the counters of an entry. They are listed in the order of their entries. */
struct sample {
    uint32_t entry;
    uint32_t first;       /* the number of its first statistic, or its place among the performance queries */
    enum query_kind kind; /* of statistics; QUERY_TIMESTAMP stands for a performance query */
    VkQueryPipelineStatisticFlags reported;
};

struct recording {
    struct family *family;
    struct shelf *shelf;
    atomic_uint references;
    struct recording *next; /* on the shelf */

    struct gs_buffer entries, spans, labels, samples;
    uint32_t stamps, statistics, records;
    uint32_t lost;     /* commands that there was no memory to note */
    uint32_t left_out; /* commands that the settings gave no stamps */
    uint32_t frame_starts;
    enum reason untimed;
    bool has_work; /* kept only when whole submissions are timed */
    bool simultaneous, secondary, adopted_stamps;
    bool has_passes, starts_resuming, ends_suspended;
    bool has_untimed, has_timed; /* commands, so far in the current render pass or, outside one, at all */

    struct lane lanes[QUERY_KINDS];
    size_t settled_spans;    /* already copied and reset by the buffer; in a secondary, reset if shared */
    struct gs_id_map reused; /* adopted shared spans, by their first query */
    bool holds_shared;       /* some may not be settled */

    struct performance_pass *performance_pass; /* null if it collects none */
    unsigned next_pass;                        /* the family's, once this took its turn; 0 if it took none */
    struct gs_buffer performance_queries;
    bool adopted_performance, has_own_batch;
    bool cut_short; /* the query for the whole buffer could not span it */

    pthread_mutex_t lock; /* for the rest, and for its executions' state */
    struct readback *own; /* for the copies inside the buffer */
    bool reads_itself;    /* the buffer's end copies everything and sets own's event */
    bool resetter_recorded;
    struct readback *added, *idle; /* for submissions: all of them, and those not in use */
    struct readback *resetter;
    uint64_t runs;             /* submissions so far that the host reader was to watch */
    struct execution *counted; /* the one whose performance results are awaited */
};

/* An empty recording with one reference; NULL when out of memory. */
struct recording *recording_create(struct family *family, struct shelf *shelf);
/* From any thread; accepts null. The last release is the program's promise that the buffer is not pending. */
void recording_release(struct recording *recording);
void recordings_free_spares(struct family *family);

/* Zeroed but for its type. Valid until the next entry is added; NULL when out of memory. */
static inline struct entry *recording_add(struct recording *recording, enum entry_type type)
{
    struct entry *entry = gs_buffer_push(&recording->entries, sizeof *entry);
    if (entry)
        *entry = (struct entry){.type = type & 7};
    return entry;
}

static inline void recording_close_spans(struct recording *recording)
{
    for (enum query_kind kind = 0; kind < QUERY_KINDS; kind++)
        recording->lanes[kind].open_span = 0;
}

/* Whether the buffer leaves queries for another to copy and reset. */
static inline bool recording_unsettled(const struct recording *recording)
{
    return recording->settled_spans < GS_ITEM_COUNT(&recording->spans, struct span);
}

/* A new span with room for `views` queries; NULL when out of memory. */
struct span *recording_open_span(struct recording *recording, enum query_kind kind, uint32_t views);

/* Takes a query for each view, and returns the span that now ends with them; NULL when out of memory. A span
 * must fit the largest range of words. */
static inline struct span *recording_take_queries(struct recording *recording, enum query_kind kind,
                                                  uint32_t views)
{
    struct lane *lane = &recording->lanes[kind];
    struct span *span =
        lane->open_span ? GS_ITEMS(&recording->spans, struct span) + lane->open_span - 1 : NULL;
    if (!span || span->views != views || !slots_fit(&lane->held, views) ||
        (span->count + views) * span_words_per_query(span) > LARGEST_RANGE)
        span = recording_open_span(recording, kind, views);
    if (span) {
        span->count += views;
        lane->held.used += views;
    }
    return span;
}

#endif
