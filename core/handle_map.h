/* Finds the profiler's state for an API handle. Lookups take no lock and write nothing, so threads that
 * record or enqueue do not contend; changes take the map's lock. */
#ifndef GS_HANDLE_MAP_H
#define GS_HANDLE_MAP_H

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>

#include "core/id_map.h"

struct gs_handle_table {
    size_t capacity;
    struct gs_handle_table *outgrown; /* kept, since a lookup may still be reading it */
    struct gs_handle_slot {
        _Atomic uint64_t key;
        void *_Atomic value;
    } slots[];
};

struct gs_handle_map {
    struct gs_handle_table *_Atomic table;
    atomic_uint sequence; /* odd while entries move */
    size_t count;
    pthread_mutex_t lock;
};

#define GS_HANDLE_MAP_INIT                \
    {                                     \
        .lock = PTHREAD_MUTEX_INITIALIZER \
    }

/* Adds or replaces; the key is not 0. Returns false when out of memory. */
bool gs_handle_map_put(struct gs_handle_map *map, uint64_t key, void *value);
/* Returns the value that was removed, or NULL. */
void *gs_handle_map_remove(struct gs_handle_map *map, uint64_t key);
/* Empties a map that no other thread uses, passing each value to `release` unless that is null. */
void gs_handle_map_free(struct gs_handle_map *map, void (*release)(void *value));

void *gs_handle_map_get_slow(struct gs_handle_map *map, uint64_t key);

/* The slot that holds the key or, failing that, the empty one where it would go. */
static inline struct gs_handle_slot *gs_handle_probe(struct gs_handle_table *table, uint64_t key, bool *found)
{
    for (size_t at = gs_home_slot(key, table->capacity);; at = (at + 1) & (table->capacity - 1)) {
        uint64_t there = atomic_load_explicit(&table->slots[at].key, memory_order_acquire);
        *found = there != 0;
        if (there == key || !there)
            return &table->slots[at];
    }
}

/* NULL when absent. The caller must know that the value is not being freed, as the APIs' rules against
 * destroying an object in use ensure. */
static inline void *gs_handle_map_get(struct gs_handle_map *map, uint64_t key)
{
    unsigned sequence = atomic_load_explicit(&map->sequence, memory_order_acquire);
    struct gs_handle_table *table = atomic_load_explicit(&map->table, memory_order_acquire);
    if (!table)
        return NULL;
    bool found;
    void *value = atomic_load_explicit(&gs_handle_probe(table, key, &found)->value, memory_order_acquire);
    if (sequence & 1 || sequence != atomic_load_explicit(&map->sequence, memory_order_acquire))
        return gs_handle_map_get_slow(map, key);
    return found ? value : NULL;
}

#endif
