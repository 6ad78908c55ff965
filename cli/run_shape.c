#include "cli/run_shape.h"

#include <stdlib.h>

/* One queue's commands, whose order is the program's own. */
struct lane {
    struct {
        struct gs_lane_owner process;
        uint64_t api, device, queue;
    } key;
    uint64_t count, digest, first_position, placed;
};

/* Leaves out handles and arguments, which hold addresses. */
static uint64_t extend_digest(uint64_t digest, const struct gs_command *c)
{
    uint64_t sizes[] = {c->groups_x,      c->groups_y,     c->groups_z,      c->group_size_x,
                        c->group_size_y,  c->group_size_z, c->global_size_x, c->global_size_y,
                        c->global_size_z, c->bytes};
    uint64_t parts[] = {digest,
                        c->kind,
                        gs_hash(sizes, sizeof sizes),
                        gs_text_hash(c->call),
                        gs_text_hash(c->name),
                        gs_text_hash(c->variant),
                        gs_text_hash(c->code_hash),
                        gs_text_hash(c->labels)};
    return gs_hash(parts, sizeof parts);
}

/* Pids rise from the first until they wrap, and so does the unsigned difference. */
static void enter_process(struct gs_run_shape *shape, const struct gs_process *process)
{
    uint64_t program[] = {gs_text_hash(process->program), gs_text_hash(process->rank)};
    shape->process = (struct gs_lane_owner){gs_hash(program, sizeof program), process->pid - shape->first_pid,
                                            process->id};
}

static uint64_t *number_of(struct gs_run_shape *shape, const struct lane *lane)
{
    uint64_t *number = gs_id_map_at(&shape->lane_numbers, gs_hash(&lane->key, sizeof lane->key));
    shape->has_gaps |= !number;
    return number;
}

static struct lane *lane_of(struct gs_run_shape *shape, const struct gs_command *command)
{
    struct lane fresh = {
        .key = {shape->process, gs_text_hash(command->api), command->device, command->queue}};
    uint64_t *number = number_of(shape, &fresh);
    if (number && !*number && gs_buffer_append(&shape->lanes, &fresh, sizeof fresh))
        *number = GS_ITEM_COUNT(&shape->lanes, struct lane);
    shape->has_gaps |= shape->lanes.failed;
    return number && *number ? &GS_ITEMS(&shape->lanes, struct lane)[*number - 1] : NULL;
}

static void survey(struct gs_sink *sink, enum gs_type type, const void *record)
{
    struct gs_run_shape *shape = GS_CONTAINER(sink, struct gs_run_shape, sink);
    struct lane *lane = type == GS_COMMAND ? lane_of(shape, record) : NULL;
    if (lane) {
        lane->count++;
        lane->digest = extend_digest(lane->digest, record);
    } else if (type == GS_PROCESS) {
        enter_process(shape, record);
    } else if (type == GS_DEVICE) {
        shape->passes = GS_MAX(shape->passes, ((const struct gs_device *)record)->counter_passes);
    }
    shape->has_gaps |= type == GS_LOSS;
}

void gs_run_shape_init(struct gs_run_shape *shape, uint64_t first_pid)
{
    *shape = (struct gs_run_shape){.sink = {survey}, .first_pid = first_pid};
}

static int compare_lanes(const void *left, const void *right)
{
    const uint64_t *a = left, *b = right;
    for (size_t i = 0; i < sizeof((struct lane *)0)->key / sizeof *a; i++) {
        if (a[i] != b[i])
            return a[i] < b[i] ? -1 : 1;
    }
    return 0;
}

void gs_run_shape_finish(struct gs_run_shape *shape)
{
    if (shape->lanes.length)
        qsort(shape->lanes.bytes, GS_ITEM_COUNT(&shape->lanes, struct lane), sizeof(struct lane),
              compare_lanes);
    uint64_t previous_id = 0, lanes = 0;
    GS_EACH (lane, &shape->lanes, struct lane) {
        uint64_t parts[] = {
            shape->fingerprint, lane->key.process.program, lane->key.process.id == previous_id,
            lane->key.device,   lane->key.queue,           lane->digest};
        shape->fingerprint = gs_hash(parts, sizeof parts);
        previous_id = lane->key.process.id;
        lane->first_position = shape->commands;
        shape->commands += lane->count;
        uint64_t *number = number_of(shape, lane);
        if (number)
            *number = ++lanes;
    }
}

void gs_run_shape_free(struct gs_run_shape *shape)
{
    gs_buffer_free(&shape->lanes);
    gs_id_map_free(&shape->lane_numbers);
}

bool gs_run_shape_place(struct gs_run_shape *shape, enum gs_type type, const void *record, uint64_t *position)
{
    if (type == GS_PROCESS)
        enter_process(shape, record);
    struct lane *lane = type == GS_COMMAND && !shape->has_gaps ? lane_of(shape, record) : NULL;
    if (!lane || lane->placed == lane->count)
        return false;
    *position = lane->first_position + lane->placed++;
    return true;
}
