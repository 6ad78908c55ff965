/* The worker's side: finding the executions that have finished. */
#ifndef LAYER_RESOLVE_H
#define LAYER_RESOLVE_H

#include "core/session.h"

/* A device's gs_source. */
bool resolve_poll(struct gs_source *source);
void resolve_abandon(struct gs_source *source, const struct gs_text *reason);

#endif
