/* The rules in counter_rules.yaml, which is built in. Texts that they give last until they are freed. */
#ifndef GS_COUNTER_RULES_H
#define GS_COUNTER_RULES_H

#include <stdbool.h>

struct gs_counter_rules;

/* NULL when out of memory. */
struct gs_counter_rules *gs_counter_rules_load(void);
void gs_counter_rules_free(struct gs_counter_rules *rules);

enum gs_capability {
    GS_CAN_TIMESTAMP,
    GS_CAN_OCCUPANCY,
    GS_CAN_BANDWIDTH,
    GS_CAN_LIMITER_OR_STALL,
    GS_CAPABILITY_COUNT
};

/* The capabilities that say why work is slow. */
#define GS_EXPLAINING_CAPABILITIES \
    (1u << GS_CAN_OCCUPANCY | 1u << GS_CAN_BANDWIDTH | 1u << GS_CAN_LIMITER_OR_STALL)

extern const char *const gs_capability_names[GS_CAPABILITY_COUNT];

/* A bit for each capability that a counter of this name gives. */
unsigned gs_counter_capabilities(struct gs_counter_rules *rules, const char *name);

/* The workloads' names, from 0; NULL after the last. */
const char *gs_workload_name(struct gs_counter_rules *rules, unsigned workload);
/* The dotted path of a value that must be true in an inventory, or NULL. */
const char *gs_workload_requirement(struct gs_counter_rules *rules, unsigned workload);

typedef bool gs_need_is_met(void *context, const char *need);
const char *gs_workload_fallback(struct gs_counter_rules *rules, unsigned workload, gs_need_is_met *is_met,
                                 void *context);

#endif
