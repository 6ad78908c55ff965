#include "layer/readback_commands.h"

#include <stdlib.h>

#include "layer/device.h"

struct readback *readback_create(struct family *family)
{
    const struct device *device = family->device;
    pthread_mutex_lock(&family->lock);
    struct readback *readback = family->spare_readbacks;
    if (readback)
        family->spare_readbacks = readback->next;
    pthread_mutex_unlock(&family->lock);
    if (readback)
        return readback;
    readback = calloc(1, sizeof *readback);
    VkEventCreateInfo info = {.sType = VK_STRUCTURE_TYPE_EVENT_CREATE_INFO};
    if (readback && device->vk.CreateEvent(device->handle, &info, NULL, &readback->event) != VK_SUCCESS) {
        free(readback);
        return NULL;
    }
    return readback;
}

void readback_release(struct family *family, struct readback *readback)
{
    if (!readback)
        return;
    slots_release(&family->words, &readback->words);
    slots_release(&family->queries[QUERY_TIMESTAMP], &readback->queries);
    gs_buffer_free(&readback->places);
    *readback =
        (struct readback){.event = readback->event, .before = readback->before, .after = readback->after};
    pthread_mutex_lock(&family->lock);
    LL_PREPEND(family->spare_readbacks, readback);
    pthread_mutex_unlock(&family->lock);
}

void readbacks_empty(struct recording *recording)
{
    struct readback *readback, *next;
    LL_FOREACH_SAFE (recording->added, readback, next)
        readback_release(recording->family, readback);
    readback_release(recording->family, recording->resetter);
    if (recording->own)
        slots_rewind(&recording->family->words, &recording->own->words);
}

void readbacks_free_spares(struct family *family)
{
    struct readback *readback, *next;
    LL_FOREACH_SAFE (family->spare_readbacks, readback, next) {
        family->device->vk.DestroyEvent(family->device->handle, readback->event, NULL);
        free(readback);
    }
}

/* No slab when out of memory. */
static struct place take_words(struct readback *readback, struct family *family, const struct span *span)
{
    uint32_t count = span->count * span_words_per_query(span);
    struct range_list *words = &readback->words;
    if (!slots_reserve(&family->words, words, count))
        return (struct place){0};
    struct place place = {words->current->slab, words->current->first + words->used};
    words->used += count;
    return place;
}

static VkDeviceSize offset_of(struct place place, uint32_t word)
{
    return ((VkDeviceSize)place.word + word) * sizeof(uint64_t);
}

static void copy_queries(const struct device_functions *vk, VkCommandBuffer handle, const struct span *span,
                         struct place place, uint32_t from, uint32_t count, VkQueryResultFlags flags)
{
    uint32_t stride = span_words_per_query(span);
    flags |= span->views > 1 ? VK_QUERY_RESULT_WITH_AVAILABILITY_BIT : 0;
    vk->CmdCopyQueryPoolResults(handle, span->range->slab->pool, span->first + from, count,
                                place.slab->buffer, offset_of(place, from * stride),
                                stride * sizeof(uint64_t), VK_QUERY_RESULT_64_BIT | flags);
}

/* Without the wait, the copy would race the writes. Some drivers never make a multiview stamp's further
 * queries available, so waiting for those could hang the queue; they are copied last, as they are. */
static void copy_span(const struct device_functions *vk, VkCommandBuffer handle, const struct span *span,
                      struct place place)
{
    if (span->views == 1) {
        copy_queries(vk, handle, span, place, 0, span->count, VK_QUERY_RESULT_WAIT_BIT);
        return;
    }
    for (uint32_t at = 0; at < span->count; at += span->views)
        copy_queries(vk, handle, span, place, at, 1, VK_QUERY_RESULT_WAIT_BIT);
    for (uint32_t at = 0; at < span->count; at += span->views)
        copy_queries(vk, handle, span, place, at + 1, span->views - 1, 0);
}

static void reset_span(const struct device_functions *vk, VkCommandBuffer handle, const struct span *span)
{
    vk->CmdResetQueryPool(handle, span->range->slab->pool, span->first, span->count);
}

/* Orders our copies before the host's reads, and before later copies from or to the same words. */
static void barrier(const struct device_functions *vk, VkCommandBuffer handle)
{
    VkMemoryBarrier memory = {
        .sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
        .srcAccessMask = VK_ACCESS_TRANSFER_WRITE_BIT,
        .dstAccessMask = VK_ACCESS_HOST_READ_BIT | VK_ACCESS_TRANSFER_READ_BIT | VK_ACCESS_TRANSFER_WRITE_BIT,
    };
    vk->CmdPipelineBarrier(handle, VK_PIPELINE_STAGE_TRANSFER_BIT,
                           VK_PIPELINE_STAGE_HOST_BIT | VK_PIPELINE_STAGE_TRANSFER_BIT, 0, 1, &memory, 0,
                           NULL, 0, NULL);
}

static void signal_done(const struct device_functions *vk, VkCommandBuffer handle,
                        const struct readback *readback)
{
    barrier(vk, handle);
    vk->CmdSetEvent(handle, readback->event, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT);
}

/* Commands on the same query run in order, so the reset needs no barrier. */
void readback_settle(struct recording *recording, VkCommandBuffer handle)
{
    const struct device_functions *vk = &recording->family->device->vk;
    struct span *spans = GS_ITEMS(&recording->spans, struct span);
    size_t count = GS_ITEM_COUNT(&recording->spans, struct span);
    if (!recording->own)
        recording->own = readback_create(recording->family);
    for (size_t i = recording->settled_spans; i < count; i++) {
        if (recording->own && !spans[i].overwritten)
            spans[i].copied = take_words(recording->own, recording->family, &spans[i]);
        if (spans[i].copied.slab)
            copy_span(vk, handle, &spans[i], spans[i].copied);
    }
    for (size_t i = recording->settled_spans; i < count; i++) {
        if (!spans[i].overwritten)
            reset_span(vk, handle, &spans[i]);
    }
    recording->settled_spans = count;
    recording_close_spans(recording);
    recording->holds_shared = false;
}

void readback_discard(const struct recording *recording, VkCommandBuffer handle, struct span *span)
{
    if (!span->overwritten)
        reset_span(&recording->family->device->vk, handle, span);
    span->overwritten = true;
}

void readback_end_primary(struct recording *recording, VkCommandBuffer handle)
{
    const struct family *family = recording->family;
    if (!recording->stamps || family->host_read || recording->ends_suspended ||
        family->device->keeps_buffer_ends)
        return;
    readback_settle(recording, handle);
    recording->reads_itself = recording->own && !recording->simultaneous;
    if (recording->reads_itself)
        signal_done(&family->device->vk, handle, recording->own);
}

static bool allocate_locked(struct family *family, VkCommandBuffer *handle)
{
    const struct device *device = family->device;
    VkCommandPoolCreateInfo pool_info = {VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, NULL,
                                         VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT, family->index};
    VkCommandPool pool = family->pool;
    if (!pool && device->vk.CreateCommandPool(device->handle, &pool_info, NULL, &pool) != VK_SUCCESS)
        return false;
    family->pool = pool;
    VkCommandBufferAllocateInfo info = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, NULL, pool,
                                        VK_COMMAND_BUFFER_LEVEL_PRIMARY, 1};
    VkCommandBuffer allocated;
    if (device->vk.AllocateCommandBuffers(device->handle, &info, &allocated) != VK_SUCCESS ||
        device->set_loader_data(device->handle, allocated) != VK_SUCCESS)
        return false;
    *handle = allocated;
    return true;
}

bool readback_reserve_resetter(struct recording *recording)
{
    struct family *family = recording->family;
    if (!recording->resetter)
        recording->resetter = readback_create(family);
    if (!recording->resetter || recording->resetter->after)
        return recording->resetter != NULL;
    pthread_mutex_lock(&family->lock);
    bool allocated = allocate_locked(family, &recording->resetter->after);
    pthread_mutex_unlock(&family->lock);
    return allocated;
}

typedef void commands(const struct device_functions *vk, VkCommandBuffer handle,
                      const struct readback *readback, const struct recording *recording);

/* Recorded once and submitted many times. Simultaneous use, since the event that frees the readback is set
 * while its buffer is still pending. Only the recording's end, which the program vouches for, lets it be
 * recorded again. */
static bool record(VkCommandBuffer *handle, commands *add, const struct readback *readback,
                   const struct recording *recording)
{
    struct family *family = recording->family;
    const struct device_functions *vk = &family->device->vk;
    VkCommandBufferBeginInfo begin = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                      .flags = VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT};
    pthread_mutex_lock(&family->lock);
    bool recorded =
        (*handle || allocate_locked(family, handle)) && vk->BeginCommandBuffer(*handle, &begin) == VK_SUCCESS;
    if (recorded) {
        add(vk, *handle, readback, recording);
        recorded = vk->EndCommandBuffer(*handle) == VK_SUCCESS;
    }
    pthread_mutex_unlock(&family->lock);
    return recorded;
}

/* What the program's buffer copied by itself is in memory that its next run overwrites, so it is copied on.
 */
static void add_copier(const struct device_functions *vk, VkCommandBuffer handle,
                       const struct readback *readback, const struct recording *recording)
{
    const struct span *spans = GS_ITEMS(&recording->spans, struct span);
    const struct place *places = GS_ITEMS(&readback->places, struct place);
    size_t count = GS_ITEM_COUNT(&recording->spans, struct span);
    if (recording->settled_spans)
        barrier(vk, handle);
    for (size_t i = 0; i < count; i++) {
        VkBufferCopy region = {offset_of(spans[i].copied, 0), offset_of(places[i], 0),
                               sizeof(uint64_t) * spans[i].count * span_words_per_query(&spans[i])};
        if (places[i].slab && spans[i].copied.slab)
            vk->CmdCopyBuffer(handle, spans[i].copied.slab->buffer, places[i].slab->buffer, 1, &region);
        else if (places[i].slab)
            copy_span(vk, handle, &spans[i], places[i]);
    }
    for (size_t i = recording->settled_spans; i < count; i++) {
        if (!spans[i].overwritten)
            reset_span(vk, handle, &spans[i]);
    }
    signal_done(vk, handle, readback);
}

bool readback_record_copier(struct readback *readback, struct recording *recording)
{
    size_t index = 0;
    GS_EACH (span, &recording->spans, const struct span) {
        bool has_ticks = index++ < recording->settled_spans ? span->copied.slab != NULL : !span->overwritten;
        struct place place = has_ticks ? take_words(readback, recording->family, span) : (struct place){0};
        if ((has_ticks && !place.slab) || !gs_buffer_append(&readback->places, &place, sizeof place))
            return false;
    }
    return record(&readback->after, add_copier, readback, recording);
}

static void add_opening_stamp(const struct device_functions *vk, VkCommandBuffer handle,
                              const struct readback *readback, const struct recording *recording)
{
    (void)recording;
    const struct span *span = &readback->bracket;
    reset_span(vk, handle, span);
    vk->CmdWriteTimestamp(handle, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, span->range->slab->pool, span->first);
}

static void add_closing_stamp(const struct device_functions *vk, VkCommandBuffer handle,
                              const struct readback *readback, const struct recording *recording)
{
    (void)recording;
    const struct span *span = &readback->bracket;
    vk->CmdWriteTimestamp(handle, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, span->range->slab->pool,
                          span->first + 1);
    copy_span(vk, handle, span, span->copied);
    signal_done(vk, handle, readback);
}

bool readback_record_bracket(struct readback *readback, struct recording *recording)
{
    if (!slots_reserve(&recording->family->queries[QUERY_TIMESTAMP], &readback->queries, 2))
        return false;
    struct range *range = readback->queries.current;
    readback->bracket = (struct span){.range = range, .first = range->first, .count = 2, .views = 1};
    readback->bracket.copied = take_words(readback, recording->family, &readback->bracket);
    range->clean = false;
    return readback->bracket.copied.slab &&
           record(&readback->before, add_opening_stamp, readback, recording) &&
           record(&readback->after, add_closing_stamp, readback, recording);
}

/* Whole ranges, since a clean one is clean for whichever recording has it next. */
static void add_resets(const struct device_functions *vk, VkCommandBuffer handle,
                       const struct readback *readback, const struct recording *recording)
{
    (void)readback;
    const struct range *previous = NULL;
    GS_EACH (span, &recording->spans, const struct span) {
        if (span->range != previous)
            vk->CmdResetQueryPool(handle, span->range->slab->pool, span->range->first, span->range->size);
        previous = span->range;
    }
    /* What a discarded run copied by itself must not land on top of the next run's copies. */
    if (recording->settled_spans)
        barrier(vk, handle);
}

bool readback_record_resetter(struct readback *readback, struct recording *recording)
{
    return record(&readback->after, add_resets, readback, recording);
}
