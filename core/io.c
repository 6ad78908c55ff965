#include "core/io.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

#include "core/buffer.h"

/* A failed write raises its signal on the calling thread, where it is blocked and can be taken back. */
static void take_back(int signal_number)
{
    sigset_t raised;
    sigemptyset(&raised);
    sigaddset(&raised, signal_number);
    sigtimedwait(&raised, NULL, &(struct timespec){0});
}

int gs_write_all(int fd, const void *bytes, size_t length)
{
    sigset_t fatal, saved;
    sigemptyset(&fatal);
    sigaddset(&fatal, SIGPIPE);
    sigaddset(&fatal, SIGXFSZ);
    pthread_sigmask(SIG_BLOCK, &fatal, &saved);
    int error = 0;
    for (size_t done = 0; done < length && !error;) {
        ssize_t written = write(fd, (const char *)bytes + done, length - done);
        if (written >= 0)
            done += (size_t)written;
        else if (errno == EAGAIN)
            poll(&(struct pollfd){.fd = fd, .events = POLLOUT}, 1, -1);
        else if (errno != EINTR)
            error = errno;
    }
    if (error == EPIPE || error == EFBIG)
        take_back(error == EPIPE ? SIGPIPE : SIGXFSZ);
    pthread_sigmask(SIG_SETMASK, &saved, NULL);
    return error;
}

static void write_to_stderr(const void *bytes, size_t length)
{
    gs_write_all(STDERR_FILENO, bytes, length);
}

void (*gs_write_stderr)(const void *bytes, size_t length) = write_to_stderr;

void gs_say(const char *format, ...)
{
    int saved_errno = errno;
    char message[2048];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);

    /* Sized so that it never grows: running out of memory is one of the things to say. */
    char storage[sizeof message * 4 + 64];
    struct gs_buffer line = {storage, 0, sizeof storage, false};
    gs_buffer_puts(&line, "gpustamp: ");
    gs_buffer_printable(&line, message, strlen(message), SIZE_MAX);
    gs_buffer_puts(&line, "\n");
    gs_write_stderr(line.bytes, line.length);
    errno = saved_errno;
}
