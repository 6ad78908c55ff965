#include "layer/recording.h"

#include <stdlib.h>

#include "core/hash_table.h"
#include "layer/performance.h"
#include "layer/readback.h"

#define SHELF_BYTES ((size_t)1 << 20)

static size_t held_bytes(const struct recording *recording)
{
    return sizeof *recording + recording->entries.capacity + recording->spans.capacity +
           recording->labels.capacity + recording->samples.capacity;
}

struct recording *recording_create(struct family *family, struct shelf *shelf)
{
    pthread_mutex_lock(&shelf->lock);
    struct recording *recording = shelf->recordings;
    if (recording) {
        shelf->recordings = recording->next;
        shelf->bytes -= held_bytes(recording);
    }
    pthread_mutex_unlock(&shelf->lock);
    if (!recording) {
        recording = malloc(sizeof *recording);
        if (!recording)
            return NULL;
        *recording = (struct recording){.family = family, .shelf = shelf, .lock = PTHREAD_MUTEX_INITIALIZER};
    }
    recording->references = 1;
    return recording;
}

/* One large recording must not make every later one hold as much. */
static struct gs_buffer emptied(struct gs_buffer buffer)
{
    if (buffer.capacity > 1024 && buffer.length < buffer.capacity / 8)
        gs_buffer_free(&buffer);
    gs_buffer_clear(&buffer);
    return buffer;
}

/* Keeps what the last recording used, as the next one is likely to be alike. */
static void empty(struct recording *recording)
{
    struct lane lanes[QUERY_KINDS];
    for (enum query_kind kind = 0; kind < QUERY_KINDS; kind++) {
        lanes[kind] = (struct lane){.held = recording->lanes[kind].held};
        slots_rewind(&recording->family->queries[kind], &lanes[kind].held);
    }
    readbacks_empty(recording);
    performance_release(recording);
    gs_id_map_free(&recording->reused);
    *recording = (struct recording){
        .family = recording->family,
        .shelf = recording->shelf,
        .entries = emptied(recording->entries),
        .spans = emptied(recording->spans),
        .labels = emptied(recording->labels),
        .samples = emptied(recording->samples),
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .own = recording->own,
    };
    memcpy(recording->lanes, lanes, sizeof lanes);
}

static void destroy(struct recording *recording)
{
    for (enum query_kind kind = 0; kind < QUERY_KINDS; kind++)
        slots_release(&recording->family->queries[kind], &recording->lanes[kind].held);
    readback_release(recording->family, recording->own);
    gs_buffer_free(&recording->entries);
    gs_buffer_free(&recording->spans);
    gs_buffer_free(&recording->labels);
    gs_buffer_free(&recording->samples);
    free(recording);
}

void recording_release(struct recording *recording)
{
    if (!recording || --recording->references)
        return;
    empty(recording);
    struct shelf *shelf = recording->shelf;
    pthread_mutex_lock(&shelf->lock);
    bool kept = shelf->bytes < SHELF_BYTES;
    if (kept) {
        shelf->bytes += held_bytes(recording);
        LL_PREPEND(shelf->recordings, recording);
    }
    pthread_mutex_unlock(&shelf->lock);
    if (!kept)
        destroy(recording);
}

void recordings_free_spares(struct family *family)
{
    for (size_t i = 0; i < GS_COUNT(family->shelves); i++) {
        struct recording *recording, *next;
        LL_FOREACH_SAFE (family->shelves[i].recordings, recording, next)
            destroy(recording);
    }
}

struct span *recording_open_span(struct recording *recording, enum query_kind kind, uint32_t views)
{
    struct range_list *held = &recording->lanes[kind].held;
    struct slots *slots = &recording->family->queries[kind];
    recording->lanes[kind].open_span = 0;
    if (!slots_reserve(slots, held, views))
        return NULL;
    bool reset_by_ours = !recording->secondary && !recording->family->host_read &&
                         (recording->simultaneous || !held->current->clean);
    if (reset_by_ours && !readback_reserve_resetter(recording))
        return NULL;
    struct span span = {held->current,
                        held->current->first + held->used,
                        0,
                        views,
                        .stamp = recording->stamps,
                        .statistics = (uint32_t)__builtin_popcount(slots->statistics),
                        .value = recording->statistics,
                        .shared = recording->secondary && recording->simultaneous};
    recording->holds_shared |= span.shared;
    struct span *added = gs_buffer_push(&recording->spans, sizeof span);
    if (added) {
        *added = span;
        recording->lanes[kind].open_span = GS_ITEM_COUNT(&recording->spans, struct span);
    }
    return added;
}

const struct gs_text *container_call(enum container container)
{
    static const struct gs_text containers[] = {
        [CONTAINER_RENDER_PASS] = GS_TEXT("vkCmdBeginRenderPass"),
        [CONTAINER_RENDER_PASS2] = GS_TEXT("vkCmdBeginRenderPass2"),
        [CONTAINER_RENDERING] = GS_TEXT("vkCmdBeginRendering"),
        [CONTAINER_SECONDARY] = GS_TEXT("vkCmdExecuteCommands"),
        [CONTAINER_PRIMARY] = GS_TEXT("vkQueueSubmit"),
    };
    return &containers[container];
}
