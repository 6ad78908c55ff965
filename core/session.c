#include "core/session.h"

#include <stdlib.h>
#include <unistd.h>

#include "core/hash_table.h"
#include "core/io.h"
#include "core/mailbox.h"
#include "core/outlet.h"
#include "core/printer.h"
#include "core/recorder.h"
#include "core/sampler/sampler.h"
#include "core/selection.h"
#include "core/trace_file.h"

/* Short sleeps while there is work keep what is pending small and in cache. */
#define BUSY_SLEEP_NS (2 * GS_MS)
#define IDLE_SLEEP_NS (16 * GS_MS)
#define SAVE_WAIT_NS (1000 * GS_MS)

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
static _Thread_local enum {
    NOT_THE_WORKER,
    RESTING,
    WORKING,
    ALLOWS_FAULTS
} worker_state;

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

static int deliver_message(const struct gs_parcel *parcel)
{
    gs_write_all(STDERR_FILENO, parcel->bytes, parcel->length);
    return 0;
}

static struct gs_outlet messages = GS_OUTLET_INIT(.deliver = deliver_message);

/* The program may be about to crash, so its threads wait a moment for the message to be out. */
static void send_message(const void *bytes, size_t length)
{
    if (!gs_outlet_put(&messages, bytes, length, (struct gs_contents){0}) && gs_outlet_drain(&messages, 0))
        gs_outlet_put(&messages, bytes, length, (struct gs_contents){0});
    if (worker_state == NOT_THE_WORKER)
        gs_outlet_await(&messages);
}

void gs_session_allow_faults(void)
{
    if (worker_state == RESTING)
        worker_state = gs_thread_allow_faults() ? ALLOWS_FAULTS : WORKING;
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
        worker_state = RESTING;
        sleep_ns = poll_locked() ? BUSY_SLEEP_NS : GS_MIN(sleep_ns * 2, IDLE_SLEEP_NS);
        if (worker_state == ALLOWS_FAULTS)
            gs_thread_block_signals();
        if (!session.sources && !gs_sampler_is_active())
            break;
        unlock();
        nanosleep(&(struct timespec){0, (long)sleep_ns}, NULL);
    }
    session.has_worker = false;
    worker_state = NOT_THE_WORKER;
    gs_trace_file_hold(session.phase != RUNNING);
    unlock();
    return unused;
}

static void hold_streams(void)
{
    gs_outlet_hold(&messages, true);
    gs_printer_begin_exit();
}

/* The worker is not joined: it sees the phase under the lock, and touches nothing after that. */
static void begin_exit(void)
{
    hold_streams();
    gs_sampler_stop();
    if (!lock())
        return;
    if (session.phase == RUNNING) {
        session.phase = EXITING;
        gs_trace_file_hold(true);
        poll_locked();
    }
    unlock();
}

static void finish_locked(void)
{
    if (session.phase == OVER)
        return;
    session.phase = OVER;
    gs_session_epoch++;
    gs_trace_file_begin_exit();
    gs_recorder_flush(false);
    struct gs_source *source;
    DL_FOREACH (session.sources, source)
        source->abandon(source, &gs_pending_at_exit);
    session.sources = NULL;
    gs_recorder_finish();
}

/* The worker comes here only from a callback that a driver ran, and so between two records. Another thread
 * that holds the lock may be in a signal handler, halfway through one. */
__attribute__((destructor)) static void finish_exit(void)
{
    hold_streams();
    if (session.phase != NOT_STARTED && (lock() || worker_state != NOT_THE_WORKER)) {
        finish_locked();
        unlock();
    }
    gs_printer_finish();
    gs_outlet_drain(&messages, 0);
}

static void forget_parent(void)
{
    gs_session_epoch++;
    thread_id = 0;
    holding_lock = false;
    worker_state = NOT_THE_WORKER;
    memset(&session, 0, sizeof session);
    pthread_mutex_init(&session.lock, NULL);
    gs_mailbox_forget();
    gs_sampler_forget();
    gs_recorder_forget();
    gs_printer_forget();
    gs_outlet_forget(&messages);
}

/* From the start, since messages, thread ids and the mailbox are in use before there is a session. */
__attribute__((constructor)) static void enter_process(void)
{
    gs_write_stderr = send_message;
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
    gs_trace_file_hold(!error);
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

static void save_locked(void)
{
    gs_recorder_flush(true);
    gs_trace_file_await();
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
        save_locked();
    }
    unlock();
}

/* The wait is bounded, since the caller may hold a lock of the driver's that the worker wants. */
void gs_session_save(void)
{
    if (session.phase != RUNNING || holding_lock)
        return;
    for (uint64_t until_ns = gs_now_ns() + SAVE_WAIT_NS; pthread_mutex_trylock(&session.lock);) {
        if (gs_now_ns() > until_ns)
            return;
        nanosleep(&(struct timespec){0, GS_MS / 10}, NULL);
    }
    holding_lock = true;
    if (session.phase == RUNNING) {
        poll_locked();
        save_locked();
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
