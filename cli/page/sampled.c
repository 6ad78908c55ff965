#include "cli/page/sampled.h"

#include <inttypes.h>
#include <math.h>

#include "cli/page/budget.h"
#include "cli/page/timeline.h"
#include "core/scalar.h"

#define BINS 1000
#define SIGNIFICANT_DIGITS 4
#define UNIT_BYTES 30

struct bins {
    uint64_t start_ns, end_ns, width_ns;
    struct {
        double weighted, ns;
    } of[BINS];
};

static void add(struct bins *bins, const struct gs_kept_sample *sample, struct gs_value value)
{
    double level = gs_value_to_double(value);
    if (value.total == GS_TOTAL_SUM)
        level *= 1e9 / (double)(sample->end_ns - sample->start_ns);
    uint64_t end_ns = GS_MIN(sample->end_ns, bins->end_ns) - bins->start_ns;
    uint64_t at_ns = GS_MAX(sample->start_ns, bins->start_ns) - bins->start_ns;
    for (uint64_t part_ns; isfinite(level) && at_ns < end_ns; at_ns += part_ns) {
        part_ns = GS_MIN(bins->width_ns - at_ns % bins->width_ns, end_ns - at_ns);
        bins->of[at_ns / bins->width_ns].weighted += level * (double)part_ns;
        bins->of[at_ns / bins->width_ns].ns += (double)part_ns;
    }
}

static void fill(struct bins *bins, const struct gs_series *series, const struct gs_text *name)
{
    for (const struct gs_kept_sample *sample = gs_series_seek(series, bins->start_ns);
         sample < gs_series_end(series) && sample->start_ns < bins->end_ns; sample++) {
        struct gs_text values;
        for (struct gs_counter_cursor cursor = gs_sample_counters(series, sample, &values);
             gs_counter_next(&cursor);) {
            if (cursor.name.hash == name->hash)
                add(bins, sample, cursor.value);
        }
    }
}

static void write_counter(struct gs_report *report, const struct gs_sampled_figure *entry,
                          struct gs_buffer *out)
{
    const struct gs_series *series = entry->series;
    const struct gs_figure *figure = entry->figure;
    const struct gs_findings *findings = &report->findings;
    struct bins bins = {findings->start_ns, findings->end_ns,
                        .width_ns = (findings->end_ns - findings->start_ns) / BINS + 1};
    fill(&bins, series, figure->name);
    struct gs_buffer owner = {0};
    gs_buffer_printf(&owner, "%s, device %" PRIu64, series->source ? series->source->bytes : "?",
                     series->device);
    gs_page_add_process(&owner, report, &series->process);
    gs_json_open(out, NULL, '{');
    gs_page_text(out, "name", figure->name, GS_PAGE_SHORT_NAME_BYTES);
    gs_page_take_text(out, "owner", &owner, GS_PAGE_SHORT_NAME_BYTES);
    gs_page_text(out, "unit", entry->unit, UNIT_BYTES);
    gs_json_flag(out, "is_rate", figure->value.total == GS_TOTAL_SUM);
    gs_json_number(out, "bin_ns", bins.width_ns);
    gs_json_open(out, "values", '[');
    for (size_t i = 0; i < BINS; i++) {
        double level = bins.of[i].ns > 0 ? bins.of[i].weighted / bins.of[i].ns : NAN;
        gs_json_key(out, NULL);
        if (isfinite(level))
            gs_scalar_print_rounded(out, level, SIGNIFICANT_DIGITS);
        else
            gs_buffer_puts(out, "null");
    }
    gs_buffer_puts(out, "]}");
}

void gs_page_sampled_write(struct gs_report *report, struct gs_buffer *out, struct gs_buffer *folds)
{
    size_t end = out->length + GS_PAGE_SAMPLED_BYTES, left_out = 0, written = 0;
    gs_json_open(out, "sampled", '[');
    GS_EACH (entry, &report->samples.telling, const struct gs_sampled_figure) {
        size_t mark = out->length;
        bool has_room = !left_out && written++ < GS_PAGE_SAMPLED;
        if (has_room)
            write_counter(report, entry, out);
        left_out += !has_room || !gs_page_fits(out, mark, end);
    }
    gs_json_close(out, ']');
    gs_page_fold(folds, left_out, "sampled counter",
                 "left off the timeline; a Perfetto export has them all.");
}
