#include "cli/top/follower.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "cli/input.h"
#include "core/io.h"
#include "core/trace_format.h"

#define SECOND_NS (1000 * GS_MS)
#define SLICE_NS (20 * GS_MS)
#define RECORDS_PER_CLOCK_READING 256
/* How long a file must rest to be finished: when its processes are gone, and when nobody can tell. */
#define REST_NS SECOND_NS
#define BLIND_REST_NS (10 * SECOND_NS)
/* In /proc/PID/stat, counted from the state. */
#define START_TIME_FIELD 19

static int count_bytes(void *context, const void *bytes, size_t length)
{
    (void)bytes;
    ((struct gs_follower *)context)->read_bytes += length;
    return 0;
}

static void ignore(struct gs_sink *sink, enum gs_type type, const void *record)
{
    (void)sink, (void)type, (void)record;
}

/* A reader that follows would wait for a foreign file to turn into a trace. */
static bool may_be_trace(int fd, const char *path)
{
    char start[sizeof GS_TRACE_MAGIC - 1];
    ssize_t length = pread(fd, start, sizeof start, 0);
    if (length < 0 ? errno == ESPIPE : memcmp(start, GS_TRACE_MAGIC, (size_t)length) == 0)
        return true;
    return gs_input_read(fd, path, &(struct gs_sink){ignore}, NULL) && lseek(fd, 0, SEEK_SET) == 0;
}

/* Takes the descriptor if it succeeds. */
static bool start(struct gs_follower *follower, int fd)
{
    struct stat file;
    if (fstat(fd, &file) != 0 || fcntl(fd, F_SETFL, O_NONBLOCK) != 0)
        return false;
    gpustamp_trace *trace = gpustamp_trace_open_fd(fd, S_ISREG(file.st_mode) ? GPUSTAMP_TRACE_FOLLOW : 0);
    if (!trace)
        return false;
    trace->owns_fd = true;
    trace->chunks.watch = count_bytes;
    trace->chunks.context = follower;
    gpustamp_trace_close(follower->trace);
    gs_live_free(&follower->live);
    struct timespec wall;
    clock_gettime(CLOCK_REALTIME, &wall);
    double age_ns = difftime(wall.tv_sec, file.st_mtim.tv_sec) * SECOND_NS +
                    (double)(wall.tv_nsec - file.st_mtim.tv_nsec);
    *follower = (struct gs_follower){follower->path, follower->has_writer, .trace = trace, .file = file,
                                     .changed_ns = (int64_t)gs_now_ns() -
                                                   (int64_t)GS_MIN(GS_MAX(age_ns, 0), (double)BLIND_REST_NS)};
    gs_live_init(&follower->live);
    return true;
}

bool gs_follower_open(struct gs_follower *follower, const char *path)
{
    *follower = (struct gs_follower){.path = path};
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    bool foreign = fd >= 0 && !may_be_trace(fd, path);
    if (fd >= 0 && !foreign && start(follower, fd))
        return true;
    if (!foreign)
        gs_say("cannot read %s: %s", path, strerror(errno));
    if (fd >= 0)
        close(fd);
    return false;
}

/* False when there is no more for now. */
static bool read_some(struct gs_follower *follower)
{
    for (unsigned i = 0; i < RECORDS_PER_CLOCK_READING; i++) {
        const gpustamp_trace_record *record = gpustamp_trace_next(follower->trace);
        if (!record)
            return false;
        follower->live.sink.write(&follower->live.sink, record->type, &record->fields);
    }
    return true;
}

void gs_follower_read(struct gs_follower *follower)
{
    uint64_t due_ns = gs_now_ns() + SLICE_NS, last_ns = follower->live.last_ns;
    bool more = true;
    while (more && gs_now_ns() < due_ns)
        more = read_some(follower);
    if (follower->live.last_ns != last_ns)
        follower->advanced_ns = gs_now_ns();
    int status = gpustamp_trace_status(follower->trace);
    if (more)
        follower->state = GS_TRACE_BEHIND;
    else if (status != GPUSTAMP_TRACE_WAITING)
        follower->state = status == GPUSTAMP_TRACE_OK ? GS_TRACE_FINISHED : GS_TRACE_UNREADABLE;
    else if (follower->state == GS_TRACE_BEHIND)
        follower->state = GS_TRACE_LIVE;
}

/* A process that started after the last record only has the same pid. */
static bool is_running(const struct gs_live_process *process)
{
    char path[64], text[1024] = "";
    snprintf(path, sizeof path, "/proc/%" PRIu64 "/stat", process->pid);
    FILE *file = fopen(path, "re");
    if (!file)
        return false;
    const char *field = fread(text, 1, sizeof text - 1, file) ? strrchr(text, ')') : NULL;
    fclose(file);
    if (!field || strncmp(field, ") Z", 3) == 0)
        return false;
    for (unsigned i = 0; field && i <= START_TIME_FIELD; i++)
        field = strchr(field + 1, ' ');
    uint64_t started_ns =
        field ? strtoull(field, NULL, 10) * (SECOND_NS / (uint64_t)sysconf(_SC_CLK_TCK)) : 0;
    return !process->last_ns || started_ns <= process->last_ns + process->boot_shift_ns + SECOND_NS;
}

static enum gs_trace_state judge(const struct gs_follower *follower)
{
    int64_t rest_ns = (int64_t)gs_now_ns() - follower->changed_ns;
    bool is_blind = !follower->live.processes.length;
    GS_EACH (process, &follower->live.processes, struct gs_live_process *) {
        if (!(*process)->ended && (*process)->is_local && is_running(*process))
            return GS_TRACE_LIVE;
        is_blind |= !(*process)->ended && !(*process)->is_local;
    }
    if (is_blind && rest_ns < (int64_t)BLIND_REST_NS)
        return GS_TRACE_LIVE;
    return rest_ns < (int64_t)REST_NS ? GS_TRACE_PAUSING : GS_TRACE_FINISHED;
}

static bool must_start_over(const struct gs_follower *follower, const struct stat *named)
{
    if (named->st_dev != follower->file.st_dev || named->st_ino != follower->file.st_ino)
        return S_ISREG(named->st_mode);
    return (uint64_t)named->st_size < follower->read_bytes ||
           (follower->trace->chunks.at_end && (uint64_t)named->st_size > follower->read_bytes);
}

void gs_follower_check(struct gs_follower *follower)
{
    struct stat file;
    if (!S_ISREG(follower->file.st_mode))
        return;
    if (!follower->has_writer && stat(follower->path, &file) == 0 && must_start_over(follower, &file)) {
        int fd = open(follower->path, O_RDONLY | O_CLOEXEC);
        if (fd >= 0 && !start(follower, fd))
            close(fd);
    }
    const struct gs_chunks *chunks = &follower->trace->chunks;
    if (fstat(chunks->fd, &file) == 0 && file.st_size != follower->file.st_size) {
        follower->file = file;
        follower->changed_ns = (int64_t)gs_now_ns();
    }
    if (follower->has_writer || follower->state == GS_TRACE_BEHIND ||
        chunks->result.status != GPUSTAMP_TRACE_WAITING)
        return;
    follower->state = judge(follower);
    /* A chunk that will never be whole may have others behind it. */
    if (follower->state == GS_TRACE_FINISHED && chunks->at < chunks->window.length) {
        gpustamp_trace_stop_following(follower->trace);
        gs_follower_read(follower);
    }
}

uint64_t gs_follower_now_ns(const struct gs_follower *follower)
{
    const struct gs_live *live = &follower->live;
    if (follower->state != GS_TRACE_LIVE)
        return live->last_command_ns;
    return live->is_local ? gs_now_ns() + GS_LIVE_EPOCH_NS
                          : live->last_ns + (gs_now_ns() - follower->advanced_ns);
}

bool gs_follower_close(struct gs_follower *follower)
{
    bool is_empty = follower->state == GS_TRACE_FINISHED && !follower->live.processes.length;
    if (follower->state == GS_TRACE_UNREADABLE)
        gs_say("cannot read %s: %s", follower->path, gpustamp_trace_message(follower->trace));
    else if (is_empty && follower->read_bytes && gpustamp_trace_damaged_bytes(follower->trace))
        gs_say("%s is torn or damaged, and no whole chunk is left", follower->path);
    else if (is_empty && !follower->read_bytes)
        gs_say("%s is empty", follower->path);
    else
        is_empty = false;
    gpustamp_trace_close(follower->trace);
    gs_live_free(&follower->live);
    return !is_empty && follower->state != GS_TRACE_UNREADABLE;
}
