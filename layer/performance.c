#include "layer/performance.h"

#include <stdlib.h>

#include "core/io.h"
#include "layer/stamps.h"

#define LOCK_TIMEOUT_NS (1000 * GS_MS)

#define SAY_LACKING(why) GS_SAY_ONCE("some commands lack performance counters: " why)

void performance_plan(struct family_counters *counters, struct gs_counter_family *family,
                      const struct gs_buffer *chosen)
{
    const struct gs_counter *const *list = GS_ITEMS(chosen, const struct gs_counter *);
    size_t count = GS_ITEM_COUNT(chosen, const struct gs_counter *);
    uint32_t *pass_of = count ? calloc(count, sizeof *pass_of) : NULL;
    uint32_t pass_count = pass_of ? gs_plan_passes(list, count, gs_counter_list_fits, family, pass_of) : 0;
    counters->passes = pass_count ? calloc(pass_count, sizeof *counters->passes) : NULL;
    counters->pass_count = counters->passes ? pass_count : 0;
    for (uint32_t i = 0; i < counters->pass_count; i++)
        pthread_mutex_init(&counters->passes[i].lock, NULL);
    for (size_t i = 0; pass_of && i < count; i++) {
        if (pass_of[i] == GS_NO_PASS) {
            gs_say("counter %s is left out: it cannot be collected in one pass", list[i]->name->bytes);
        } else if (counters->passes) {
            struct performance_pass *pass = &counters->passes[pass_of[i]];
            gs_buffer_append(&pass->counters, &list[i], sizeof(const struct gs_counter *));
            pass->scope = GS_MAX(pass->scope, list[i]->scope);
            counters->has_buffer_scope |= pass->scope == GS_SCOPE_COMMAND_BUFFER;
        }
    }
    free(pass_of);
}

bool performance_lock(const struct device *device)
{
    VkAcquireProfilingLockInfoKHR info = {.sType = VK_STRUCTURE_TYPE_ACQUIRE_PROFILING_LOCK_INFO_KHR,
                                          .timeout = LOCK_TIMEOUT_NS};
    bool locked = device->vk.AcquireProfilingLockKHR(device->handle, &info) == VK_SUCCESS;
    if (!locked)
        GS_SAY_ONCE("no performance counters: the driver's profiling lock could not be had");
    return locked;
}

void performance_free(const struct device *device, struct family_counters *counters)
{
    for (uint32_t i = 0; i < counters->pass_count; i++) {
        struct performance_pass *pass = &counters->passes[i];
        if (pass->pool)
            device->vk.DestroyQueryPool(device->handle, pass->pool, NULL);
        gs_buffer_free(&pass->counters);
        free(pass->slots);
    }
    free(counters->passes);
    counters->passes = NULL;
    counters->pass_count = 0;
    counters->has_buffer_scope = false;
}

static void create_pool_locked(const struct family *family, struct performance_pass *pass)
{
    struct gs_buffer indices = {0};
    GS_EACH (counter, &pass->counters, const struct gs_counter *)
        gs_buffer_append(&indices, &(*counter)->index, sizeof(uint32_t));
    VkQueryPoolPerformanceCreateInfoKHR counters = {
        VK_STRUCTURE_TYPE_QUERY_POOL_PERFORMANCE_CREATE_INFO_KHR, NULL, family->index,
        (uint32_t)performance_counter_count(pass), GS_ITEMS(&indices, uint32_t)};
    VkQueryPoolCreateInfo info = {.sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
                                  .pNext = &counters,
                                  .queryType = VK_QUERY_TYPE_PERFORMANCE_QUERY_KHR,
                                  .queryCount = PERFORMANCE_QUERIES};
    pass->slots = calloc(PERFORMANCE_QUERIES, sizeof *pass->slots);
    VkQueryPool pool;
    if (pass->slots && indices.length && !indices.failed &&
        family->device->vk.CreateQueryPool(family->device->handle, &info, NULL, &pool) == VK_SUCCESS) {
        pass->pool = pool;
        for (uint32_t i = 0; i < PERFORMANCE_QUERIES; i++)
            pass->slots[i].next_free = i + 1;
    } else {
        pass->first_free = PERFORMANCE_QUERIES;
    }
    gs_buffer_free(&indices);
}

/* No pool if there is no query to be had. */
static struct open_query take_query(struct recording *recording)
{
    struct performance_pass *pass = recording->performance_pass;
    struct open_query taken = {0};
    pthread_mutex_lock(&pass->lock);
    if (!pass->pool && !pass->first_free)
        create_pool_locked(recording->family, pass);
    struct performance_query item = {.query = pass->first_free};
    if (item.query < PERFORMANCE_QUERIES &&
        gs_buffer_append(&recording->performance_queries, &item, sizeof item)) {
        pass->first_free = pass->slots[item.query].next_free;
        pass->slots[item.query].holders = 1;
        taken = (struct open_query){pass->pool, item.query};
    }
    pthread_mutex_unlock(&pass->lock);
    return taken;
}

void performance_adopt(struct recording *recording, const struct recording *child)
{
    struct performance_pass *pass = child->performance_pass;
    if (!child->performance_queries.length)
        return;
    recording->performance_pass = pass;
    pthread_mutex_lock(&pass->lock);
    GS_EACH (item, &child->performance_queries, const struct performance_query)
        pass->slots[item->query].holders +=
            gs_buffer_append(&recording->performance_queries, item, sizeof *item);
    pthread_mutex_unlock(&pass->lock);
    recording->adopted_performance = true;
}

void performance_release(struct recording *recording)
{
    struct performance_pass *pass = recording->performance_pass;
    if (!pass)
        return;
    pthread_mutex_lock(&pass->lock);
    GS_EACH (item, &recording->performance_queries, const struct performance_query) {
        if (--pass->slots[item->query].holders == 0) {
            pass->slots[item->query].next_free = pass->first_free;
            pass->first_free = item->query;
        }
    }
    pthread_mutex_unlock(&pass->lock);
    gs_buffer_free(&recording->performance_queries);
}

static bool has_scope(const struct command_buffer *buffer, enum gs_counter_scope scope)
{
    const struct recording *recording = buffer->recording;
    return recording->performance_pass && recording->performance_pass->scope == scope &&
           !recording->simultaneous;
}

void performance_begin(struct command_buffer *buffer, enum gs_counter_scope scope)
{
    struct recording *recording = buffer->recording;
    if (!has_scope(buffer, scope))
        return;
    /* The driver may spread its results over the views, and a ratio's parts cannot be added up. */
    if (buffer->views > 1) {
        SAY_LACKING("they are in a multiview pass");
        return;
    }
    uint32_t place = (uint32_t)GS_ITEM_COUNT(&recording->performance_queries, struct performance_query);
    buffer->performance = take_query(recording);
    if (!buffer->performance.pool) {
        SAY_LACKING("no query was left for them");
        return;
    }
    counters_add_sample(recording, (struct sample){.first = place, .kind = QUERY_TIMESTAMP});
    buffer->vk->CmdBeginQuery(buffer->handle, buffer->performance.pool, buffer->performance.query, 0);
}

void performance_end(struct command_buffer *buffer, enum gs_counter_scope scope)
{
    if (has_scope(buffer, scope))
        counters_end_query(buffer, &buffer->performance);
}

void performance_begin_pass(struct command_buffer *buffer, bool plain)
{
    if (plain)
        performance_begin(buffer, GS_SCOPE_RENDER_PASS);
    else if (has_scope(buffer, GS_SCOPE_RENDER_PASS))
        SAY_LACKING("their render pass has secondaries or several subpasses, or is suspended");
}

/* A secondary is recorded before its primary has picked a pass, so it needs one that is certain. */
static struct performance_pass *pick_pass(const struct command_buffer *buffer)
{
    struct family_counters *counters = buffer->recording->family->counters;
    uint64_t pass = gs_settings()->counter_pass;
    if (!counters->pass_count || buffer->untimed)
        return NULL;
    if (buffer->recording->simultaneous) {
        SAY_LACKING("they are in a simultaneous-use command buffer");
        return NULL;
    }
    if (pass == GS_UNSET && buffer->secondary && counters->pass_count > 1) {
        SAY_LACKING("they are in a secondary command buffer, and the passes take turns");
        return NULL;
    }
    if (pass == GS_UNSET) {
        buffer->recording->next_pass = ++counters->next_pass;
        pass = (buffer->recording->next_pass - 1) % counters->pass_count;
    }
    return pass < counters->pass_count ? &counters->passes[pass] : NULL;
}

/* A whole buffer's values get a batch, directly after the entry that names the buffer. It is there in every
 * pass, so that the runs of a replay have the same records. */
#define BATCH_ENTRY 1

void performance_begin_buffer(struct command_buffer *buffer)
{
    struct recording *recording = buffer->recording;
    recording->performance_pass = pick_pass(buffer);
    if (buffer->secondary || !recording->family->counters->has_buffer_scope || buffer->untimed ||
        recording->simultaneous || gs_settings()->granularity == GS_BY_SUBMIT ||
        GS_ITEM_COUNT(&recording->entries, struct entry) != BATCH_ENTRY)
        return;
    if (buffer->device->counters->joins_buffers) {
        SAY_LACKING("no query can span a command buffer in a program with secondaries or suspended passes");
        return;
    }
    struct entry *entry = stamps_add_container(buffer, CONTAINER_PRIMARY, VERDICT_TIME);
    if (!entry)
        return;
    performance_begin(buffer, GS_SCOPE_COMMAND_BUFFER);
    entry->start = stamps_write(buffer);
    recording->has_own_batch = true;
}

/* Otherwise a program that alternates work with buffers of barriers could miss a pass altogether. */
static void give_turn_back(const struct recording *recording)
{
    struct family_counters *counters = recording->family->counters;
    unsigned after = recording->next_pass;
    if (after)
        atomic_compare_exchange_strong(&counters->next_pass, &after, after - 1);
}

void performance_stamp_buffer(struct command_buffer *buffer)
{
    struct recording *recording = buffer->recording;
    bool empty = recording->records == recording->has_own_batch;
    if (empty)
        give_turn_back(recording);
    if (!recording->has_own_batch)
        return;
    struct entry *entry = GS_ITEMS(&recording->entries, struct entry) + BATCH_ENTRY;
    if (empty) {
        *entry = entry[-1];
        recording->records = 0;
        return;
    }
    entry->end = recording->ends_suspended ? NO_STAMP : stamps_write(buffer);
    if (entry->start == NO_STAMP || entry->end == NO_STAMP)
        entry->reason = recording->ends_suspended ? REASON_NO_PLACE : REASON_NO_MEMORY;
}

/* A buffer's query began before we could know of this. Ending it early harms least, and its values are
 * dropped. */
void performance_note_join(struct command_buffer *buffer)
{
    buffer->device->counters->joins_buffers = true;
    if (!has_scope(buffer, GS_SCOPE_COMMAND_BUFFER) || !buffer->performance.pool)
        return;
    buffer->recording->cut_short = true;
    if (!buffer->pass.inside)
        counters_end_query(buffer, &buffer->performance);
}
