/* gpustamp top: a live view of a program that it starts, or of a trace that another writes. */
#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "cli/doctor/linkage.h"
#include "cli/launcher.h"
#include "cli/top/display.h"
#include "core/io.h"

#define DEFAULT_SAMPLE_RATE "100"
#define ORDERS "recent, total, rate, count, mean, max or name"

enum {
    OUTPUT,
    SORT
};

static struct gs_display display;
static bool is_showing = true;

static void stop_showing(void)
{
    gs_display_close(&display);
    is_showing = false;
}

/* A group that we lead is the program's whole job. Otherwise the launcher passes the signal on. */
static void end_program(const struct gs_child *child)
{
    if (display.view.quits++)
        kill(child->pid, SIGKILL);
    else
        kill(getpgrp() == getpid() ? 0 : getpid(), SIGTERM);
}

static uint64_t accompany(struct gs_companion *companion, const struct gs_child *child,
                          const struct gs_capture *capture)
{
    (void)companion;
    if (is_showing && !display.follower.trace && !gs_follower_open(&display.follower, capture->path))
        stop_showing();
    if (!is_showing)
        return UINT64_MAX;
    display.follower.has_writer = true;
    enum gs_display_event event = gs_display_step(&display);
    int spool_error = display.has_screen ? display.keeper.board->spool_error : 0;
    if (event == GS_DISPLAY_QUIT)
        end_program(child);
    if (event == GS_DISPLAY_DETACH || event == GS_DISPLAY_OVER || spool_error) {
        stop_showing();
        if (spool_error)
            gs_say("cannot keep the program's output: %s; set TMPDIR to a folder with room",
                   strerror(spool_error));
        gs_say("the view is closed, and %s runs on; Ctrl-C ends it", display.view.title);
    }
    return gs_display_wait_ns(&display);
}

static void take_leave(struct gs_companion *companion)
{
    (void)companion;
    if (is_showing)
        gs_display_conclude(&display);
    stop_showing();
}

/* Snapshots stay out of the program's stdout. What reads that from a pipe may want the terminal itself. */
static void open_beside_program(void)
{
    struct stat out;
    bool is_piped = fstat(STDOUT_FILENO, &out) == 0 && (S_ISFIFO(out.st_mode) || S_ISSOCK(out.st_mode));
    gs_display_open(&display, isatty(STDOUT_FILENO) ? STDOUT_FILENO : STDERR_FILENO, !is_piped);
    display.fd = STDERR_FILENO;
}

static int watch_program(const struct gs_arguments *arguments)
{
    static struct gs_launcher launcher;
    static struct gs_companion companion = {accompany, take_leave};
    const char *program = arguments->operands[0];
    if (gs_format_of(program) == &gs_format_native && access(program, X_OK) != 0)
        return gs_verb_misused(arguments->verb,
                               "what follows -- is a program; to follow a trace, write `gpustamp top %s`",
                               program);
    if (!gs_launcher_init(&launcher, arguments, arguments->options[OUTPUT]))
        return GS_EXIT_TROUBLE;
    if (setenv(GS_LAUNCHER_SAMPLE_VARIABLE, DEFAULT_SAMPLE_RATE, 1) != 0)
        gs_say("out of memory; the program is not sampled");
    display.view.has_program = true;
    open_beside_program();
    launcher.companion = &companion;
    launcher.launch.prepare = display.has_screen ? gs_keeper_divert : NULL;
    launcher.launch.context = &display.keeper;
    return gs_launcher_run(&launcher);
}

/* Those that would end us with the screen up. */
static void block_fatal_signals(sigset_t *fatal)
{
    static const int harmless[] = {SIGTSTP, SIGTTIN, SIGTTOU, SIGCONT, SIGCHLD, SIGURG, SIGWINCH};
    sigfillset(fatal);
    for (size_t i = 0; i < GS_COUNT(harmless); i++)
        sigdelset(fatal, harmless[i]);
    for (int signal_number = 1; signal_number < NSIG; signal_number++) {
        struct sigaction action;
        if (sigaction(signal_number, NULL, &action) == 0 && action.sa_handler == SIG_IGN)
            sigdelset(fatal, signal_number);
    }
    sigprocmask(SIG_BLOCK, fatal, NULL);
}

static int follow(void)
{
    sigset_t fatal;
    sigemptyset(&fatal);
    gs_display_open(&display, STDOUT_FILENO, true);
    if (display.has_screen)
        block_fatal_signals(&fatal);
    int signal_number = 0;
    while (signal_number <= 0 && gs_display_step(&display) == GS_DISPLAY_GOES_ON)
        signal_number = sigtimedwait(&fatal, NULL, &(struct timespec){0, (long)gs_display_wait_ns(&display)});
    gs_display_conclude(&display);
    gs_display_close(&display);
    if (signal_number > 0)
        return gs_die_of(signal_number);
    bool written = !display.write_error || display.write_error == EPIPE ||
                   gs_cannot_write("to stdout", display.write_error);
    return gs_follower_close(&display.follower) && written ? 0 : GS_EXIT_TROUBLE;
}

static bool has_launcher_options(const struct gs_arguments *arguments)
{
    bool any = arguments->options[OUTPUT];
    for (size_t i = 0; i < GS_SETTING_TABLE_SIZE; i++)
        any |= arguments->settings[i] != NULL;
    return any;
}

/* Some file systems call every file executable, so the extension has the first word. */
static bool seems_program(const char *name)
{
    char path[PATH_MAX];
    struct stat file;
    if (gs_format_of(name))
        return false;
    return stat(name, &file) == 0 ? S_ISREG(file.st_mode) && access(name, X_OK) == 0
                                  : gs_find_program(name, path);
}

static int watch_trace(const struct gs_arguments *arguments)
{
    const char *path = arguments->operands[0];
    if (seems_program(path))
        return gs_verb_misused(arguments->verb,
                               "%s is a program, not a trace; to run it, write `gpustamp top -- %s`", path,
                               path);
    if (arguments->operands[1])
        return gs_verb_misused(arguments->verb,
                               "top follows one trace, and its options come first; a program goes after --");
    if (has_launcher_options(arguments))
        return gs_verb_misused(arguments->verb,
                               "-o and settings are for a program, which goes after --; a trace takes none");
    return gs_follower_open(&display.follower, path) ? follow() : GS_EXIT_TROUBLE;
}

static bool choose_order(const char *name)
{
    for (enum gs_top_order order = 0; order < GS_TOP_ORDERS; order++) {
        if (strcasecmp(name, gs_top_order_names[order]) == 0) {
            display.view.order = order;
            display.view.order_is_chosen = true;
        }
    }
    return display.view.order_is_chosen;
}

static int top(const struct gs_arguments *arguments)
{
    const char *order = arguments->options[SORT];
    if (order && !choose_order(order))
        return gs_verb_misused(arguments->verb, "--sort takes " ORDERS ", not \"%s\"", order);
    display.view.title = basename(arguments->operands[0]);
    return arguments->after_dashes ? watch_program(arguments) : watch_trace(arguments);
}

const struct gs_verb gs_verb_top = {
    .name = "top",
    .synopsis = "[--sort KEY] (TRACE | [-o FILE] [--SETTING VALUE]... -- PROGRAM [ARGUMENT]...)",
    .summary = "watch a program or a growing trace",
    .details =
        "Shows the busiest kernels, queues, rates and counters twice a second. After -- comes a program,\n"
        "which is profiled as by `gpustamp run` and sampled at " DEFAULT_SAMPLE_RATE
        " Hz; its output is shown when the\n"
        "view closes. Without --, top follows a trace. Press ? for the keys; q ends a program that top\n"
        "started. Without a terminal it prints plain snapshots, on stderr if there is a program.\n",
    .examples = "  gpustamp top -- ./app --frames 10000\n"
                "  gpustamp top -o app.gpustamp --counters statistics -- ./app\n"
                "  gpustamp top app.gpustamp\n"
                "  gpustamp top --sort total app.gpustamp > snapshots.txt\n",
    .operand = "a trace, or -- and a program",
    .options = {[OUTPUT] = GS_OUTPUT_OPTION,
                [SORT] = {"sort", 0, "KEY",
                          "Order the kernels by " ORDERS
                          ". Default: recent, or total once the trace is finished."}},
    .takes_settings = true,
    .starts_program = true,
    .main = top,
};
