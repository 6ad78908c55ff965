/* Writes a surveyed device as an inventory. A set is what one pass can collect, so each planned pass becomes
 * one. */
#include <stdio.h>
#include <stdlib.h>

#include "cli/counters/sampled.h"
#include "cli/counters/survey.h"
#include "core/json.h"

static const char *const scope_names[] = {[GS_SCOPE_COMMAND] = "command",
                                          [GS_SCOPE_RENDER_PASS] = "render_pass",
                                          [GS_SCOPE_COMMAND_BUFFER] = "command_buffer"};
static const char *const storage_names[] = {
    [GS_STORAGE_INT32] = "int32",   [GS_STORAGE_INT64] = "int64",     [GS_STORAGE_UINT32] = "uint32",
    [GS_STORAGE_UINT64] = "uint64", [GS_STORAGE_FLOAT32] = "float32", [GS_STORAGE_FLOAT64] = "float64"};

/* By position in the registry. */
struct plan {
    const struct gs_counter *counters;
    size_t count;
    uint32_t *pass_of, passes;
};

static bool make_plan(struct plan *plan, const struct gs_surveyed *device, const char *choice)
{
    struct gs_buffer buffer = {0};
    /* The parent makes the same choice, and complains. */
    gs_registry_choose(&device->registry, choice, &buffer, NULL);
    const struct gs_counter **chosen = GS_ITEMS(&buffer, const struct gs_counter *);
    size_t count = 0;
    GS_EACH (counter, &buffer, const struct gs_counter *) {
        if ((*counter)->source == GS_FROM_PERFORMANCE)
            chosen[count++] = *counter;
    }
    uint32_t *pass_of = calloc(count + 1, sizeof *pass_of);
    bool done = pass_of && !buffer.failed;
    if (done)
        plan->passes = gs_plan_passes(chosen, count, device->fits, device->context, pass_of);
    for (size_t i = 0; i < plan->count; i++)
        plan->pass_of[i] = GS_NO_PASS;
    for (size_t i = 0; done && i < count; i++)
        plan->pass_of[chosen[i] - plan->counters] = pass_of[i];
    free(pass_of);
    gs_buffer_free(&buffer);
    return done;
}

static void write_set(struct gs_buffer *out, const char *name, const struct plan *plan,
                      enum gs_counter_source source, uint32_t pass)
{
    size_t start = out->length, members = 0;
    gs_json_open(out, NULL, '{');
    gs_json_string(out, "name", name);
    gs_json_open(out, "counters", '[');
    for (size_t i = 0; i < plan->count; i++) {
        if (plan->counters[i].source == source && plan->pass_of[i] == pass) {
            gs_json_text(out, NULL, plan->counters[i].name);
            members++;
        }
    }
    gs_buffer_puts(out, "]}");
    if (!members)
        out->length = start;
}

static void write_sets(struct gs_buffer *out, const struct gs_surveyed *device, const struct plan *plan)
{
    gs_json_open(out, "counter_sets", '[');
    if (device->can_time)
        gs_buffer_puts(out, "{\"name\":\"timestamp\",\"counters\":[\"timestamp\"]}");
    write_set(out, GS_STATISTICS_SET, plan, GS_FROM_STATISTICS, GS_NO_PASS);
    for (uint32_t pass = 0; pass < plan->passes; pass++) {
        char name[32];
        snprintf(name, sizeof name, "performance-%u", pass);
        write_set(out, name, plan, GS_FROM_PERFORMANCE, pass);
    }
    write_set(out, "unplanned", plan, GS_FROM_PERFORMANCE, GS_NO_PASS);
    gs_json_close(out, ']');
}

static void write_details(struct gs_buffer *out, const struct plan *plan)
{
    gs_json_open(out, "counter_details", '[');
    for (size_t i = 0; i < plan->count; i++) {
        const struct gs_counter *counter = &plan->counters[i];
        gs_json_open(out, NULL, '{');
        gs_json_text(out, "name", counter->name);
        gs_json_text(out, "unit", counter->unit);
        gs_json_string(out, "scope", scope_names[counter->scope]);
        gs_json_string(out, "storage", storage_names[counter->storage]);
        gs_json_text(out, "description", counter->description);
        if (plan->pass_of[i] != GS_NO_PASS)
            gs_json_number(out, "pass", plan->pass_of[i]);
        gs_json_close(out, '}');
    }
    gs_json_close(out, ']');
}

static void write_sampling_points(struct gs_buffer *out, const struct gs_surveyed *device)
{
    bool samples = device->can_time || device->registry.counters.length;
    gs_json_open(out, "sampling_points", '{');
    gs_json_flag(out, "stage_boundary", samples && device->can_draw);
    gs_json_flag(out, "draw_boundary", samples && device->can_draw);
    gs_json_flag(out, "dispatch_boundary", samples);
    gs_json_flag(out, "tile_dispatch_boundary", false);
    gs_json_flag(out, "blit_boundary", device->can_time);
    gs_json_close(out, '}');
}

void gs_write_inventory(struct gs_buffer *out, const struct gs_surveyed *device, const char *choice)
{
    size_t count = GS_ITEM_COUNT(&device->registry.counters, struct gs_counter);
    struct plan plan = {GS_ITEMS(&device->registry.counters, struct gs_counter), count,
                        .pass_of = calloc(count + 1, sizeof(uint32_t))};
    if (plan.pass_of && make_plan(&plan, device, choice)) {
        gs_json_open(out, NULL, '{');
        gs_json_number(out, "schema_version", 1);
        gs_json_string(out, "workload", device->workload);
        gs_json_open(out, "device", '{');
        gs_json_string(out, "name", device->name);
        gs_json_close(out, '}');
        write_sampling_points(out, device);
        write_sets(out, device, &plan);
        write_details(out, &plan);
        gs_write_sampled_sources(out, &device->identity);
        gs_json_close(out, '}');
    } else {
        out->failed = true;
    }
    free(plan.pass_of);
}
