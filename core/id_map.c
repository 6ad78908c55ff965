#include "core/id_map.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

struct gs_id_slot {
    uint64_t key, value;
};

static struct gs_id_slot *probe(const struct gs_id_map *map, uint64_t key)
{
    size_t at = gs_home_slot(key, map->capacity);
    while (map->slots[at].key && map->slots[at].key != key)
        at = (at + 1) & (map->capacity - 1);
    return &map->slots[at];
}

static bool grow(struct gs_id_map *map)
{
    struct gs_id_map grown = {.capacity = map->capacity ? map->capacity * 2 : 16, .count = map->count};
    grown.slots = calloc(grown.capacity, sizeof *grown.slots);
    if (!grown.slots)
        return false;
    for (size_t i = 0; i < map->capacity; i++) {
        if (map->slots[i].key)
            *probe(&grown, map->slots[i].key) = map->slots[i];
    }
    free(map->slots);
    *map = grown;
    return true;
}

uint64_t *gs_id_map_at(struct gs_id_map *map, uint64_t key)
{
    if (map->count * 2 >= map->capacity && !grow(map))
        return NULL;
    struct gs_id_slot *slot = probe(map, key);
    map->count += !slot->key;
    slot->key = key;
    return &slot->value;
}

void gs_id_map_clear(struct gs_id_map *map)
{
    if (map->count)
        memset(map->slots, 0, map->capacity * sizeof *map->slots);
    map->count = 0;
}

void gs_id_map_free(struct gs_id_map *map)
{
    free(map->slots);
    *map = (struct gs_id_map){0};
}
