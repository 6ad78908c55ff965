/* A map from non-zero 64-bit keys to numbers, for one thread and for hot paths: no allocation per element,
 * and no removal but of everything. A zeroed map is empty. */
#ifndef GS_ID_MAP_H
#define GS_ID_MAP_H

#include <stddef.h>
#include <stdint.h>

struct gs_id_map {
    struct gs_id_slot *slots;
    size_t capacity, count;
};

/* The key's value, added as 0 if the key is new; NULL when out of memory. Valid until the next call. */
uint64_t *gs_id_map_at(struct gs_id_map *map, uint64_t key);
void gs_id_map_clear(struct gs_id_map *map);
void gs_id_map_free(struct gs_id_map *map);

/* A key for a pair of values; nest it for more. Never 0. */
static inline uint64_t gs_mix(uint64_t a, uint64_t b)
{
    uint64_t key = (a ^ a >> 31) * 0xbf58476d1ce4e5b9u + 0x2545f4914f6cdd1du;
    key = ((key ^ key >> 29) + b) * 0x94d049bb133111ebu;
    return key ? key : 1;
}

/* Where probing starts in a table whose capacity is a power of two. Mixes, since keys are often aligned
 * addresses. */
static inline size_t gs_home_slot(uint64_t key, size_t capacity)
{
    return (size_t)(((key ^ key >> 32) * 0x9e3779b97f4a7c15u) >> 32) & (capacity - 1);
}

#endif
