#include "cli/report/attribution.h"

#include <stdlib.h>

/* A row must fill three quarters of a sample's interval, and the other commands at most a tenth. */
#define OWN_PERCENT 75
#define OTHERS_PERCENT 10
#define LEAST_SAMPLES 2
/* A row that fills most of an interval soon holds one of these for good, as does the row of the passes around
 * it. Until then it may lose time to other rows, which can only make it seem to fill less. */
#define CLAIMS 4
/* Of a process, and of a vendor's outside recordings. Each costs time for every command. */
#define MOST_SOURCES 256

/* What ran during one sample. */
struct contest {
    uint64_t draws_ns, passes_ns, others_ns;
    struct claim {
        struct gs_row *row;
        uint64_t ns;
    } claims[CLAIMS];
};

struct source {
    const struct gs_series *series;
    struct contest *contests;           /* one for each of its samples */
    const struct gs_kept_sample *first; /* that the last command overlapped, or that followed it */
    struct source *next;                /* of the same owner */
    size_t followers;
};

struct attribution {
    struct gs_sink all, chosen;
    struct gs_report *report;
    struct gs_buffer sources; /* of struct source, for every series */
    struct gs_id_map owners;  /* to the first source of a process, or of a vendor's outside recordings */
    struct gs_buffer current; /* of struct source *, for the device below */
    struct gs_process process;
    uint64_t device;
    bool has_device, failed;
};

/* Keeps the keys of different things apart in `owners`. */
enum space {
    PROCESS,
    VENDOR
};

static uint64_t *owner_at(struct attribution *attribution, enum space space, uint64_t id)
{
    uint64_t *value = gs_id_map_at(&attribution->owners, gs_mix(space, id));
    attribution->failed |= !value;
    return value;
}

static struct source *first_source(struct attribution *attribution, enum space space, uint64_t id)
{
    const uint64_t *first = owner_at(attribution, space, id);
    return first ? (struct source *)(uintptr_t)*first : NULL;
}

/* All that ties an outside recording to the commands is the vendor, and the host if it names one. */
static void enter_device(struct attribution *attribution, uint64_t device)
{
    struct gs_samples *samples = &attribution->report->samples;
    const struct gs_process *process = &attribution->process;
    attribution->device = device;
    attribution->has_device = true;
    attribution->current.length = 0;
    for (struct source *own = first_source(attribution, PROCESS, process->id); own; own = own->next) {
        if (gs_samples_cover(samples, own->series, device))
            gs_buffer_append(&attribution->current, &own, sizeof own);
    }
    uint64_t vendor = gs_samples_vendor(samples, process->id, device);
    for (struct source *outside = first_source(attribution, VENDOR, vendor); vendor && outside;
         outside = outside->next) {
        if (!outside->series->process.host || outside->series->process.host == process->host)
            gs_buffer_append(&attribution->current, &outside, sizeof outside);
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
        struct contest *contest = &source->contests[at - samples];
        if (row)
            claim(contest, row, ns);
        else if (!gs_is_counted(command))
            contest->passes_ns += ns;
        else if (command->kind == GS_KIND_DRAW)
            contest->draws_ns += ns;
        else
            contest->others_ns += ns;
    }
}

static bool is_work(enum gs_type type, const struct gs_command *command)
{
    return type == GS_COMMAND && !command->unmeasured && gs_is_counted_or_pass(command) &&
           command->end_ns > command->start_ns;
}

/* Commands that the user left out, by any filter, ran all the same. */
static void write_any(struct gs_sink *sink, enum gs_type type, const void *record)
{
    struct attribution *attribution = GS_CONTAINER(sink, struct attribution, all);
    const struct gs_command *command = record;
    if (type == GS_PROCESS) {
        attribution->process = *(const struct gs_process *)record;
        attribution->failed |= !gs_record_keep(GS_PROCESS, &attribution->process);
        attribution->has_device = false;
        gs_stats_enter(&attribution->report->stats, record);
    }
    if (is_work(type, command)) {
        if (!attribution->has_device || attribution->device != command->device)
            enter_device(attribution, command->device);
        GS_EACH (source, &attribution->current, struct source *)
            spread(*source, command, NULL);
    }
    struct gs_sink *filter = &attribution->report->filter.sink;
    filter->write(filter, type, record);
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

/* A pass and its draws are the same work, so neither is the other's rival. */
static bool wins(const struct contest *contest, const struct claim *claim, uint64_t length_ns)
{
    if (!claim->row)
        return false;
    uint64_t all_ns = contest->others_ns + (claim->row->counted ? contest->draws_ns : contest->passes_ns);
    return (double)claim->ns * 100 >= (double)length_ns * OWN_PERCENT &&
           (double)(all_ns - claim->ns) * 100 <= (double)length_ns * OTHERS_PERCENT;
}

static bool award(const struct source *source)
{
    bool added = true;
    const struct contest *contest = source->contests;
    GS_EACH (sample, &source->series->samples, const struct gs_kept_sample) {
        uint64_t length_ns = sample->end_ns - sample->start_ns;
        for (const struct claim *each = contest->claims; each < contest->claims + CLAIMS; each++) {
            struct gs_text values;
            if (wins(contest, each, length_ns))
                added &= gs_counter_totals_add_part(&each->row->sampled,
                                                    gs_sample_counters(source->series, sample, &values),
                                                    GS_MIN(each->ns, length_ns), length_ns);
        }
        contest++;
    }
    return added;
}

static void link_to_owner(struct attribution *attribution, struct source *source)
{
    struct gs_samples *samples = &attribution->report->samples;
    uint64_t id = source->series->process.id;
    uint64_t *first =
        gs_samples_are_outside(samples, source->series)
            ? owner_at(attribution, VENDOR, gs_samples_vendor(samples, id, source->series->device))
            : owner_at(attribution, PROCESS, id);
    source->next = first ? (struct source *)(uintptr_t)*first : NULL;
    source->followers = source->next ? source->next->followers + 1 : 0;
    if (first && source->followers < MOST_SOURCES)
        *first = (uintptr_t)source;
}

static bool prepare(struct attribution *attribution)
{
    GS_EACH (series, &attribution->report->samples.series, const struct gs_series) {
        struct source source = {
            series, calloc(GS_ITEM_COUNT(&series->samples, struct gs_kept_sample), sizeof(struct contest)),
            .first = gs_series_end(series)};
        if (!source.contests || !gs_buffer_append(&attribution->sources, &source, sizeof source)) {
            free(source.contests);
            return false;
        }
    }
    GS_EACH (source, &attribution->sources, struct source)
        link_to_owner(attribution, source);
    return !attribution->failed;
}

bool gs_attribute_samples(struct gs_report *report)
{
    if (!report->samples.series.length || !report->stats.rows.length)
        return true;
    struct attribution attribution = {{write_any}, {write_chosen}, .report = report};
    bool has_memory = prepare(&attribution);
    report->filter.chosen = &attribution.chosen;
    bool read = !has_memory || gs_inputs_read(&report->inputs, &attribution.all);
    report->filter.chosen = NULL;
    GS_EACH (source, &attribution.sources, struct source) {
        has_memory = has_memory && award(source);
        free(source->contests);
    }
    GS_EACH (row, &report->stats.rows, struct gs_row *)
        gs_counter_totals_keep_frequent(&(*row)->sampled, LEAST_SAMPLES);
    report->stats.failed |= !has_memory || attribution.failed || attribution.current.failed;
    gs_buffer_free(&attribution.sources);
    gs_buffer_free(&attribution.current);
    gs_id_map_free(&attribution.owners);
    return read;
}
