/* The state of instances and devices, by dispatch key. Without it no call can be passed on, so a few can be
 * kept with no memory from the heap: the program should not fail where it would have succeeded without us. */
#ifndef LAYER_REGISTRY_H
#define LAYER_REGISTRY_H

#include "core/handle_map.h"

#define REGISTRY_SPARES 4

/* A member of the state. */
struct registration {
    uint64_t key;
    void *state;
    struct registration *next;
};

struct registry {
    struct gs_handle_map map;
    size_t state_size;
    void *spares;
    atomic_bool spare_taken[REGISTRY_SPARES];
    pthread_mutex_t lock;
    struct registration *unmapped; /* those that the map had no memory for */
};

#define REGISTRY_DEFINE(name, type)                                                 \
    static type name##_spares[REGISTRY_SPARES];                                     \
    static struct registry name = {GS_HANDLE_MAP_INIT, sizeof(type), name##_spares, \
                                   .lock = PTHREAD_MUTEX_INITIALIZER}

/* Zeroed; NULL only when the spares are in use too. */
void *registry_allocate(struct registry *registry);
/* Accepts null. */
void registry_free(struct registry *registry, void *state);

void registry_add(struct registry *registry, struct registration *registration, uint64_t key, void *state);
/* Both return the state, or NULL. */
void *registry_find(struct registry *registry, uint64_t key);
void *registry_remove(struct registry *registry, uint64_t key);

#endif
