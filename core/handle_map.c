#include "core/handle_map.h"

#include <stdlib.h>

/* The value goes first, so that a lookup that sees the key sees its value. */
static void store(struct gs_handle_slot *slot, uint64_t key, void *value)
{
    atomic_store_explicit(&slot->value, value, memory_order_release);
    atomic_store_explicit(&slot->key, key, memory_order_release);
}

static bool grow_locked(struct gs_handle_map *map)
{
    struct gs_handle_table *old = map->table;
    size_t capacity = old ? old->capacity * 2 : 32;
    struct gs_handle_table *table = calloc(1, sizeof *table + capacity * sizeof table->slots[0]);
    if (!table)
        return false;
    table->capacity = capacity;
    table->outgrown = old;
    for (size_t i = 0; old && i < old->capacity; i++) {
        bool found;
        uint64_t key = old->slots[i].key;
        if (key)
            store(gs_handle_probe(table, key, &found), key, old->slots[i].value);
    }
    map->table = table;
    return true;
}

bool gs_handle_map_put(struct gs_handle_map *map, uint64_t key, void *value)
{
    pthread_mutex_lock(&map->lock);
    bool has_room = (map->table && map->count * 2 < map->table->capacity) || grow_locked(map);
    if (has_room) {
        bool found;
        store(gs_handle_probe(map->table, key, &found), key, value);
        map->count += !found;
    }
    pthread_mutex_unlock(&map->lock);
    return has_room;
}

/* Closes the gap, so that no tombstones build up however many handles come and go. */
static void erase_locked(struct gs_handle_map *map, struct gs_handle_slot *gap)
{
    struct gs_handle_table *table = map->table;
    size_t mask = table->capacity - 1, hole = (size_t)(gap - table->slots);
    map->sequence++;
    for (size_t at = (hole + 1) & mask; table->slots[at].key; at = (at + 1) & mask) {
        size_t home = gs_home_slot(table->slots[at].key, table->capacity);
        if (((at - home) & mask) >= ((at - hole) & mask)) {
            store(&table->slots[hole], table->slots[at].key, table->slots[at].value);
            hole = at;
        }
    }
    store(&table->slots[hole], 0, NULL);
    map->sequence++;
    map->count--;
}

static void *find(struct gs_handle_map *map, uint64_t key, bool erase)
{
    bool found = false;
    pthread_mutex_lock(&map->lock);
    struct gs_handle_slot *slot = map->table ? gs_handle_probe(map->table, key, &found) : NULL;
    void *value = found ? slot->value : NULL;
    if (found && erase)
        erase_locked(map, slot);
    pthread_mutex_unlock(&map->lock);
    return value;
}

void *gs_handle_map_remove(struct gs_handle_map *map, uint64_t key)
{
    return find(map, key, true);
}

void *gs_handle_map_get_slow(struct gs_handle_map *map, uint64_t key)
{
    return find(map, key, false);
}

void gs_handle_map_free(struct gs_handle_map *map, void (*release)(void *value))
{
    struct gs_handle_table *table = map->table;
    for (size_t i = 0; release && table && i < table->capacity; i++) {
        if (table->slots[i].key)
            release(table->slots[i].value);
    }
    while (table) {
        struct gs_handle_table *outgrown = table->outgrown;
        free(table);
        table = outgrown;
    }
    map->table = NULL;
    map->count = 0;
}
