#include "core/outlet.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "core/clock.h"
#include "core/hash_table.h"

/* Patience is counted in short waits, so a process that is stopped or starved does not use it up. */
#define WAIT_NS (10 * GS_MS)
#define AWAIT_WAITS 25
#define DRAIN_WAITS 200
#define LINGER_NS (100 * GS_MS)

static bool has_work_locked(const struct gs_outlet *outlet)
{
    return outlet->parcels && !outlet->error;
}

static void remove_first_locked(struct gs_outlet *outlet)
{
    struct gs_parcel *parcel = outlet->parcels;
    DL_DELETE(outlet->parcels, parcel);
    outlet->backlog_bytes -= parcel->length;
    outlet->backlog.items -= parcel->contents.items;
    outlet->backlog.losses -= parcel->contents.losses;
    outlet->delivered++;
    outlet->behind &= outlet->parcels != NULL;
    parcel->bytes = NULL;
    if (parcel != &outlet->reserve)
        free(parcel);
}

static void deliver_first_locked(struct gs_outlet *outlet)
{
    const struct gs_parcel *parcel = outlet->parcels;
    pthread_mutex_unlock(&outlet->lock);
    int error = outlet->destination.deliver(parcel);
    pthread_mutex_lock(&outlet->lock);
    outlet->error = error;
    outlet->fruitless_waits = 0;
    if (!error)
        remove_first_locked(outlet);
    pthread_cond_broadcast(&outlet->emptied);
}

/* Returns whether to stay. */
static bool linger_locked(struct gs_outlet *outlet)
{
    if (outlet->held)
        return pthread_cond_wait(&outlet->filled, &outlet->lock) == 0;
    return gs_thread_wait(&outlet->filled, &outlet->lock, gs_now_ns() + LINGER_NS) || outlet->held;
}

static void serve_locked(struct gs_outlet *outlet, bool lingers)
{
    do {
        do {
            while (has_work_locked(outlet))
                deliver_first_locked(outlet);
        } while (lingers && linger_locked(outlet));
        pthread_mutex_unlock(&outlet->lock);
        if (outlet->destination.leave)
            outlet->destination.leave();
        pthread_mutex_lock(&outlet->lock);
    } while (has_work_locked(outlet));
    outlet->has_thread = false;
}

static void *serve(void *argument)
{
    struct gs_outlet *outlet = argument;
    pthread_mutex_lock(&outlet->lock);
    serve_locked(outlet, true);
    pthread_mutex_unlock(&outlet->lock);
    return NULL;
}

static void *serve_apart(void *outlet)
{
    close_range(0, ~0u, CLOSE_RANGE_UNSHARE);
    return serve(outlet);
}

/* A process's last thread runs its exit, which needs the program's descriptors. So one that has them outlives
 * the one that has not. */
static void *chaperone(void *outlet)
{
    pthread_t thread;
    if (gs_thread_start(&thread, serve_apart, outlet))
        return serve(outlet);
    pthread_join(thread, NULL);
    return NULL;
}

/* Where no thread can be had, the caller writes. */
static void wake_locked(struct gs_outlet *outlet)
{
    if (!has_work_locked(outlet))
        return;
    if (outlet->has_thread) {
        pthread_cond_signal(&outlet->filled);
        return;
    }
    pthread_t thread;
    outlet->has_thread = true;
    if (gs_thread_start(&thread, outlet->destination.own_descriptors ? chaperone : serve, outlet))
        serve_locked(outlet, false);
    else
        pthread_detach(thread);
}

bool gs_outlet_put(struct gs_outlet *outlet, const void *bytes, size_t length, struct gs_contents contents)
{
    int saved_errno = errno;
    struct gs_parcel *parcel = malloc(sizeof *parcel + length);
    char *room = parcel ? (char *)(parcel + 1) : outlet->reserve_bytes;
    pthread_mutex_lock(&outlet->lock);
    if (!parcel && !outlet->reserve.bytes && length <= sizeof outlet->reserve_bytes)
        parcel = &outlet->reserve;
    if (parcel) {
        *parcel =
            (struct gs_parcel){.bytes = memcpy(room, bytes, length), .length = length, .contents = contents};
        DL_APPEND(outlet->parcels, parcel);
        outlet->backlog_bytes += length;
        outlet->backlog.items += contents.items;
        outlet->backlog.losses += contents.losses;
        outlet->queued++;
        wake_locked(outlet);
    }
    pthread_mutex_unlock(&outlet->lock);
    errno = saved_errno;
    return parcel != NULL;
}

/* Returns whether the whole wait passed. A thread that was cancelled in it would keep the lock. */
static bool wait_in_vain_locked(struct gs_outlet *outlet, uint64_t until_ns)
{
    int cancel_state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    bool woken = gs_thread_wait(&outlet->emptied, &outlet->lock, until_ns);
    pthread_setcancelstate(cancel_state, NULL);
    return !woken;
}

void gs_outlet_await(struct gs_outlet *outlet)
{
    pthread_mutex_lock(&outlet->lock);
    uint64_t goal = outlet->queued, until_ns = gs_now_ns() + WAIT_NS;
    for (unsigned waits = 0; outlet->delivered < goal && !outlet->error && !outlet->behind;) {
        if (!wait_in_vain_locked(outlet, until_ns))
            continue;
        until_ns = gs_now_ns() + WAIT_NS;
        outlet->behind |= ++waits == AWAIT_WAITS && outlet->delivered < goal;
    }
    pthread_mutex_unlock(&outlet->lock);
}

bool gs_outlet_drain(struct gs_outlet *outlet, size_t backlog_bytes)
{
    pthread_mutex_lock(&outlet->lock);
    while (outlet->backlog_bytes > backlog_bytes && !outlet->error && outlet->fruitless_waits < DRAIN_WAITS) {
        if (wait_in_vain_locked(outlet, gs_now_ns() + WAIT_NS))
            outlet->fruitless_waits++;
    }
    bool drained = outlet->backlog_bytes <= backlog_bytes;
    pthread_mutex_unlock(&outlet->lock);
    return drained;
}

struct gs_outlet_state gs_outlet_state(struct gs_outlet *outlet)
{
    pthread_mutex_lock(&outlet->lock);
    struct gs_outlet_state state = {outlet->backlog_bytes, outlet->backlog, outlet->error};
    pthread_mutex_unlock(&outlet->lock);
    return state;
}

void gs_outlet_retry(struct gs_outlet *outlet)
{
    pthread_mutex_lock(&outlet->lock);
    outlet->error = 0;
    wake_locked(outlet);
    pthread_mutex_unlock(&outlet->lock);
}

void gs_outlet_discard(struct gs_outlet *outlet)
{
    pthread_mutex_lock(&outlet->lock);
    while (outlet->error && outlet->parcels)
        remove_first_locked(outlet);
    outlet->error = 0;
    pthread_mutex_unlock(&outlet->lock);
}

void gs_outlet_hold(struct gs_outlet *outlet, bool held)
{
    pthread_mutex_lock(&outlet->lock);
    outlet->held = held;
    pthread_cond_signal(&outlet->filled);
    pthread_mutex_unlock(&outlet->lock);
}

/* The parcels stay reachable for the sake of leak checkers. */
void gs_outlet_forget(struct gs_outlet *outlet)
{
    struct gs_parcel *inherited = outlet->parcels ? outlet->parcels : outlet->inherited;
    struct gs_destination destination = outlet->destination;
    memset(outlet, 0, offsetof(struct gs_outlet, reserve_bytes));
    outlet->destination = destination;
    outlet->inherited = inherited;
    pthread_mutex_init(&outlet->lock, NULL);
    pthread_cond_init(&outlet->filled, NULL);
    pthread_cond_init(&outlet->emptied, NULL);
}
