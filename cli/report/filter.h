/* A sink that passes on the records that the user chose.
 *
 * Choosing a time, frames or a place narrows the whole report. Choosing by name, label or kind narrows only
 * its rows, since the queues were busy with the other commands all the same. */
#ifndef GS_FILTER_H
#define GS_FILTER_H

#include "cli/report/frames.h"
#include "core/id_map.h"
#include "core/patterns.h"
#include "core/sink.h"

struct gs_choice_of_work {
    const char *include, *exclude;
    uint32_t kinds;
    struct gs_range seconds, frames, queues, pids, ranks;
};

struct gs_filter {
    struct gs_sink sink;
    struct gs_sink *chosen;  /* gets what passes every test; may be null */
    struct gs_sink *context; /* gets what is in the chosen time and place; may be null */
    /* Gets what is in the chosen place at any time, since a frame begins where the one before ended. */
    struct gs_sink *frames; /* may be null */
    uint64_t first_ns;      /* of all records so far; UINT64_MAX if none had a time */
    uint64_t origin_ns;     /* which `seconds` count from */

    struct gs_choice_of_work choice;
    struct gs_patterns include, exclude;
    struct gs_id_map matches;
    struct gs_id_map edges; /* of the chosen frames, in each process and in all */
    uint64_t process_id;
    /* If so, it must get every record once while it has no sinks. That tells it the first moment, and when
     * the chosen frames were. */
    bool by_time;
    bool by_frame, by_content, skips_process;
    bool saw_commands;
    bool failed; /* ran out of memory */
};

void gs_filter_init(struct gs_filter *filter, const struct gs_choice_of_work *choice);
/* Makes them hand on only the chosen frames. */
void gs_filter_narrow_frames(const struct gs_filter *filter, struct gs_frames *frames);
void gs_filter_free(struct gs_filter *filter);

#endif
