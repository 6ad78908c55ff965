/* A queue of bytes for one destination, and a thread that writes them. Whatever blocks there, a pipe that
 * nobody reads or a file system that hangs, holds up neither the program nor the other destinations.
 *
 * The thread starts when there is something to write and ends soon after, or a program that leaves with
 * pthread_exit would never end. Every function is for any thread but an outlet's own. */
#ifndef GS_OUTLET_H
#define GS_OUTLET_H

#include <limits.h>
#include <stddef.h>

#include "core/thread.h"

/* What is lost with some bytes. */
struct gs_contents {
    uint64_t items;  /* commands or lines */
    uint64_t losses; /* the commands that its loss records count */
};

struct gs_parcel {
    struct gs_parcel *prev, *next;
    char *bytes;
    size_t length;
    struct gs_contents contents;
};

struct gs_destination {
    /* Returns 0 or an errno value. After an error the parcel stays first, and nothing more is tried. */
    int (*deliver)(const struct gs_parcel *parcel);
    void (*leave)(void); /* optional: the thread is about to end */
    /* In an empty table of its own, a descriptor takes no number from the program, which cannot close it. */
    bool own_descriptors;
};

struct gs_outlet {
    struct gs_destination destination;
    pthread_mutex_t lock;
    pthread_cond_t filled, emptied;
    struct gs_parcel *parcels, *inherited;
    size_t backlog_bytes;
    struct gs_contents backlog;
    uint64_t queued, delivered; /* parcels */
    int error;
    unsigned fruitless_waits; /* since the last delivery */
    bool has_thread, held;
    bool behind; /* a sender gave up waiting, and the queue has not been empty since */
    /* For when there is no memory, which is one of the things to report. It is free while it has no bytes. */
    struct gs_parcel reserve;
    char reserve_bytes[PIPE_BUF];
};

#define GS_OUTLET_INIT(...)                                                                                  \
    {                                                                                                        \
        .destination = {__VA_ARGS__}, .lock = PTHREAD_MUTEX_INITIALIZER, .filled = PTHREAD_COND_INITIALIZER, \
        .emptied = PTHREAD_COND_INITIALIZER                                                                  \
    }

struct gs_outlet_state {
    size_t backlog_bytes;
    struct gs_contents backlog; /* all that waits, or is being written */
    int error;
};

/* Queues a copy. False when out of memory. */
bool gs_outlet_put(struct gs_outlet *outlet, const void *bytes, size_t length, struct gs_contents contents);
/* Gives what is queued a moment to arrive, unless the destination has fallen behind. */
void gs_outlet_await(struct gs_outlet *outlet);
/* Waits until at most that much is queued. Returns false after an error, or two seconds without progress;
 * then it does not wait again until there has been some. */
bool gs_outlet_drain(struct gs_outlet *outlet, size_t backlog_bytes);
struct gs_outlet_state gs_outlet_state(struct gs_outlet *outlet);

/* After an error: tries again, or drops all that is queued. */
void gs_outlet_retry(struct gs_outlet *outlet);
void gs_outlet_discard(struct gs_outlet *outlet);

/* While it is held, the thread stays, and with it its descriptors. Hold every outlet during exit: if that
 * began because the last thread ended, the end of another would begin it again. */
void gs_outlet_hold(struct gs_outlet *outlet, bool held);
/* For a forked child: what is queued is the parent's to write. */
void gs_outlet_forget(struct gs_outlet *outlet);

#endif
