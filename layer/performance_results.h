/* Resetting a recording's performance queries for each execution, and reading them on the host reader's
 * thread. */
#ifndef LAYER_PERFORMANCE_RESULTS_H
#define LAYER_PERFORMANCE_RESULTS_H

#include "layer/readback.h"

/* Saves the previous run's results, resets the queries, and watches for this execution's, if there is one. */
void performance_prepare(struct recording *recording, struct execution *execution);
/* Whether an execution that has its ticks should still be held back for its results. */
bool performance_awaited_locked(struct execution *execution);
void performance_give_up_locked(struct execution *execution);

#endif
