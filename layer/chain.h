/* The program's pNext chains, which are const and may hold structs newer than our headers. */
#ifndef LAYER_CHAIN_H
#define LAYER_CHAIN_H

#include "core/buffer.h"
#include "layer/tables.h"

const void *chain_find(const void *chain, VkStructureType type);

/* The loader's struct with this function, from an instance's or a device's create info. */
void *chain_find_loader_info(const void *chain, VkStructureType type, VkLayerFunction function);

/* Memory for one call down the chain. A zeroed one is empty. */
struct scratch {
    struct gs_buffer blocks;
};

/* NULL when out of memory. The first `copied` bytes come from `from`. */
void *scratch_copy(struct scratch *scratch, const void *from, size_t copied, size_t size);
void scratch_free(struct scratch *scratch);

/* Replaces the chain up to and including the struct of this type by copies, and returns that struct's copy.
 * Returns NULL, leaving a chain of equal contents, if a struct of unknown size comes first or memory ran out.
 */
void *chain_edit(const void **chain, VkStructureType type, struct scratch *scratch);

#endif
