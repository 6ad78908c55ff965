/* Reads a native trace as it grows, a slice at a time, and judges whether anything still writes to it. */
#ifndef GS_TOP_FOLLOWER_H
#define GS_TOP_FOLLOWER_H

#include <sys/stat.h>

#include "cli/top/live.h"
#include "reader/reader.h"

enum gs_trace_state {
    GS_TRACE_BEHIND,  /* there is more to read */
    GS_TRACE_LIVE,    /* a process may be writing */
    GS_TRACE_PAUSING, /* none is, but another may be about to start */
    GS_TRACE_FINISHED,
    GS_TRACE_UNREADABLE
};

struct gs_follower {
    const char *path;
    bool has_writer; /* the caller knows that the trace is live, whatever it looks like */
    enum gs_trace_state state;
    struct gs_live live;
    gpustamp_trace *trace;
    struct stat file;
    uint64_t read_bytes;
    /* On our own clock: when the file was last changed, and when its latest time arrived. */
    int64_t changed_ns;
    uint64_t advanced_ns;
};

/* The path must outlive the follower. Returns false after saying why. */
bool gs_follower_open(struct gs_follower *follower, const char *path);
/* Reads for a few milliseconds at most. */
void gs_follower_read(struct gs_follower *follower);
/* Brings the state up to date, and starts over if another trace has taken the name. */
void gs_follower_check(struct gs_follower *follower);
/* The present on the trace's timeline. Unless the trace is live, that is its last command's end. */
uint64_t gs_follower_now_ns(const struct gs_follower *follower);
/* Returns false after saying why the trace could not be read. */
bool gs_follower_close(struct gs_follower *follower);

#endif
