/* Which readback an execution gets, and collecting from it. */
#include "layer/readback.h"

#include <stdlib.h>

#include "layer/device.h"
#include "layer/host_reader.h"
#include "layer/performance_results.h"
#include "layer/readback_commands.h"

void readback_finish_locked(struct execution *execution, uint64_t *ticks, enum reason failure)
{
    struct recording *recording = execution->recording;
    struct readback *readback = execution->readback;
    execution->readback = NULL;
    execution->ticks = ticks;
    execution->seen_ns = gs_now_ns();
    execution->failure = failure;
    readback->user = NULL;
    if (readback != recording->own)
        LL_PREPEND2(recording->idle, readback, next_idle);
}

/* A view that the driver did not stamp reads as zero. */
static void gather(uint64_t *ticks, const struct span *span, struct place place)
{
    const uint64_t *words = place.slab ? place.slab->words + place.word : NULL;
    ticks += span->stamp;
    if (words && span->views == 1) {
        memcpy(ticks, words, span->count * sizeof *ticks);
        return;
    }
    for (size_t i = 0; i < span->count; i++)
        ticks[i] = !words ? NO_TICKS : words[2 * i + 1] ? words[2 * i] : 0;
}

static void gather_statistics(uint64_t *values, const struct span *span, struct place place)
{
    values += span->value;
    for (size_t query = 0; query < span->count; query++) {
        const uint64_t *words =
            place.slab ? place.slab->words + place.word + query * span_words_per_query(span) : NULL;
        bool available = words && (span->views == 1 || words[span->statistics]);
        for (size_t i = 0; i < span->statistics; i++)
            *values++ = available ? words[i] : words ? 0 : NO_TICKS;
    }
}

static struct place place_of(const struct recording *recording, const struct readback *readback,
                             const struct span *span)
{
    if (readback == recording->own)
        return span->copied;
    return GS_ITEMS(&readback->places, struct place)[span - GS_ITEMS(&recording->spans, struct span)];
}

static bool collect_locked(struct execution *execution)
{
    struct recording *recording = execution->recording;
    struct readback *readback = execution->readback;
    struct device *device = recording->family->device;
    VkResult status = device->vk.GetEventStatus(device->handle, readback->event);
    if (status == VK_ERROR_DEVICE_LOST)
        device->lost = true;
    if (status != VK_EVENT_SET || device->lost)
        return false;
    uint64_t *ticks = malloc((execution->bracketed ? 2 : (size_t)recording->stamps + recording->statistics) *
                             sizeof *ticks);
    if (ticks && execution->bracketed)
        gather(ticks, &readback->bracket, readback->bracket.copied);
    GS_EACH (span, &recording->spans, const struct span) {
        if (ticks && span->statistics)
            gather_statistics(ticks + recording->stamps, span, place_of(recording, readback, span));
        else if (ticks)
            gather(ticks, span, place_of(recording, readback, span));
    }
    readback_finish_locked(execution, ticks, ticks ? REASON_NONE : REASON_NO_MEMORY);
    return true;
}

bool readback_poll(struct execution *execution)
{
    struct recording *recording = execution->recording;
    pthread_mutex_lock(&recording->lock);
    bool final = !execution->readback || (!recording->family->host_read && collect_locked(execution));
    final = final && !performance_awaited_locked(execution);
    pthread_mutex_unlock(&recording->lock);
    return final;
}

bool readback_give_up(struct execution *execution)
{
    pthread_mutex_lock(&execution->recording->lock);
    performance_give_up_locked(execution);
    bool final = !execution->readback;
    if (!final)
        readback_finish_locked(execution, NULL, REASON_NONE);
    pthread_mutex_unlock(&execution->recording->lock);
    return final;
}

static struct readback *create_with(struct recording *recording,
                                    bool (*record)(struct readback *, struct recording *))
{
    struct readback *readback = readback_create(recording->family);
    if (readback && !record(readback, recording)) {
        readback_release(recording->family, readback);
        return NULL;
    }
    return readback;
}

static VkCommandBuffer resetter_locked(struct recording *recording)
{
    if (!recording->resetter_recorded)
        recording->resetter_recorded =
            readback_reserve_resetter(recording) && readback_record_resetter(recording->resetter, recording);
    return recording->resetter_recorded ? recording->resetter->after : VK_NULL_HANDLE;
}

/* A readback stays with one queue, so that its runs are ordered. */
static struct readback *added_locked(struct recording *recording, const struct queue *queue, bool bracket)
{
    for (struct readback **link = &recording->idle; *link; link = &(*link)->next_idle) {
        struct readback *readback = *link;
        if (readback->queue == queue) {
            *link = readback->next_idle;
            return readback;
        }
    }
    struct readback *readback =
        create_with(recording, bracket ? readback_record_bracket : readback_record_copier);
    if (readback) {
        readback->queue = queue;
        LL_PREPEND(recording->added, readback);
    }
    return readback;
}

/* The program may submit the buffer again only once its last run is over, so those results are there to be
 * saved. If they are not, the program broke that rule, and the buffer's own event no longer says which run
 * ended. */
static void vacate_locked(struct recording *recording)
{
    struct execution *previous = recording->own->user;
    if (previous && !collect_locked(previous)) {
        readback_finish_locked(previous, NULL,
                               recording->family->device->lost ? REASON_DEVICE_LOST : REASON_OVERTAKEN);
        recording->reads_itself = false;
    }
}

static void arm_locked(struct recording *recording, struct readback *readback, struct execution *execution)
{
    const struct device *device = recording->family->device;
    if (device->vk.ResetEvent(device->handle, readback->event) != VK_SUCCESS) {
        execution->failure = REASON_NO_MEMORY;
        return;
    }
    readback->user = execution;
    execution->readback = readback;
}

static bool is_dirty(const struct recording *recording)
{
    GS_EACH (span, &recording->spans, const struct span) {
        if (!span->range->clean)
            return true;
    }
    return false;
}

/* Unless its use is simultaneous, a buffer that is being submitted has no run pending. */
bool readback_reset_on_host(const struct recording *recording)
{
    const struct device *device = recording->family->device;
    bool possible = device->has_host_reset && !recording->simultaneous;
    GS_EACH (span, &recording->spans, const struct span)
        possible &= !span->shared;
    GS_EACH (span, &recording->spans, const struct span) {
        if (possible)
            device->vk.ResetQueryPool(device->handle, span->range->slab->pool, span->first, span->count);
    }
    return possible;
}

static bool wants_bracket(const struct recording *recording)
{
    return recording->untimed == REASON_SEVERAL_QUEUES && !recording->stamps && recording->records &&
           !recording->starts_resuming && !recording->ends_suspended;
}

static struct surroundings prepare_locked(struct recording *recording, const struct queue *queue,
                                          struct execution *execution)
{
    struct surroundings around = {0};
    bool dirty = is_dirty(recording);
    if (dirty)
        around.reset = resetter_locked(recording);
    /* Queries that were not reset may keep an old value. */
    if (dirty && !around.reset && !readback_reset_on_host(recording) && execution) {
        execution->failure = REASON_NO_MEMORY;
        execution = NULL;
    }
    if (recording->reads_itself)
        vacate_locked(recording);
    struct readback *readback = NULL;
    if (execution) {
        execution->bracketed = wants_bracket(recording);
        readback =
            recording->reads_itself ? recording->own : added_locked(recording, queue, execution->bracketed);
        if (readback)
            arm_locked(recording, readback, execution);
        else
            execution->failure = REASON_NO_MEMORY;
    }
    if (readback && readback != recording->own) {
        around.before = execution->bracketed ? readback->before : VK_NULL_HANDLE;
        around.after = readback->after;
    } else if (recording->simultaneous || recording_unsettled(recording)) {
        around.after = resetter_locked(recording);
    }
    /* The validation layer forgets a reset in the same batch as the write but in another buffer, even in a
     * secondary's primary. So such queries get a second one ahead of their next use. */
    around.leaves_dirty = recording->adopted_stamps || recording_unsettled(recording);
    return around;
}

struct surroundings readback_prepare(struct recording *recording, const struct queue *queue,
                                     struct execution *execution)
{
    if (recording->performance_queries.length)
        performance_prepare(recording, execution);
    if (!recording->stamps && !wants_bracket(recording))
        return (struct surroundings){0};
    if (recording->family->host_read) {
        host_reader_prepare(recording, execution);
        return (struct surroundings){0};
    }
    pthread_mutex_lock(&recording->lock);
    struct surroundings around = prepare_locked(recording, queue, execution);
    pthread_mutex_unlock(&recording->lock);
    return around;
}

void readback_mark(const struct recording *recording, bool clean)
{
    GS_EACH (span, &recording->spans, const struct span)
        span->range->clean = clean;
}
