#include "cli/repeat.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/io.h"

unsigned gs_repeat_parse(const char *text)
{
    unsigned long runs = text[strspn(text, "0123456789")] ? 0 : strtoul(text, NULL, 10);
    return runs <= GS_REPEAT_LIMIT ? (unsigned)runs : 0;
}

/* Counters are merged into a trace of just this run, which then joins the others. */
static bool run_replayed(const struct gs_replay *replay, struct gs_child *child, struct gs_capture *capture)
{
    struct gs_capture own = {.format = &gs_format_native};
    memcpy(own.destination, capture->destination, sizeof own.destination);
    if (!gs_replay_restart(replay) ||
        !gs_replacement_open(&own.gathered, own.destination, gs_format_native.extension))
        return false;
    memcpy(own.path, own.gathered.temporary, sizeof own.path);
    bool done = gs_child_run_again(child, replay->launch, own.path);
    if (done && gs_capture_has_data(&own)) {
        gs_replay_remaining(replay, child, &own);
        done = gs_encode_to(capture->gathered.fd, capture->destination, &gs_format_native, gs_capture_replay,
                            &own);
    }
    gs_capture_abandon(&own);
    return done;
}

static void warn_of_piped_input(void)
{
    struct stat status;
    if (fstat(STDIN_FILENO, &status) == 0 && S_ISFIFO(status.st_mode))
        gs_say("stdin is a pipe, so each run reads on from where the last stopped; a file would be rewound");
}

bool gs_repeat_remaining(unsigned runs, const struct gs_launch *launch, const struct gs_replay *replay,
                         struct gs_child *child, struct gs_capture *capture)
{
    unsigned run = 1;
    bool done = true;
    while (done && run < runs && !child->interrupted && child->status == 0) {
        if (run == 1)
            warn_of_piped_input();
        gs_say("run %u of %u", ++run, runs);
        done =
            replay ? run_replayed(replay, child, capture) : gs_child_run_again(child, launch, capture->path);
    }
    if (runs > 1 && (!done || child->interrupted || child->status != 0))
        gs_say("run %u of %u %s; the trace has all that was recorded until then", run, runs,
               done && child->interrupted ? "was interrupted" : "failed");
    lseek(capture->gathered.fd, 0, SEEK_SET);
    return done;
}
