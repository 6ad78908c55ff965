/* What the settings choose to measure. Both APIs ask here before they spend a query or an event. */
#ifndef GS_SELECTION_H
#define GS_SELECTION_H

#include <stdatomic.h>

#include "core/record.h"

/* Fixed once the session has started. With default settings all are false, and nothing else here is called.
 */
extern struct gs_selection {
    atomic_bool filters;  /* by name, label or kind, or with frame_on */
    atomic_bool windowed; /* by frame, submission, time or control file */
} gs_selection;

void gs_selection_start(void);
/* For the worker: looks at the control file. */
void gs_selection_poll(void);

enum {
    GS_MATCH_EXCLUDED = 1,
    GS_MATCH_STARTS_FRAME = 2
};

/* The patterns that a name or some labels match. It has no padding. */
struct gs_match {
    uint64_t includes; /* a bit for each pattern of `include` */
    uint64_t flags;
};

struct gs_match gs_match_text(const char *bytes, size_t length);
/* For a command's `labels`, which may be null. */
struct gs_match gs_match_labels(const struct gs_text *labels);

static inline struct gs_match gs_match_name(const struct gs_text *name)
{
    return name ? gs_match_text(name->bytes, name->length) : (struct gs_match){0};
}

static inline struct gs_match gs_match_either(struct gs_match a, struct gs_match b)
{
    return (struct gs_match){a.includes | b.includes, a.flags | b.flags};
}

/* A bit for each pattern of `include`; 0 if there are none. */
uint64_t gs_include_patterns(void);

/* For a name that there was no memory for: its command is kept, not left out in silence. */
static inline struct gs_match gs_match_unknown(void)
{
    return (struct gs_match){.includes = gs_include_patterns()};
}

/* Whether no further label could bring the command in. */
bool gs_rules_out(enum gs_kind kind, struct gs_match match);

static inline bool gs_selects(enum gs_kind kind, struct gs_match match)
{
    return !gs_rules_out(kind, match) && (match.includes || !gs_include_patterns());
}

bool gs_window_has_frame(uint64_t frame);
/* For a submission that covers these frames. */
bool gs_window_admits(uint64_t submit, uint64_t first_frame, uint64_t last_frame, uint64_t now_ns);
/* Whether the frames or seconds have passed for good. */
bool gs_window_is_over(uint64_t frame, uint64_t now_ns);
/* Host calls are recorded while the latest submission was inside the window. */
bool gs_window_admits_host_calls(void);

#endif
