/* Judges an inventory by the rules in config/counter_rules.yaml. */
#ifndef GS_ANALYSIS_H
#define GS_ANALYSIS_H

#include "cli/counters/inventory.h"

struct gs_analysis {
    unsigned capabilities; /* a bit for each enum gs_capability */
    bool has_stage_timestamps, has_dispatch_counters;
    const char *selected;
    const char *unmet; /* the workload's requirement, if the device fails it */
};

struct gs_analysis gs_analyze(struct gs_counter_rules *rules, const struct gs_inventory *inventory);

#endif
