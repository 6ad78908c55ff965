/* The counters of replayed runs, kept in a file by the position of their command until they are merged. */
#ifndef GS_COUNTER_SPOOL_H
#define GS_COUNTER_SPOOL_H

#include "core/counter_values.h"
#include "core/id_map.h"

struct gs_counter_spool {
    int fd;
    int error; /* the first errno value */
    uint64_t end;
    struct gs_buffer values;
    struct gs_id_map merged_names;
    struct gs_counter_values merged;
};

/* Borrows an empty file. */
void gs_counter_spool_init(struct gs_counter_spool *spool, int fd, uint64_t positions);
void gs_counter_spool_put(struct gs_counter_spool *spool, uint64_t position,
                          const struct gs_command *command);
/* Adds the counters that the command lacks. They are valid until the next call. */
void gs_counter_spool_merge(struct gs_counter_spool *spool, uint64_t position, struct gs_command *command);
void gs_counter_spool_free(struct gs_counter_spool *spool);

#endif
