#include "cli/top/keeper.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pty.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/doctor/probe.h"
#include "cli/replacement.h"
#include "core/buffer.h"
#include "core/io.h"

#define BLOCK_BYTES 65536
/* More than a pseudo-terminal holds. It ends the wait for a program that never stops writing. */
#define BACKLOG_BYTES (4 * BLOCK_BYTES)

struct keeping {
    struct gs_keeper keeper; /* with the other end of the socket */
    int source;              /* -1 once nothing can write to it */
    bool showing;
    off_t kept_bytes;
    size_t held_bytes; /* in the block, because the spool would not take them */
    char block[BLOCK_BYTES];
};

/* Returns how many bytes there were. */
static size_t move_block(struct keeping *keeping)
{
    ssize_t got = read(keeping->source, keeping->block, sizeof keeping->block);
    if (got == 0 || (got < 0 && errno != EAGAIN))
        keeping->source = -1;
    if (got <= 0)
        return 0;
    int error = gs_write_all(keeping->showing ? keeping->keeper.terminal : keeping->keeper.spool,
                             keeping->block, (size_t)got);
    if (error && !keeping->showing) {
        keeping->held_bytes = (size_t)got;
        keeping->keeper.board->spool_error = error;
    } else {
        keeping->kept_bytes += got;
    }
    return (size_t)got;
}

static void show_kept(struct keeping *keeping)
{
    static char block[BLOCK_BYTES];
    ssize_t got = 1;
    for (off_t at = 0; got > 0 && at < keeping->kept_bytes; at += got) {
        got = pread(keeping->keeper.spool, block, (size_t)GS_MIN(BLOCK_BYTES, keeping->kept_bytes - at), at);
        gs_write_all(keeping->keeper.terminal, block, (size_t)GS_MAX(got, 0));
    }
    gs_write_all(keeping->keeper.terminal, keeping->block, keeping->held_bytes);
    keeping->held_bytes = 0;
    keeping->showing = true;
}

/* The shell may have set modes of its own by now. */
static void rescue_terminal(const struct gs_keeper *keeper)
{
    const struct gs_keeper_board *board = keeper->board;
    struct termios modes;
    if (tcgetattr(keeper->terminal, &modes) == 0 && modes.c_lflag == board->screen_modes.c_lflag &&
        modes.c_oflag == board->screen_modes.c_oflag)
        tcsetattr(keeper->terminal, TCSANOW, &board->shell_modes);
    gs_write_all(keeper->terminal, board->leave, strlen(board->leave));
}

/* Top has asked for the output, or is gone. */
static void answer(struct keeping *keeping)
{
    char request;
    if (recv(keeping->keeper.socket, &request, 1, 0) <= 0)
        keeping->keeper.socket = -1;
    if (atomic_exchange(&keeping->keeper.board->screen_is_up, false))
        rescue_terminal(&keeping->keeper);
    if (!keeping->showing)
        show_kept(keeping);
    for (size_t moved = 0, more = 1; more && moved < (size_t)BACKLOG_BYTES; moved += more)
        more = move_block(keeping);
    send(keeping->keeper.socket, "", 1, MSG_NOSIGNAL);
}

/* Signals for top's group or name pass it by. It ends with the last process that could write to it. */
static _Noreturn void keep(struct keeping *keeping)
{
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, NULL);
    setsid();
    prctl(PR_SET_NAME, "output-keeper");
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        close(fd);
    while (keeping->source >= 0 || keeping->keeper.socket >= 0) {
        struct pollfd waits[] = {{keeping->held_bytes ? -1 : keeping->source, .events = POLLIN},
                                 {keeping->keeper.socket, .events = POLLIN}};
        poll(waits, GS_COUNT(waits), -1);
        if (waits[0].revents)
            move_block(keeping);
        if (waits[1].revents)
            answer(keeping);
    }
    _exit(0);
}

static bool open_spool(struct gs_keeper *keeper)
{
    keeper->spool = gs_open_spool();
    if (keeper->spool < 0)
        gs_say("cannot keep the program's output in %s: %s; set TMPDIR to a folder with room",
               gs_temporary_folder(), strerror(errno));
    return keeper->spool >= 0;
}

/* The bytes pass through unchanged, and the real terminal treats them when they are shown. */
static bool open_pseudo_terminal(struct gs_keeper *keeper, int *source)
{
    struct termios modes;
    if (openpty(source, &keeper->program_end, NULL, NULL, NULL) != 0 ||
        tcgetattr(keeper->program_end, &modes) != 0)
        return false;
    modes.c_oflag &= ~(tcflag_t)OPOST;
    gs_keeper_pass_size(keeper);
    return tcsetattr(keeper->program_end, TCSANOW, &modes) == 0 && fcntl(*source, F_SETFL, O_NONBLOCK) == 0 &&
           fcntl(keeper->program_end, F_SETFD, FD_CLOEXEC) == 0;
}

bool gs_keeper_start(struct gs_keeper *keeper, int terminal, bool has_program)
{
    static struct keeping keeping;
    *keeper = (struct gs_keeper){NULL, terminal, -1, -1, -1};
    if (has_program && !open_spool(keeper))
        return false;
    keeper->board =
        mmap(NULL, sizeof *keeper->board, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    int ends[2] = {-1, -1}, source = -1;
    bool ready = keeper->board != MAP_FAILED && (!has_program || open_pseudo_terminal(keeper, &source)) &&
                 socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) == 0;
    pid_t pid = ready ? fork() : -1;
    if (pid == 0) {
        close(ends[0]);
        close(keeper->program_end);
        keeping.keeper = *keeper;
        keeping.keeper.socket = ends[1];
        keeping.source = source;
        keep(&keeping);
    }
    if (pid < 0)
        gs_say("cannot set up the screen: %s", strerror(errno));
    close(ends[1]);
    close(source);
    keeper->socket = ends[0];
    return pid > 0;
}

/* Unlike st_rdev, this sees through /dev/tty. */
static bool is_same_terminal(int a, int b)
{
    struct stat first, second;
    return isatty(a) &&
           ((tcgetpgrp(a) >= 0 && tcgetpgrp(b) >= 0) ||
            (fstat(a, &first) == 0 && fstat(b, &second) == 0 && first.st_rdev == second.st_rdev));
}

void gs_keeper_divert(void *context)
{
    const struct gs_keeper *keeper = context;
    if (is_same_terminal(STDIN_FILENO, keeper->terminal))
        dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
    for (int fd = STDOUT_FILENO; fd <= STDERR_FILENO; fd++) {
        if (is_same_terminal(fd, keeper->terminal))
            dup2(keeper->program_end, fd);
    }
    /* This closes the way through /dev/tty. The process stays in our group, where Ctrl-C and Ctrl-Z reach it.
     */
    ioctl(keeper->terminal, TIOCNOTTY);
}

void gs_keeper_pass_size(const struct gs_keeper *keeper)
{
    struct winsize size;
    if (keeper->program_end >= 0 && ioctl(keeper->terminal, TIOCGWINSZ, &size) == 0)
        ioctl(keeper->program_end, TIOCSWINSZ, &size);
}

void gs_keeper_show(const struct gs_keeper *keeper)
{
    char done;
    if (send(keeper->socket, "", 1, MSG_NOSIGNAL) > 0)
        recv(keeper->socket, &done, 1, 0);
}
