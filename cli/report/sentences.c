#include "cli/report/sentences.h"

#include <inttypes.h>

#include "cli/report/grouping.h"
#include "core/phrases.h"

#define NAME_COLUMNS 48
#define FRAME_STREAMS 3
#define FIRST_RUNS 5
/* A frame is worth naming at this many times the median, and a run of tiny dispatches at this share. */
#define SLOW_FRAME_FACTOR 1.25
#define TINY_RUN_SHARE 0.01
/* After the longest, a gap is worth naming at this length or at a hundredth of the whole. */
#define NOTABLE_GAP_NS 1000000

struct writer {
    struct gs_findings *findings;
    const struct gs_activity *activity;
    struct gs_buffer text;
};

static void say(struct writer *writer, const char *words)
{
    gs_buffer_puts(&writer->text, words);
}

static void say_time(struct writer *writer, const char *before, uint64_t ns)
{
    say(writer, before);
    gs_print_time(&writer->text, ns);
}

static void say_share(struct writer *writer, const char *before, uint64_t part, uint64_t whole)
{
    say(writer, before);
    gs_print_share(&writer->text, whole ? (double)part / (double)whole : 0);
}

static void say_factor(struct writer *writer, const char *before, uint64_t value, uint64_t base)
{
    say(writer, before);
    gs_buffer_fixed(&writer->text, (uint64_t)GS_MIN((double)value * 10 / (double)GS_MAX(base, 1) + 0.5, 1e18),
                    1);
    say(writer, "x");
}

static void say_count(struct writer *writer, const char *before, uint64_t count, const char *noun)
{
    gs_buffer_printf(&writer->text, "%s%" PRIu64 " %s%s", before, count, noun, gs_plural(count));
}

static void say_name(struct writer *writer, const char *before, const struct gs_text *name)
{
    say(writer, before);
    gs_buffer_printable(&writer->text, name ? name->bytes : "?", name ? name->length : 1, NAME_COLUMNS);
}

/* In the seconds that --seconds takes. */
static void say_moment(struct writer *writer, uint64_t time_ns)
{
    say(writer, " at ");
    gs_buffer_fixed(&writer->text, (time_ns - GS_MIN(writer->findings->origin_ns, time_ns)) / 100000, 4);
    say(writer, " s");
}

static void say_process(struct writer *writer, const struct gs_process_use *process)
{
    if (GS_ITEM_COUNT(&writer->activity->processes, struct gs_process_use *) < 2)
        return;
    struct gs_buffer name = {0};
    gs_process_name(&name, &process->about);
    say_name(writer, " (", &(struct gs_text){.bytes = name.bytes, .length = (uint32_t)name.length});
    say(writer, ")");
    gs_buffer_free(&name);
}

static void end(struct writer *writer, const char *topic, uint64_t start_ns, uint64_t end_ns)
{
    say(writer, ".");
    struct gs_finding finding = {topic, gs_intern(writer->text.bytes, writer->text.length), start_ns, end_ns};
    writer->findings->failed |= writer->text.failed || !finding.text;
    if (finding.text)
        gs_buffer_append(&writer->findings->sentences, &finding, sizeof finding);
    gs_buffer_clear(&writer->text);
}

static void say_causes(struct writer *writer, const struct gs_cause *causes)
{
    for (const struct gs_cause *cause = causes; cause < causes + GS_GAP_CAUSES && cause->total_ns; cause++) {
        say_time(writer, cause == causes ? "the host spent " : ", ", cause->total_ns);
        say_name(writer, " in ", cause->call);
        if (cause->name == cause->call || !cause->name)
            continue;
        say_name(writer, " (", cause->name);
        if (cause->uses > 1)
            say_count(writer, " and ", cause->uses - 1, "other");
        say(writer, ")");
    }
}

static void tell_busy_time(struct writer *writer)
{
    uint64_t busy_ns = 0, workers = 0, whole_ns = writer->activity->working_ns;
    GS_EACH (process, &writer->activity->processes, struct gs_process_use *) {
        busy_ns += (*process)->busy_ns;
        workers += (*process)->busy_ns > 0;
    }
    if (!whole_ns)
        return;
    if (workers > 1) {
        gs_buffer_printf(&writer->text, "On average, each of the %" PRIu64 " processes", workers);
        say_share(writer, " had work on a device for ", busy_ns, whole_ns);
        say_time(writer, " of the ", whole_ns / workers);
        say(writer, " from its first command to its last");
    } else {
        say_share(writer, "The device had work for ", busy_ns, whole_ns);
        say_time(writer, " of the ", whole_ns);
        say(writer, " from first command to last");
    }
    if (writer->activity->has_holes)
        say(writer, ". Work that was left out, unmeasured or lost counts as idle time");
    if (writer->activity->estimated)
        say(writer, ". Some commands were recorded long after their neighbours, so this is an estimate");
    end(writer, "queues", 0, 0);
}

static void tell_gap(struct writer *writer, const struct gs_gap *gap)
{
    uint64_t length_ns = gap->end_ns - gap->start_ns;
    say_time(writer, gap->is_start_up ? "Start-up took " : "Idle for ", length_ns);
    if (!gap->is_start_up)
        say_moment(writer, gap->start_ns);
    say_name(writer, ", before ", gap->next ? gap->next->name : NULL);
    say_process(writer, gap->process);
    say(writer, ": ");
    uint64_t explained_ns = gap->queued_ns;
    for (size_t i = 0; i < GS_GAP_CAUSES; i++)
        explained_ns += gap->causes[i].total_ns;
    const char *joint = gap->causes[0].total_ns ? "; " : "";
    say_causes(writer, gap->causes);
    if (explained_ns < length_ns - length_ns / 4) {
        say_time(writer, joint, length_ns - explained_ns);
        say(writer, " passed outside any slow API call");
        joint = "; ";
    }
    if (gap->queued_ns >= length_ns / 10 || !*joint) {
        say(writer, joint);
        say_time(writer, "the work, once submitted, waited ", gap->queued_ns);
        say(writer, " for the driver or a dependency");
    }
    end(writer, "gaps", gap->start_ns, gap->end_ns);
}

/* Blames the device or the host, whichever grew more against the median frame. */
static void tell_frame(struct writer *writer, const struct gs_frame_use *use, const struct gs_frame *frame)
{
    uint64_t median_ns = gs_histogram_percentile(&use->times, 50), time_ns = frame->end_ns - frame->start_ns;
    uint64_t device_median_ns = gs_histogram_percentile(&use->device_times, 50);
    if (!frame->commands || (double)time_ns < SLOW_FRAME_FACTOR * (double)median_ns || time_ns == median_ns)
        return;
    gs_buffer_printf(&writer->text, "Frame %" PRIu64, frame->number);
    say_moment(writer, frame->start_ns);
    say_time(writer, " took ", time_ns);
    say_factor(writer, ", ", time_ns, median_ns);
    say(writer, " the median: ");
    struct gs_cause causes[GS_GAP_CAUSES];
    gs_find_causes(use->process, frame->start_ns, frame->end_ns, false, causes);
    if (frame->device_ns >= device_median_ns + (time_ns - median_ns) / 2) {
        say_time(writer, "its commands took ", frame->device_ns);
        say_time(writer, " against the usual ", device_median_ns);
        say_name(writer, ", the longest being ", frame->longest);
        say_time(writer, " with ", frame->longest_ns);
    } else if (causes[0].total_ns) {
        say_causes(writer, causes);
    } else {
        say_time(writer, "its commands took ", frame->device_ns);
        say_time(writer, " against the usual ", device_median_ns);
        say(writer, ", and no slow API call explains the rest");
    }
    end(writer, "frames", frame->start_ns, frame->end_ns);
}

static void tell_frames(struct writer *writer)
{
    size_t told = 0;
    GS_EACH (use, &writer->activity->frame_uses, const struct gs_frame_use) {
        if (use->times.count < 2 || told++ >= FRAME_STREAMS)
            continue;
        say_count(writer, "", use->times.count, "frame");
        say_process(writer, use->process);
        say_time(writer, ": median ", gs_histogram_percentile(&use->times, 50));
        say_time(writer, ", p99 ", gs_histogram_percentile(&use->times, 99));
        say_time(writer, "; their commands took a median of ",
                 gs_histogram_percentile(&use->device_times, 50));
        end(writer, "frames", 0, 0);
        for (size_t i = 0; i < GS_WORST_FRAMES; i++)
            tell_frame(writer, use, &use->worst[i]);
    }
    if (told > FRAME_STREAMS) {
        gs_buffer_printf(
            &writer->text,
            "That is the first %d of %zu series of frames, one for each process and device; --json has all",
            FRAME_STREAMS, told);
        end(writer, "frames", 0, 0);
    }
}

static void tell_tiny_runs(struct writer *writer)
{
    const struct gs_activity *activity = writer->activity;
    const struct gs_tiny_run *longest = &activity->tiny_runs.longest;
    if (!activity->tiny_runs.count ||
        (double)activity->tiny_runs.total_ns < TINY_RUN_SHARE * (double)activity->working_ns)
        return;
    gs_buffer_printf(&writer->text, "Launch-bound: %" PRIu64, activity->tiny_runs.dispatches);
    say_time(writer, " dispatches under ", GS_TINY_DISPATCH_NS);
    say_count(writer, " each, in ", activity->tiny_runs.count, "run");
    say_time(writer, ", held their queues for ", activity->tiny_runs.total_ns);
    say_share(writer, " and kept them busy for ", activity->tiny_runs.busy_ns, activity->tiny_runs.total_ns);
    gs_buffer_printf(&writer->text, " of it. The longest run has %" PRIu64, longest->dispatches);
    say_name(writer, ", from ", longest->first ? longest->first->name : NULL);
    say_moment(writer, longest->start_ns);
    say(writer, "; fewer, larger dispatches would help");
    end(writer, "launch_bound", longest->start_ns, longest->end_ns);
}

static void tell_transfers(struct writer *writer)
{
    const struct gs_activity *activity = writer->activity;
    if (!activity->transfers.commands)
        return;
    say_share(writer, "Transfers took ", activity->transfers.total_ns, activity->device_ns);
    say_time(writer, " of the device time: ", activity->transfers.total_ns);
    say_count(writer, " in ", activity->transfers.commands, "command");
    if (activity->transfers.bytes && activity->transfers.sized_ns) {
        say(writer, "; those of known size moved ");
        gs_print_bytes(&writer->text, activity->transfers.bytes);
        say(writer, " at ");
        double rate = (double)activity->transfers.bytes * 1e9 / (double)activity->transfers.sized_ns;
        gs_print_bytes(&writer->text, (uint64_t)GS_MIN(rate, 1e19));
        say(writer, "/s");
    }
    end(writer, "transfers", 0, 0);
}

static void tell_first_run(struct writer *writer, const struct gs_kernel_use *kernel)
{
    const struct gs_first_run *first = &kernel->first_run;
    say_name(writer, "The first run of ", kernel->name);
    say_process(writer, kernel->process);
    say_time(writer, " took ", first->duration_ns);
    say_factor(writer, ", ", first->duration_ns, gs_later_mean_ns(first));
    say_time(writer, " the ", gs_later_mean_ns(first));
    say(writer, " of later runs of its size");
    end(writer, "first_runs", first->start_ns, first->start_ns + first->duration_ns);
}

/* Every run and rank has the same slow starters, so each is told once, at its worst. */
static void tell_first_runs(struct writer *writer)
{
    const struct gs_text *told[FIRST_RUNS];
    size_t count = 0;
    GS_EACH (kernel, &writer->findings->first_runs, const struct gs_kernel_use *) {
        size_t place = 0;
        while (place < count && told[place] != (*kernel)->name)
            place++;
        if (place == count && count < FIRST_RUNS) {
            told[count++] = (*kernel)->name;
            tell_first_run(writer, *kernel);
        }
    }
}

static void tell_latency(struct writer *writer)
{
    const struct gs_histogram *all = &writer->activity->latency, *idle = &writer->activity->idle_latency;
    if (!all->count)
        return;
    say_time(writer, "From submit to start: median ", gs_histogram_percentile(all, 50));
    say_time(writer, ", p99 ", gs_histogram_percentile(all, 99));
    say_count(writer, " over ", all->count, "submission");
    if (idle->count && idle->count < all->count) {
        say_time(writer, "; median ", gs_histogram_percentile(idle, 50));
        gs_buffer_printf(&writer->text, " for the %" PRIu64 " that found their queue idle", idle->count);
    }
    end(writer, "latency", 0, 0);
}

static void tell_imbalance(struct writer *writer)
{
    const struct gs_findings *findings = writer->findings;
    const struct gs_rank *slowest = findings->imbalance.slowest, *fastest = findings->imbalance.fastest;
    if (!slowest)
        return;
    say_name(writer, "Rank ", slowest->rank);
    say_time(writer, " has the most device time, ", slowest->device_ns);
    say_share(writer, ", which is ", slowest->device_ns - findings->imbalance.mean_ns,
              findings->imbalance.mean_ns);
    say_name(writer, " above the mean; rank ", fastest->rank);
    say_time(writer, " has the least, ", fastest->device_ns);
    if (findings->imbalance.kernel) {
        say_name(writer, ". They differ most in ", findings->imbalance.kernel);
        say_time(writer, ", by ", findings->imbalance.kernel_ns);
    }
    end(writer, "ranks", 0, 0);
}

void gs_sentences_write(struct gs_findings *findings)
{
    struct writer writer = {findings, .activity = &findings->activity};
    tell_busy_time(&writer);
    tell_imbalance(&writer);
    uint64_t notable_ns = GS_MIN(findings->activity.working_ns / 100, NOTABLE_GAP_NS);
    for (const struct gs_gap *gap = findings->gaps; gap < findings->gaps + findings->gap_count; gap++) {
        if (gap == findings->gaps || gap->end_ns - gap->start_ns >= notable_ns)
            tell_gap(&writer, gap);
    }
    tell_frames(&writer);
    tell_tiny_runs(&writer);
    tell_transfers(&writer);
    tell_first_runs(&writer);
    tell_latency(&writer);
    gs_buffer_free(&writer.text);
}
