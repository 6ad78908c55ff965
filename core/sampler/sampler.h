/* Samples the sources that suit each device, while the `sample` setting is on.
 *
 * A meter is one source on one piece of hardware, with a thread of its own, so a slow source delays nothing
 * else. Devices on the same hardware share the meter, and each sample is written once: for the first of them
 * that did work and, once that is destroyed, for the next. Until one has done work the samples wait.
 *
 * The sampler's lock is never held across a call to a source's `read` or to a sink, and is taken after the
 * session's. */
#ifndef GS_SAMPLER_H
#define GS_SAMPLER_H

#include "core/sampler/identity.h"
#include "core/sink.h"

/* For a device that has joined the session and has its number; sets its `hardware`. Call it only while the
 * setting is on. */
void gs_sampler_attach(struct gs_device *device, const struct gs_identity *identity);
/* After the device has left the session, and before its driver hears of its end. */
void gs_sampler_detach(uint64_t device);

/* The rest is for the session. */

/* The device has a command in the trace. */
void gs_sampler_note_work(uint64_t device);
/* Writes what is ready. One thread at a time. */
void gs_sampler_drain(struct gs_sink *sink);
/* Whether a later drain may have something to write. */
bool gs_sampler_is_active(void);
/* Ends every interval and releases the sources, for good. */
void gs_sampler_stop(void);
/* For a forked child, which has none of the threads. */
void gs_sampler_forget(void);

#endif
