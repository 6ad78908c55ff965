/* The comparison for programs. */
#include <math.h>

#include "cli/diff/writers.h"
#include "core/json.h"

static void write_decimal(struct gs_buffer *out, const char *key, double value)
{
    uint64_t thousandths = gs_whole(fabs(value) * 1000);
    gs_json_key(out, key);
    gs_buffer_puts(out, value < 0 && thousandths ? "-" : "");
    gs_buffer_fixed(out, thousandths, 3);
}

static void write_half(struct gs_buffer *out, const struct gs_pair *pair, size_t side)
{
    gs_json_open(out, gs_side_names[side], '{');
    write_decimal(out, "calls", pair->calls[side]);
    if (gs_pair_shown_ns(pair, side) >= 0)
        gs_json_number(out, "time_ns", gs_whole(gs_pair_shown_ns(pair, side)));
    gs_json_number(out, "run_ns", gs_whole(pair->run_ns[GS_MEAN][side]));
    if (pair->kernels[side])
        gs_json_number(out, "unmeasured", pair->kernels[side]->unmeasured);
    gs_json_close(out, '}');
}

static void write_pair(struct gs_buffer *out, const char *key, const struct gs_comparison *comparison,
                       const struct gs_pair *pair)
{
    const struct gs_kernel *kernel = gs_pair_kernel(pair);
    gs_json_open(out, key, '{');
    if (kernel) {
        gs_json_text(out, "name", kernel->name);
        gs_json_text(out, "former_name", gs_pair_former_name(pair));
        gs_json_text(out, "variant", kernel->variant);
        gs_json_text(out, "api", kernel->api);
        gs_json_string(out, "kind", gs_kind_name(kernel->kind));
        gs_json_flag(out, "code_changed", gs_pair_code_changed(pair));
        gs_json_flag(out, "sizes_changed", pair->sizes_changed);
        write_decimal(out, "share_percent", 100 * gs_pair_share(comparison, pair, GS_MEAN));
    }
    gs_json_string(out, "verdict", gs_verdict_name(pair->verdict));
    gs_json_string(out, "basis", pair->basis == GS_PER_RUN ? "run" : kernel ? "call" : "calls before");
    gs_json_string(out, "measure", pair->measure == GS_MEAN ? "mean" : "typical");
    for (size_t side = 0; side < GS_SIDES; side++) {
        if (!kernel || pair->kernels[side])
            write_half(out, pair, side);
    }
    if (gs_pair_is_comparable(pair))
        write_decimal(out, "change_percent", 100 * expm1(pair->shift.after - pair->shift.before));
    if (pair->shift.has_interval) {
        write_decimal(out, "low_percent", 100 * expm1(pair->shift.low));
        write_decimal(out, "high_percent", 100 * expm1(pair->shift.high));
    }
    gs_json_close(out, '}');
}

static void write_notes(struct gs_buffer *out, const char *key, const struct gs_comparison *comparison,
                        bool obstacles)
{
    gs_json_open(out, key, '[');
    GS_EACH (note, &comparison->notes, const struct gs_note) {
        if (note->is_obstacle != obstacles)
            continue;
        gs_json_open(out, NULL, '{');
        gs_json_text(out, "message", note->message);
        gs_json_text(out, "detail", note->detail);
        gs_json_close(out, '}');
    }
    gs_json_close(out, ']');
}

void gs_diff_write_json(struct gs_buffer *out, const struct gs_comparison *comparison)
{
    static const char *const outcomes[] = {[GS_PASSED] = "pass",
                                           [GS_FAILED] = "fail",
                                           [GS_INCONCLUSIVE] = "inconclusive",
                                           [GS_INCOMPARABLE] = "not comparable"};
    gs_json_open(out, NULL, '{');
    gs_json_string(out, "outcome", outcomes[comparison->outcome]);
    gs_json_string(out, "conclusion", comparison->conclusion.bytes);
    if (comparison->gates)
        write_decimal(out, "fail_above_percent", 100 * comparison->limit);
    for (size_t side = 0; side < GS_SIDES; side++) {
        gs_json_open(out, gs_side_names[side], '{');
        gs_json_string(out, "trace", comparison->sides[side].path);
        gs_json_number(out, "runs", comparison->sides[side].runs.count);
        gs_json_close(out, '}');
    }
    write_notes(out, "problems", comparison, true);
    write_notes(out, "notes", comparison, false);
    write_pair(out, "total", comparison, &comparison->total);
    gs_json_open(out, "kernels", '[');
    GS_EACH (pair, &comparison->pairs, const struct gs_pair)
        write_pair(out, NULL, comparison, pair);
    gs_json_close(out, ']');
    gs_json_close(out, '}');
    gs_buffer_puts(out, "\n");
}
