#include "cli/alignment.h"

#include <stdlib.h>

#include "core/clock.h"
#include "core/io.h"

/* No machine restarts and runs a program in less. */
#define SHORTEST_BOOT_NS (1000 * GS_MS)

const struct gs_text gs_boot_unknown = GS_TEXT("unknown"), gs_boot_none = GS_TEXT("none");

struct member {
    uint64_t key, host, clock; /* hashes; the clock is 0 until known */
    int64_t wall_offset_ns;    /* as recorded */
    int64_t booted_ns;         /* on the wall clock */
    uint64_t uptime_ns;
    uint64_t shift_ns;                /* still to be made; at first, what undoes an earlier one */
    uint64_t seen_ns, boot_offset_ns; /* as recorded */
    bool borrows;                     /* another member's offsets */
};

uint64_t gs_process_key(const struct gs_process *process)
{
    uint64_t parts[] = {process->id, process->pid, process->wall_offset_ns, gs_text_hash(process->host),
                        gs_text_hash(process->boot_id)};
    return gs_hash(parts, sizeof parts);
}

uint64_t gs_record_time_ns(enum gs_type type, const void *record)
{
    if (type == GS_COMMAND)
        return ((const struct gs_command *)record)->submit_ns;
    if (type == GS_SAMPLE)
        return ((const struct gs_sample *)record)->start_ns;
    return type == GS_HOST ? ((const struct gs_host *)record)->start_ns : 0;
}

bool gs_alignment_add(struct gs_alignment *alignment, const struct gs_process *process, uint64_t seen_ns)
{
    struct member member = {
        .key = gs_process_key(process),
        .host = gs_text_hash(process->host),
        .clock = gs_text_hash(process->boot_id),
        .wall_offset_ns = (int64_t)(process->wall_offset_ns + process->shift_ns),
        .booted_ns = (int64_t)(process->wall_offset_ns - process->boot_offset_ns),
        .uptime_ns = seen_ns ? seen_ns + process->boot_offset_ns : 0,
        .shift_ns = 0 - process->shift_ns,
        .seen_ns = seen_ns ? seen_ns - process->shift_ns : 0,
        .boot_offset_ns = process->boot_offset_ns + process->shift_ns,
    };
    bool is_guest =
        member.clock == gs_text_hash(&gs_boot_unknown) || member.clock == gs_text_hash(&gs_boot_none);
    /* Planning cannot fail, so the room for the guests is made here. */
    return gs_buffer_append(is_guest ? &alignment->guests : &alignment->members, &member, sizeof member) &&
           gs_buffer_reserve(&alignment->members, alignment->guests.length);
}

#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

static int by_host_and_boot(const void *left, const void *right)
{
    const struct member *a = left, *b = right;
    if (a->host != b->host)
        return ORDER(a->host, b->host);
    return a->booted_ns != b->booted_ns ? ORDER(a->booted_ns, b->booted_ns) : ORDER(a->clock, b->clock);
}

static int by_clock_and_offset(const void *left, const void *right)
{
    const struct member *a = left, *b = right;
    return a->clock != b->clock ? ORDER(a->clock, b->clock) : ORDER(a->wall_offset_ns, b->wall_offset_ns);
}

static int by_time_seen(const void *left, const void *right)
{
    return ORDER(((const struct member *)left)->seen_ns, ((const struct member *)right)->seen_ns);
}

static int by_key(const void *left, const void *right)
{
    return ORDER(((const struct member *)left)->key, ((const struct member *)right)->key);
}

/* A host cannot have booted again while it was still up, so a smaller difference is a step of its wall
 * clock. Returns the end of the members that seem to share the first one's boot. */
static struct member *end_of_boot(struct member *first, const struct member *end)
{
    uint64_t up_ns = SHORTEST_BOOT_NS;
    struct member *at = first;
    for (;
         at < end && at->host == first->host && (uint64_t)at->booted_ns - (uint64_t)first->booted_ns < up_ns;
         at++)
        up_ns = GS_MAX(up_ns, at->uptime_ns);
    return at;
}

/* A process without a boot id takes that of its boot's other processes, or one made up for them all. */
static void name_clock(struct member *first, const struct member *end)
{
    uint64_t parts[] = {first->host, (uint64_t)first->booted_ns}, clock = gs_hash(parts, sizeof parts);
    for (const struct member *at = first; at < end; at++)
        clock = at->clock ? at->clock : clock;
    for (struct member *at = first; at < end; at++)
        at->clock = at->clock ? at->clock : clock;
}

static void find_clocks(struct gs_alignment *alignment, struct member *members, size_t count)
{
    qsort(members, count, sizeof *members, by_host_and_boot);
    for (struct member *first = members, *next; first < members + count; first = next) {
        next = end_of_boot(first, members + count);
        name_clock(first, next);
        alignment->hosts += first == members || first->host != first[-1].host;
    }
}

/* Gives each member the median offset of its clock, which a stray step does not move. Returns the least. */
static int64_t agree_on_offsets(struct gs_alignment *alignment, struct member *members, size_t count)
{
    qsort(members, count, sizeof *members, by_clock_and_offset);
    int64_t least_ns = INT64_MAX;
    for (size_t first = 0, end = 0; first < count; alignment->clocks++) {
        while (end < count && members[end].clock == members[first].clock)
            end++;
        int64_t median_ns = members[first + (end - first) / 2].wall_offset_ns;
        least_ns = GS_MIN(least_ns, median_ns);
        for (; first < end; first++)
            members[first].wall_offset_ns = median_ns;
    }
    return least_ns;
}

static uint64_t distance_ns(const struct member *a, const struct member *b)
{
    return GS_MAX(a->seen_ns, b->seen_ns) - GS_MIN(a->seen_ns, b->seen_ns);
}

/* Gives each guest the offsets of the nearest member, and makes it a member. */
static void admit_guests(struct gs_alignment *alignment, struct member *members, size_t count)
{
    gs_buffer_sort(&alignment->guests, sizeof *members, by_time_seen);
    qsort(members, count, sizeof *members, by_time_seen);
    const struct member *nearest = members;
    GS_EACH (guest, &alignment->guests, struct member) {
        if (guest->clock == gs_text_hash(&gs_boot_none)) {
            GS_SAY_ONCE(
                "some samples have no clock correlation; their times say nothing about the other records");
            continue;
        }
        while (nearest + 1 < members + count &&
               distance_ns(nearest + 1, guest) <= distance_ns(nearest, guest))
            nearest++;
        guest->wall_offset_ns = nearest->wall_offset_ns;
        guest->boot_offset_ns = nearest->boot_offset_ns;
        guest->borrows = true;
        gs_buffer_append(&alignment->members, guest, sizeof *guest);
    }
}

void gs_alignment_plan(struct gs_alignment *alignment)
{
    struct member *members = GS_ITEMS(&alignment->members, struct member);
    size_t count = GS_ITEM_COUNT(&alignment->members, struct member);
    if (!count) {
        alignment->hosts = alignment->clocks = alignment->guests.length != 0;
        return;
    }
    find_clocks(alignment, members, count);
    int64_t least_ns = agree_on_offsets(alignment, members, count);
    admit_guests(alignment, members, count);
    GS_EACH (member, &alignment->members, struct member) {
        member->shift_ns += (uint64_t)member->wall_offset_ns - (uint64_t)least_ns;
        alignment->moves |= member->shift_ns != 0 || member->borrows;
    }
    gs_buffer_sort(&alignment->members, sizeof *members, by_key);
}

static void shift_command(struct gs_command *command, uint64_t shift_ns)
{
    command->submit_ns += shift_ns;
    if (!command->unmeasured) {
        command->start_ns += shift_ns;
        command->end_ns += shift_ns;
    }
    uint64_t *optional[] = {&command->queued_ns, &command->submitted_ns, &command->complete_ns};
    for (size_t i = 0; i < GS_COUNT(optional); i++)
        *optional[i] += *optional[i] ? shift_ns : 0;
}

/* Has no default, so that the compiler asks about each new type. */
static void shift(enum gs_type type, union gs_record *record, uint64_t shift_ns)
{
    switch (type) {
    case GS_COMMAND:
        shift_command(&record->command, shift_ns);
        break;
    case GS_HOST:
        record->host.start_ns += shift_ns;
        record->host.end_ns += shift_ns;
        break;
    case GS_SAMPLE:
        record->sample.start_ns += shift_ns;
        record->sample.end_ns += shift_ns;
        break;
    case GS_PROCESS:
        record->process.wall_offset_ns -= shift_ns;
        record->process.boot_offset_ns -= shift_ns;
        record->process.shift_ns += shift_ns;
        break;
    case GS_OBJECT:
        record->object.time_ns += shift_ns;
        break;
    case GS_END:
        record->end.time_ns += shift_ns;
        break;
    case GS_DEVICE:
    case GS_QUEUE:
    case GS_LOSS:
    case GS_COUNTER:
    case GS_TYPE_COUNT:
        break;
    }
}

static void write_shifted(struct gs_sink *sink, enum gs_type type, const void *record)
{
    struct gs_alignment *alignment = GS_CONTAINER(sink, struct gs_alignment, sink);
    struct gs_process guest;
    if (type == GS_PROCESS) {
        const struct member wanted = {.key = gs_process_key(record)};
        const struct member *member =
            bsearch(&wanted, alignment->members.bytes, GS_ITEM_COUNT(&alignment->members, struct member),
                    sizeof wanted, by_key);
        alignment->shift_ns = member ? member->shift_ns : 0;
        if (member && member->borrows) {
            guest = *(const struct gs_process *)record;
            guest.wall_offset_ns = (uint64_t)member->wall_offset_ns - guest.shift_ns;
            guest.boot_offset_ns = member->boot_offset_ns - guest.shift_ns;
            record = &guest;
        }
    }
    union gs_record shifted;
    if (alignment->shift_ns) {
        record = memcpy(&shifted, record, gs_schemas[type].size);
        shift(type, &shifted, alignment->shift_ns);
    }
    alignment->next->write(alignment->next, type, record);
}

struct gs_sink *gs_alignment_before(struct gs_alignment *alignment, struct gs_sink *sink)
{
    alignment->sink.write = write_shifted;
    alignment->next = sink;
    return alignment->moves ? &alignment->sink : sink;
}

void gs_alignment_free(struct gs_alignment *alignment)
{
    gs_buffer_free(&alignment->members);
    gs_buffer_free(&alignment->guests);
}
