/* The rows of `report --by`, and how a process is named. */
#ifndef GS_GROUPING_H
#define GS_GROUPING_H

#include "core/stats.h"

#define GS_GROUP_KEYS 9

struct gs_group_by {
    struct gs_grouping grouping;
    const struct gs_group_key *keys[GS_GROUP_KEYS];
    size_t count;
    struct gs_buffer cells, json, name; /* scratch */
};

/* Says what is wrong and returns false. */
bool gs_group_by_parse(struct gs_group_by *by, const char *list);

/* Adds the members that say which group a row is. */
void gs_group_write_json(struct gs_buffer *out, const struct gs_row *row);
void gs_group_by_free(struct gs_group_by *by);

/* "app 812@alpha", after "rank 2: " where there is one. The names are not made safe. */
void gs_process_name(struct gs_buffer *out, const struct gs_process *process);
void gs_process_write_json(struct gs_buffer *out, const struct gs_process *process);

#endif
