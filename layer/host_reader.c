#include "layer/host_reader.h"

#include <stdlib.h>
#include <unistd.h>

#include "layer/device.h"
#include "layer/readback_commands.h"

#define POLL_INTERVAL_NS (2 * GS_MS)
/* Reading finished queries takes microseconds. This only bounds a driver that blocks. */
#define PATIENCE_NS (100 * GS_MS)

struct watch {
    struct recording *recording; /* holds a reference */
    uint64_t run;
    host_read *read;
    struct watch *prev, *next;
};

struct host_reader {
    struct device *device;
    pid_t pid; /* a forked child has no such thread */
    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    struct watch *incoming;
    uint64_t asked, answered, given_up; /* passes */
    bool stopping, stopped;
};

/* The queries were reset before submission, so availability is about this run. */
static VkResult read_ticks(const struct device *device, const struct recording *recording, uint64_t *ticks)
{
    VkResult result = VK_SUCCESS;
    GS_EACH (span, &recording->spans, const struct span) {
        if (result == VK_SUCCESS)
            result = device->vk.GetQueryPoolResults(
                device->handle, span->range->slab->pool, span->first, span->count,
                span->count * sizeof *ticks, ticks + span->stamp, sizeof *ticks, VK_QUERY_RESULT_64_BIT);
    }
    return result;
}

static struct execution *watched_locked(const struct recording *recording, uint64_t run)
{
    return recording->runs == run ? recording->own->user : NULL;
}

/* No lock is held across the read. */
static bool try_read(struct device *device, struct recording *recording, uint64_t run)
{
    pthread_mutex_lock(&recording->lock);
    bool wanted = watched_locked(recording, run) != NULL;
    pthread_mutex_unlock(&recording->lock);
    if (!wanted)
        return true;
    uint64_t *ticks = malloc(recording->stamps * sizeof *ticks);
    VkResult result = ticks ? read_ticks(device, recording, ticks) : VK_ERROR_OUT_OF_HOST_MEMORY;
    if (result == VK_ERROR_DEVICE_LOST)
        device->lost = true;
    if (result != VK_SUCCESS || device->lost) {
        free(ticks);
        ticks = NULL;
    }
    if (result == VK_NOT_READY && !device->lost)
        return false;
    pthread_mutex_lock(&recording->lock);
    struct execution *execution = watched_locked(recording, run);
    enum reason failure = device->lost ? REASON_DEVICE_LOST : REASON_NO_MEMORY;
    if (execution)
        readback_finish_locked(execution, ticks, ticks ? REASON_NONE : failure);
    else
        free(ticks);
    pthread_mutex_unlock(&recording->lock);
    return true;
}

/* Returns the watches that go on. */
static struct watch *read_all(struct device *device, struct watch *watches, bool last)
{
    struct watch *kept = NULL, *watch, *next;
    DL_FOREACH_SAFE (watches, watch, next) {
        if (watch->read(device, watch->recording, watch->run) || last) {
            recording_release(watch->recording);
            free(watch);
        } else {
            DL_APPEND(kept, watch);
        }
    }
    return kept;
}

static bool wait_locked(struct host_reader *reader, uint64_t deadline_ns)
{
    return gs_thread_wait(&reader->changed, &reader->lock, deadline_ns);
}

static void *run(void *argument)
{
    struct host_reader *reader = argument;
    struct watch *watches = NULL;
    pthread_mutex_lock(&reader->lock);
    for (bool last = false; !last;) {
        if (reader->asked == reader->answered && !reader->stopping)
            wait_locked(reader, gs_now_ns() + POLL_INTERVAL_NS * (watches ? 1 : 8));
        uint64_t pass = reader->asked;
        last = reader->stopping;
        /* During exit the driver may be coming apart, so it is called only while another thread vouches for
         * it. */
        if (gs_session_exiting() && pass == reader->answered && !last)
            continue;
        DL_CONCAT(watches, reader->incoming);
        reader->incoming = NULL;
        pthread_mutex_unlock(&reader->lock);
        watches = read_all(reader->device, watches, last);
        pthread_mutex_lock(&reader->lock);
        reader->answered = pass;
        pthread_cond_broadcast(&reader->changed);
    }
    reader->stopped = true;
    pthread_mutex_unlock(&reader->lock);
    return NULL;
}

static struct host_reader *reader_of(struct device *device)
{
    if (device->host_reader)
        return device->host_reader;
    pthread_mutex_lock(&device->lock);
    struct host_reader *reader = device->host_reader ? NULL : malloc(sizeof *reader);
    if (reader) {
        *reader = (struct host_reader){device, getpid(), .lock = PTHREAD_MUTEX_INITIALIZER,
                                       .changed = PTHREAD_COND_INITIALIZER};
        if (gs_thread_start(&reader->thread, run, reader) == 0)
            device->host_reader = reader;
        else
            free(reader);
    }
    pthread_mutex_unlock(&device->lock);
    return device->host_reader;
}

void host_reader_sync(struct device *device)
{
    struct host_reader *reader = device->host_reader;
    if (!reader || reader->pid != getpid())
        return;
    pthread_mutex_lock(&reader->lock);
    /* An earlier request that ran out of patience means that the thread is stuck in the driver. */
    bool stuck = reader->answered < reader->given_up;
    uint64_t pass = ++reader->asked, deadline_ns = gs_now_ns() + PATIENCE_NS;
    pthread_cond_broadcast(&reader->changed);
    while (!stuck && !reader->stopped && reader->answered < pass)
        stuck = !wait_locked(reader, deadline_ns);
    if (stuck)
        reader->given_up = pass;
    pthread_mutex_unlock(&reader->lock);
}

bool host_reader_watch_locked(struct recording *recording, host_read *read)
{
    struct host_reader *reader = reader_of(recording->family->device);
    struct watch *watch = reader ? malloc(sizeof *watch) : NULL;
    if (!watch)
        return false;
    *watch = (struct watch){.recording = recording, .run = ++recording->runs, .read = read};
    recording->references++;
    pthread_mutex_lock(&reader->lock);
    DL_APPEND(reader->incoming, watch);
    pthread_mutex_unlock(&reader->lock);
    return true;
}

void host_reader_prepare(struct recording *recording, struct execution *execution)
{
    struct device *device = recording->family->device;
    pthread_mutex_lock(&recording->lock);
    if (recording->own && recording->own->user) {
        pthread_mutex_unlock(&recording->lock);
        host_reader_sync(device);
        pthread_mutex_lock(&recording->lock);
    }
    if (!recording->own)
        recording->own = readback_create(recording->family);
    if (recording->own && recording->own->user)
        readback_finish_locked(recording->own->user, NULL, REASON_OVERTAKEN);
    readback_reset_on_host(recording);
    if (execution && recording->own && host_reader_watch_locked(recording, try_read)) {
        recording->own->user = execution;
        execution->readback = recording->own;
    } else if (execution) {
        execution->failure = REASON_NO_MEMORY;
    }
    pthread_mutex_unlock(&recording->lock);
}

void host_reader_stop(struct device *device)
{
    struct host_reader *reader = device->host_reader;
    if (!reader || reader->pid != getpid())
        return;
    pthread_mutex_lock(&reader->lock);
    reader->stopping = true;
    pthread_cond_broadcast(&reader->changed);
    pthread_mutex_unlock(&reader->lock);
    pthread_join(reader->thread, NULL);
}

void host_reader_free(struct device *device)
{
    free(device->host_reader);
}
