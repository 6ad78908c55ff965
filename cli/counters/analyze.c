/* gpustamp analyze: says how the devices of an inventory can best be measured. */
#include <errno.h>

#include "cli/command.h"
#include "cli/counters/analysis.h"
#include "cli/replacement.h"
#include "core/io.h"
#include "core/json.h"

static bool write_analysis(struct gs_buffer *out, struct gs_counter_rules *rules,
                           const struct gs_inventory *inventory)
{
    struct gs_analysis analysis = gs_analyze(rules, inventory);
    const char *workload = gs_workload_name(rules, inventory->workload);
    if (analysis.unmet) {
        gs_say("%s is refused: %s needs %s to be true", inventory->device, workload, analysis.unmet);
        return false;
    }
    gs_json_open(out, NULL, '{');
    gs_json_number(out, "schema_version", 1);
    gs_json_string(out, "workload", workload);
    gs_json_open(out, "device", '{');
    gs_json_string(out, "name", inventory->device);
    gs_json_close(out, '}');
    gs_json_open(out, "capabilities", '{');
    for (unsigned i = 0; i < GS_CAPABILITY_COUNT; i++)
        gs_json_flag(out, gs_capability_names[i], analysis.capabilities >> i & 1);
    gs_json_close(out, '}');
    gs_json_open(out, "instrumentation", '{');
    gs_json_flag(out, "stage_timestamps_available", analysis.has_stage_timestamps);
    gs_json_flag(out, "dispatch_performance_counters_available", analysis.has_dispatch_counters);
    gs_json_string(out, "selected", analysis.selected);
    gs_json_close(out, '}');
    gs_json_close(out, '}');
    return true;
}

static bool write_analyses(struct gs_buffer *out, const struct gs_inventories *all)
{
    gs_buffer_puts(out, json_is_array(all->json) ? "[" : "");
    GS_EACH (inventory, &all->devices, struct gs_inventory) {
        if (!write_analysis(out, all->rules, inventory))
            return false;
    }
    gs_buffer_puts(out, json_is_array(all->json) ? "]\n" : "\n");
    return true;
}

static bool save(const char *path, const struct gs_buffer *text)
{
    struct gs_replacement replacement;
    if (!gs_replacement_open(&replacement, path, ".part"))
        return false;
    int error = text->failed ? ENOMEM : gs_write_all(replacement.fd, text->bytes, text->length);
    bool done = error ? gs_cannot_write(path, error) : gs_replacement_commit(&replacement);
    gs_replacement_discard(&replacement);
    return done;
}

static int analyze(const struct gs_arguments *arguments)
{
    const char *input = arguments->operands[0], *output = arguments->operands[1];
    if (output && arguments->operands[2])
        return gs_verb_misused(arguments->verb, "analyze takes one inventory and at most one output file");
    if (output && gs_same_file(output, input)) {
        gs_say("will not replace %s, which is the input %s", output, input);
        return GS_EXIT_TROUBLE;
    }
    struct gs_inventories all = {0};
    struct gs_buffer out = {0};
    bool done = gs_inventories_read(&all, input) && write_analyses(&out, &all) &&
                (output ? save(output, &out) : gs_print(&out) == 0);
    gs_buffer_free(&out);
    gs_inventories_free(&all);
    return done ? 0 : GS_EXIT_TROUBLE;
}

const struct gs_verb gs_verb_analyze = {
    .name = "analyze",
    .synopsis = "INVENTORY [OUT]",
    .summary = "choose how to measure a device",
    .details =
        "Reads an inventory of counters, or an array of them, from `probe --json` or another API's tool.\n"
        "Writes the capabilities of each device and the best way to measure it, as JSON, to OUT or stdout.\n",
    .examples = "  gpustamp analyze inventory.json\n"
                "  gpustamp analyze metal-counters.json analysis.json\n",
    .operand = "an inventory",
    .main = analyze,
};
