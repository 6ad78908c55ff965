#ifndef LAYER_INTERVAL_H
#define LAYER_INTERVAL_H

#include "layer/queue.h"

/* Puts a finished execution's ticks on the host's clock. Returns NULL, or why they make no interval. */
const struct gs_text *interval_place(struct queue *queue, const struct execution *execution,
                                     struct gs_placement *placement);

#endif
