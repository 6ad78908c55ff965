#include "core/selection.h"

#include <fnmatch.h>
#include <limits.h>
#include <unistd.h>

#include "core/output.h"
#include "core/session.h"

struct gs_selection gs_selection;

/* Each pattern is followed by a NUL. */
struct patterns {
    char text[GS_PATTERN_LIMIT * GS_PATTERN_BYTES];
    unsigned count;
};

static struct {
    const struct gs_settings *settings;
    struct patterns include, exclude, frame_on;
    uint64_t start_ns;
    char control_path[PATH_MAX];
    atomic_bool stopped, latest_outside;
} state;

static void split(struct patterns *patterns, const char *list)
{
    char *at = patterns->text;
    const char *item;
    patterns->count = 0;
    for (size_t length; gs_list_next(&list, &item, &length); patterns->count++) {
        at = mempcpy(at, item, length);
        *at++ = '\0';
    }
}

static bool is_bounded(struct gs_range range)
{
    return range.first || range.last != UINT64_MAX;
}

static bool holds(struct gs_range range, uint64_t value)
{
    return value >= range.first && value <= range.last;
}

/* A forked child that starts a session of its own keeps its parent's patterns and clock. */
void gs_selection_start(void)
{
    if (state.settings)
        return;
    const struct gs_settings *settings = state.settings = gs_settings();
    split(&state.include, settings->include);
    split(&state.exclude, settings->exclude);
    split(&state.frame_on, settings->frame_on);
    state.start_ns = gs_now_ns();
    if (*settings->control_file)
        gs_absolute_path(state.control_path, settings->control_file, NULL);
    gs_selection.filters =
        state.include.count || state.exclude.count || state.frame_on.count || settings->kinds != UINT32_MAX;
    gs_selection.windowed = is_bounded(settings->frames) || is_bounded(settings->submits) ||
                            is_bounded(settings->seconds) || *settings->control_file;
    gs_selection_poll();
    gs_window_admits(0, 0, 0, state.start_ns);
}

void gs_selection_poll(void)
{
    if (*state.settings->control_file)
        state.stopped = access(state.control_path, F_OK) != 0;
}

static uint64_t matching(const struct patterns *patterns, const char *text)
{
    uint64_t bits = 0;
    const char *pattern = patterns->text;
    /* Names such as "blur[3]" are also taken as they are. */
    for (unsigned i = 0; i < patterns->count; i++, pattern += strlen(pattern) + 1)
        bits |= (uint64_t)(strcmp(pattern, text) == 0 || fnmatch(pattern, text, 0) == 0) << i;
    return bits;
}

struct gs_match gs_match_text(const char *bytes, size_t length)
{
    if (!gs_selection.filters)
        return (struct gs_match){0};
    char text[GS_NAME_LIMIT + 1];
    *(char *)mempcpy(text, bytes, GS_MIN(length, GS_NAME_LIMIT)) = '\0';
    return (struct gs_match){matching(&state.include, text),
                             (matching(&state.exclude, text) ? GS_MATCH_EXCLUDED : 0) |
                                 (matching(&state.frame_on, text) ? GS_MATCH_STARTS_FRAME : 0)};
}

struct gs_match gs_match_labels(const struct gs_text *labels)
{
    struct gs_match match = {0};
    for (size_t at = 0, length; gs_selection.filters && labels && at < labels->length; at += length + 1) {
        length = strnlen(labels->bytes + at, labels->length - at);
        match = gs_match_either(match, gs_match_text(labels->bytes + at, length));
    }
    return match;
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
    return holds(state.settings->frames, frame);
}

bool gs_window_admits(uint64_t submit, uint64_t first_frame, uint64_t last_frame, uint64_t now_ns)
{
    const struct gs_settings *settings = state.settings;
    bool inside = !state.stopped && holds(settings->submits, submit) &&
                  holds(settings->seconds, now_ns - state.start_ns) && first_frame <= settings->frames.last &&
                  last_frame >= settings->frames.first;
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
