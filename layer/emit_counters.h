/* An execution's statistics and performance results become the counters of its records. */
#ifndef LAYER_EMIT_COUNTERS_H
#define LAYER_EMIT_COUNTERS_H

#include "layer/queue.h"

/* Gives the command the counters of the entry, which is the recording's or null. Entries come in order, and
 * `next_sample` starts at 0. */
void emit_counters(struct queue *queue, const struct execution *execution, const struct entry *entry,
                   size_t *next_sample, struct gs_command *command);

#endif
