#include "cli/diff/runs.h"

#include <stdlib.h>

struct span {
    uint64_t first_ns, last_ns; /* on the wall clock */
};

struct process {
    size_t launch;
    uint64_t wall_offset_ns;
    bool has_id, worked, ended;
};

struct launch {
    struct span span;
    uint64_t rank; /* a hash; 0 unless all its processes have the same */
    size_t run;
    bool worked, unfinished;
};

static struct launch *launch_of(const struct gs_runs *runs, const struct process *process)
{
    return &GS_ITEMS(&runs->launches, struct launch)[process->launch];
}

/* The number, from 1, of the key's item, which is `fresh` if the key is new; 0 when out of memory. */
static size_t number_of(struct gs_id_map *numbers, uint64_t key, struct gs_buffer *items, const void *fresh,
                        size_t size)
{
    uint64_t *number = gs_id_map_at(numbers, gs_hash(&key, sizeof key));
    if (number && !*number && gs_buffer_append(items, fresh, size))
        *number = items->length / size;
    return number ? *number : 0;
}

static void enter(struct gs_runs *runs, const struct gs_process *record)
{
    struct launch launch = {.span = {UINT64_MAX, 0}, .rank = gs_text_hash(record->rank)};
    size_t number = number_of(&runs->launch_numbers, record->run, &runs->launches, &launch, sizeof launch);
    struct process process = {
        .launch = number - 1, .wall_offset_ns = record->wall_offset_ns, .has_id = record->run != 0};
    runs->current =
        number ? number_of(&runs->process_numbers, record->id, &runs->processes, &process, sizeof process)
               : 0;
    runs->failed |= !runs->current;
    if (number && launch_of(runs, &process)->rank != launch.rank)
        launch_of(runs, &process)->rank = 0;
}

static void widen(struct span *span, struct span other)
{
    *span = (struct span){GS_MIN(span->first_ns, other.first_ns), GS_MAX(span->last_ns, other.last_ns)};
}

void gs_runs_take(struct gs_runs *runs, enum gs_type type, const void *record)
{
    if (type == GS_PROCESS)
        enter(runs, record);
    if (!runs->current)
        return;
    struct process *process = &GS_ITEMS(&runs->processes, struct process)[runs->current - 1];
    process->ended |= type == GS_END;
    if (type != GS_COMMAND)
        return;
    const struct gs_command *command = record;
    uint64_t start_ns =
        (command->unmeasured ? command->submit_ns : command->start_ns) + process->wall_offset_ns;
    process->worked = true;
    widen(&launch_of(runs, process)->span, (struct span){start_ns, start_ns + command->duration_ns});
}

static int by_start(const void *left, const void *right)
{
    const struct launch *a = *(struct launch *const *)left, *b = *(struct launch *const *)right;
    return (a->span.first_ns > b->span.first_ns) - (a->span.first_ns < b->span.first_ns);
}

/* Gives the launches of one turn of the ranks their common span, so that they overlap. */
static bool line_up_ranks(struct launch *const *order, size_t count)
{
    struct gs_id_map turns = {0};
    struct span *spans = calloc(count, sizeof *spans);
    bool done = spans != NULL;
    for (size_t i = 0, started = 0; done && i < count; i++) {
        if (!order[i]->rank)
            continue;
        uint64_t *turn = gs_id_map_at(&turns, order[i]->rank);
        done = turn != NULL;
        order[i]->run = done ? (*turn)++ : 0;
        if (order[i]->run == started)
            spans[started++] = order[i]->span;
        widen(&spans[order[i]->run], order[i]->span);
    }
    for (size_t i = 0; done && i < count; i++) {
        if (order[i]->rank)
            order[i]->span = spans[order[i]->run];
    }
    gs_id_map_free(&turns);
    free(spans);
    return done;
}

static void number_runs(struct gs_runs *runs, struct launch *const *order, size_t count)
{
    uint64_t busy_until_ns = 0;
    size_t last_unfinished = 0;
    for (size_t i = 0; i < count; i++) {
        runs->count += !i || order[i]->span.first_ns > busy_until_ns;
        busy_until_ns = GS_MAX(busy_until_ns, order[i]->span.last_ns);
        order[i]->run = runs->count - 1;
        if (order[i]->unfinished && last_unfinished != runs->count) {
            last_unfinished = runs->count;
            runs->unfinished++;
        }
    }
}

void gs_runs_finish(struct gs_runs *runs)
{
    struct gs_buffer list = {0};
    GS_EACH (process, &runs->processes, const struct process) {
        struct launch *launch = launch_of(runs, process);
        if (process->worked && !launch->worked)
            gs_buffer_append(&list, &launch, sizeof launch);
        launch->worked |= process->worked;
        launch->unfinished |= process->worked && !process->ended;
        runs->without_id += process->worked && !process->has_id;
    }
    struct launch **order = GS_ITEMS(&list, struct launch *);
    size_t count = runs->launch_count = GS_ITEM_COUNT(&list, struct launch *);
    if (count) {
        qsort(order, count, sizeof *order, by_start);
        runs->failed |= !line_up_ranks(order, count);
        qsort(order, count, sizeof *order, by_start);
        number_runs(runs, order, count);
    }
    runs->failed |= list.failed;
    gs_buffer_free(&list);
}

size_t gs_run_of(const struct gs_runs *runs, size_t process)
{
    return launch_of(runs, &GS_ITEMS(&runs->processes, struct process)[process - 1])->run;
}

void gs_runs_free(struct gs_runs *runs)
{
    gs_buffer_free(&runs->processes);
    gs_buffer_free(&runs->launches);
    gs_id_map_free(&runs->process_numbers);
    gs_id_map_free(&runs->launch_numbers);
}
