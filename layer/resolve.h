/* The worker's side: finished executions become records. */
#ifndef LAYER_RESOLVE_H
#define LAYER_RESOLVE_H

#include "core/session.h"
#include "layer/reasons.h"

/* A device's gs_source. */
bool resolve_poll(struct gs_source *source);
void resolve_abandon(struct gs_source *source, const struct gs_text *reason);

/* Null for REASON_NONE. */
const struct gs_text *reason_text(enum reason reason);

#endif
