/* What a device can measure, as `probe` or another API's tool wrote it down. docs/counters.md has the format.
 * Functions that return false have said why. */
#ifndef GS_INVENTORY_H
#define GS_INVENTORY_H

#include <jansson.h>

#include "config/counter_rules.h"
#include "core/counters.h"

struct gs_inventory {
    json_t *json;
    json_t *details; /* the entries of `counter_details`, by name */
    const char *device;
    unsigned workload; /* among the rules' */
    struct gs_registry registry;
};

/* Starts zeroed, and needs freeing even after a failure. */
struct gs_inventories {
    json_t *json;
    struct gs_counter_rules *rules;
    struct gs_buffer devices; /* of struct gs_inventory */
};

/* One inventory or an array of them. Messages call the text `source`. */
bool gs_inventories_parse(struct gs_inventories *all, const char *source, const struct gs_buffer *text);
bool gs_inventories_read(struct gs_inventories *all, const char *path);
void gs_inventories_free(struct gs_inventories *all);

bool gs_inventory_samples_at(const struct gs_inventory *inventory, const char *point);
/* NULL if the inventory does not say. */
json_t *gs_inventory_detail(const struct gs_inventory *inventory, const struct gs_counter *counter,
                            const char *key);
/* Appends "DEVICE (API)", safe for a terminal. */
void gs_inventory_heading(struct gs_buffer *out, const struct gs_inventories *all,
                          const struct gs_inventory *inventory);

#endif
