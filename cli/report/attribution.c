#include "cli/report/attribution.h"

#include <stdlib.h>

/* A row must fill three quarters of a sample's interval, and the other commands at most a tenth. */
#define OWN_PERCENT 75
#define OTHERS_PERCENT 10
#define LEAST_SAMPLES 2
/* A row that fills most of an interval soon holds one of these for good. Until then it may lose time to other
 * rows, which can only make it seem to fill less. */
#define CLAIMS 3

/* What ran during one sample. */
struct contest {
    uint64_t all_ns;
    struct claim {
        struct gs_row *row;
        uint64_t ns;
    } claims[CLAIMS];
};

/* A series that describes the commands in hand. */
struct source {
    const struct gs_series *series;
    struct contest *contests;           /* one for each of its samples */
    const struct gs_kept_sample *first; /* that the last command overlapped, or that followed it */
};

struct attribution {
    struct gs_sink all, chosen;
    struct gs_report *report;
    struct gs_buffer sources; /* of struct source, for every series */
    struct gs_buffer current; /* of struct source *, for the device below */
    struct gs_id_map workers; /* the ids of processes that have commands */
    struct gs_process process;
    uint64_t device;
    bool has_device;
};

static bool has_commands(struct attribution *attribution, uint64_t process_id)
{
    const uint64_t *known = gs_id_map_at(&attribution->workers, gs_mix(process_id, 0));
    return known && *known;
}

/* A process without commands watched the device from outside. All that ties it to the commands is the vendor,
 * and the host if it names one. */
static bool describes(struct attribution *attribution, const struct gs_series *series)
{
    struct gs_samples *samples = &attribution->report->samples;
    if (series->process.id == attribution->process.id)
        return gs_samples_cover(samples, series, attribution->device);
    uint64_t vendor = gs_samples_vendor(samples, series->process.id, series->device);
    return vendor && !has_commands(attribution, series->process.id) &&
           vendor == gs_samples_vendor(samples, attribution->process.id, attribution->device) &&
           (!series->process.host || series->process.host == attribution->process.host);
}

static void enter_device(struct attribution *attribution, uint64_t device)
{
    attribution->device = device;
    attribution->has_device = true;
    attribution->current.length = 0;
    GS_EACH (source, &attribution->sources, struct source) {
        if (describes(attribution, source->series))
            gs_buffer_append(&attribution->current, &source, sizeof source);
    }
}

static void claim(struct contest *contest, struct gs_row *row, uint64_t ns)
{
    struct claim *weakest = contest->claims;
    for (struct claim *each = contest->claims; each < contest->claims + CLAIMS; each++) {
        if (each->row == row) {
            each->ns += ns;
            return;
        }
        weakest = each->ns < weakest->ns ? each : weakest;
    }
    *weakest = (struct claim){row, ns};
}

/* With a null row it counts the command among all. */
static void spread(struct source *source, const struct gs_command *command, struct gs_row *row)
{
    const struct gs_kept_sample *samples = GS_ITEMS(&source->series->samples, struct gs_kept_sample);
    const struct gs_kept_sample *end = gs_series_end(source->series), *at = source->first;
    if (at == end || at->start_ns > command->start_ns || at->end_ns <= command->start_ns)
        at = source->first = gs_series_seek(source->series, command->start_ns);
    for (; at < end && at->start_ns < command->end_ns; at++) {
        uint64_t ns = GS_MIN(at->end_ns, command->end_ns) - GS_MAX(at->start_ns, command->start_ns);
        if (row)
            claim(&source->contests[at - samples], row, ns);
        else
            source->contests[at - samples].all_ns += ns;
    }
}

static bool is_work(enum gs_type type, const struct gs_command *command)
{
    return type == GS_COMMAND && !command->unmeasured && gs_is_counted(command) &&
           command->end_ns > command->start_ns;
}

/* Commands that the user left out of the rows ran all the same. */
static void write_any(struct gs_sink *sink, enum gs_type type, const void *record)
{
    struct attribution *attribution = GS_CONTAINER(sink, struct attribution, all);
    const struct gs_command *command = record;
    if (type == GS_PROCESS) {
        attribution->process = *(const struct gs_process *)record;
        attribution->current.failed |= !gs_record_keep(GS_PROCESS, &attribution->process);
        attribution->has_device = false;
        gs_stats_enter(&attribution->report->stats, record);
    }
    if (!is_work(type, command))
        return;
    if (!attribution->has_device || attribution->device != command->device)
        enter_device(attribution, command->device);
    GS_EACH (source, &attribution->current, struct source *)
        spread(*source, command, NULL);
}

static void write_chosen(struct gs_sink *sink, enum gs_type type, const void *record)
{
    struct attribution *attribution = GS_CONTAINER(sink, struct attribution, chosen);
    struct gs_row *row = is_work(type, record) && attribution->current.length
                             ? gs_stats_row_of(&attribution->report->stats, record)
                             : NULL;
    for (size_t i = 0; row && i < GS_ITEM_COUNT(&attribution->current, struct source *); i++)
        spread(GS_ITEMS(&attribution->current, struct source *)[i], record, row);
}

static bool award(const struct source *source)
{
    bool added = true;
    const struct contest *contest = source->contests;
    GS_EACH (sample, &source->series->samples, const struct gs_kept_sample) {
        uint64_t length_ns = sample->end_ns - sample->start_ns;
        for (const struct claim *each = contest->claims; each < contest->claims + CLAIMS; each++) {
            struct gs_text values;
            if ((double)each->ns * 100 >= (double)length_ns * OWN_PERCENT &&
                (double)(contest->all_ns - each->ns) * 100 <= (double)length_ns * OTHERS_PERCENT)
                added &= gs_counter_totals_add_part(&each->row->sampled,
                                                    gs_sample_counters(source->series, sample, &values),
                                                    GS_MIN(each->ns, length_ns), length_ns);
        }
        contest++;
    }
    return added;
}

static bool prepare(struct attribution *attribution)
{
    GS_EACH (process, &attribution->report->findings.activity.processes, struct gs_process_use *) {
        uint64_t *works = gs_id_map_at(&attribution->workers, gs_mix((*process)->about.id, 0));
        if (!works)
            return false;
        *works = (*process)->commands;
    }
    GS_EACH (series, &attribution->report->samples.series, const struct gs_series) {
        struct source source = {
            series, calloc(GS_ITEM_COUNT(&series->samples, struct gs_kept_sample), sizeof(struct contest)),
            gs_series_end(series)};
        if (!source.contests || !gs_buffer_append(&attribution->sources, &source, sizeof source)) {
            free(source.contests);
            return false;
        }
    }
    return true;
}

bool gs_attribute_samples(struct gs_report *report)
{
    if (!report->samples.series.length || !report->stats.total_ns)
        return true;
    struct attribution attribution = {{write_any}, {write_chosen}, .report = report};
    bool has_memory = prepare(&attribution);
    bool read = !has_memory || gs_report_read_both(report, &attribution.chosen, &attribution.all);
    GS_EACH (source, &attribution.sources, struct source) {
        has_memory = has_memory && award(source);
        free(source->contests);
    }
    GS_EACH (row, &report->stats.rows, struct gs_row *)
        gs_counter_totals_keep_frequent(&(*row)->sampled, LEAST_SAMPLES);
    report->stats.failed |= !has_memory || attribution.current.failed;
    gs_buffer_free(&attribution.sources);
    gs_buffer_free(&attribution.current);
    gs_id_map_free(&attribution.workers);
    return read;
}
