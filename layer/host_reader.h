/* Reads timestamps on the host, for transfer and video families, whose command buffers cannot copy them. Some
 * drivers block in vkGetQueryPoolResults until the whole device is idle, so this has a thread of its own, on
 * which no other family's results depend. */
#ifndef LAYER_HOST_READER_H
#define LAYER_HOST_READER_H

#include "layer/readback.h"

/* Saves the previous run's results, resets the queries, and watches for this execution's, if there is one. */
void host_reader_prepare(struct recording *recording, struct execution *execution);
/* Has the thread read what is finished, waiting only briefly. */
void host_reader_sync(struct device *device);
/* For an idle device: reads the rest and ends the thread. */
void host_reader_stop(struct device *device);
/* Once the worker no longer polls the device. */
void host_reader_free(struct device *device);

#endif
