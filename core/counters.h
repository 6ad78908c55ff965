/* The counters that one device offers, the choice among them, and the passes that the choice needs. */
#ifndef GS_COUNTERS_H
#define GS_COUNTERS_H

#include "config/counter_rules.h"
#include "core/buffer.h"
#include "core/text.h"

enum gs_counter_source {
    GS_FROM_STATISTICS,  /* pipeline statistics; `index` is the number of the flag's bit */
    GS_FROM_PERFORMANCE, /* VK_KHR_performance_query; `index` is the driver's, for the queue family */
    GS_FROM_INVENTORY,   /* another tool's list */
};

/* The least that a query for the counter must enclose. */
enum gs_counter_scope {
    GS_SCOPE_COMMAND,
    GS_SCOPE_RENDER_PASS,
    GS_SCOPE_COMMAND_BUFFER
};

enum gs_counter_storage {
    GS_STORAGE_INT32,
    GS_STORAGE_INT64,
    GS_STORAGE_UINT32,
    GS_STORAGE_UINT64,
    GS_STORAGE_FLOAT32,
    GS_STORAGE_FLOAT64
};

/* Texts are interned. */
struct gs_counter {
    const struct gs_text *name, *description, *unit;
    enum gs_counter_source source;
    enum gs_counter_scope scope;
    enum gs_counter_storage storage;
    uint32_t index;
    bool is_ratio; /* a level or a rate, to be averaged over time rather than summed */
};

#define GS_STATISTICS_SET "statistics"

struct gs_membership {
    const struct gs_text *counter, *set;
};

/* Starts zeroed. */
struct gs_registry {
    struct gs_buffer counters; /* of struct gs_counter; by name, and unique, once finished */
    struct gs_buffer sets;     /* the registry's own account of which sets hold which counters */
};

/* A counter may be added once for each set that holds it. False when out of memory. */
bool gs_registry_add(struct gs_registry *registry, const char *set, const struct gs_counter *counter);
void gs_registry_finish(struct gs_registry *registry);
void gs_registry_free(struct gs_registry *registry);

/* The sets that hold a counter of a finished registry, by name. Returns how many. */
size_t gs_registry_sets_of(const struct gs_registry *registry, const struct gs_counter *counter,
                           const struct gs_membership **first);

/* Fills an empty buffer with a `const struct gs_text *` for each set, in the order of gs_compare_sets. */
void gs_registry_list_sets(const struct gs_registry *registry, struct gs_buffer *names);
int gs_compare_sets(const void *left, const void *right);

/* Whether a counter says why a single command is slow. Both `analyze` and the preset `auto` go by this. */
bool gs_counter_explains_commands(struct gs_counter_rules *rules, const struct gs_counter *counter);

typedef void gs_counter_complaint(const char *message);

/* Appends a `const struct gs_counter *` for each counter that the `counters` setting chooses, in the
 * registry's order. A name or pattern that matches none gets a complaint with the nearest that exist, unless
 * `complain` is null. */
void gs_registry_choose(const struct gs_registry *registry, const char *setting, struct gs_buffer *chosen,
                        gs_counter_complaint *complain);

/* Whether the driver can collect these in a single pass. */
typedef bool gs_fits_one_pass(void *context, const struct gs_counter *const *counters, size_t count);

/* Puts each counter into one of few passes, the same on every run, and returns how many. A counter that does
 * not fit even alone gets GS_NO_PASS. */
#define GS_NO_PASS UINT32_MAX
uint32_t gs_plan_passes(const struct gs_counter *const *counters, size_t count, gs_fits_one_pass *fits,
                        void *context, uint32_t *pass_of);

/* The same where a pass collects from one of the registry's sets. Appends a `const struct gs_text *` to
 * `sets` for each pass, or marks it as failed when out of memory. */
uint32_t gs_plan_cover(const struct gs_registry *registry, const struct gs_counter *const *counters,
                       size_t count, uint32_t *pass_of, struct gs_buffer *sets);

#endif
