#include "cli/diff/side.h"

#include <math.h>

#include "cli/input.h"
#include "cli/replay.h"
#include "core/io.h"
#include "core/tiling.h"

#define TYPICAL_SHARE 0.8

/* Keeps the keys of different things apart in the one map. */
enum space {
    KERNEL,
    CODE,
    CALLS,
    ASPECT
};

struct reading {
    struct gs_sink sink;
    struct gs_side *side;
    double warm_up_share;
    struct gs_id_map known;
    bool failed;
    uint64_t nowhere;
};

/* Holds 0 for a new thing, and when out of memory. */
static uint64_t *known_at(struct reading *reading, enum space space, uint64_t a, uint64_t b, uint64_t c,
                          uint64_t d)
{
    uint64_t key[] = {a, b, c, d, space};
    uint64_t *value = gs_id_map_at(&reading->known, gs_hash(key, sizeof key));
    reading->failed |= !value;
    reading->nowhere = 0;
    return value ? value : &reading->nowhere;
}

/* The new item's number, from 1; 0 when out of memory. */
static size_t add(struct reading *reading, struct gs_buffer *list, const void *item, size_t size)
{
    reading->failed |= !gs_buffer_append(list, item, size);
    return reading->failed ? 0 : list->length / size;
}

/* From 1; 0 for a command that totals leave out. */
static size_t find_kernel(struct reading *reading, const struct gs_command *command)
{
    if (!gs_is_counted(command))
        return 0;
    const struct gs_text *name = gs_command_name(command);
    uint64_t *number = known_at(reading, KERNEL, gs_text_hash(name), gs_text_hash(command->variant),
                                gs_text_hash(command->api), command->kind);
    if (!*number) {
        struct gs_kernel kernel = {.api = gs_text_keep(command->api, &reading->failed),
                                   .name = gs_text_keep(name, &reading->failed),
                                   .variant = gs_text_keep(command->variant, &reading->failed),
                                   .kind = command->kind,
                                   .unnamed = command->flags & GS_UNNAMED};
        *number = add(reading, &reading->side->kernels, &kernel, sizeof kernel);
    }
    return *number;
}

static double volume(uint64_t x, uint64_t y, uint64_t z)
{
    return (double)GS_MAX(x, 1) * (double)GS_MAX(y, 1) * (double)GS_MAX(z, 1);
}

/* By invocations, so that a new work-group size for the same work stays in its class. */
static size_t size_class(const struct gs_command *command)
{
    double size = (double)command->bytes;
    if (command->flags & GS_HAS_GLOBAL_SIZE)
        size = volume(command->global_size_x, command->global_size_y, command->global_size_z);
    else if (command->flags & GS_HAS_GROUPS)
        size = volume(command->groups_x, command->groups_y, command->groups_z) *
               volume(command->group_size_x, command->group_size_y, command->group_size_z);
    return size < 1 ? 0 : 1 + (size_t)(fmin(log2(size), 64) * GS_SIZES_PER_OCTAVE + 0.5);
}

static struct gs_calls *find_calls(struct reading *reading, size_t kernel, const struct gs_command *command)
{
    struct gs_side *side = reading->side;
    size_t size = size_class(command), process = side->runs.current;
    uint64_t *number = known_at(reading, CALLS, kernel, size, process, 0);
    if (!*number)
        *number = add(reading, &side->calls,
                      &(struct gs_calls){.kernel = kernel - 1, .size_class = size, .process = process},
                      sizeof(struct gs_calls));
    return *number ? &GS_ITEMS(&side->calls, struct gs_calls)[*number - 1] : NULL;
}

static void count_command(struct reading *reading, const struct gs_command *command)
{
    size_t number = reading->side->runs.current ? find_kernel(reading, command) : 0;
    if (!number)
        return;
    struct gs_kernel *kernel = &GS_ITEMS(&reading->side->kernels, struct gs_kernel)[number - 1];
    uint64_t code = gs_text_hash(command->code_hash);
    if (code && !(*known_at(reading, CODE, number, code, 0, 0))++)
        kernel->code += code;
    struct gs_calls *calls = command->unmeasured ? NULL : find_calls(reading, number, command);
    if (calls) {
        calls->count++;
        kernel->timed++;
        reading->side->timed++;
    } else {
        kernel->unmeasured++;
    }
}

static void add_aspect(struct reading *reading, enum gs_aspect aspect, const struct gs_text *text)
{
    if (!text || !text->length || (*known_at(reading, ASPECT, aspect, gs_text_hash(text), 0, 0))++)
        return;
    const struct gs_text *kept = gs_text_keep(text, &reading->failed);
    add(reading, &reading->side->aspects[aspect], &kept, sizeof kept);
}

static bool cost_times(const struct gs_loss *loss)
{
    size_t length = strlen(GS_LOST_ONLY_COUNTERS);
    return !loss->reason || loss->reason->length < length ||
           memcmp(loss->reason->bytes, GS_LOST_ONLY_COUNTERS, length) != 0;
}

/* Sampling adds nothing to a command's time. */
static bool is_sampled(const struct gs_counter_record *counter)
{
    return gs_text_is(counter->scope, "process") || gs_text_is(counter->scope, "device");
}

static void count_record(struct gs_sink *sink, enum gs_type type, const void *record)
{
    struct reading *reading = GS_CONTAINER(sink, struct reading, sink);
    const union gs_record *any = record;
    gs_runs_take(&reading->side->runs, type, record);
    if (type == GS_COMMAND) {
        count_command(reading, record);
    } else if (type == GS_PROCESS) {
        add_aspect(reading, GS_OF_SELECTION, any->process.selection);
    } else if (type == GS_DEVICE) {
        reading->side->is_tile_based |= gs_is_tile_based(&any->device);
        add_aspect(reading, GS_OF_DEVICE, any->device.name);
        add_aspect(reading, GS_OF_DRIVER, any->device.driver);
        add_aspect(reading, GS_OF_MODE, any->device.mode);
    } else if (type == GS_COUNTER && !is_sampled(&any->counter_record)) {
        add_aspect(reading, GS_OF_COUNTER, any->counter_record.name);
    } else if (type == GS_LOSS && cost_times(record)) {
        reading->side->lost += any->loss.count;
    }
}

static void condense(struct gs_calls *calls)
{
    double wanted = ceil(TYPICAL_SHARE * (double)calls->durations.count), left = wanted, sum = 0;
    for (struct gs_histogram_cursor at = {.histogram = &calls->durations}; gs_histogram_each(&at);) {
        double taken = fmin(left, (double)at.count);
        sum += taken * (double)at.value;
        left -= taken;
    }
    calls->ns[GS_TYPICAL] = sum / wanted;
    calls->ns[GS_MEAN] = (double)calls->durations.sum / (double)calls->durations.count;
    gs_histogram_free(&calls->durations);
    calls->durations = (struct gs_histogram){0};
}

static void time_record(struct gs_sink *sink, enum gs_type type, const void *record)
{
    struct reading *reading = GS_CONTAINER(sink, struct reading, sink);
    const struct gs_command *command = record;
    if (type == GS_PROCESS)
        gs_runs_take(&reading->side->runs, type, record);
    if (type != GS_COMMAND || command->unmeasured || !reading->side->runs.current)
        return;
    size_t kernel = find_kernel(reading, command);
    struct gs_calls *calls = kernel ? find_calls(reading, kernel, command) : NULL;
    if (!calls)
        return;
    bool is_last = ++calls->seen == calls->count;
    if (is_last || (double)(calls->seen - 1) >= reading->warm_up_share * (double)calls->count)
        reading->failed |= !gs_histogram_add(&calls->durations, command->duration_ns);
    if (is_last)
        condense(calls);
}

static int by_place(const void *left, const void *right)
{
    const struct gs_calls *a = left, *b = right;
    if (a->kernel != b->kernel)
        return a->kernel < b->kernel ? -1 : 1;
    if (a->size_class != b->size_class)
        return a->size_class < b->size_class ? -1 : 1;
    return (a->run > b->run) - (a->run < b->run);
}

static void arrange(struct gs_side *side)
{
    GS_EACH (calls, &side->calls, struct gs_calls)
        calls->run = gs_run_of(&side->runs, calls->process);
    gs_buffer_sort(&side->calls, sizeof(struct gs_calls), by_place);
    GS_EACH (calls, &side->calls, const struct gs_calls) {
        struct gs_kernel *kernel = &GS_ITEMS(&side->kernels, struct gs_kernel)[calls->kernel];
        kernel->calls = kernel->calls ? kernel->calls : calls;
        kernel->calls_end = calls + 1;
    }
}

bool gs_side_read(struct gs_side *side, char *path, double warm_up_share)
{
    struct reading reading = {.sink = {count_record}, .side = side, .warm_up_share = warm_up_share};
    struct gs_inputs inputs = {0};
    char *paths[] = {path, NULL};
    bool read = gs_inputs_open(&inputs, paths) && gs_inputs_read(&inputs, &reading.sink);
    gs_runs_finish(&side->runs);
    reading.sink.write = time_record;
    read = read && gs_inputs_read(&inputs, &reading.sink);
    side->path = path;
    side->damaged_bytes = inputs.damaged_bytes;
    gs_inputs_close(&inputs);
    gs_id_map_free(&reading.known);
    if (reading.failed || side->runs.failed) {
        gs_say("out of memory");
        return false;
    }
    arrange(side);
    return read;
}

void gs_side_free(struct gs_side *side)
{
    GS_EACH (calls, &side->calls, struct gs_calls)
        gs_histogram_free(&calls->durations);
    gs_buffer_free(&side->calls);
    gs_buffer_free(&side->kernels);
    for (size_t i = 0; i < GS_ASPECTS; i++)
        gs_buffer_free(&side->aspects[i]);
    gs_runs_free(&side->runs);
}
