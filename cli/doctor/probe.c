#include "cli/doctor/probe.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <inttypes.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "config/settings.h"
#include "core/clock.h"
#include "reader/reader.h"

#define TICKS_PER_SECOND 20
/* A process that is stuck inside a kernel driver does not die, and is left behind after this long. */
#define DYING_TIME_S 2

struct gs_probe *gs_probing;

static struct {
    uint64_t time_limit_s;
    char folder[PATH_MAX], trace[PATH_MAX + 16];
    sigset_t awaited, old_mask;
} probes;

static void block_signals(void)
{
    static const int interrupts[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM};
    signal(SIGCHLD, SIG_DFL);
    sigemptyset(&probes.awaited);
    sigaddset(&probes.awaited, SIGCHLD);
    for (size_t i = 0; i < GS_COUNT(interrupts); i++) {
        struct sigaction action;
        if (sigaction(interrupts[i], NULL, &action) == 0 && action.sa_handler != SIG_IGN)
            sigaddset(&probes.awaited, interrupts[i]);
    }
    sigprocmask(SIG_BLOCK, &probes.awaited, &probes.old_mask);
}

const char *gs_temporary_folder(void)
{
    const char *chosen = getenv("TMPDIR");
    return chosen && *chosen ? chosen : "/tmp";
}

bool gs_probes_begin(const char *temporary, uint64_t time_limit_s)
{
    block_signals();
    probes.time_limit_s = time_limit_s;
    snprintf(probes.folder, sizeof probes.folder, "%s/gpustamp-doctor-XXXXXX", temporary);
    if (!mkdtemp(probes.folder))
        return false;
    snprintf(probes.trace, sizeof probes.trace, "%s/trial.gpustamp", probes.folder);
    return true;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)status, (void)type, (void)place;
    remove(path);
    return 0;
}

void gs_probes_end(void)
{
    nftw(probes.folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
    sigprocmask(SIG_SETMASK, &probes.old_mask, NULL);
}

void gs_probe_fail(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(gs_probing->failure, sizeof gs_probing->failure, format, arguments);
    va_end(arguments);
    _exit(EXIT_FAILURE);
}

static void prepare_child(int output)
{
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    sigprocmask(SIG_SETMASK, &probes.old_mask, NULL);
    dup2(output, STDOUT_FILENO);
    dup2(output, STDERR_FILENO);
    setenv(GS_LAUNCHER_TRACE_VARIABLE, probes.trace, 1);
    setenv("XDG_CACHE_HOME", probes.folder, 1);
    setenv("CUDA_CACHE_PATH", probes.folder, 1);
}

/* Leaves the child unreaped, so that its group's number is not reused. Counting ticks, unlike reading a
 * clock, does not charge the child for the time that the doctor was suspended. */
static bool await_end(pid_t child, uint64_t seconds, siginfo_t *end, int *interrupt)
{
    for (uint64_t tick = 0; tick / TICKS_PER_SECOND < seconds; tick++) {
        end->si_pid = 0;
        if (waitid(P_PID, (id_t)child, end, WEXITED | WNOHANG | WNOWAIT) == 0 && end->si_pid)
            return true;
        int caught =
            sigtimedwait(&probes.awaited, NULL, &(struct timespec){0, 1000 * GS_MS / TICKS_PER_SECOND});
        if (caught > 0 && caught != SIGCHLD) {
            *interrupt = caught;
            break;
        }
    }
    return false;
}

static void supervise(pid_t child, struct gs_probe *probe)
{
    siginfo_t end;
    int interrupt = 0;
    setpgid(child, child);
    bool ended = await_end(child, probes.time_limit_s, &end, &interrupt);
    kill(-child, SIGKILL);
    if (ended || await_end(child, DYING_TIME_S, &end, &interrupt))
        waitpid(child, NULL, 0);
    if (interrupt) {
        gs_probes_end();
        raise(interrupt);
        _exit(128 + interrupt);
    }
    *probe = *gs_probing;
    if (!ended)
        snprintf(probe->failure, sizeof probe->failure, "hung %s for %" PRIu64 " s", probe->step,
                 probes.time_limit_s);
    else if (end.si_code != CLD_EXITED)
        snprintf(probe->failure, sizeof probe->failure, "crashed %s (%s)", probe->step,
                 strsignal(end.si_status));
    else if (!*probe->failure && (end.si_status || !probe->finished))
        snprintf(probe->failure, sizeof probe->failure, "exited %s with status %d", probe->step,
                 end.si_status);
}

static void read_last_line(int output, struct gs_probe *probe)
{
    char tail[sizeof probe->said];
    off_t start = lseek(output, 0, SEEK_END) - (off_t)(sizeof tail - 1);
    ssize_t length = pread(output, tail, sizeof tail - 1, GS_MAX(start, 0));
    while (length > 0 && tail[length - 1] == '\n')
        length--;
    tail[GS_MAX(length, 0)] = '\0';
    const char *newline = strrchr(tail, '\n');
    snprintf(probe->said, sizeof probe->said, "%s", newline ? newline + 1 : tail);
}

struct tally {
    struct gs_sink sink;
    struct gs_probe *probe;
};

static void count_dispatch(struct gs_sink *sink, enum gs_type type, const void *record)
{
    struct gs_probe *probe = GS_CONTAINER(sink, struct tally, sink)->probe;
    const struct gs_command *command = record;
    if (type != GS_COMMAND || command->kind != GS_KIND_DISPATCH)
        return;
    probe->dispatches++;
    probe->duration_ns = command->duration_ns;
    if (command->unmeasured)
        snprintf(probe->unmeasured, sizeof probe->unmeasured, "%.*s", (int)command->unmeasured->length,
                 command->unmeasured->bytes);
}

bool gs_probe_run(struct gs_probe *probe, void (*job)(const void *context), const void *context)
{
    int output = memfd_create("output", MFD_CLOEXEC);
    int trace = open(probes.trace, O_RDWR | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    gs_probing = mmap(NULL, sizeof *probe, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    pid_t child = output < 0 || trace < 0 || gs_probing == MAP_FAILED ? -1 : fork();
    if (child == 0) {
        prepare_child(output);
        snprintf(gs_probing->step, sizeof gs_probing->step, "while loading");
        job(context);
        snprintf(gs_probing->step, sizeof gs_probing->step, "at exit");
        gs_probing->finished = true;
        exit(EXIT_SUCCESS);
    }
    if (child < 0) {
        *probe = (struct gs_probe){0};
        snprintf(probe->failure, sizeof probe->failure, "cannot start a process: %s", strerror(errno));
    } else {
        supervise(child, probe);
        read_last_line(output, probe);
        gs_trace_read(trace, &(struct tally){{count_dispatch}, probe}.sink);
    }
    if (gs_probing != MAP_FAILED)
        munmap(gs_probing, sizeof *probe);
    close(output);
    close(trace);
    return !*probe->failure;
}
