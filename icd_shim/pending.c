#include "icd_shim/pending.h"

#include <stdlib.h>

#include "core/session.h"

/* Each count has one writer at a time, so it needs no atomic addition. */
static void add(_Atomic uint64_t *count, uint64_t more)
{
    atomic_store_explicit(count, atomic_load_explicit(count, memory_order_relaxed) + more,
                          memory_order_release);
}

static bool extend_locked(struct gs_cl_pending *list)
{
    struct gs_cl_block *block = list->spares ? list->spares : malloc(sizeof *block);
    if (!block)
        return false;
    if (block == list->spares)
        list->spares = block->next;
    memset(block, 0, offsetof(struct gs_cl_block, entries));
    atomic_store_explicit(list->tail ? &list->tail->next : &list->head, block, memory_order_release);
    list->tail = block;
    return true;
}

struct gs_cl_entry *gs_cl_pending_reserve(struct gs_cl_pending *list)
{
    gs_cl_latch_take(&list->append_lock, GS_CL_FOREVER);
    uint64_t submit = list->enqueues++;
    bool full = gs_cl_pending_unemitted(list) >= list->limit;
    if (full || ((!list->tail || list->tail->used == GS_CL_BLOCK_ENTRIES) && !extend_locked(list))) {
        gs_cl_latch_drop(&list->append_lock);
        gs_lose(full ? GS_LOST_BUFFER_LIMIT : GS_LOST_MEMORY, 1);
        return NULL;
    }
    struct gs_cl_entry *entry = &list->tail->entries[list->tail->used];
    entry->submit = submit;
    entry->state = GS_CL_PENDING;
    return entry;
}

uint64_t gs_cl_pending_next_number(struct gs_cl_pending *list, bool skip)
{
    gs_cl_latch_take(&list->append_lock, GS_CL_FOREVER);
    uint64_t submit = list->enqueues;
    list->enqueues += skip;
    gs_cl_latch_drop(&list->append_lock);
    return submit;
}

void gs_cl_pending_commit(struct gs_cl_pending *list)
{
    /* The count goes first, so that it is never behind what a reader has seen. */
    add(&list->appended, 1);
    atomic_store_explicit(&list->tail->used, list->tail->used + 1, memory_order_release);
    gs_cl_latch_drop(&list->append_lock);
}

void gs_cl_pending_collect(struct gs_cl_pending *list, const struct gs_cl_next *next, bool children,
                           uint64_t patience)
{
    /* Commands that arrive meanwhile are left for next time, or a busy program could keep us here. */
    uint64_t left = gs_cl_pending_uncollected(list);
    if (!list->cursor)
        list->cursor = list->head;
    for (struct gs_cl_block *block = list->cursor; block && left && patience; block = block->next) {
        for (unsigned i = block->first_pending, used = block->used; i < used && left && patience; i++) {
            struct gs_cl_entry *entry = &block->entries[i];
            if (entry->state == GS_CL_PENDING) {
                left--;
                if (gs_cl_entry_collect(entry, next, children))
                    add(&list->collected, 1);
                else
                    patience--;
            }
            block->first_pending += i == block->first_pending && entry->state != GS_CL_PENDING;
        }
        if (block == list->cursor && block->first_pending == GS_CL_BLOCK_ENTRIES && block->next)
            list->cursor = block->next;
    }
}

static unsigned emit_block(struct gs_cl_block *block, struct gs_cl_emitter *emitter)
{
    unsigned before = block->emitted;
    for (unsigned i = block->first_unemitted, used = block->used; i < used; i++) {
        struct gs_cl_entry *entry = &block->entries[i];
        if (entry->state == GS_CL_PENDING && !emitter->pending_reason)
            continue;
        if (entry->state != GS_CL_EMITTED) {
            gs_cl_entry_emit(entry, emitter);
            entry->state = GS_CL_EMITTED;
            block->emitted++;
        }
        block->first_unemitted += i == block->first_unemitted;
    }
    return block->emitted - before;
}

static void recycle(struct gs_cl_pending *list, struct gs_cl_block *block)
{
    if (list->cursor == block)
        list->cursor = block->next;
    gs_cl_latch_take(&list->append_lock, GS_CL_FOREVER);
    block->next = list->spares;
    list->spares = block;
    gs_cl_latch_drop(&list->append_lock);
}

void gs_cl_pending_emit(struct gs_cl_pending *list, struct gs_cl_emitter *emitter)
{
    uint64_t goal = emitter->pending_reason ? list->appended : list->collected;
    struct gs_cl_block *_Atomic *link = &list->head;
    for (struct gs_cl_block *block; (block = *link);) {
        if (list->emitted < goal)
            add(&list->emitted, emit_block(block, emitter));
        /* The last block stays, since the next one will be linked to it. */
        if (block->emitted == GS_CL_BLOCK_ENTRIES && block->next) {
            *link = block->next;
            recycle(list, block);
        } else if (list->emitted < goal) {
            link = &block->next;
        } else {
            break;
        }
    }
}

static void free_blocks(struct gs_cl_block *block)
{
    while (block) {
        struct gs_cl_block *next = block->next;
        free(block);
        block = next;
    }
}

bool gs_cl_pending_trim(struct gs_cl_pending *list)
{
    struct gs_cl_block *blocks = NULL, *spares = NULL;
    gs_cl_latch_take(&list->append_lock, GS_CL_FOREVER);
    bool empty = !gs_cl_pending_unemitted(list);
    if (empty) {
        blocks = list->head;
        spares = list->spares;
        list->head = list->tail = list->spares = list->cursor = NULL;
    }
    gs_cl_latch_drop(&list->append_lock);
    free_blocks(blocks);
    free_blocks(spares);
    return empty;
}
