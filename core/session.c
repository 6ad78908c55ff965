#include "core/session.h"

#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "core/hash_table.h"
#include "core/io.h"
#include "core/mailbox.h"
#include "core/recorder.h"
#include "core/sampler/sampler.h"
#include "core/selection.h"

/* Short sleeps while there is work keep what is pending small and in cache. */
#define BUSY_SLEEP_NS (2 * GS_MS)
#define IDLE_SLEEP_NS (16 * GS_MS)

enum phase {
    NOT_STARTED,
    RUNNING,
    EXITING,
    OVER
};

static struct {
    pthread_mutex_t lock; /* held while sources emit */
    _Atomic enum phase phase;
    struct gs_source *sources;
    bool has_worker;
    atomic_uint devices, queues;
} session = {.lock = PTHREAD_MUTEX_INITIALIZER};

/* Never 0, so that a source that was never added is dead. */
atomic_uint gs_session_epoch = 1;

static _Thread_local uint32_t thread_id;
/* A driver may run the program's callbacks, and so our hooks or exit, from inside a poll. */
static _Thread_local bool holding_lock;

const struct gs_text gs_pending_at_exit = GS_TEXT("still pending at exit");
const struct gs_text gs_ticks_out_of_order = GS_TEXT("the driver's timestamps are out of order");
const struct gs_text gs_ticks_placeholder = GS_TEXT("the driver's timestamps are placeholders");

uint32_t gs_next_device_number(void)
{
    return session.devices++;
}

uint32_t gs_next_queue_number(void)
{
    return session.queues++;
}

uint32_t gs_thread_id(void)
{
    if (!thread_id)
        thread_id = (uint32_t)gettid();
    return thread_id;
}

int gs_thread_start(pthread_t *thread, void *(*run)(void *), void *argument)
{
    sigset_t all, saved;
    sigfillset(&all);
    /* A blocked fault kills the process, and capture tools beneath us guard mapped memory with handlers for
     * these. */
    sigdelset(&all, SIGSEGV);
    sigdelset(&all, SIGBUS);
    pthread_sigmask(SIG_SETMASK, &all, &saved);
    int error = pthread_create(thread, NULL, run, argument);
    pthread_sigmask(SIG_SETMASK, &saved, NULL);
    if (!error)
        pthread_setname_np(*thread, "gpustamp");
    return error;
}

/* Returns false if this thread holds the lock already. */
static bool lock(void)
{
    if (holding_lock)
        return false;
    pthread_mutex_lock(&session.lock);
    holding_lock = true;
    return true;
}

static void unlock(void)
{
    holding_lock = false;
    pthread_mutex_unlock(&session.lock);
}

static bool poll_locked(void)
{
    bool busy = false;
    gs_selection_poll();
    struct gs_source *source;
    DL_FOREACH (session.sources, source)
        busy |= source->poll(source);
    /* Going idle is the moment to write: no later record will come along to take these with it. */
    gs_recorder_flush(!busy || session.phase != RUNNING);
    return busy;
}

/* The worker leaves with the last source and sample, or a program that ends with pthread_exit would never
 * end. */
static void *work(void *unused)
{
    uint64_t sleep_ns = BUSY_SLEEP_NS;
    while (lock() && session.phase == RUNNING) {
        sleep_ns = poll_locked() ? BUSY_SLEEP_NS : GS_MIN(sleep_ns * 2, IDLE_SLEEP_NS);
        if (!session.sources && !gs_sampler_is_active())
            break;
        unlock();
        nanosleep(&(struct timespec){0, (long)sleep_ns}, NULL);
    }
    session.has_worker = false;
    unlock();
    return unused;
}

/* The worker is not joined: it sees the phase under the lock, and touches nothing after that. */
static void begin_exit(void)
{
    gs_sampler_stop();
    if (!lock())
        return;
    if (session.phase == RUNNING) {
        session.phase = EXITING;
        poll_locked();
    }
    unlock();
}

__attribute__((destructor)) static void finish_exit(void)
{
    if (session.phase == NOT_STARTED || !lock())
        return;
    if (session.phase != OVER) {
        session.phase = OVER;
        gs_session_epoch++;
        struct gs_source *source;
        DL_FOREACH (session.sources, source)
            source->abandon(source, &gs_pending_at_exit);
        session.sources = NULL;
        gs_recorder_finish();
    }
    unlock();
}

static void forget_parent(void)
{
    gs_session_epoch++;
    thread_id = 0;
    holding_lock = false;
    memset(&session, 0, sizeof session);
    pthread_mutex_init(&session.lock, NULL);
    gs_mailbox_forget();
    gs_sampler_forget();
    gs_recorder_forget();
}

/* From the start, since thread ids and the mailbox are in use before there is a session. */
__attribute__((constructor)) static void watch_forks(void)
{
    pthread_atfork(NULL, NULL, forget_parent);
}

/* Returns whether a new source would be polled. */
static bool start_locked(void)
{
    if (session.phase == NOT_STARTED) {
        gs_selection_start();
        gs_recorder_init();
        session.phase = RUNNING;
    }
    if (session.phase != RUNNING || session.has_worker)
        return session.phase != OVER;
    pthread_t worker;
    int error = gs_thread_start(&worker, work, NULL);
    session.has_worker = !error;
    if (error)
        GS_SAY_ONCE("cannot start a thread: %s; not profiling", strerror(error));
    else
        pthread_detach(worker);
    return !error;
}

bool gs_session_add(struct gs_source *source)
{
    source->epoch = 0;
    if (gs_disable_requested())
        return false;
    bool locked_here = lock();
    bool added = start_locked();
    if (added) {
        source->epoch = gs_session_epoch;
        DL_APPEND(session.sources, source);
    }
    if (locked_here)
        unlock();
    /* Handlers run last in, first out, and ours must run before that of every driver that we poll. Drivers
     * load at any time, so each source registers it again, within reason. */
    static atomic_uint registrations;
    if (added && registrations++ < 64)
        atexit(begin_exit);
    return added;
}

void gs_session_remove(struct gs_source *source, const struct gs_text *reason)
{
    if (!gs_source_live(source) || !lock())
        return;
    if (gs_source_live(source)) {
        source->poll(source);
        source->abandon(source, reason);
        DL_DELETE(session.sources, source);
        source->epoch = 0;
    }
    unlock();
}

bool gs_session_exiting(void)
{
    return session.phase >= EXITING;
}

void gs_session_catch_up(void)
{
    if (atomic_load_explicit(&session.phase, memory_order_relaxed) != EXITING || !lock())
        return;
    if (session.phase == EXITING)
        poll_locked();
    unlock();
}
