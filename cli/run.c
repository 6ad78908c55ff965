/* gpustamp run: starts a program with the profiler in it, and gathers all its processes in one trace. */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "cli/capture.h"
#include "cli/child.h"
#include "cli/configure.h"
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

enum {
    OUTPUT,
    REPLAY,
    REPEAT
};

static struct gs_configuration configuration;
static struct gs_launch program_launch;
static const struct gs_replay *replay; /* NULL unless asked for */
static unsigned runs = 1;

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

static bool open_capture(struct gs_capture *capture, const struct gs_arguments *arguments, pid_t pid)
{
    struct gs_process process = gs_process_describe();
    process.pid = (uint64_t)pid;
    process.program = gs_intern_name(basename(arguments->operands[0]));
    const char *given = arguments->options[OUTPUT];
    struct gs_buffer path = {0};
    gs_output_expand(&path, given ? given : configuration.values.output, &process);
    bool opened = path.failed ? gs_cannot_write("the trace", ENOMEM)
                              : (!given || spares_inputs(path.bytes, arguments->operands)) &&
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

static void finish_with_summary(struct gs_capture *capture)
{
    struct gs_stats stats;
    gs_stats_init(&stats);
    uint64_t damaged_bytes = 0;
    const char *name = capture->published ? capture->destination : capture->path;
    bool readable = gs_input_read(capture->gathered.fd, name, &stats.sink, &damaged_bytes);
    if (readable)
        pass_to_outer_launcher(capture);
    const char *trace = gs_capture_finish(capture);
    if (readable && configuration.values.summary)
        gs_summary_show(&stats, trace);
    gs_stats_free(&stats);
}

static void finish_without_data(struct gs_capture *capture, char *const *command, int status)
{
    gs_explain_nothing_captured(&configuration, command, status);
    if (status == 0 && capture->replaces)
        gs_capture_finish(capture);
    else
        gs_capture_abandon(capture);
}

/* False if a run that was due is missing through no fault of the program. */
static bool supervise(struct gs_child *child, struct gs_capture *capture, char *const *command)
{
    bool complete = true;
    int error = gs_child_release(child, capture->path);
    while (!child->exited) {
        gs_child_wait(child, capture->waits_for_data ? &(struct timespec){0, POLL_NS} : NULL);
        gs_capture_poll(capture);
    }
    if (error) {
        gs_say("cannot run %s: %s", command[0], strerror(error));
        gs_capture_abandon(capture);
    } else if (gs_capture_has_data(capture)) {
        if (replay)
            gs_replay_remaining(replay, child, capture);
        complete = gs_repeat_remaining(runs, &program_launch, replay, child, capture);
        finish_with_summary(capture);
    } else {
        finish_without_data(capture, command, child->status);
    }
    return complete;
}

static bool launch(struct gs_child *child, const struct gs_arguments *arguments)
{
    struct gs_capture capture = {0};
    if (!gs_child_fork(child, arguments->operands))
        return false;
    if (!open_capture(&capture, arguments, child->pid)) {
        gs_child_cancel(child);
        return false;
    }
    return supervise(child, &capture, arguments->operands);
}

static int run(const struct gs_arguments *arguments)
{
    static const struct gs_replay every_pass = {&configuration, &program_launch};
    struct gs_child child;
    if (arguments->options[REPEAT])
        runs = gs_repeat_parse(arguments->options[REPEAT]);
    if (!runs)
        return gs_verb_misused(arguments->verb, "--repeat takes a number from 1 to %d, not \"%s\"",
                               GS_REPEAT_LIMIT, arguments->options[REPEAT]);
    program_launch = (struct gs_launch){arguments->operands, lseek(STDIN_FILENO, 0, SEEK_CUR)};
    replay = arguments->options[REPLAY] ? &every_pass : NULL;
    gs_configure(&configuration, arguments);
    if (configuration.complaints || !gs_configure_children(&configuration))
        return GS_EXIT_TROUBLE;
    if (replay && !gs_replay_prepare(replay))
        return GS_EXIT_TROUBLE;
    bool launched = gs_environment_enter() && launch(&child, arguments);
    return launched ? gs_child_imitate(&child) : GS_EXIT_TROUBLE;
}

const struct gs_verb gs_verb_run = {
    .name = "run",
    .synopsis = "[-o FILE] [--repeat N] [--replay] [--SETTING VALUE]... [--] PROGRAM [ARGUMENT]...",
    .summary = "profile a program",
    .details = "Times the Vulkan and OpenCL commands of a program and of all its child processes, prints a\n"
               "summary on stderr and exits as the program did. Without -o, the output setting names\n"
               "the trace, by default PROGRAM-PID.gpustamp, and no file is overwritten.\n",
    .examples = "  gpustamp run -o app.gpustamp -- ./app --frames 100\n"
                "  gpustamp run --print-timestamp-packet-contents clpeak\n"
                "  gpustamp run --kinds dispatch --frames 10-20 --isolate -- ./game\n"
                "  gpustamp run --repeat 7 -o before.gpustamp -- ./app\n"
                "  mpirun -n 4 gpustamp run -o rank-%r.gpustamp -- ./solver\n",
    .operand = "a program",
    .options =
        {[OUTPUT] = {"output", 'o', "FILE",
                     "The trace to write or replace. The extension picks the format; %p is the pid, "
                     "%e the program, %h the host, %r the MPI rank."},
         [REPLAY] = {"replay", 0, NULL,
                     "Run the program once for each pass that the counters need, and merge them by command."},
         [REPEAT] = {"repeat", 0, "N",
                     "Run the program N times into one trace, so that diff can tell a change from drift. "
                     "A run that fails is the last."}},
    .takes_settings = true,
    .starts_program = true,
    .main = run,
};
