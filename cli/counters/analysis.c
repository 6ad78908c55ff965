#include "cli/counters/analysis.h"

struct facts {
    const struct gs_inventory *inventory;
    unsigned capabilities;
    bool has_statistics;
};

static bool is_met(void *context, const char *need)
{
    const struct facts *facts = context;
    for (unsigned i = 0; i < GS_CAPABILITY_COUNT; i++) {
        if (strcmp(need, gs_capability_names[i]) == 0)
            return facts->capabilities >> i & 1;
    }
    return strcmp(need, GS_STATISTICS_SET) == 0 ? facts->has_statistics
                                                : gs_inventory_samples_at(facts->inventory, need);
}

static bool is_true_at(const json_t *value, const char *path)
{
    for (size_t length; (length = strcspn(path, ".")); path += length + (path[length] == '.'))
        value = json_object_getn(value, path, length);
    return json_is_true(value);
}

struct gs_analysis gs_analyze(struct gs_counter_rules *rules, const struct gs_inventory *inventory)
{
    struct facts facts = {.inventory = inventory};
    bool has_dispatch_counters = false;
    GS_EACH (counter, &inventory->registry.counters, struct gs_counter) {
        facts.capabilities |= gs_counter_capabilities(rules, counter->name->bytes);
        facts.has_statistics |= counter->source == GS_FROM_STATISTICS;
        has_dispatch_counters |= gs_counter_explains_commands(rules, counter);
    }
    const char *requirement = gs_workload_requirement(rules, inventory->workload);
    return (struct gs_analysis){
        .capabilities = facts.capabilities,
        .has_stage_timestamps = is_met(&facts, "timestamp") && is_met(&facts, "stage_boundary"),
        .has_dispatch_counters = has_dispatch_counters,
        .selected = has_dispatch_counters ? "public-dispatch-counter-sampling"
                                          : gs_workload_fallback(rules, inventory->workload, is_met, &facts),
        .unmet = requirement && !is_true_at(inventory->json, requirement) ? requirement : NULL};
}
