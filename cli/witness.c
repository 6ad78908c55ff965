#include "cli/witness.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

/* The kernel signals the members of a group one after another. */
#define GRACE_NS 10000000

/* A signal sent to every process with the launcher's name must not look like one sent to the group. */
static void drop_launcher_name(const char *last_argument)
{
    static const char name[] = "signal-witness";
    size_t length = (size_t)(last_argument - program_invocation_name) + strlen(last_argument);
    strncpy(program_invocation_name, name, length);
    prctl(PR_SET_NAME, name);
}

static _Noreturn void testify(int socket)
{
    for (int signal_number; recv(socket, &signal_number, sizeof signal_number, 0) > 0;) {
        sigset_t asked;
        sigemptyset(&asked);
        sigaddset(&asked, signal_number);
        bool saw = sigtimedwait(&asked, NULL, &(struct timespec){0, GRACE_NS}) > 0;
        send(socket, &saw, sizeof saw, MSG_NOSIGNAL);
    }
    _exit(0);
}

struct gs_witness gs_witness_start(const char *last_argument)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
        return (struct gs_witness){-1, -1};
    pid_t pid = fork();
    if (pid == 0) {
        close(ends[0]);
        drop_launcher_name(last_argument);
        testify(ends[1]);
    }
    close(ends[1]);
    return (struct gs_witness){pid, ends[0]};
}

bool gs_witness_saw(const struct gs_witness *witness, int signal_number)
{
    bool saw = false;
    /* Stopping the group and continuing only the launcher would leave it without an answer. */
    if (witness->pid > 0)
        kill(witness->pid, SIGCONT);
    return send(witness->socket, &signal_number, sizeof signal_number, MSG_NOSIGNAL) > 0 &&
           recv(witness->socket, &saw, sizeof saw, 0) > 0 && saw;
}

void gs_witness_stop(struct gs_witness *witness)
{
    close(witness->socket);
    if (witness->pid > 0) {
        kill(witness->pid, SIGKILL);
        waitpid(witness->pid, NULL, 0);
    }
    *witness = (struct gs_witness){-1, -1};
}
