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
static uint64_t frame_of(const struct gs_command *command)
{
    return command->flags & GS_HAS_FRAME ? command->frame : 0;
}

static bool is_in_time(const struct gs_filter *filter, const struct gs_command *command)
{
    uint64_t time_ns = command->unmeasured ? command->submit_ns : command->start_ns;
    return gs_range_holds(filter->choice.seconds, since_origin(filter, time_ns)) &&
           gs_range_holds(filter->choice.frames, frame_of(command));
}

/* Each only ever rises from 0. */
enum edge {
    HAS_COMMANDS,
    EARLIER_END,    /* of the frame before the chosen ones */
    INVERTED_START, /* of their first submission */
    END
};

#define ALL_PROCESSES 0

static uint64_t raise_edge(struct gs_filter *filter, uint64_t owner, enum edge edge, uint64_t value)
{
    uint64_t *known = gs_id_map_at(&filter->edges, gs_mix(owner, edge));
    filter->failed |= !known;
    return known ? *known = GS_MAX(*known, value) : 0;
}

static uint64_t edge_of(struct gs_filter *filter, uint64_t owner, enum edge edge)
{
    return raise_edge(filter, owner, edge, 0);
}

static void survey_frames(struct gs_filter *filter, uint64_t owner, const struct gs_command *command)
{
    uint64_t end_ns = command->unmeasured ? command->submit_ns : command->end_ns;
    raise_edge(filter, owner, HAS_COMMANDS, true);
    if (gs_range_holds(filter->choice.frames, frame_of(command))) {
        raise_edge(filter, owner, INVERTED_START,
                   filter->choice.frames.first ? ~command->submit_ns : UINT64_MAX);
        raise_edge(filter, owner, END, end_ns);
    } else if (frame_of(command) + 1 == filter->choice.frames.first) {
        raise_edge(filter, owner, EARLIER_END, end_ns);
    }
}

/* A process without commands watched the others. */
static bool overlaps_frames(struct gs_filter *filter, uint64_t start_ns, uint64_t end_ns)
{
    uint64_t owner = edge_of(filter, filter->process_id, HAS_COMMANDS) ? filter->process_id : ALL_PROCESSES;
    uint64_t earlier_ns = edge_of(filter, owner, EARLIER_END),
             first_ns = ~edge_of(filter, owner, INVERTED_START);
    return start_ns < edge_of(filter, owner, END) &&
           end_ns > (earlier_ns ? GS_MIN(earlier_ns, first_ns) : first_ns);
}

/* Returns whether it overlaps the chosen time. */
static bool take_interval(struct gs_filter *filter, uint64_t start_ns, uint64_t end_ns)
{
    filter->first_ns = GS_MIN(filter->first_ns, start_ns);
    return since_origin(filter, start_ns) <= filter->choice.seconds.last &&
           (!filter->choice.seconds.first || since_origin(filter, end_ns) > filter->choice.seconds.first) &&
           (!filter->by_frame || overlaps_frames(filter, start_ns, end_ns));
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

static void write_record(struct gs_sink *sink, enum gs_type type, const void *any)
{
    struct gs_filter *filter = GS_CONTAINER(sink, struct gs_filter, sink);
    const union gs_record *record = any;
    bool in_place = true, in_time = true, chosen = true;
    if (type == GS_COMMAND) {
        const struct gs_command *command = &record->command;
        filter->first_ns = GS_MIN(filter->first_ns, command->submit_ns);
        filter->saw_commands = true;
        in_place = gs_range_holds(filter->choice.queues, command->queue);
        in_time = !filter->by_time || is_in_time(filter, command);
        chosen = !filter->by_content || has_chosen_content(filter, command);
    } else if (type == GS_HOST) {
        in_time = take_interval(filter, record->host.start_ns, record->host.end_ns);
    } else if (type == GS_SAMPLE) {
        in_time = take_interval(filter, record->sample.start_ns, record->sample.end_ns);
    } else if (type == GS_PROCESS) {
        filter->skips_process = !is_chosen_process(filter, &record->process);
        filter->process_id = record->process.id;
    }
    if (filter->skips_process || !in_place)
        return;
    if (type == GS_COMMAND && filter->by_frame && !filter->chosen) {
        survey_frames(filter, filter->process_id, &record->command);
        survey_frames(filter, ALL_PROCESSES, &record->command);
    }
    if (filter->context && in_time)
        filter->context->write(filter->context, type, any);
    if (filter->frames)
        filter->frames->write(filter->frames, type, any);
    if (filter->chosen && in_time && chosen)
        filter->chosen->write(filter->chosen, type, any);
}

void gs_filter_init(struct gs_filter *filter, const struct gs_choice_of_work *choice)
{
    *filter = (struct gs_filter){.sink = {write_record}, .first_ns = UINT64_MAX, .choice = *choice};
    gs_patterns_split(&filter->include, choice->include);
    gs_patterns_split(&filter->exclude, choice->exclude);
    filter->by_content = filter->include.count || filter->exclude.count || choice->kinds != UINT32_MAX;
    filter->by_frame = gs_range_is_bounded(choice->frames);
    filter->by_time = gs_range_is_bounded(choice->seconds) || filter->by_frame;
}

void gs_filter_narrow_frames(const struct gs_filter *filter, struct gs_frames *frames)
{
    struct gs_range seconds = filter->choice.seconds;
    uint64_t room_ns = UINT64_MAX - filter->origin_ns;
    frames->numbers = filter->choice.frames;
    frames->times_ns =
        (struct gs_range){seconds.first ? filter->origin_ns + GS_MIN(seconds.first, room_ns - 1) + 1 : 0,
                          filter->origin_ns + GS_MIN(seconds.last, room_ns)};
}

void gs_filter_free(struct gs_filter *filter)
{
    gs_id_map_free(&filter->matches);
    gs_id_map_free(&filter->edges);
}
