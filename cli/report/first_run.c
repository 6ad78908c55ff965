#include "cli/report/first_run.h"

#include "core/buffer.h"
#include "core/id_map.h"

/* It must beat this many later ones, and their mean by this factor and this time. */
#define LATER_RUNS 3
#define FACTOR 3
#define EXCESS_NS 50000

static uint64_t size_of(const struct gs_command *command)
{
    uint64_t groups = command->groups_x + (command->groups_y << 21) + (command->groups_z << 42);
    uint64_t items = command->global_size_x + (command->global_size_y << 21) + (command->global_size_z << 42);
    return gs_mix(groups + command->bytes, items);
}

static void add_later_run(struct gs_first_run *first, uint64_t duration_ns, uint64_t size)
{
    if (size != first->size)
        return;
    first->later_count++;
    first->later_ns += duration_ns;
    first->later_max_ns = GS_MAX(first->later_max_ns, duration_ns);
}

void gs_first_run_add(struct gs_first_run *first, const struct gs_command *command)
{
    /* Transfers of unknown size share a name, but little else. */
    if (!command->code_hash && command->kind != GS_KIND_DISPATCH && !(command->flags & GS_HAS_BYTES))
        return;
    uint64_t size = size_of(command);
    if (command->start_ns >= first->start_ns) {
        add_later_run(first, command->duration_ns, size);
        return;
    }
    if (size != first->size)
        first->later_count = first->later_ns = first->later_max_ns = 0;
    else if (first->start_ns != UINT64_MAX)
        add_later_run(first, first->duration_ns, size);
    first->start_ns = command->start_ns;
    first->duration_ns = command->duration_ns;
    first->size = size;
}

bool gs_first_run_stands_out(const struct gs_first_run *first)
{
    return first->later_count >= LATER_RUNS && first->duration_ns > first->later_max_ns &&
           first->duration_ns / FACTOR >= gs_later_mean_ns(first) &&
           gs_first_run_excess_ns(first) >= EXCESS_NS;
}
