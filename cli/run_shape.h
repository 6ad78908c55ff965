/* What a run did, reduced to what another run of the program must repeat. It gives each command a position
 * that is the same in all runs of one shape, however their queues and processes were interleaved. Memory
 * grows with the number of queues only. */
#ifndef GS_RUN_SHAPE_H
#define GS_RUN_SHAPE_H

#include "core/id_map.h"
#include "core/sink.h"

struct gs_run_shape {
    struct gs_sink sink;
    uint64_t commands, fingerprint;
    uint64_t passes; /* the most that a device needs */
    bool has_gaps;   /* records were dropped or memory ran out, so positions mean nothing */

    uint64_t first_pid;
    struct gs_lane_owner {
        uint64_t program, birth, id;
    } process;
    struct gs_buffer lanes;
    struct gs_id_map lane_numbers;
};

/* Feed the run's records to `sink`, then finish. `first_pid` is that of the process which was launched. */
void gs_run_shape_init(struct gs_run_shape *shape, uint64_t first_pid);
void gs_run_shape_finish(struct gs_run_shape *shape);
void gs_run_shape_free(struct gs_run_shape *shape);

/* For a second reading of the same records. True for a command that the first reading saw too. */
bool gs_run_shape_place(struct gs_run_shape *shape, enum gs_type type, const void *record,
                        uint64_t *position);

#endif
