/* The profiler inside a process: one worker thread, one timeline, one trace.
 *
 * Each API keeps its pending work in sources. The worker polls them every few milliseconds; they emit what
 * has finished, and the worker hands it to the threads that write (outlet.h). The program's threads never
 * wake it, so a submission costs no system call.
 *
 * Exit has two steps. An atexit handler stops the sampler and the worker and polls once more, while drivers
 * still work. The library's destructor, which runs after the program's own handlers, abandons what is left
 * without calling a driver, and closes the trace. Between the two, hooks that know that work has finished
 * call gs_session_catch_up.
 *
 * A forked child starts with no session: its parent's sources are dead there, and new ones start a new trace.
 */
#ifndef GS_SESSION_H
#define GS_SESSION_H

#include <pthread.h>
#include <stdatomic.h>

#include "config/configuration.h"
#include "core/packet.h"
#include "core/thread.h"

struct gs_source {
    /* Emits what has finished, never waiting for a device. Returns whether there is, or just was, work. */
    bool (*poll)(struct gs_source *source);
    /* Emits all that is pending, as unmeasured where it has no result yet. Calls no driver. */
    void (*abandon)(struct gs_source *source, const struct gs_text *reason);

    unsigned epoch;
    struct gs_source *prev, *next;
};

/* Loaded on first use. What it points to never changes, but until the session starts a later call may return
 * other values. */
const struct gs_settings *gs_settings(void);
/* The settings that narrow what is recorded and are not at their default, such as "kinds=dispatch
 * frames=10-20", or "". The session asks as it starts, and that fixes the settings: the trace has now stated
 * them. */
const char *gs_settings_selection(void);
/* Takes the settings that the program gives through an API. Once they are fixed, a change gets one message.
 */
void gs_settings_amend(void (*offer)(struct gs_configuration *given, const void *context),
                       const void *context);

/* Starts the session if need be. Returns false when this process is not profiled, and leaves the source dead.
 */
bool gs_session_add(struct gs_source *source);
/* Polls a last time and abandons the rest. Waits for a poll in progress, so the source may be freed after it.
 * Not for use from inside a poll. */
void gs_session_remove(struct gs_source *source, const struct gs_text *reason);
/* Writes out what has finished. For when the program lets go of a driver, as it may before an exec. */
void gs_session_save(void);
/* For a poll that is about to call the driver or to read mapped memory: see gs_thread_allow_faults. */
void gs_session_allow_faults(void);
/* Polls on the calling thread if the worker has stopped for exit; otherwise costs one load. */
void gs_session_catch_up(void);
/* Whether the worker has stopped for exit. */
bool gs_session_exiting(void);

extern atomic_uint gs_session_epoch;

/* False once the session is over, and in a forked child. Hooks then only forward. */
static inline bool gs_source_live(const struct gs_source *source)
{
    return source->epoch == atomic_load_explicit(&gs_session_epoch, memory_order_relaxed);
}

/* For sources, inside poll and abandon. A command with `unmeasured` has zero times and no packets. `index`
 * counts the timed commands of its submission. */
void gs_emit_command(const struct gs_command *command, unsigned index, const struct gs_packet *packets,
                     unsigned packet_count);

/* The same for a command of one packet that differs from the last only in `submit` and the times up to
 * `end_ns`. */
void gs_emit_repeat(const struct gs_command *command, const struct gs_packet *packet);

/* From any thread, for rare records: it copies the record and its texts, and takes a lock. */
void gs_post(enum gs_type type, const void *record);

enum gs_loss_reason {
    GS_LOST_MEMORY,
    GS_LOST_BUFFER_LIMIT,
    GS_LOST_HOST_RECORDS,
    GS_LOSS_REASONS
};

/* From any thread: counts dropped records, and says so the first time. */
void gs_lose(enum gs_loss_reason reason, uint64_t count);

/* Devices and queues are numbered from 0 across both APIs, in the order that the process uses them. */
uint32_t gs_next_device_number(void);
uint32_t gs_next_queue_number(void);
uint32_t gs_thread_id(void);

/* Whether a call that began at `start_ns` has taken long enough for a host record. */
static inline bool gs_call_was_slow(uint64_t start_ns)
{
    return gs_now_ns() - start_ns >= GS_SLOW_CALL_NS;
}

/* Posts a host record that ends now. A null name becomes the call's. */
void gs_post_host_call(const struct gs_text *api, const struct gs_text *call, const struct gs_text *name,
                       uint64_t start_ns);

/* Reasons for `unmeasured` that both APIs give. */
extern const struct gs_text gs_pending_at_exit, gs_ticks_out_of_order, gs_ticks_placeholder;

#endif
