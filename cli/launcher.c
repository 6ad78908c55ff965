#include "cli/launcher.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "cli/doctor/linkage.h"
#include "cli/environment.h"
#include "cli/input.h"
#include "cli/nothing_captured.h"
#include "cli/repeat.h"
#include "core/clock.h"
#include "core/io.h"
#include "core/output.h"
#include "core/summary.h"

/* With the library's own delay, this stays inside the 100 ms that killing the launcher may cost. */
#define POLL_NS (10 * GS_MS)

static bool spares_inputs(const char *destination, char *const *command)
{
    char program[PATH_MAX];
    bool is_input = (gs_find_program(command[0], program) && gs_same_file(destination, program)) ||
                    gs_same_file(destination, "/dev/stdin");
    for (; *command; command++)
        is_input |= gs_same_file(destination, *command);
    if (is_input)
        gs_say("will not replace %s, which is the program or an input of it", destination);
    return !is_input;
}

static bool open_capture(struct gs_capture *capture, const struct gs_launcher *launcher, pid_t pid)
{
    char *const *command = launcher->launch.command;
    struct gs_process process = gs_process_describe();
    process.pid = (uint64_t)pid;
    process.program = gs_intern_name(basename(command[0]));
    const char *given = launcher->output;
    struct gs_buffer path = {0};
    gs_output_expand(&path, given ? given : launcher->configuration.values.output, &process);
    bool opened = path.failed ? gs_cannot_write("the trace", ENOMEM)
                              : (!given || spares_inputs(path.bytes, command)) &&
                                    gs_capture_open(capture, path.bytes, given != NULL, process.pid);
    gs_buffer_free(&path);
    return opened;
}

struct outer_run {
    struct gs_sink sink;
    struct gs_sink *out;
    uint64_t id;
};

static void write_as_outer_run(struct gs_sink *sink, enum gs_type type, const void *record)
{
    struct outer_run *outer = GS_CONTAINER(sink, struct outer_run, sink);
    struct gs_process process;
    if (type == GS_PROCESS) {
        process = *(const struct gs_process *)record;
        process.run = outer->id;
        record = &process;
    }
    outer->out->write(outer->out, type, record);
}

/* However many runs there were here, they are parts of one run of the outer launcher's program. */
static bool produce_as_outer_run(void *capture, struct gs_sink *out)
{
    struct outer_run outer = {{write_as_outer_run}, out, gs_process_describe().run};
    return gs_capture_replay(capture, &outer.sink);
}

/* An outer launcher was promised all of its descendants too. */
static void pass_to_outer_launcher(struct gs_capture *capture)
{
    const char *outer = getenv(GS_LAUNCHER_TRACE_VARIABLE);
    int fd = outer ? open(outer, O_WRONLY | O_APPEND | O_CLOEXEC) : -1;
    if (fd < 0)
        return;
    if (!gs_same_file(outer, capture->path))
        gs_encode_to(fd, outer, &gs_format_native, produce_as_outer_run, capture);
    close(fd);
}

static void finish_with_summary(const struct gs_launcher *launcher, struct gs_capture *capture)
{
    struct gs_stats stats;
    gs_stats_init(&stats);
    uint64_t damaged_bytes = 0;
    const char *name = capture->published ? capture->destination : capture->path;
    bool readable = gs_input_read(capture->gathered.fd, name, &stats.sink, &damaged_bytes);
    if (readable)
        pass_to_outer_launcher(capture);
    const char *trace = gs_capture_finish(capture);
    if (readable && launcher->configuration.values.summary)
        gs_summary_show(&stats, trace);
    gs_stats_free(&stats);
}

static void finish_without_data(const struct gs_launcher *launcher, struct gs_capture *capture, int status)
{
    gs_explain_nothing_captured(&launcher->configuration, launcher->launch.command, status);
    if (status == 0 && capture->replaces)
        gs_capture_finish(capture);
    else
        gs_capture_abandon(capture);
}

static void await_exit(struct gs_companion *companion, struct gs_child *child, struct gs_capture *capture)
{
    while (!child->exited) {
        uint64_t wait_ns = companion ? companion->step(companion, child, capture) : UINT64_MAX;
        if (capture->waits_for_data)
            wait_ns = GS_MIN(wait_ns, POLL_NS);
        gs_child_wait(child, wait_ns == UINT64_MAX ? NULL : &(struct timespec){0, (long)wait_ns});
        gs_capture_poll(capture);
    }
    if (companion)
        companion->finish(companion);
}

/* False if a run that was due is missing through no fault of the program. */
static bool supervise(const struct gs_launcher *launcher, struct gs_child *child, struct gs_capture *capture)
{
    bool complete = true;
    int error = gs_child_release(child, capture->path);
    await_exit(error ? NULL : launcher->companion, child, capture);
    if (error) {
        gs_say("cannot run %s: %s", launcher->launch.command[0], strerror(error));
        gs_capture_abandon(capture);
    } else if (gs_capture_has_data(capture)) {
        if (launcher->replay)
            gs_replay_remaining(launcher->replay, child, capture);
        complete = gs_repeat_remaining(launcher->runs, &launcher->launch, launcher->replay, child, capture);
        finish_with_summary(launcher, capture);
    } else {
        finish_without_data(launcher, capture, child->status);
    }
    return complete;
}

static bool launch(const struct gs_launcher *launcher, struct gs_child *child)
{
    struct gs_capture capture = {0};
    if (!gs_child_fork(child, &launcher->launch))
        return false;
    if (!open_capture(&capture, launcher, child->pid)) {
        gs_child_cancel(child);
        return false;
    }
    return supervise(launcher, child, &capture);
}

bool gs_launcher_init(struct gs_launcher *launcher, const struct gs_arguments *arguments, const char *output)
{
    *launcher = (struct gs_launcher){
        .launch = {arguments->operands, .input_offset = lseek(STDIN_FILENO, 0, SEEK_CUR)},
        .output = output,
        .runs = 1};
    gs_configure(&launcher->configuration, arguments);
    return !launcher->configuration.complaints;
}

int gs_launcher_run(const struct gs_launcher *launcher)
{
    struct gs_child child;
    bool launched = gs_configure_children(&launcher->configuration) &&
                    (!launcher->replay || gs_replay_prepare(launcher->replay)) && gs_environment_enter() &&
                    launch(launcher, &child);
    return launched ? gs_child_imitate(&child) : GS_EXIT_TROUBLE;
}
