/* gpustamp oa: decodes Intel's OA counter reports. */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/signalfd.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/command.h"
#include "cli/oa/samples.h"
#include "cli/oa/view.h"
#include "cli/replacement.h"
#include "core/clock.h"
#include "core/io.h"

#define REDRAW_MS 500
#define DEFAULT_INTERVAL_US 500

enum {
    LAYOUT,
    JSON,
    ALL,
    OUTPUT,
    INTERVAL,
    EU_COUNT,
    TIMESTAMP_HZ
};

struct job {
    const char *name; /* of the input, for messages */
    int input, signals;
    bool is_stream, is_live, interrupted;
    uint64_t interval_us;
    struct gs_oa_decoder decoder;
    struct gs_oa_view view;
    const struct gs_encoder *encoder; /* NULL without -o */
    size_t held;
    unsigned char bytes[4 * GS_OA_RECORD_LIMIT];
};

static bool cannot_read(const struct job *job, int error)
{
    gs_say("cannot read %s: %s", job->name, strerror(error));
    return false;
}

/* From here on these signals end the reading, not the process. */
static int catch_signals(void)
{
    static const int signals[] = {SIGHUP, SIGINT, SIGTERM};
    sigset_t set;
    sigemptyset(&set);
    for (size_t i = 0; i < GS_COUNT(signals); i++) {
        struct sigaction old;
        if (sigaction(signals[i], NULL, &old) == 0 && old.sa_handler != SIG_IGN)
            sigaddset(&set, signals[i]);
    }
    sigprocmask(SIG_BLOCK, &set, NULL);
    return signalfd(-1, &set, SFD_CLOEXEC);
}

static bool open_input(struct job *job, const char *path)
{
    bool is_stdin = strcmp(path, "-") == 0;
    job->name = is_stdin ? "standard input" : path;
    job->input = is_stdin ? STDIN_FILENO : open(path, O_RDONLY | O_CLOEXEC);
    struct stat status;
    if (job->input < 0 || fstat(job->input, &status) != 0)
        return cannot_read(job, errno);
    job->is_stream = !S_ISREG(status.st_mode);
    job->signals = catch_signals();
    return job->signals >= 0 || cannot_read(job, errno);
}

/* Returns as read does. */
static ssize_t decode_more(struct job *job)
{
    ssize_t count = read(job->input, job->bytes + job->held, sizeof job->bytes - job->held);
    if (count <= 0)
        return count;
    job->held += (size_t)count;
    size_t used = gs_oa_decode(&job->decoder, job->bytes, job->held);
    job->held -= used;
    memmove(job->bytes, job->bytes + used, job->held);
    return count;
}

static bool lacks_frequency(const struct job *job)
{
    return job->encoder && job->decoder.reports && !job->decoder.timestamp_hz;
}

static bool should_go_on(const struct job *job)
{
    return !job->interrupted && job->decoder.state == GS_OA_READING && !lacks_frequency(job) &&
           !(job->encoder && job->encoder->error);
}

/* Returns 0 or an errno value. */
static int read_to_end(struct job *job)
{
    for (uint64_t due_ns = 0; should_go_on(job);) {
        struct pollfd waits[] = {{job->input, POLLIN, 0}, {job->signals, POLLIN, 0}};
        if (poll(waits, GS_COUNT(waits), job->is_live ? REDRAW_MS : -1) < 0 && errno != EINTR)
            return errno;
        job->interrupted = waits[1].revents;
        ssize_t count = waits[0].revents ? decode_more(job) : 1;
        if (count == 0 || (count < 0 && errno != EAGAIN))
            return count ? errno : 0;
        if (job->is_live && job->decoder.reports && gs_now_ns() >= due_ns) {
            gs_oa_draw_live(&job->view);
            due_ns = gs_now_ns() + REDRAW_MS * GS_MS;
        }
    }
    return 0;
}

/* Whether there is a result. Says what is wrong with the stream either way. */
static bool judge_stream(struct job *job)
{
    struct gs_oa_decoder *decoder = &job->decoder;
    if (decoder->state == GS_OA_READING && job->held && !job->interrupted) {
        decoder->state = GS_OA_DAMAGED;
        snprintf(decoder->problem, sizeof decoder->problem, "is truncated: it ends %zu byte%s into a %s",
                 job->held, gs_plural(job->held), decoder->form == GS_OA_BARE_REPORTS ? "report" : "record");
    }
    if (decoder->state == GS_OA_REFUSED)
        gs_say("%s %s", job->name, decoder->problem);
    else if (decoder->state == GS_OA_DAMAGED && decoder->reports)
        gs_say("%s %s; using the %" PRIu64 " report%s before that", job->name, decoder->problem,
               decoder->reports, gs_plural(decoder->reports));
    else if (decoder->state == GS_OA_DAMAGED)
        gs_say("%s %s, and no whole report comes before that", job->name, decoder->problem);
    else if (!decoder->reports)
        gs_say("%s %s", job->name, decoder->offset ? "holds no valid report" : "is empty");
    return decoder->reports && decoder->state != GS_OA_REFUSED;
}

static bool read_stream(struct job *job)
{
    int error = read_to_end(job);
    gs_oa_wipe_live(&job->view);
    if (error)
        return cannot_read(job, error);
    if (job->encoder && job->encoder->error)
        return false;
    if (lacks_frequency(job))
        gs_say("%s does not say how fast its timestamps run, so -o needs --timestamp-hz", job->name);
    else if (job->interrupted && !job->is_stream)
        gs_say("interrupted before the end of %s", job->name);
    else
        return judge_stream(job);
    return false;
}

static bool produce_samples(void *context, struct gs_sink *sink)
{
    struct job *job = context;
    struct gs_oa_samples samples;
    gs_oa_samples_init(&samples, &job->decoder, sink);
    samples.shortest_ns = job->interval_us * 1000;
    samples.all_counters = job->view.all_counters;
    job->encoder = GS_CONTAINER(sink, struct gs_encoder, sink);
    bool done = read_stream(job);
    if (!gs_oa_samples_finish(&samples) && done)
        done = cannot_read(job, ENOMEM);
    if (done && !samples.is_correlated)
        gs_say("%s has no clock correlation, so the samples' times count from its first report and cannot "
               "be set against dispatches",
               job->name);
    job->decoder.listener = NULL;
    return done;
}

static bool write_trace(struct job *job, const char *path, const struct gs_format *format)
{
    struct gs_replacement replacement;
    bool done = gs_replacement_open(&replacement, path, ".part") &&
                gs_encode_to(replacement.fd, path, format, produce_samples, job) &&
                gs_replacement_commit(&replacement);
    gs_replacement_discard(&replacement);
    return done;
}

static void say_caveats(const struct gs_oa_decoder *decoder)
{
    const struct gs_oa_layout *layout = &decoder->layout;
    if (decoder->has_device && !gs_oa_family_of(layout, decoder->device_id))
        gs_say("layout %s does not list device 0x%04" PRIx32 ", so its names and formulas may not hold",
               layout->name, decoder->device_id);
    for (size_t i = 0; i < GS_OA_LOSS_KINDS; i++) {
        if (decoder->losses[i])
            gs_say("%s (%" PRIu64 " time%s); %s", gs_oa_loss_words[i].reason, decoder->losses[i],
                   gs_plural(decoder->losses[i]), gs_oa_loss_words[i].effect);
    }
    for (size_t i = 0; i < layout->metric_count; i++) {
        const char *obstacle = gs_oa_obstacle(decoder, &layout->metrics[i]);
        if (obstacle)
            gs_say("no %s: %s", layout->metrics[i].label.key->bytes, obstacle);
    }
}

/* Leaves `number` alone if the option is absent. */
static bool read_number(const struct gs_arguments *arguments, size_t option, uint64_t *number)
{
    const char *text = arguments->options[option];
    if (!text)
        return true;
    *number = text[strspn(text, "0123456789")] ? 0 : strtoull(text, NULL, 10);
    if (*number && *number <= UINT32_MAX)
        return true;
    gs_verb_misused(arguments->verb, "--%s needs a whole number from 1 to %" PRIu32 ", not \"%s\"",
                    arguments->verb->options[option].name, UINT32_MAX, text);
    return false;
}

static bool decode(struct job *job, const struct gs_arguments *arguments)
{
    const char *layout = arguments->options[LAYOUT], *output = arguments->options[OUTPUT];
    char *path = arguments->operands[0],
         *inputs[] = {strcmp(path, "-") == 0 ? "/dev/stdin" : path, (char *)layout, NULL};
    const struct gs_format *format = output ? gs_destination_format(output) : NULL;
    if (!read_number(arguments, INTERVAL, &job->interval_us) ||
        !read_number(arguments, EU_COUNT, &job->decoder.eu_count) ||
        !read_number(arguments, TIMESTAMP_HZ, &job->decoder.timestamp_hz) ||
        (output && (!format || !gs_spares_inputs(output, inputs))) ||
        (layout && !gs_oa_layout_load(&job->decoder.layout, layout, gs_say_message)) ||
        !open_input(job, path))
        return false;
    const char *terminal = getenv("TERM");
    job->is_live = job->is_stream && !arguments->options[JSON] && isatty(STDOUT_FILENO) &&
                   !(terminal && strcmp(terminal, "dumb") == 0);
    return output ? write_trace(job, output, format == &gs_format_csv ? &gs_oa_format_csv : format)
                  : read_stream(job);
}

static int oa(const struct gs_arguments *arguments)
{
    static struct job job;
    if (arguments->operands[1])
        return gs_verb_misused(arguments->verb, "oa reads one file");
    job.interval_us = DEFAULT_INTERVAL_US;
    job.decoder.complain = gs_say_message;
    job.view = (struct gs_oa_view){.decoder = &job.decoder, .all_counters = arguments->options[ALL]};
    int status = GS_EXIT_TROUBLE;
    if (decode(&job, arguments)) {
        struct gs_buffer out = {0};
        if (arguments->options[JSON])
            gs_oa_print_json(&out, &job.decoder);
        else
            gs_oa_print_totals(&out, &job.view, gs_terminal_of(STDOUT_FILENO));
        status = gs_print(&out);
        say_caveats(&job.decoder);
    }
    gs_oa_layout_free(&job.decoder.layout);
    return status;
}

const struct gs_verb gs_verb_oa = {
    .name = "oa",
    .synopsis = "FILE [OPTION]...",
    .summary = "decode Intel's OA counter reports",
    .details = "Adds up the counters in a recording of i915-perf-recorder or, with --layout, in a bare\n"
               "stream of reports. FILE may be a pipe, or - for standard input; a terminal then shows a\n"
               "live table, and the totals follow at the end or on Ctrl-C.\n",
    .examples = "  gpustamp oa i915_perf.record -o oa.gpustamp\n"
                "  gpustamp oa reports.bin --layout gen6 --json\n",
    .operand = "a file of reports",
    .options =
        {
            [LAYOUT] = {"layout", 0, "NAME", "gen6, gen8, gen12 or a YAML file. A recording picks its own."},
            [JSON] = {"json", 0, NULL, "Print the totals as JSON."},
            [ALL] = {"all", 0, NULL, "Put counters without a name in the table and the trace too."},
            [OUTPUT] = {"output", 'o', "FILE", "Write a trace of samples. The extension picks the format."},
            [INTERVAL] = {"interval-us", 0, "N", "Join reports into samples at least this long (500)."},
            [EU_COUNT] = {"eu-count", 0, "N", "The number of EUs, which a bare stream does not give."},
            [TIMESTAMP_HZ] = {"timestamp-hz", 0, "N", "The frequency of a bare stream's timestamps."},
        },
    .main = oa,
};
