#include "cli/report/filter.h"

#include <stdlib.h>

enum {
    KNOWN = 1,
    INCLUDED = 2,
    EXCLUDED = 4
};

/* Programs that put a counter in their labels would make the remembered matches grow without end. */
#define REMEMBERED_MATCHES 65536

static uint64_t match(struct gs_filter *filter, const struct gs_text *text)
{
    if (!text)
        return 0;
    if (filter->matches.count == REMEMBERED_MATCHES)
        gs_id_map_clear(&filter->matches);
    uint64_t unkept = 0, *found = gs_id_map_at(&filter->matches, gs_text_hash(text));
    found = found ? found : &unkept;
    if (!*found)
        *found = KNOWN | (gs_patterns_match(&filter->include, text->bytes, text->length) ? INCLUDED : 0) |
                 (gs_patterns_match(&filter->exclude, text->bytes, text->length) ? EXCLUDED : 0);
    return *found;
}

static bool has_chosen_content(struct gs_filter *filter, const struct gs_command *command)
{
    uint64_t kind = command->kind < GS_KIND_COUNT ? command->kind : GS_KIND_OTHER;
    uint64_t found = match(filter, gs_command_name(command)) | match(filter, command->labels);
    return filter->choice.kinds >> kind & 1 && !(found & EXCLUDED) &&
           (found & INCLUDED || !filter->include.count);
}

static uint64_t since_origin(const struct gs_filter *filter, uint64_t time_ns)
{
    return time_ns - GS_MIN(filter->origin_ns, time_ns);
}

/* As while capturing, work before the first frame is frame 0. */
static bool is_in_place(const struct gs_filter *filter, const struct gs_command *command)
{
    const struct gs_choice_of_work *choice = &filter->choice;
    uint64_t time_ns = command->unmeasured ? command->submit_ns : command->start_ns;
    return gs_range_holds(choice->seconds, since_origin(filter, time_ns)) &&
           gs_range_holds(choice->frames, command->flags & GS_HAS_FRAME ? command->frame : 0) &&
           gs_range_holds(choice->queues, command->queue);
}

/* Returns whether it overlaps the chosen time. */
static bool take_interval(struct gs_filter *filter, uint64_t start_ns, uint64_t end_ns)
{
    filter->first_ns = GS_MIN(filter->first_ns, start_ns);
    return since_origin(filter, start_ns) <= filter->choice.seconds.last &&
           (!filter->choice.seconds.first || since_origin(filter, end_ns) > filter->choice.seconds.first);
}

static bool is_chosen_process(const struct gs_filter *filter, const struct gs_process *process)
{
    char rank[24] = "";
    if (process->rank)
        memcpy(rank, process->rank->bytes, GS_MIN(process->rank->length, sizeof rank - 1));
    return gs_range_holds(filter->choice.pids, process->pid) &&
           (!gs_range_is_bounded(filter->choice.ranks) ||
            (process->rank && gs_range_holds(filter->choice.ranks, strtoull(rank, NULL, 10))));
}

static void write_record(struct gs_sink *sink, enum gs_type type, const void *record)
{
    struct gs_filter *filter = GS_CONTAINER(sink, struct gs_filter, sink);
    bool in_place = true, chosen = true;
    if (type == GS_COMMAND) {
        const struct gs_command *command = record;
        filter->first_ns = GS_MIN(filter->first_ns, command->submit_ns);
        in_place = !filter->by_place || is_in_place(filter, command);
        chosen = !filter->by_content || has_chosen_content(filter, command);
    } else if (type == GS_HOST) {
        const struct gs_host *host = record;
        in_place = take_interval(filter, host->start_ns, host->end_ns);
    } else if (type == GS_SAMPLE) {
        const struct gs_sample *sample = record;
        in_place = take_interval(filter, sample->start_ns, sample->end_ns);
    } else if (type == GS_PROCESS) {
        filter->skips_process = !is_chosen_process(filter, record);
    }
    if (filter->skips_process || !in_place)
        return;
    if (filter->context)
        filter->context->write(filter->context, type, record);
    if (filter->chosen && chosen)
        filter->chosen->write(filter->chosen, type, record);
}

void gs_filter_init(struct gs_filter *filter, const struct gs_choice_of_work *choice)
{
    *filter = (struct gs_filter){.sink = {write_record}, .first_ns = UINT64_MAX, .choice = *choice};
    gs_patterns_split(&filter->include, choice->include);
    gs_patterns_split(&filter->exclude, choice->exclude);
    filter->by_content = filter->include.count || filter->exclude.count || choice->kinds != UINT32_MAX;
    filter->by_place = gs_range_is_bounded(choice->seconds) || gs_range_is_bounded(choice->frames) ||
                       gs_range_is_bounded(choice->queues);
}

void gs_filter_free(struct gs_filter *filter)
{
    gs_id_map_free(&filter->matches);
}
