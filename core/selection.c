#include "core/selection.h"

#include <limits.h>
#include <unistd.h>

#include "core/output.h"
#include "core/patterns.h"
#include "core/session.h"

struct gs_selection gs_selection;

static struct {
    const struct gs_settings *settings;
    struct gs_patterns include, exclude, frame_on;
    uint64_t start_ns;
    char control_path[PATH_MAX];
    atomic_bool stopped, latest_outside;
} state;

/* A forked child that starts a session of its own keeps its parent's patterns and clock. */
void gs_selection_start(void)
{
    if (state.settings)
        return;
    const struct gs_settings *settings = state.settings = gs_settings();
    gs_patterns_split(&state.include, settings->include);
    gs_patterns_split(&state.exclude, settings->exclude);
    gs_patterns_split(&state.frame_on, settings->frame_on);
    state.start_ns = gs_now_ns();
    if (*settings->control_file)
        gs_absolute_path(state.control_path, settings->control_file, NULL);
    gs_selection.filters =
        state.include.count || state.exclude.count || state.frame_on.count || settings->kinds != UINT32_MAX;
    gs_selection.windowed = gs_range_is_bounded(settings->frames) || gs_range_is_bounded(settings->submits) ||
                            gs_range_is_bounded(settings->seconds) || *settings->control_file;
    gs_selection_poll();
    gs_window_admits(0, 0, 0, state.start_ns);
}

void gs_selection_poll(void)
{
    if (*state.settings->control_file)
        state.stopped = access(state.control_path, F_OK) != 0;
}

struct gs_match gs_match_text(const char *bytes, size_t length)
{
    if (!gs_selection.filters)
        return (struct gs_match){0};
    return (struct gs_match){
        gs_patterns_match(&state.include, bytes, length),
        (gs_patterns_match(&state.exclude, bytes, length) ? GS_MATCH_EXCLUDED : 0) |
            (gs_patterns_match(&state.frame_on, bytes, length) ? GS_MATCH_STARTS_FRAME : 0)};
}

struct gs_match gs_match_labels(const struct gs_text *labels)
{
    return labels && labels->length ? gs_match_text(labels->bytes, labels->length) : (struct gs_match){0};
}

uint64_t gs_include_patterns(void)
{
    return state.include.count ? UINT64_MAX >> (64 - state.include.count) : 0;
}

bool gs_rules_out(enum gs_kind kind, struct gs_match match)
{
    return !(state.settings->kinds >> kind & 1) || match.flags & GS_MATCH_EXCLUDED;
}

bool gs_window_has_frame(uint64_t frame)
{
    return gs_range_holds(state.settings->frames, frame);
}

bool gs_window_admits(uint64_t submit, uint64_t first_frame, uint64_t last_frame, uint64_t now_ns)
{
    const struct gs_settings *settings = state.settings;
    bool inside = !state.stopped && gs_range_holds(settings->submits, submit) &&
                  gs_range_holds(settings->seconds, now_ns - state.start_ns) &&
                  first_frame <= settings->frames.last && last_frame >= settings->frames.first;
    if (state.latest_outside == inside)
        state.latest_outside = !inside;
    return inside;
}

bool gs_window_is_over(uint64_t frame, uint64_t now_ns)
{
    return frame > state.settings->frames.last || now_ns - state.start_ns > state.settings->seconds.last;
}

bool gs_window_admits_host_calls(void)
{
    return !state.latest_outside;
}
