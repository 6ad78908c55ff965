#include "core/output.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "config/settings.h"
#include "core/clock.h"
#include "core/io.h"

#define NAME_TRIES 10000

static const char *mpi_rank(void)
{
    static const char *const variables[] = {"OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK", "SLURM_PROCID"};
    for (size_t i = 0; i < GS_COUNT(variables); i++) {
        const char *rank = secure_getenv(variables[i]);
        if (rank)
            return rank;
    }
    return NULL;
}

/* The time that the machine has been suspended. Reading two clocks in turn adds a little that is not. */
static uint64_t boot_offset_ns(void)
{
    uint64_t before_ns = gs_now_ns(), boot_ns = gs_clock_read_ns(CLOCK_BOOTTIME), after_ns = gs_now_ns();
    return boot_ns >= before_ns && boot_ns <= after_ns ? 0 : boot_ns - (before_ns + after_ns) / 2;
}

static uint64_t run_id(void)
{
    const char *run = secure_getenv(GS_LAUNCHER_RUN_VARIABLE);
    return run && *run ? gs_hash(run, strlen(run)) : 0;
}

/* Containers change the host name, but share this and CLOCK_MONOTONIC with their host. */
static const struct gs_text *boot_id(void)
{
    char id[40] = "";
    int fd = open("/proc/sys/kernel/random/boot_id", O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return NULL;
    ssize_t length = read(fd, id, sizeof id - 1);
    close(fd);
    return length > 0 ? gs_intern(id, strcspn(id, "\n")) : NULL;
}

struct gs_process gs_process_describe(void)
{
    char host[HOST_NAME_MAX + 1] = "";
    gethostname(host, sizeof host - 1);
    struct gs_process process = {
        .pid = (uint64_t)getpid(),
        .wall_offset_ns = gs_clock_read_ns(CLOCK_REALTIME) - gs_now_ns(),
        .boot_offset_ns = boot_offset_ns(),
        .run = run_id(),
        .program = gs_intern_name(program_invocation_short_name),
        .host = gs_intern_name(host),
        .rank = gs_intern_name(mpi_rank()),
        .boot_id = boot_id(),
    };
    uint64_t unique[] = {process.pid, gs_clock_read_ns(CLOCK_REALTIME), gs_text_hash(process.host)};
    process.id = gs_hash(unique, sizeof unique);
    return process;
}

/* A name from the program or its environment must stay one printable part of the path. */
static void append_part(struct gs_buffer *path, const struct gs_text *part, const char *fallback)
{
    const char *bytes = part ? part->bytes : fallback;
    for (size_t i = 0; bytes[i] && i < NAME_MAX / 2; i++) {
        bool safe = bytes[i] != '/' && (unsigned char)bytes[i] >= ' ' && (i || bytes[i] != '.');
        gs_buffer_append(path, safe ? &bytes[i] : "_", 1);
    }
}

void gs_output_expand(struct gs_buffer *path, const char *pattern, const struct gs_process *process)
{
    for (const char *at = pattern; *at; at++) {
        int letter = at[0] == '%' && at[1] && strchr("pehr%", at[1]) ? *++at : 0;
        if (letter == 'p')
            gs_buffer_decimal(path, process->pid);
        else if (letter == 'e')
            append_part(path, process->program, "program");
        else if (letter == 'h')
            append_part(path, process->host, "host");
        else if (letter == 'r')
            append_part(path, process->rank, "0");
        else
            gs_buffer_append(path, at, 1);
    }
    gs_buffer_printf(path, "%s", "");
}

/* Adds the format's extension if the pattern has another. */
static void start_absolute(struct gs_buffer *absolute, const char *path)
{
    char folder[PATH_MAX];
    if (path[0] != '/' && getcwd(folder, sizeof folder))
        gs_buffer_printf(absolute, "%s/", folder);
}

void gs_absolute_path(char absolute[PATH_MAX], const char *path, const struct gs_process *process)
{
    struct gs_buffer whole = {0};
    start_absolute(&whole, path);
    if (process)
        gs_output_expand(&whole, path, process);
    else
        gs_buffer_printf(&whole, "%s", path);
    snprintf(absolute, PATH_MAX, "%s", whole.failed || whole.length >= PATH_MAX ? "" : whole.bytes);
    gs_buffer_free(&whole);
}

static void name_own_file(struct gs_output *output, const char *pattern, const struct gs_process *process)
{
    struct gs_buffer path = {0};
    start_absolute(&path, pattern);
    size_t shown_offset = path.length;
    gs_output_expand(&path, pattern, process);
    if (gs_format_of(pattern) != output->format)
        gs_buffer_printf(&path, "%s", output->format->extension);
    output->name_error = path.failed ? ENOMEM : path.length >= sizeof output->path ? ENAMETOOLONG : 0;
    if (!output->name_error) {
        memcpy(output->path, path.bytes, path.length + 1);
        output->shown_offset = shown_offset;
    }
    gs_buffer_free(&path);
}

void gs_output_init(struct gs_output *output, const char *pattern, const struct gs_process *process)
{
    *output = (struct gs_output){.fd = -1, .format = &gs_format_native};
    const char *shared = secure_getenv(GS_LAUNCHER_TRACE_VARIABLE);
    output->shared = shared && access(shared, W_OK) == 0;
    if (output->shared)
        snprintf(output->shared_path, sizeof output->shared_path, "%s", shared);
    else if (gs_format_of(pattern))
        output->format = gs_format_of(pattern);
    else
        gs_say("the output \"%s\" does not end in %s; adding %s", pattern, gs_format_list,
               output->format->extension);
    name_own_file(output, pattern, process);
}

static int open_for_append(const char *path, int flags)
{
    int fd = open(path, O_WRONLY | O_APPEND | O_CLOEXEC | flags, 0666);
    if (fd < 0 || fd > STDERR_FILENO)
        return fd;
    /* The program closed a standard stream; what it prints there must not land in the trace. */
    int moved = fcntl(fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    close(fd);
    return moved;
}

int gs_output_create(char path[PATH_MAX], uint64_t pid)
{
    char other[PATH_MAX];
    const char *extension = strrchr(path, '.');
    int fd = open_for_append(path, O_CREAT | O_EXCL);
    for (int attempt = 1; fd < 0 && errno == EEXIST && attempt <= NAME_TRIES; attempt++) {
        /* In a container the pid is the same on every run. */
        char again[16] = "";
        if (attempt > 1)
            snprintf(again, sizeof again, "-%d", attempt);
        if (snprintf(other, sizeof other, "%.*s.%d%s%s", (int)(extension - path), path, (int)pid, again,
                     extension) >= (int)sizeof other)
            break;
        fd = open_for_append(other, O_CREAT | O_EXCL);
        if (fd >= 0)
            memcpy(path, other, sizeof other);
    }
    return fd;
}

static bool is_our_file(const struct gs_output *output, int fd)
{
    struct stat status;
    return fstat(fd, &status) == 0 && status.st_dev == output->device && status.st_ino == output->inode;
}

static int open_first(struct gs_output *output)
{
    struct stat status;
    if (!output->shared && output->name_error)
        return output->name_error;
    output->fd = output->shared ? open_for_append(output->shared_path, 0)
                                : gs_output_create(output->path, (uint64_t)getpid());
    if (output->fd < 0 || fstat(output->fd, &status) != 0)
        return errno;
    output->opened = true;
    output->device = status.st_dev;
    output->inode = status.st_ino;
    return 0;
}

static int reopen(struct gs_output *output)
{
    int fd = open_for_append(output->shared ? output->shared_path : output->path, 0);
    if (fd < 0)
        return errno;
    if (!is_our_file(output, fd)) {
        close(fd);
        return ESTALE;
    }
    output->fd = fd;
    return 0;
}

/* A launcher that has exited may have removed its file, and what went there now would be lost. */
static bool outlived_launcher(const struct gs_output *output)
{
    struct stat status;
    if (!output->shared)
        return false;
    if (is_our_file(output, output->fd))
        return fstat(output->fd, &status) == 0 && status.st_nlink == 0;
    return access(output->shared_path, F_OK) != 0;
}

static int append_to_own(struct gs_output *output, const void *bytes, size_t length)
{
    if (output->cut && ftruncate(output->fd, output->size) != 0)
        return errno;
    output->cut = false;
    off_t size = lseek(output->fd, 0, SEEK_END);
    int error = gs_write_all(output->fd, bytes, length);
    output->size = error ? size : size + (off_t)length;
    output->cut = error && ftruncate(output->fd, size) != 0;
    output->has_own_bytes = output->size > 0;
    output->moved = output->has_own_bytes && *output->shared_path;
    return error;
}

int gs_output_deliver(struct gs_output *output, const void *bytes, size_t length)
{
    if (outlived_launcher(output)) {
        gs_output_close(output);
        output->shared = output->opened = false;
    }
    int error = 0;
    /* Where it shares the program's descriptors, the number may by now be a file of the program's. */
    if (!output->opened)
        error = open_first(output);
    else if (!is_our_file(output, output->fd))
        error = reopen(output);
    if (error)
        return error;
    return output->shared ? gs_write_all(output->fd, bytes, length) : append_to_own(output, bytes, length);
}

void gs_output_close(struct gs_output *output)
{
    if (output->fd >= 0 && is_our_file(output, output->fd))
        close(output->fd);
    output->fd = -1;
}
