/* gpustamp probe: what each device of this machine can measure. */
#include "cli/command.h"
#include "cli/counters/analysis.h"
#include "cli/counters/sampled.h"
#include "cli/counters/survey.h"

enum {
    JSON
};

static void describe(struct gs_buffer *out, const struct gs_inventories *all,
                     const struct gs_inventory *inventory)
{
    struct gs_analysis analysis = gs_analyze(all->rules, inventory);
    gs_buffer_puts(out, out->length ? "\n" : "");
    gs_inventory_heading(out, all, inventory);
    gs_buffer_printf(out, "\n  %-17s %zu\n", "counters", json_object_size(inventory->details));
    for (unsigned i = 0; i < GS_CAPABILITY_COUNT; i++)
        gs_buffer_printf(out, "  %-17s %s\n", gs_capability_names[i],
                         analysis.capabilities >> i & 1 ? "yes" : "no");
    gs_buffer_printf(out, "  %-17s %s\n", "best method", analysis.selected);
    gs_describe_sampled_sources(out, inventory->json);
}

static int probe(const struct gs_arguments *arguments)
{
    struct gs_buffer json = {0}, out = {0};
    bool done = gs_survey(&json, "all");
    if (arguments->options[JSON])
        return gs_print(&json) == 0 && done ? 0 : GS_EXIT_TROUBLE;
    struct gs_inventories all = {0};
    if (gs_inventories_parse(&all, "the drivers' answer", &json)) {
        GS_EACH (inventory, &all.devices, struct gs_inventory)
            describe(&out, &all, inventory);
    } else {
        done = false;
    }
    gs_inventories_free(&all);
    gs_buffer_free(&json);
    return gs_print(&out) == 0 && done ? 0 : GS_EXIT_TROUBLE;
}

const struct gs_verb gs_verb_probe = {
    .name = "probe",
    .synopsis = "[--json]",
    .summary = "show what each device can measure",
    .details =
        "Asks each Vulkan and OpenCL driver what its devices can time and count. Nothing is run on them.\n",
    .examples = "  gpustamp probe\n"
                "  gpustamp probe --json > inventory.json\n",
    .options = {[JSON] = {"json", 0, NULL,
                          "Print an array with an inventory for each device, for `analyze`."}},
    .main = probe,
};
