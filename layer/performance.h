/* VK_KHR_performance_query. Each planned pass has one pool, which the driver can fill in a single submission,
 * and a primary with all its secondaries uses one of them. These queries can be neither reset in the buffer
 * that begins them nor copied, so the host does both (performance_results.c). */
#ifndef LAYER_PERFORMANCE_H
#define LAYER_PERFORMANCE_H

#include "layer/counters.h"

#define PERFORMANCE_QUERIES 8192

struct performance_slot {
    uint32_t holders; /* recordings: the one that began it, and those that run that one */
    uint32_t next_free;
    atomic_uint resets;
};

struct performance_pass {
    struct gs_buffer counters;   /* of const struct gs_counter *, in the order of a query's results */
    enum gs_counter_scope scope; /* the widest among them */

    pthread_mutex_t lock; /* for the rest */
    VkQueryPool pool;     /* made on first use */
    struct performance_slot *slots;
    uint32_t first_free;
};

/* An item of a recording's `performance_queries`. */
struct performance_query {
    uint32_t query;
    uint32_t resets; /* the slot's, as of the recording's last submission */
};

static inline size_t performance_counter_count(const struct performance_pass *pass)
{
    return GS_ITEM_COUNT(&pass->counters, const struct gs_counter *);
}

/* Sorts the chosen counters into the family's passes. */
void performance_plan(struct family_counters *counters, struct gs_counter_family *family,
                      const struct gs_buffer *chosen);
/* Takes the profiling lock, or says why not. */
bool performance_lock(const struct device *device);
/* Leaves the family without passes. */
void performance_free(const struct device *device, struct family_counters *counters);

/* Picks the recording's pass. Must come before the buffer's first command. */
void performance_begin_buffer(struct command_buffer *buffer);
/* Before the layer's own last commands; performance_end comes after them. */
void performance_stamp_buffer(struct command_buffer *buffer);
/* Opens and closes a query for the newest entry, if the recording's pass has this scope. */
void performance_begin(struct command_buffer *buffer, enum gs_counter_scope scope);
void performance_end(struct command_buffer *buffer, enum gs_counter_scope scope);
/* For a render pass. Only a plain one has no secondaries, no further subpass that might, and no suspension.
 */
void performance_begin_pass(struct command_buffer *buffer, bool plain);
/* Before the driver sees secondaries, or a pass that suspends or resumes. */
void performance_note_join(struct command_buffer *buffer);

/* Shares a secondary's queries with the recording that runs it. */
void performance_adopt(struct recording *recording, const struct recording *child);
void performance_release(struct recording *recording);

#endif
