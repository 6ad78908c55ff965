#include "cli/report/findings.h"

#include <stdlib.h>

#include "cli/report/sentences.h"

static bool is_wait(const struct gs_text *call)
{
    return call && (strstr(call->bytes, "Wait") || strstr(call->bytes, "Finish"));
}

static int compare_causes(const void *left, const void *right)
{
    const struct gs_cause *a = left, *b = right;
    return (a->total_ns < b->total_ns) - (a->total_ns > b->total_ns);
}

static void add_cause(struct gs_buffer *causes, struct gs_id_map *places, const struct gs_host_use *host,
                      uint64_t covered_ns)
{
    uint64_t *place = gs_id_map_at(places, gs_text_hash(host->call) | 1);
    if (place && !*place &&
        gs_buffer_append(causes, &(struct gs_cause){.call = host->call}, sizeof(struct gs_cause)))
        *place = GS_ITEM_COUNT(causes, struct gs_cause);
    if (!place || !*place || !causes->bytes)
        return;
    struct gs_cause *cause = &GS_ITEMS(causes, struct gs_cause)[*place - 1];
    cause->uses++;
    cause->total_ns += covered_ns;
    if (covered_ns > cause->name_ns) {
        cause->name = host->name;
        cause->name_ns = covered_ns;
    }
}

void gs_find_causes(const struct gs_process_use *process, uint64_t start_ns, uint64_t end_ns, bool with_waits,
                    struct gs_cause causes[GS_GAP_CAUSES])
{
    struct gs_buffer all = {0};
    struct gs_id_map places = {0};
    GS_EACH (host, &process->hosts, struct gs_host_use *) {
        uint64_t covered_ns = gs_spans_cover(&(*host)->spans, start_ns, end_ns);
        if (covered_ns && (with_waits || !is_wait((*host)->call)))
            add_cause(&all, &places, *host, covered_ns);
    }
    gs_buffer_sort(&all, sizeof *causes, compare_causes);
    memset(causes, 0, GS_GAP_CAUSES * sizeof *causes);
    for (size_t i = 0; i < GS_MIN(GS_ITEM_COUNT(&all, struct gs_cause), GS_GAP_CAUSES); i++) {
        struct gs_cause cause = GS_ITEMS(&all, struct gs_cause)[i];
        /* Threads may be in the same call at once. */
        cause.total_ns = GS_MIN(cause.total_ns, end_ns - start_ns);
        if (cause.total_ns >= (end_ns - start_ns) / 10)
            causes[i] = cause;
    }
    gs_buffer_free(&all);
    gs_id_map_free(&places);
}

static void explain_gap(struct gs_gap *gap)
{
    gs_find_causes(gap->process, gap->start_ns, gap->end_ns - gap->queued_ns, true, gap->causes);
    for (size_t i = 0; i < GS_GAP_CAUSES; i++) {
        if (gap->causes[i].total_ns < (gap->end_ns - gap->start_ns) / 10)
            gap->causes[i].total_ns = 0;
    }
}

static void consider_gap(struct gs_findings *findings, const struct gs_gap *gap)
{
    size_t place = findings->gap_count;
    for (; place && findings->gaps[place - 1].end_ns - findings->gaps[place - 1].start_ns <
                        gap->end_ns - gap->start_ns;
         place--) {
        if (place < GS_LONGEST_GAPS)
            findings->gaps[place] = findings->gaps[place - 1];
    }
    if (place < GS_LONGEST_GAPS)
        findings->gaps[place] = *gap;
    findings->gap_count = GS_MIN(findings->gap_count + 1, GS_LONGEST_GAPS);
}

static void find_gaps(struct gs_findings *findings, const struct gs_process_use *process, bool from_start)
{
    uint64_t idle_from_ns = from_start ? process->start_ns : UINT64_MAX;
    GS_EACH (span, &process->busy->list, const struct gs_span) {
        if (span->start_ns > idle_from_ns) {
            uint64_t submit_ns = GS_MIN(GS_MAX(span->submit_ns, idle_from_ns), span->start_ns);
            consider_gap(findings,
                         &(struct gs_gap){process, span->owner, idle_from_ns, span->start_ns,
                                          span->start_ns - submit_ns,
                                          .is_start_up = (const char *)span == process->busy->list.bytes});
        }
        idle_from_ns = span->end_ns;
    }
}

static int compare_excesses(const void *left, const void *right)
{
    const struct gs_kernel_use *a = *(struct gs_kernel_use *const *)left;
    const struct gs_kernel_use *b = *(struct gs_kernel_use *const *)right;
    uint64_t a_ns = gs_first_run_excess_ns(&a->first_run), b_ns = gs_first_run_excess_ns(&b->first_run);
    return (a_ns < b_ns) - (a_ns > b_ns);
}

static void find_first_runs(struct gs_findings *findings, const struct gs_process_use *process)
{
    GS_EACH (item, &process->kernels, const struct gs_kernel_use *) {
        if (gs_first_run_stands_out(&(*item)->first_run))
            gs_buffer_append(&findings->first_runs, item, sizeof *item);
    }
}

static void add_to_rank(struct gs_findings *findings, struct gs_id_map *places,
                        const struct gs_process_use *process)
{
    uint64_t *place = gs_id_map_at(places, gs_text_hash(process->about.rank));
    struct gs_rank first = {process->about.rank, .host = process->about.host};
    if (place && !*place && gs_buffer_append(&findings->ranks, &first, sizeof first))
        *place = GS_ITEM_COUNT(&findings->ranks, struct gs_rank);
    findings->failed |= !place;
    if (!place || !*place)
        return;
    struct gs_rank *rank = &GS_ITEMS(&findings->ranks, struct gs_rank)[*place - 1];
    rank->processes++;
    rank->commands += process->commands;
    rank->device_ns += process->device_ns;
    rank->busy_ns += process->busy_ns;
}

static int compare_ranks(const void *left, const void *right)
{
    return strverscmp(((const struct gs_rank *)left)->rank->bytes,
                      ((const struct gs_rank *)right)->rank->bytes);
}

/* Adds the rank's time in each kernel to `excesses`, noting the largest, or takes it away. */
static void weigh_kernels(struct gs_findings *findings, const struct gs_rank *rank,
                          struct gs_id_map *excesses, int sign)
{
    GS_EACH (process, &findings->activity.processes, struct gs_process_use *) {
        if ((*process)->about.rank != rank->rank)
            continue;
        GS_EACH (kernel, &(*process)->kernels, struct gs_kernel_use *) {
            uint64_t *excess_ns = gs_id_map_at(excesses, gs_text_hash((*kernel)->name) | 1);
            if (!excess_ns)
                continue;
            *excess_ns += sign > 0 ? (*kernel)->total_ns : 0 - (*kernel)->total_ns;
            if (sign > 0 && (int64_t)*excess_ns > (int64_t)findings->imbalance.kernel_ns) {
                findings->imbalance.kernel = (*kernel)->name;
                findings->imbalance.kernel_ns = *excess_ns;
            }
        }
    }
}

static void find_imbalance(struct gs_findings *findings)
{
    size_t count = GS_ITEM_COUNT(&findings->ranks, struct gs_rank);
    if (count < 2)
        return;
    const struct gs_rank *slowest = GS_ITEMS(&findings->ranks, struct gs_rank), *fastest = slowest;
    uint64_t total_ns = 0;
    GS_EACH (rank, &findings->ranks, const struct gs_rank) {
        slowest = rank->device_ns > slowest->device_ns ? rank : slowest;
        fastest = rank->device_ns < fastest->device_ns ? rank : fastest;
        total_ns += rank->device_ns;
    }
    findings->imbalance.slowest = slowest;
    findings->imbalance.fastest = fastest;
    findings->imbalance.mean_ns = total_ns / count;
    struct gs_id_map excesses = {0};
    weigh_kernels(findings, fastest, &excesses, -1);
    weigh_kernels(findings, slowest, &excesses, 1);
    gs_id_map_free(&excesses);
}

int gs_compare_busy_times(const void *left, const void *right)
{
    const struct gs_queue_use *a = *(struct gs_queue_use *const *)left,
                              *b = *(struct gs_queue_use *const *)right;
    return (a->busy_ns < b->busy_ns) - (a->busy_ns > b->busy_ns);
}

static int compare_queues(const void *left, const void *right)
{
    const struct gs_queue_use *a = *(struct gs_queue_use *const *)left,
                              *b = *(struct gs_queue_use *const *)right;
    return (a->queue > b->queue) - (a->queue < b->queue);
}

static void list_queues(struct gs_findings *findings, struct gs_process_use *process)
{
    gs_buffer_sort(&process->queues, sizeof(struct gs_queue_use *), compare_queues);
    GS_EACH (queue, &process->queues, struct gs_queue_use *) {
        if ((*queue)->commands || (*queue)->busy_ns)
            gs_buffer_append(&findings->queues, queue, sizeof *queue);
        findings->end_ns = GS_MAX(findings->end_ns, (*queue)->end_ns);
    }
    findings->start_ns = GS_MIN(findings->start_ns, process->start_ns);
}

void gs_findings_draw(struct gs_findings *findings, uint64_t origin_ns, bool from_start)
{
    struct gs_id_map rank_places = {0};
    gs_activity_finish(&findings->activity);
    findings->start_ns = UINT64_MAX;
    GS_EACH (process, &findings->activity.processes, struct gs_process_use *) {
        list_queues(findings, *process);
        find_gaps(findings, *process, from_start);
        if (from_start)
            find_first_runs(findings, *process);
        if ((*process)->about.rank)
            add_to_rank(findings, &rank_places, *process);
    }
    gs_id_map_free(&rank_places);
    findings->start_ns = GS_MIN(findings->start_ns, findings->end_ns);
    findings->origin_ns = findings->end_ns ? GS_MIN(origin_ns, findings->start_ns) : 0;
    for (struct gs_gap *gap = findings->gaps; gap < findings->gaps + findings->gap_count; gap++)
        explain_gap(gap);
    gs_buffer_sort(&findings->first_runs, sizeof(struct gs_kernel_use *), compare_excesses);
    gs_buffer_sort(&findings->ranks, sizeof(struct gs_rank), compare_ranks);
    find_imbalance(findings);
    gs_sentences_write(findings);
    findings->failed |= findings->activity.failed || findings->queues.failed || findings->first_runs.failed ||
                        findings->ranks.failed || findings->sentences.failed;
}

void gs_findings_free(struct gs_findings *findings)
{
    gs_activity_free(&findings->activity);
    gs_buffer_free(&findings->queues);
    gs_buffer_free(&findings->first_runs);
    gs_buffer_free(&findings->ranks);
    gs_buffer_free(&findings->sentences);
}
