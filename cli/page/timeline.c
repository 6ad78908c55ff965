#include "cli/page/timeline.h"

#include <inttypes.h>
#include <stdlib.h>

#include "core/phrases.h"

#define MAX_CALLS 200
#define MAX_DETAILS 4096
#define SEVERAL_NAMES 1

_Static_assert(GS_PAGE_ROWS + GS_PAGE_CONTAINER_ROWS < GS_PAGE_KEYS && MAX_CALLS < GS_PAGE_KEYS,
               "rows and calls are keys of lanes");

void gs_page_add_process(struct gs_buffer *title, const struct gs_report *report,
                         const struct gs_process *process)
{
    if (report->stats.processes < 2)
        return;
    gs_buffer_puts(title, ", ");
    gs_process_name(title, process);
}

static uint32_t number_size(struct gs_page_timeline *timeline, const struct gs_command *command)
{
    struct gs_grouping *sizes = &timeline->sizes.grouping;
    if (!(command->flags & (GS_HAS_GROUPS | GS_HAS_GLOBAL_SIZE | GS_HAS_BYTES)))
        return 0;
    bool is_new;
    uint32_t number = gs_page_index_of(&timeline->details.index, sizes->key(sizes, command), &is_new);
    if (is_new) {
        struct gs_row row = {0};
        timeline->details.json.failed |= !sizes->describe(sizes, &row, command);
        gs_page_names_add(&timeline->details, row.name);
        free(row.keys);
    }
    return number;
}

static struct gs_page_span make_span(struct gs_page_timeline *timeline, uint32_t lane_number,
                                     uint64_t start_ns, uint64_t end_ns)
{
    const struct gs_findings *findings = &timeline->report->findings;
    struct gs_page_span span = {gs_page_time(findings, start_ns),
                                gs_page_time(findings, GS_MAX(start_ns, end_ns)),
                                .lane = (uint8_t)(lane_number - 1)};
    timeline->span_ns = GS_MAX(timeline->span_ns, span.end_ns);
    return span;
}

static void add_command(struct gs_page_timeline *timeline, const struct gs_command *command)
{
    bool is_new;
    uint32_t label = gs_label_tree_add(&timeline->labels, command);
    uint32_t lane =
        command->unmeasured
            ? 0
            : gs_page_index_of(&timeline->queues, gs_mix(timeline->process_id, command->queue), &is_new);
    if (!lane)
        return;
    const struct gs_row *row = gs_stats_row_of(&timeline->report->stats, command);
    struct gs_page_span span = make_span(timeline, lane, command->start_ns, command->end_ns);
    span.duration_ns = command->duration_ns;
    span.context = label;
    span.key = gs_page_rows_number(timeline->rows, row);
    span.is_pinned =
        span.key && !timeline->has_longest[span.key] && command->duration_ns == row->durations.max;
    timeline->has_longest[span.key] |= span.is_pinned;
    struct gs_page_span *kept =
        gs_page_lanes_add(gs_is_counted(command) ? &timeline->commands : &timeline->containers, &span);
    if (kept)
        kept->detail = (uint16_t)number_size(timeline, command);
}

/* A pipeline often gets its good name only after the call that made it. */
static const struct gs_text *subject_of(struct gs_page_timeline *timeline, const struct gs_host *call)
{
    const uint64_t *name =
        call->code_hash
            ? gs_id_map_at(&timeline->pipelines, gs_mix(timeline->process_id, gs_text_hash(call->code_hash)))
            : NULL;
    return name && *name > SEVERAL_NAMES ? (const struct gs_text *)(uintptr_t)*name : call->name;
}

static void list_pipelines(struct gs_page_timeline *timeline, const struct gs_process_use *process)
{
    GS_EACH (host, &process->hosts, const struct gs_host_use *) {
        uint64_t *name = (*host)->code_key ? gs_id_map_at(&timeline->pipelines,
                                                          gs_mix(process->about.id, (*host)->code_key))
                                           : NULL;
        if (name)
            *name = !*name || *name == (uintptr_t)(*host)->name ? (uintptr_t)(*host)->name : SEVERAL_NAMES;
    }
}

static void add_host_call(struct gs_page_timeline *timeline, const struct gs_host *call)
{
    bool is_new;
    uint32_t lane = gs_page_index_of(&timeline->hosts.index, gs_mix(timeline->process_id, 0), &is_new);
    if (!lane)
        return;
    struct gs_page_span span = make_span(timeline, lane, call->start_ns, call->end_ns);
    span.duration_ns = span.end_ns - span.start_ns;
    span.context = (uint32_t)call->tid;
    span.key = (uint16_t)gs_page_names_number(&timeline->calls, call->call);
    struct gs_page_span *kept = gs_page_lanes_add(&timeline->host, &span);
    if (kept && gs_text_hash(call->name) != gs_text_hash(call->call))
        kept->detail = (uint16_t)gs_page_names_number(&timeline->details, subject_of(timeline, call));
}

static void write_record(struct gs_sink *sink, enum gs_type type, const void *record)
{
    struct gs_page_timeline *timeline = GS_CONTAINER(sink, struct gs_page_timeline, sink);
    if (type == GS_COMMAND) {
        add_command(timeline, record);
    } else if (type == GS_HOST && timeline->report->findings.end_ns) {
        add_host_call(timeline, record);
    } else if (type == GS_PROCESS) {
        timeline->process_id = ((const struct gs_process *)record)->id;
    }
}

/* A process has a lane of host calls if it has a queue on the page. */
static uint32_t list_host(struct gs_page_timeline *timeline, const struct gs_process_use *process)
{
    bool is_new;
    uint32_t lane = gs_page_index_of(&timeline->hosts.index, gs_mix(process->about.id, 0), &is_new);
    if (is_new) {
        struct gs_buffer title = {0};
        list_pipelines(timeline, process);
        gs_process_name(&title, &process->about);
        gs_page_take_text(&timeline->hosts.json, NULL, &title, GS_PAGE_SHORT_NAME_BYTES);
    }
    return lane;
}

static void list_queue(struct gs_page_timeline *timeline, const struct gs_queue_use *queue)
{
    struct gs_buffer title = {0}, *out = &timeline->queue_list;
    bool is_new;
    gs_page_index_of(&timeline->queues, gs_mix(queue->process->about.id, queue->queue), &is_new);
    if (!is_new)
        return;
    gs_buffer_printf(&title, "Queue %" PRIu64 "%s", queue->queue, queue->name ? " " : "");
    gs_print_text(&title, queue->name);
    gs_page_add_process(&title, timeline->report, &queue->process->about);
    gs_json_open(out, NULL, '{');
    gs_page_take_text(out, "name", &title, GS_PAGE_SHORT_NAME_BYTES);
    gs_json_number(out, "host", list_host(timeline, queue->process) - 1);
    gs_json_number(out, "busy_ns", queue->busy_ns);
    gs_json_number(out, "idle_ns", queue->end_ns - queue->start_ns - queue->busy_ns);
    gs_json_close(out, '}');
}

/* In the report's order if all fit, and otherwise the busiest. */
static void choose_queues(struct gs_page_timeline *timeline)
{
    struct gs_buffer timed = {0};
    GS_EACH (queue, &timeline->report->findings.queues, const struct gs_queue_use *) {
        if ((*queue)->end_ns)
            gs_buffer_append(&timed, queue, sizeof *queue);
    }
    if (GS_ITEM_COUNT(&timed, struct gs_queue_use *) > GS_PAGE_QUEUES)
        gs_buffer_sort(&timed, sizeof(struct gs_queue_use *), gs_compare_busy_times);
    GS_EACH (queue, &timed, const struct gs_queue_use *)
        list_queue(timeline, *queue);
    timeline->queues.limit = gs_page_index_count(&timeline->queues);
    timeline->queues.refusals = 0;
    timeline->hosts.index.limit = gs_page_index_count(&timeline->hosts.index);
    timeline->queue_list.failed |= timed.failed;
    gs_buffer_free(&timed);
}

/* Host calls may outlast the commands. */
static uint64_t find_end_ns(const struct gs_findings *findings)
{
    uint64_t end_ns = findings->end_ns;
    GS_EACH (process, &findings->activity.processes, const struct gs_process_use *) {
        GS_EACH (host, &(*process)->hosts, const struct gs_host_use *) {
            GS_EACH (span, &(*host)->spans.list, const struct gs_span)
                end_ns = GS_MAX(end_ns, span->end_ns);
        }
    }
    return findings->end_ns ? end_ns : 0;
}

bool gs_page_timeline_init(struct gs_page_timeline *timeline, struct gs_report *report,
                           struct gs_page_rows *rows)
{
    uint64_t span_ns = gs_page_time(&report->findings, find_end_ns(&report->findings));
    *timeline = (struct gs_page_timeline){
        .sink = {write_record},
        .report = report,
        .rows = rows,
        .span_ns = span_ns,
        .queues = {.limit = GS_PAGE_QUEUES},
        .hosts = {.index.limit = GS_PAGE_QUEUES},
        .calls = {.index.limit = MAX_CALLS, .budget = GS_PAGE_CALL_BYTES},
        .details = {.index.limit = MAX_DETAILS, .budget = GS_PAGE_DETAIL_BYTES},
    };
    choose_queues(timeline);
    size_t queues = timeline->queues.limit;
    return gs_group_by_parse(&timeline->sizes, "size") &&
           gs_page_lanes_init(&timeline->commands, queues, span_ns, GS_PAGE_COMMAND_BYTES) &&
           gs_page_lanes_init(&timeline->containers, queues, span_ns, GS_PAGE_CONTAINER_BYTES) &&
           gs_page_lanes_init(&timeline->host, timeline->hosts.index.limit, span_ns, GS_PAGE_HOST_BYTES);
}

static void finish_lanes(struct gs_page_timeline *timeline, struct gs_page_lanes *lanes,
                         struct gs_buffer *out, const char *key)
{
    GS_EACH (span, &lanes->kept, struct gs_page_span) {
        if (lanes != &timeline->host)
            span->context = gs_label_tree_written(&timeline->labels, span->context);
    }
    gs_page_lanes_write(lanes, out, key);
    gs_page_lanes_free(lanes);
}

void gs_page_timeline_finish(struct gs_page_timeline *timeline, struct gs_buffer *out,
                             struct gs_buffer *folds)
{
    const struct gs_findings *findings = &timeline->report->findings;
    gs_json_number(out, "offset_ns", findings->start_ns - findings->origin_ns);
    gs_json_number(out, "span_ns", timeline->span_ns);
    gs_label_tree_write(&timeline->labels, out, folds);
    finish_lanes(timeline, &timeline->commands, out, "commands");
    finish_lanes(timeline, &timeline->containers, out, "containers");
    finish_lanes(timeline, &timeline->host, out, "host");
    gs_page_fold(
        folds, timeline->queues.refusals, "command",
        "not on the timeline, which has only the busiest queues; --queues, --pids and --ranks pick others.");
    gs_page_fold(folds, timeline->hosts.index.refusals, "host call",
                 "not on the timeline, which has only the processes of its queues.");
    if (timeline->details.index.refusals)
        gs_json_string(folds, NULL,
                       "To keep this page small, the timeline leaves out the sizes of some commands, "
                       "or what some host calls worked on.");
    gs_page_take_list(out, "queues", &timeline->queue_list);
    gs_page_names_finish(&timeline->hosts, out, "hosts");
    gs_page_names_finish(&timeline->calls, out, "calls");
    gs_page_names_finish(&timeline->details, out, "details");
    out->failed |= timeline->queues.keys.failed;
    gs_page_index_free(&timeline->queues);
    gs_id_map_free(&timeline->pipelines);
    gs_label_tree_free(&timeline->labels);
    gs_group_by_free(&timeline->sizes);
}
