/* gpustamp report: where the time went. */
#include "cli/report/report.h"

#include <errno.h>
#include <unistd.h>

#include "cli/command.h"
#include "cli/page/page.h"
#include "cli/replacement.h"
#include "cli/report/attribution.h"
#include "cli/report/order.h"
#include "core/io.h"

enum {
    BY,
    SORT,
    TOP,
    INCLUDE,
    EXCLUDE,
    KINDS,
    SECONDS,
    FRAMES,
    QUEUES,
    PIDS,
    RANKS,
    JSON,
    HTML,
    METRICS
};

struct rereader {
    struct gs_sink sink, *next;
    struct gs_stats *stats;
};

static void reread_record(struct gs_sink *sink, enum gs_type type, const void *record)
{
    struct rereader *rereader = GS_CONTAINER(sink, struct rereader, sink);
    if (type == GS_PROCESS)
        gs_stats_enter(rereader->stats, record);
    rereader->next->write(rereader->next, type, record);
}

/* Any of the three may be null; see struct gs_filter. */
static bool read_filtered(struct gs_report *report, struct gs_sink *chosen, struct gs_sink *context,
                          struct gs_frames *frames)
{
    if (frames)
        gs_filter_narrow_frames(&report->filter, frames);
    report->filter.frames = frames ? &frames->sink : NULL;
    report->filter.chosen = chosen;
    report->filter.context = context;
    bool read = gs_inputs_read(&report->inputs, &report->filter.sink);
    report->filter.chosen = report->filter.context = report->filter.frames = NULL;
    return read;
}

bool gs_report_read(struct gs_report *report, struct gs_sink *sink, struct gs_frames *frames)
{
    struct rereader rereader = {{reread_record}, sink, &report->stats};
    return read_filtered(report, &rereader.sink, NULL, frames);
}

static bool parse(const struct gs_arguments *arguments, int option, const struct gs_value_type *type,
                  const char *fallback, void *field)
{
    const char *given = arguments->options[option];
    const char *expected = given || fallback ? type->parse(given ? given : fallback, field) : NULL;
    if (expected)
        gs_verb_misused(arguments->verb, "--%s is \"%s\", but needs %s",
                        arguments->verb->options[option].name, given, expected);
    return !expected;
}

static bool take_options(struct gs_report *report, const struct gs_arguments *arguments)
{
    const char *const *options = arguments->options;
    struct gs_choice_of_work choice;
    uint64_t top = 0;
    if (!parse(arguments, INCLUDE, &gs_value_PATTERNS, "", &choice.include) ||
        !parse(arguments, EXCLUDE, &gs_value_PATTERNS, "", &choice.exclude) ||
        !parse(arguments, KINDS, &gs_value_KINDS, "all", &choice.kinds) ||
        !parse(arguments, SECONDS, &gs_value_SECONDS, "", &choice.seconds) ||
        !parse(arguments, FRAMES, &gs_value_RANGE, "", &choice.frames) ||
        !parse(arguments, QUEUES, &gs_value_RANGE, "", &choice.queues) ||
        !parse(arguments, PIDS, &gs_value_RANGE, "", &choice.pids) ||
        !parse(arguments, RANKS, &gs_value_RANGE, "", &choice.ranks) ||
        !parse(arguments, TOP, &gs_value_COUNT, NULL, &top))
        return false;
    gs_filter_init(&report->filter, &choice);
    report->max_rows = (size_t)GS_MIN(top, SIZE_MAX);
    report->stats.grouping = options[BY] ? &report->by.grouping : NULL;
    return (!options[BY] || gs_group_by_parse(&report->by, options[BY])) &&
           (!options[SORT] || gs_order_choose(&report->stats, options[SORT])) &&
           (!options[METRICS] ||
            gs_metrics_load(&report->stats.totaller.metrics, options[METRICS], gs_say_message));
}

struct collector {
    struct gs_sink sink;
    struct gs_report *report;
};

static void collect(struct gs_sink *sink, enum gs_type type, const void *record)
{
    struct gs_report *report = GS_CONTAINER(sink, struct collector, sink)->report;
    report->findings.activity.sink.write(&report->findings.activity.sink, type, record);
    if (type != GS_COMMAND)
        report->samples.sink.write(&report->samples.sink, type, record);
}

/* Without timed commands, the samples are all that there is to show. */
static void cover_samples(struct gs_report *report)
{
    report->findings.origin_ns = report->filter.first_ns;
    report->findings.start_ns = report->samples.start_ns;
    report->findings.end_ns = report->samples.end_ns;
}

static bool analyse(struct gs_report *report)
{
    struct gs_filter *filter = &report->filter;
    if (filter->by_time && !read_filtered(report, NULL, NULL, NULL))
        return false;
    filter->origin_ns = filter->first_ns;
    struct collector collector = {{collect}, report};
    if (!read_filtered(report, &report->stats.sink, &collector.sink, &report->findings.activity.frames))
        return false;
    gs_stats_sort(&report->stats);
    report->findings.activity.has_holes |= gs_range_is_bounded(filter->choice.queues);
    gs_findings_draw(&report->findings, filter->first_ns,
                     !filter->choice.seconds.first && !filter->choice.frames.first);
    gs_samples_finish(&report->samples);
    if (!report->findings.end_ns && report->samples.end_ns)
        cover_samples(report);
    if (!report->samples.failed && !gs_attribute_samples(report))
        return false;
    bool failed = filter->failed || report->stats.failed || report->findings.failed || report->samples.failed;
    if (failed)
        gs_say("cannot total the traces: %s", strerror(ENOMEM));
    return !failed;
}

/* A misspelt input cannot be told from a counter that was not collected. */
static void say_unused(const struct gs_metrics *metrics, const char *path)
{
    GS_EACH (metric, &metrics->metrics, const struct gs_metric) {
        if (metric->line && !metric->applied)
            gs_say("%s:%zu: no command has every input of %s", path, metric->line, metric->name->bytes);
    }
}

/* `--html a.gpustamp b.gpustamp` is a forgotten file name, not a wish to lose the first trace. */
static bool is_safe_page(const char *path, char *const *inputs)
{
    if (gs_format_of(path)) {
        gs_say("will not write a page to %s, which is named like a trace; --html needs a FILE", path);
        return false;
    }
    return gs_spares_inputs(path, inputs);
}

static bool write_page(struct gs_report *report, const char *path)
{
    struct gs_buffer page = {0};
    struct gs_replacement file = {.fd = -1};
    bool done = gs_page_build(&page, report) && gs_replacement_open(&file, path, ".part");
    int error = !done ? 0 : page.failed ? ENOMEM : gs_write_all(file.fd, page.bytes, page.length);
    done = done && (!error || gs_cannot_write(path, error)) && gs_replacement_commit(&file);
    gs_replacement_discard(&file);
    gs_buffer_free(&page);
    return done;
}

static int show(struct gs_report *report, const struct gs_arguments *arguments)
{
    say_unused(&report->stats.totaller.metrics, arguments->options[METRICS]);
    if (!report->stats.rows.length && report->filter.saw_commands)
        gs_say("no command passes the filters");
    const char *page = arguments->options[HTML];
    if (page && !write_page(report, page))
        return GS_EXIT_TROUBLE;
    struct gs_buffer out = {0};
    if (arguments->options[JSON])
        gs_report_write_json(&out, report);
    else if (!page)
        gs_report_write_text(&out, report, gs_terminal_of(STDOUT_FILENO));
    return gs_print(&out);
}

static int report(const struct gs_arguments *arguments)
{
    struct gs_report report = {0};
    gs_stats_init(&report.stats);
    gs_samples_init(&report.samples);
    gs_activity_init(&report.findings.activity);
    const char *page = arguments->options[HTML];
    bool known = take_options(&report, arguments) && (!page || is_safe_page(page, arguments->operands)) &&
                 gs_inputs_open(&report.inputs, arguments->operands) && analyse(&report);
    int status = known ? show(&report, arguments) : GS_EXIT_TROUBLE;
    gs_inputs_close(&report.inputs);
    gs_filter_free(&report.filter);
    gs_group_by_free(&report.by);
    gs_samples_free(&report.samples);
    gs_findings_free(&report.findings);
    gs_stats_free(&report.stats);
    return status;
}

const struct gs_verb gs_verb_report = {
    .name = "report",
    .synopsis = "TRACE... [--by KEYS] [--json] [--html FILE] [OPTION]...",
    .summary = "show where the time went",
    .details = "Prints the count, total, share, mean, median, p99 and maximum of each kernel, pipeline and\n"
               "transfer, over all the traces, with their counters. Then it states what it finds: busy and\n"
               "idle time, the longest gaps and their causes, the worst frames, and more. Percentiles are\n"
               "within 1%.\n",
    .examples = "  gpustamp report app.gpustamp\n"
                "  gpustamp report app.gpustamp --by name,size --sort max --top 10\n"
                "  gpustamp report app.gpustamp --seconds 2-2.5 --html slow.html\n"
                "  gpustamp report --json rank-*.gpustamp | jq .imbalance\n",
    .operand = "a trace",
    .options =
        {
            [BY] = {"by", 0, "KEYS",
                    "Make a row of each combination of these: name, variant, size, args, label, kind, queue, "
                    "frame, process."},
            [SORT] = {"sort", 0, "ORDER",
                      "One of total (the default), count, mean, median, p99, max and key."},
            [TOP] = {"top", 0, "COUNT", "Show only the first rows."},
            [INCLUDE] = {"include", 0, "PATTERNS",
                         "Only commands whose name or one of whose labels matches."},
            [EXCLUDE] = {"exclude", 0, "PATTERNS", "No commands whose name or one of whose labels matches."},
            [KINDS] = {"kinds", 0, "KINDS", "Only these kinds of command, such as dispatch,copy."},
            [SECONDS] = {"seconds", 0, "SECONDS",
                         "Only what starts in this span after the traces' first moment: 2.5, 1-2.5 or 10-."},
            [FRAMES] = {"frames", 0, "RANGE", "Only these frames: 7, 10-20, 10- or -20."},
            [QUEUES] = {"queues", 0, "RANGE", "Only the queues with these numbers."},
            [PIDS] = {"pids", 0, "RANGE", "Only the processes with these pids."},
            [RANKS] = {"ranks", 0, "RANGE", "Only these MPI ranks."},
            [JSON] = {"json", 0, NULL, "Print one JSON object, with times in nanoseconds."},
            [HTML] = {"html", 0, "FILE", "Write a page that works offline, in place of the text."},
            [METRICS] = {"metrics", 0, "FILE", "Add the derived metrics that this YAML file defines."},
        },
    .main = report,
};
