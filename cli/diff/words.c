#include <math.h>

#include "cli/diff/writers.h"

const char *const gs_side_names[GS_SIDES] = {"before", "after"};

const char *gs_verdict_name(enum gs_verdict verdict)
{
    static const char *const names[] = {[GS_REGRESSED] = "regressed", [GS_SLOWER] = "slower",
                                        [GS_FASTER] = "faster",       [GS_NEW] = "new",
                                        [GS_VANISHED] = "vanished",   [GS_UNTIMED] = "unmeasured",
                                        [GS_UNCERTAIN] = "unknown",   [GS_NO_EVIDENCE] = "within drift",
                                        [GS_SMALL] = "small"};
    return names[verdict];
}

void gs_print_change(struct gs_buffer *out, double log_ratio)
{
    double change = expm1(log_ratio);
    gs_buffer_puts(out, change <= -0.0005 ? "-" : "+");
    gs_print_share(out, fabs(change));
}

double gs_pair_shown_ns(const struct gs_pair *pair, size_t side)
{
    if (gs_pair_is_comparable(pair))
        return exp(side == GS_BEFORE ? pair->shift.before : pair->shift.after);
    if (!pair->kernels[side] || !pair->kernels[side]->timed)
        return -1;
    double sum_ns = 0;
    for (const struct gs_calls *at = pair->kernels[side]->calls; at != pair->kernels[side]->calls_end; at++)
        sum_ns += (double)at->count * at->ns[GS_TYPICAL];
    return sum_ns / (double)pair->kernels[side]->timed;
}

bool gs_pair_code_changed(const struct gs_pair *pair)
{
    const struct gs_kernel *before = pair->kernels[GS_BEFORE], *after = pair->kernels[GS_AFTER];
    return before && after && before->code && after->code && before->code != after->code;
}

const struct gs_text *gs_pair_former_name(const struct gs_pair *pair)
{
    const struct gs_kernel *before = pair->kernels[GS_BEFORE], *after = pair->kernels[GS_AFTER];
    return before && after && before->name != after->name ? before->name : NULL;
}
