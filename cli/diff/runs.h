/* Which processes of a trace form one run. In doubt they do, since too few runs only widen an interval, and
 * too many make a false alarm.
 *
 * A launch is the processes that share a run id, or all that have none. Launches of one MPI rank each are
 * lined up: every rank's first is one run, and so on. Last, runs whose GPU work overlaps become one. */
#ifndef GS_RUNS_H
#define GS_RUNS_H

#include "core/buffer.h"
#include "core/id_map.h"
#include "core/record.h"

/* Starts zeroed. */
struct gs_runs {
    /* These are set by gs_runs_finish. Launches without a command are not counted. */
    size_t count, launch_count;
    size_t unfinished; /* runs with a process that did not exit normally */
    size_t without_id; /* processes */
    bool failed;       /* out of memory */

    struct gs_buffer processes, launches;
    struct gs_id_map process_numbers, launch_numbers;
    size_t current; /* the process that owns the records now, from 1 */
};

/* Takes every record. On a second reading, give it only the processes. */
void gs_runs_take(struct gs_runs *runs, enum gs_type type, const void *record);
void gs_runs_finish(struct gs_runs *runs);
/* From 0, for a value of `current` under which a command came. */
size_t gs_run_of(const struct gs_runs *runs, size_t process);
void gs_runs_free(struct gs_runs *runs);

#endif
