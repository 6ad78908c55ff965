#include "core/stats.h"

#include <stdlib.h>

/* Keeps the keys of different things apart in the one map. */
enum space {
    ROW,
    ROW_NAME,
    UNMEASURED,
    LOST,
    DEVICE,
    DEVICE_NAME,
    PROGRAM,
    SELECTION,
    PROCESS,
    ENDED
};

/* The value is 0 for a new thing; NULL when out of memory. */
static uint64_t *known_at(struct gs_stats *stats, enum space space, uint64_t a, uint64_t b)
{
    uint64_t *value = gs_id_map_at(&stats->known, gs_mix(gs_mix(space, a), b));
    stats->failed |= !value;
    return value;
}

static bool is_new(struct gs_stats *stats, enum space space, uint64_t a, uint64_t b)
{
    uint64_t *seen = known_at(stats, space, a, b);
    return seen && !(*seen)++;
}

static bool append(struct gs_stats *stats, struct gs_buffer *list, const void *item, size_t size)
{
    bool appended = gs_buffer_append(list, item, size);
    stats->failed |= !appended;
    return appended;
}

static void tally(struct gs_stats *stats, enum space space, const struct gs_text *reason, uint64_t count)
{
    struct gs_buffer *list = space == LOST ? &stats->lost : &stats->unmeasured;
    uint64_t *number = known_at(stats, space, gs_text_hash(reason), 0);
    if (number && !*number &&
        append(stats, list, &(struct gs_tally){gs_text_keep(reason, &stats->failed), 0},
               sizeof(struct gs_tally)))
        *number = GS_ITEM_COUNT(list, struct gs_tally);
    if (number && *number)
        GS_ITEMS(list, struct gs_tally)[*number - 1].count += count;
}

static void note_namesakes(struct gs_stats *stats, struct gs_row *row)
{
    uint64_t *first = known_at(stats, ROW_NAME, gs_text_hash(row->name), 0);
    if (first && *first)
        row->has_namesake = ((struct gs_row *)(uintptr_t)*first)->has_namesake = true;
    else if (first)
        *first = (uintptr_t)row;
}

static struct gs_row *add_row(struct gs_stats *stats, const struct gs_command *command)
{
    struct gs_row *row = calloc(1, sizeof *row);
    if (!row || !append(stats, &stats->rows, &row, sizeof row)) {
        stats->failed = true;
        free(row);
        return NULL;
    }
    row->kind = command->kind;
    row->counted = gs_is_counted(command);
    if (stats->grouping) {
        stats->failed |= !stats->grouping->describe(stats->grouping, row, command);
    } else {
        row->api = gs_text_keep(command->api, &stats->failed);
        row->name = gs_text_keep(gs_command_name(command), &stats->failed);
        row->variant = gs_text_keep(command->variant, &stats->failed);
    }
    return row;
}

static inline uint64_t *row_place(struct gs_stats *stats, const struct gs_command *command)
{
    if (stats->grouping)
        return known_at(stats, ROW, stats->grouping->key(stats->grouping, command), gs_is_counted(command));
    return known_at(stats, ROW,
                    gs_mix(gs_text_hash(gs_command_name(command)), gs_text_hash(command->variant)),
                    gs_mix(gs_text_hash(command->api), command->kind * 2 + gs_is_counted(command)));
}

struct gs_row *gs_stats_row_of(struct gs_stats *stats, const struct gs_command *command)
{
    const uint64_t *row = row_place(stats, command);
    return row ? (struct gs_row *)(uintptr_t)*row : NULL;
}

static struct gs_row *find_row(struct gs_stats *stats, const struct gs_command *command)
{
    uint64_t keys[] = {gs_text_key(gs_command_name(command)), gs_text_key(command->variant),
                       gs_text_key(command->api), command->kind * 2 + gs_is_counted(command)};
    if (stats->last_row && keys[0] == stats->last_keys[0] && keys[1] == stats->last_keys[1] &&
        keys[2] == stats->last_keys[2] && keys[3] == stats->last_keys[3])
        return stats->last_row;
    uint64_t *place = row_place(stats, command);
    bool is_first = place && !*place;
    if (is_first)
        *place = (uintptr_t)add_row(stats, command);
    struct gs_row *row = place ? (struct gs_row *)(uintptr_t)*place : NULL;
    if (is_first && row && !stats->grouping)
        note_namesakes(stats, row);
    memcpy(stats->last_keys, keys, sizeof keys);
    stats->last_row = stats->grouping ? NULL : row;
    return row;
}

static void add_counters(struct gs_stats *stats, struct gs_row *row, const struct gs_command *command)
{
    const uint64_t *name = known_at(stats, DEVICE_NAME, stats->process_id, command->device);
    stats->failed |= !name || !gs_totaller_add(&stats->totaller, &row->counters, command,
                                               (const struct gs_text *)(uintptr_t)*name);
}

static void add_command(struct gs_stats *stats, const struct gs_command *command)
{
    struct gs_row *row = find_row(stats, command);
    if (!row)
        return;
    if (command->counter_names || stats->totaller.metrics.loaded)
        add_counters(stats, row, command);
    bool container = gs_is_container(command->kind);
    stats->commands += !container;
    stats->stand_ins += container && row->counted;
    stats->is_sorted = false;
    stats->has_draws |= command->kind == GS_KIND_DRAW;
    if (command->unmeasured) {
        row->unmeasured++;
        if (!container)
            tally(stats, UNMEASURED, command->unmeasured, 1);
    } else if (!gs_histogram_add(&row->durations, command->duration_ns)) {
        stats->failed = true;
    } else if (row->counted) {
        stats->total_ns += command->duration_ns;
        stats->unnamed_ns += command->flags & GS_UNNAMED ? command->duration_ns : 0;
    }
}

static void add_once(struct gs_stats *stats, enum space space, struct gs_buffer *list,
                     const struct gs_text *text)
{
    const struct gs_text *kept =
        is_new(stats, space, gs_text_hash(text), 0) ? gs_text_keep(text, &stats->failed) : NULL;
    if (kept)
        append(stats, list, &kept, sizeof kept);
}

void gs_stats_enter(struct gs_stats *stats, const struct gs_process *process)
{
    stats->process_id = process->id;
    if (stats->grouping) {
        stats->grouping->process = *process;
        stats->failed |= !gs_record_keep(GS_PROCESS, &stats->grouping->process);
    }
}

static void add_process(struct gs_stats *stats, const struct gs_process *process)
{
    gs_stats_enter(stats, process);
    stats->process_rotates = !process->counter_runs;
    stats->processes += is_new(stats, PROCESS, process->id, 0);
    add_once(stats, PROGRAM, &stats->programs, process->program);
    add_once(stats, SELECTION, &stats->selections, process->selection);
}

static void add_device(struct gs_stats *stats, const struct gs_device *device)
{
    struct gs_device copy = *device;
    const struct gs_text **texts = gs_record_texts(GS_DEVICE, &copy);
    uint64_t hash = 0;
    stats->failed |= !gs_record_keep(GS_DEVICE, &copy);
    for (unsigned i = 0; i < gs_schemas[GS_DEVICE].texts; i++)
        hash = hash * 31 + gs_text_hash(texts[i]);
    uint64_t *name = known_at(stats, DEVICE_NAME, stats->process_id, device->device);
    if (name)
        *name = (uintptr_t)copy.name;
    if (stats->process_rotates)
        stats->rotated_passes = GS_MAX(stats->rotated_passes, device->counter_passes);
    if (is_new(stats, DEVICE, hash, 0))
        append(stats, &stats->devices, &copy, sizeof copy);
}

static void write_record(struct gs_sink *sink, enum gs_type type, const void *record)
{
    struct gs_stats *stats = GS_CONTAINER(sink, struct gs_stats, sink);
    if (type == GS_COMMAND)
        add_command(stats, record);
    else if (type == GS_PROCESS)
        add_process(stats, record);
    else if (type == GS_DEVICE)
        add_device(stats, record);
    else if (type == GS_LOSS)
        tally(stats, LOST, ((const struct gs_loss *)record)->reason, ((const struct gs_loss *)record)->count);
    else if (type == GS_END)
        stats->ended_processes += is_new(stats, ENDED, stats->process_id, 0);
}

void gs_stats_init(struct gs_stats *stats)
{
    *stats = (struct gs_stats){.sink = {write_record}};
}

void gs_row_append_name(struct gs_buffer *out, const struct gs_row *row)
{
    if (row->name)
        gs_buffer_append(out, row->name->bytes, row->name->length);
    if (gs_row_shown_variant(row))
        gs_buffer_printf(out, " [%s]", row->variant->bytes);
}

static int compare_texts(const struct gs_text *a, const struct gs_text *b)
{
    return strcmp(a ? a->bytes : "", b ? b->bytes : "");
}

static int compare_rows(const void *left, const void *right, void *context)
{
    const struct gs_row *a = *(struct gs_row *const *)left, *b = *(struct gs_row *const *)right;
    if (a->counted != b->counted)
        return a->counted ? -1 : 1;
    const struct gs_stats *stats = context;
    int chosen = stats->order ? stats->order(a, b) : 0;
    if (chosen)
        return chosen;
    if (a->durations.sum != b->durations.sum)
        return a->durations.sum > b->durations.sum ? -1 : 1;
    int by_name = compare_texts(a->name, b->name);
    return by_name ? by_name : compare_texts(a->variant, b->variant);
}

void gs_stats_sort(struct gs_stats *stats)
{
    if (stats->rows.length && !stats->is_sorted)
        qsort_r(stats->rows.bytes, GS_ITEM_COUNT(&stats->rows, struct gs_row *), sizeof(struct gs_row *),
                compare_rows, stats);
    stats->is_sorted = true;
}

void gs_stats_free(struct gs_stats *stats)
{
    GS_EACH (row, &stats->rows, struct gs_row *) {
        gs_histogram_free(&(*row)->durations);
        gs_counter_totals_free(&(*row)->counters);
        gs_counter_totals_free(&(*row)->sampled);
        free((*row)->keys);
        free(*row);
    }
    gs_buffer_free(&stats->rows);
    gs_buffer_free(&stats->unmeasured);
    gs_buffer_free(&stats->lost);
    gs_buffer_free(&stats->devices);
    gs_buffer_free(&stats->programs);
    gs_buffer_free(&stats->selections);
    gs_totaller_free(&stats->totaller);
    gs_id_map_free(&stats->known);
}
