/* Reads timestamps on the host, for transfer and video families, whose command buffers cannot copy them, and
 * performance queries. Some drivers block in vkGetQueryPoolResults until the whole device is idle, so this
 * has a thread of its own, on which no other family's results depend. */
#ifndef LAYER_HOST_READER_H
#define LAYER_HOST_READER_H

#include "layer/readback.h"

/* Saves the previous run's results, resets the queries, and watches for this execution's, if there is one. */
void host_reader_prepare(struct recording *recording, struct execution *execution);
/* Reads what this run of the recording left, if that is there, and returns whether the watch is over. */
typedef bool host_read(struct device *device, struct recording *recording, uint64_t run);
/* Counts a run, and has the thread call `read` for it. The caller holds the recording's lock. False when out
 * of memory. */
bool host_reader_watch_locked(struct recording *recording, host_read *read);
/* Has the thread read what is finished, waiting only briefly. */
void host_reader_sync(struct device *device);
/* For an idle device: reads the rest and ends the thread. */
void host_reader_stop(struct device *device);
/* Once the worker no longer polls the device. */
void host_reader_free(struct device *device);

#endif
