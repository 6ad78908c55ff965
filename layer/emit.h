/* An execution's entries and ticks become records. */
#ifndef LAYER_EMIT_H
#define LAYER_EMIT_H

#include "layer/queue.h"

/* `failure`, if not null, is why there are no ticks. Executions come in their queue's order. */
void emit_execution(struct queue *queue, const struct execution *execution, const struct gs_text *failure);

#endif
