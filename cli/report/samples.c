#include "cli/report/samples.h"

/* Keeps the keys of different things apart in the one map. */
enum space {
    SERIES,
    VENDOR,
    HARDWARE,
    HAS_QUEUE,
    UNIT,
    DESCRIPTION
};

static uint64_t *known_at(struct gs_samples *samples, enum space space, uint64_t process_id, uint64_t device,
                          const struct gs_text *name)
{
    uint64_t *value =
        gs_id_map_at(&samples->known, gs_mix(gs_mix(gs_mix(space, process_id), device), gs_text_hash(name)));
    samples->failed |= !value;
    return value;
}

static struct gs_series *find_series(struct gs_samples *samples, const struct gs_sample *sample)
{
    uint64_t *number = known_at(samples, SERIES, samples->process.id, sample->device, sample->source);
    struct gs_series first = {samples->process, sample->device, .source = sample->source};
    if (number && !*number && gs_buffer_append(&samples->series, &first, sizeof first))
        *number = GS_ITEM_COUNT(&samples->series, struct gs_series);
    return number && *number ? &GS_ITEMS(&samples->series, struct gs_series)[*number - 1] : NULL;
}

static void add_sample(struct gs_samples *samples, const struct gs_sample *given)
{
    const struct gs_text *values = given->counter_values;
    struct gs_sample sample = *given;
    sample.counter_values = NULL;
    if (!values || sample.end_ns <= sample.start_ns)
        return;
    samples->start_ns = samples->end_ns ? GS_MIN(samples->start_ns, sample.start_ns) : sample.start_ns;
    samples->end_ns = GS_MAX(samples->end_ns, sample.end_ns);
    samples->failed |= !gs_record_keep(GS_SAMPLE, &sample);
    struct gs_series *series = find_series(samples, &sample);
    if (!series)
        return;
    struct gs_kept_sample kept = {sample.start_ns, sample.end_ns, sample.counter_names, series->values.length,
                                  values->length};
    samples->failed |= !gs_buffer_append(&series->values, values->bytes, values->length) ||
                       !gs_buffer_append(&series->samples, &kept, sizeof kept);
}

static void note(struct gs_samples *samples, enum space space, uint64_t device, const struct gs_text *name,
                 uint64_t value)
{
    uint64_t *known = known_at(samples, space, samples->process.id, device, name);
    if (known)
        *known = value;
}

static void note_text(struct gs_samples *samples, enum space space, const struct gs_counter_record *counter,
                      const struct gs_text *text)
{
    note(samples, space, counter->device, counter->name, (uintptr_t)gs_text_keep(text, &samples->failed));
}

static void write_record(struct gs_sink *sink, enum gs_type type, const void *any)
{
    struct gs_samples *samples = GS_CONTAINER(sink, struct gs_samples, sink);
    const union gs_record *record = any;
    if (type == GS_SAMPLE) {
        add_sample(samples, &record->sample);
    } else if (type == GS_PROCESS) {
        samples->process = record->process;
        samples->failed |= !gs_record_keep(GS_PROCESS, &samples->process);
    } else if (type == GS_DEVICE) {
        note(samples, VENDOR, record->device.device, NULL, record->device.vendor_id);
        note(samples, HARDWARE, record->device.device, NULL, gs_text_hash(record->device.hardware));
    } else if (type == GS_QUEUE) {
        note(samples, HAS_QUEUE, 0, NULL, true);
    } else if (type == GS_COUNTER) {
        note_text(samples, UNIT, &record->counter_record, record->counter_record.unit);
        note_text(samples, DESCRIPTION, &record->counter_record, record->counter_record.description);
    }
}

void gs_samples_init(struct gs_samples *samples)
{
    *samples = (struct gs_samples){.sink = {write_record}};
}

static uint64_t recall(struct gs_samples *samples, enum space space, uint64_t process_id, uint64_t device,
                       const struct gs_text *name)
{
    const uint64_t *known = known_at(samples, space, process_id, device, name);
    return known ? *known : 0;
}

uint64_t gs_samples_vendor(struct gs_samples *samples, uint64_t process_id, uint64_t device)
{
    return recall(samples, VENDOR, process_id, device, NULL);
}

bool gs_samples_are_outside(struct gs_samples *samples, const struct gs_series *series)
{
    return !recall(samples, HAS_QUEUE, series->process.id, 0, NULL);
}

bool gs_samples_cover(struct gs_samples *samples, const struct gs_series *series, uint64_t device)
{
    uint64_t hardware = recall(samples, HARDWARE, series->process.id, device, NULL);
    return device == series->device ||
           (hardware && hardware == recall(samples, HARDWARE, series->process.id, series->device, NULL));
}

struct gs_counter_words gs_samples_words(struct gs_samples *samples, const struct gs_series *series,
                                         const struct gs_text *name)
{
    return (struct gs_counter_words){
        (const struct gs_text *)(uintptr_t)recall(samples, UNIT, series->process.id, series->device, name),
        (const struct gs_text *)(uintptr_t)recall(samples, DESCRIPTION, series->process.id, series->device,
                                                  name)};
}

struct gs_counter_cursor gs_sample_counters(const struct gs_series *series,
                                            const struct gs_kept_sample *sample, struct gs_text *values)
{
    *values =
        (struct gs_text){.bytes = series->values.bytes + sample->values_at, .length = sample->values_length};
    return (struct gs_counter_cursor){.names = sample->counter_names, .values = values};
}

static int compare_starts(const void *left, const void *right)
{
    const struct gs_kept_sample *a = left, *b = right;
    return (a->start_ns > b->start_ns) - (a->start_ns < b->start_ns);
}

static bool finish_series(struct gs_series *series)
{
    struct gs_counter_totals totals = {0};
    struct gs_kept_sample *kept = GS_ITEMS(&series->samples, struct gs_kept_sample);
    size_t count = 0;
    bool added = true;
    gs_buffer_sort(&series->samples, sizeof *kept, compare_starts);
    GS_EACH (sample, &series->samples, const struct gs_kept_sample) {
        if (count && sample->start_ns < kept[count - 1].end_ns)
            continue;
        kept[count++] = *sample;
        struct gs_text values;
        added &=
            gs_counter_totals_add_part(&totals, gs_sample_counters(series, sample, &values),
                                       sample->end_ns - sample->start_ns, sample->end_ns - sample->start_ns);
    }
    series->samples.length = count * sizeof *kept;
    gs_counter_totals_figures(&totals, &series->figures);
    gs_counter_totals_free(&totals);
    return added && !series->figures.failed;
}

enum interest {
    SHARE,
    LEVEL,
    AMOUNT,
    INTERESTS
};

static void list_telling(struct gs_samples *samples, const struct gs_series *series, enum interest wanted)
{
    GS_EACH (figure, &series->figures, const struct gs_figure) {
        struct gs_sampled_figure entry = {series, figure,
                                          gs_samples_words(samples, series, figure->name).unit};
        bool is_sum = figure->value.total == GS_TOTAL_SUM;
        bool is_share = gs_text_is(entry.unit, is_sum ? "nanoseconds" : "percent");
        if ((is_share ? SHARE : is_sum ? AMOUNT : LEVEL) == wanted && gs_value_to_double(figure->value) != 0)
            samples->failed |= !gs_buffer_append(&samples->telling, &entry, sizeof entry);
    }
}

void gs_samples_finish(struct gs_samples *samples)
{
    samples->failed |= samples->series.failed;
    GS_EACH (series, &samples->series, struct gs_series)
        samples->failed |= !finish_series(series);
    for (enum interest interest = SHARE; interest < INTERESTS; interest++) {
        GS_EACH (series, &samples->series, const struct gs_series)
            list_telling(samples, series, interest);
    }
}

const struct gs_kept_sample *gs_series_seek(const struct gs_series *series, uint64_t time_ns)
{
    const struct gs_kept_sample *low = GS_ITEMS(&series->samples, struct gs_kept_sample);
    for (const struct gs_kept_sample *high = gs_series_end(series); low < high;) {
        const struct gs_kept_sample *middle = low + (high - low) / 2;
        if (middle->end_ns <= time_ns)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

void gs_samples_free(struct gs_samples *samples)
{
    GS_EACH (series, &samples->series, struct gs_series) {
        gs_buffer_free(&series->samples);
        gs_buffer_free(&series->values);
        gs_buffer_free(&series->figures);
    }
    gs_buffer_free(&samples->series);
    gs_buffer_free(&samples->telling);
    gs_id_map_free(&samples->known);
}
