#include "layer/registry.h"

#include <stdlib.h>

#include "core/hash_table.h"

static void *spare(const struct registry *registry, size_t index)
{
    return (char *)registry->spares + index * registry->state_size;
}

void *registry_allocate(struct registry *registry)
{
    void *state = calloc(1, registry->state_size);
    for (size_t i = 0; !state && i < REGISTRY_SPARES; i++) {
        if (!atomic_exchange(&registry->spare_taken[i], true))
            state = memset(spare(registry, i), 0, registry->state_size);
    }
    return state;
}

void registry_free(struct registry *registry, void *state)
{
    for (size_t i = 0; i < REGISTRY_SPARES; i++) {
        if (state == spare(registry, i)) {
            registry->spare_taken[i] = false;
            return;
        }
    }
    free(state);
}

void registry_add(struct registry *registry, struct registration *registration, uint64_t key, void *state)
{
    if (gs_handle_map_put(&registry->map, key, state))
        return;
    *registration = (struct registration){key, state, NULL};
    pthread_mutex_lock(&registry->lock);
    LL_PREPEND(registry->unmapped, registration);
    pthread_mutex_unlock(&registry->lock);
}

static void *find_unmapped(struct registry *registry, uint64_t key, bool remove)
{
    struct registration *found;
    pthread_mutex_lock(&registry->lock);
    LL_SEARCH_SCALAR(registry->unmapped, found, key, key);
    if (found && remove)
        LL_DELETE(registry->unmapped, found);
    pthread_mutex_unlock(&registry->lock);
    return found ? found->state : NULL;
}

void *registry_find(struct registry *registry, uint64_t key)
{
    void *state = gs_handle_map_get(&registry->map, key);
    return state ? state : find_unmapped(registry, key, false);
}

void *registry_remove(struct registry *registry, uint64_t key)
{
    void *state = gs_handle_map_remove(&registry->map, key);
    return state ? state : find_unmapped(registry, key, true);
}
