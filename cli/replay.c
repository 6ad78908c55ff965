#include "cli/replay.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/configure.h"
#include "cli/counter_spool.h"
#include "cli/run_shape.h"
#include "core/io.h"
#include "reader/reader.h"

struct merger {
    struct gs_sink sink;
    struct gs_capture *capture;
    struct gs_child *first;
    struct gs_run_shape shape, *later;
    struct gs_counter_spool spool;
    uint64_t runs;
    struct gs_buffer losses; /* of struct gs_loss */
    struct gs_sink *out;
};

static const struct gs_setting *pass_setting(void)
{
    return gs_setting_find("counter_pass", strlen("counter_pass"));
}

static bool choose_pass(struct gs_configuration *configuration, uint64_t pass)
{
    char text[24];
    snprintf(text, sizeof text, "%" PRIu64, pass);
    gs_offer(configuration, pass_setting(), text, (struct gs_place){GS_FROM_OPTION, "--replay", 0});
    return !configuration->complaints && gs_configure_children(configuration);
}

bool gs_replay_restart(const struct gs_replay *replay)
{
    return choose_pass(replay->configuration, 0);
}

bool gs_replay_prepare(const struct gs_replay *replay)
{
    if (replay->configuration->chosen[pass_setting() - gs_setting_table].place.rank != GS_FROM_OPTION)
        return gs_replay_restart(replay);
    gs_say("--replay collects every pass, so it cannot go with --counter-pass");
    return false;
}

/* False if records may be missing. A run without GPU work leaves an empty file. */
static bool read_whole(int fd, struct gs_sink *sink)
{
    if (lseek(fd, 0, SEEK_SET) != 0)
        return false;
    struct gs_read_result result = gs_trace_read(fd, sink);
    return (result.status == GPUSTAMP_TRACE_OK || result.status == GPUSTAMP_TRACE_EMPTY) &&
           !result.damaged_bytes;
}

static void survey(struct gs_run_shape *shape, int fd, const struct gs_child *child)
{
    gs_run_shape_init(shape, (uint64_t)child->pid);
    bool whole = read_whole(fd, &shape->sink);
    shape->has_gaps |= !whole;
    gs_run_shape_finish(shape);
}

/* NULL if the runs agree. */
static const char *divergence(const struct merger *merger, const struct gs_child *child)
{
    if (child->status != merger->first->status)
        return "its exit status differs";
    if (merger->later->has_gaps)
        return "it lost records";
    if (merger->later->commands != merger->shape.commands)
        return "the number of its commands differs";
    return merger->later->fingerprint == merger->shape.fingerprint
               ? NULL
               : "its commands differ in name, size or order";
}

static void flag(struct merger *merger, uint64_t pass, const char *why)
{
    char reason[160];
    snprintf(reason, sizeof reason, GS_LOST_ONLY_COUNTERS "the run for pass %" PRIu64 " diverged: %s", pass,
             why);
    struct gs_loss loss = {merger->shape.commands, gs_intern_name(reason)};
    gs_buffer_append(&merger->losses, &loss, sizeof loss);
    gs_say("the run for pass %" PRIu64 " diverged: %s; its counters are left out", pass, why);
}

static void spool_record(struct gs_sink *sink, enum gs_type type, const void *record)
{
    struct merger *merger = GS_CONTAINER(sink, struct merger, sink);
    uint64_t position;
    if (gs_run_shape_place(merger->later, type, record, &position))
        gs_counter_spool_put(&merger->spool, position, record);
}

static void take_run(struct merger *merger, uint64_t pass, const struct gs_child *child, int fd)
{
    struct gs_run_shape later;
    survey(&later, fd, child);
    merger->later = &later;
    merger->sink.write = spool_record;
    const char *why = divergence(merger, child);
    if (why)
        flag(merger, pass, why);
    else if (read_whole(fd, &merger->sink))
        merger->runs++;
    else
        flag(merger, pass, "its trace could not be read again");
    merger->later = NULL;
    gs_run_shape_free(&later);
}

static bool was_stopped(const struct gs_child *child)
{
    return child->interrupted || WIFSIGNALED(child->status);
}

/* Returns whether to go on. */
static bool run_pass(const struct gs_replay *replay, struct merger *merger, uint64_t pass)
{
    struct gs_replacement trace;
    struct gs_child child;
    if (!choose_pass(replay->configuration, pass) ||
        !gs_replacement_open(&trace, merger->capture->destination, gs_format_native.extension))
        return false;
    gs_say("running %s again for counter pass %" PRIu64 " (run %" PRIu64 " of %" PRIu64 ")",
           replay->launch->command[0], pass, pass + 1, merger->shape.passes);
    bool started = gs_child_run_again(&child, replay->launch, trace.temporary);
    if (started) {
        take_run(merger, pass, &child, trace.fd);
        if (child.interrupted)
            *merger->first = child;
    }
    gs_replacement_discard(&trace);
    return started && !child.interrupted && !merger->spool.error;
}

static void merge_record(struct gs_sink *sink, enum gs_type type, const void *record)
{
    struct merger *merger = GS_CONTAINER(sink, struct merger, sink);
    union gs_record copy;
    memcpy(&copy, record, gs_schemas[type].size);
    uint64_t position;
    if (gs_run_shape_place(&merger->shape, type, record, &position))
        gs_counter_spool_merge(&merger->spool, position, &copy.command);
    if (type == GS_PROCESS)
        copy.process.counter_runs = merger->runs;
    merger->out->write(merger->out, type, &copy);
}

static bool produce_merged(void *context, struct gs_sink *out)
{
    struct merger *merger = context;
    merger->out = out;
    merger->sink.write = merge_record;
    bool complete = gs_capture_replay(merger->capture, &merger->sink);
    GS_EACH (loss, &merger->losses, const struct gs_loss)
        out->write(out, GS_LOSS, loss);
    return complete &&
           (!merger->spool.error || gs_cannot_write("the replayed counters", merger->spool.error));
}

static void run_and_merge(const struct gs_replay *replay, struct merger *merger)
{
    struct gs_replacement file;
    if (!gs_replacement_open(&file, merger->capture->destination, ".part"))
        return;
    unlink(file.temporary);
    file.temporary[0] = '\0';
    gs_counter_spool_init(&merger->spool, file.fd, merger->shape.commands);
    for (uint64_t pass = 1; pass < merger->shape.passes && run_pass(replay, merger, pass);)
        pass++;
    if (!gs_capture_rewrite(merger->capture, produce_merged, merger))
        gs_say("the trace has only the first run's counters");
    gs_counter_spool_free(&merger->spool);
    gs_buffer_free(&merger->losses);
    gs_replacement_discard(&file);
}

void gs_replay_remaining(const struct gs_replay *replay, struct gs_child *first, struct gs_capture *capture)
{
    struct merger merger = {.capture = capture, .first = first, .runs = 1};
    survey(&merger.shape, capture->gathered.fd, first);
    if (!merger.shape.passes)
        gs_say("nothing to replay, since no device collected counters; choose some with --counters");
    else if (merger.shape.passes > 1 && was_stopped(first))
        gs_say("not replaying, since a signal stopped the first run");
    else if (merger.shape.passes > 1 && merger.shape.has_gaps)
        gs_say("not replaying, since the first run lost records");
    else if (merger.shape.passes > 1)
        run_and_merge(replay, &merger);
    gs_run_shape_free(&merger.shape);
    lseek(capture->gathered.fd, 0, SEEK_SET);
}
