/* A device without a driver, for testing the session and the launcher. Command number N, from 0, is a
 * dispatch that takes N + 1 microseconds. */
#ifndef GS_FAKE_SOURCE_H
#define GS_FAKE_SOURCE_H

#include "core/session.h"

struct fake_source {
    struct gs_source source;
    const struct gs_text *name;
    _Atomic uint64_t submitted, finished, emitted;
};

/* Returns whether the session took it. */
bool fake_source_start(struct fake_source *fake, const char *name);
/* Submits commands that have finished already. */
void fake_source_run(struct fake_source *fake, uint64_t count);
/* Waits until the worker has taken all that finished, and then for the 100 ms that a crash may cost. */
void fake_source_settle(struct fake_source *fake);

#endif
