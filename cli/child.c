#include "cli/child.h"

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "config/settings.h"
#include "core/io.h"
#include "core/output.h"

/* As shells report them. */
enum {
    CANNOT_EXECUTE = 126,
    NOT_FOUND = 127,
    SIGNALLED = 128
};

struct signal_state {
    sigset_t mask;
    struct sigaction on_child;
};

/* Returns the state from before the first call, which every child is to inherit. */
static const struct signal_state *take_over_signals(sigset_t *relayed)
{
    static struct signal_state saved;
    static bool taken;
    /* Job control must stop the launcher along with the program. */
    sigfillset(relayed);
    sigdelset(relayed, SIGTSTP);
    sigdelset(relayed, SIGTTIN);
    sigdelset(relayed, SIGTTOU);
    sigdelset(relayed, SIGCONT);
    if (taken)
        return &saved;
    taken = true;
    sigprocmask(SIG_BLOCK, relayed, &saved.mask);
    /* With SIGCHLD ignored, the exit status would be thrown away. */
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, &saved.on_child);
    return &saved;
}

static _Noreturn void become_program(int socket, const struct gs_launch *launch,
                                     const struct signal_state *saved)
{
    char trace[PATH_MAX + 1] = "";
    if (recv(socket, trace, PATH_MAX, 0) <= 0)
        _exit(CANNOT_EXECUTE);
    if (launch->prepare)
        launch->prepare(launch->context);
    sigaction(SIGCHLD, &saved->on_child, NULL);
    sigprocmask(SIG_SETMASK, &saved->mask, NULL);
    char run[17];
    snprintf(run, sizeof run, "%016" PRIx64, gs_process_describe().id);
    if (setenv(GS_LAUNCHER_TRACE_VARIABLE, trace, 1) == 0 && setenv(GS_LAUNCHER_RUN_VARIABLE, run, 1) == 0)
        execvp(launch->command[0], launch->command);
    int error = errno;
    send(socket, &error, sizeof error, MSG_NOSIGNAL);
    _exit(error == ENOENT ? NOT_FOUND : CANNOT_EXECUTE);
}

bool gs_child_fork(struct gs_child *child, const struct gs_launch *launch)
{
    *child = (struct gs_child){.pid = -1};
    const struct signal_state *saved = take_over_signals(&child->relayed);
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) == 0)
        child->pid = fork();
    if (child->pid < 0) {
        gs_say("cannot start a process: %s", strerror(errno));
        return false;
    }
    if (child->pid == 0) {
        close(ends[0]);
        become_program(ends[1], launch, saved);
    }
    close(ends[1]);
    child->socket = ends[0];
    char **last = launch->command;
    while (last[1])
        last++;
    child->witness = gs_witness_start(*last);
    return true;
}

int gs_child_release(struct gs_child *child, const char *trace)
{
    int error = 0;
    if (send(child->socket, trace, strlen(trace), MSG_NOSIGNAL) > 0)
        recv(child->socket, &error, sizeof error, 0);
    close(child->socket);
    return error;
}

void gs_child_cancel(struct gs_child *child)
{
    kill(child->pid, SIGKILL);
    waitpid(child->pid, NULL, 0);
    close(child->socket);
    gs_witness_stop(&child->witness);
}

static void reap(struct gs_child *child)
{
    int status;
    for (pid_t pid; (pid = waitpid(-1, &status, WNOHANG)) > 0;) {
        if (pid == child->witness.pid)
            child->witness.pid = -1;
        if (pid == child->pid) {
            child->exited = true;
            child->status = status;
        }
    }
    if (child->exited)
        gs_witness_stop(&child->witness);
}

void gs_child_wait(struct gs_child *child, const struct timespec *timeout)
{
    int signal_number = sigtimedwait(&child->relayed, NULL, timeout);
    if (signal_number == SIGCHLD) {
        reap(child);
    } else if (signal_number > 0) {
        child->interrupted |= signal_number == SIGINT || signal_number == SIGTERM ||
                              signal_number == SIGHUP || signal_number == SIGQUIT;
        bool program_got_it =
            gs_witness_saw(&child->witness, signal_number) && getpgid(child->pid) == getpgrp();
        if (!program_got_it)
            kill(child->pid, signal_number);
    }
}

bool gs_child_run_again(struct gs_child *child, const struct gs_launch *launch, const char *trace)
{
    struct gs_child next;
    if (launch->input_offset >= 0)
        lseek(STDIN_FILENO, launch->input_offset, SEEK_SET);
    if (!gs_child_fork(&next, launch))
        return false;
    int error = gs_child_release(&next, trace);
    while (!next.exited)
        gs_child_wait(&next, NULL);
    if (error)
        gs_say("cannot run %s: %s", launch->command[0], strerror(error));
    *child = next;
    return true;
}

int gs_die_of(int signal_number)
{
    sigset_t fatal;
    sigemptyset(&fatal);
    sigaddset(&fatal, signal_number);
    /* The launcher's core dump could replace the program's. */
    prctl(PR_SET_DUMPABLE, 0);
    signal(signal_number, SIG_DFL);
    raise(signal_number);
    sigprocmask(SIG_UNBLOCK, &fatal, NULL);
    return SIGNALLED + signal_number;
}

int gs_child_imitate(const struct gs_child *child)
{
    return WIFEXITED(child->status) ? WEXITSTATUS(child->status) : gs_die_of(WTERMSIG(child->status));
}
