#include "layer/submit.h"

#include <stdlib.h>

#include "core/marks.h"
#include "core/printer.h"
#include "layer/queue.h"

struct submission {
    struct queue *queue;
    uint64_t submit_ns;
    struct gs_marks *marks;
    struct execution_list executions;
    uint64_t records, dropped, lost;
    struct scratch scratch;
    /* With `granularity=submit` its buffers make one record, so they are kept or left out together. */
    bool whole, silent, full;
};

static bool is_full(const struct submission *submission, uint64_t weight)
{
    uint64_t pending = submission->queue->pending_records + submission->records;
    return pending && pending + weight > gs_settings()->buffer_limit;
}

/* The record has the frame in which the submission ends. */
static void judge_whole(struct submission *submission, const struct style *style, const void *batches,
                        uint32_t count)
{
    const struct queue *queue = submission->queue;
    uint64_t frame = queue->family->device->frame + gs_frames_advance(0);
    for (uint32_t i = 0; i < count; i++) {
        const void *batch = (const char *)batches + i * style->batch_size;
        for (uint32_t position = 0; position < style->count(batch); position++) {
            const struct recording *recording =
                command_buffer_find(style->handle_at(batch, position))->recording;
            frame += recording ? recording->frame_starts : 0;
        }
    }
    submission->whole = true;
    submission->silent =
        gs_selection.windowed && !gs_window_admits(queue->submits, frame, frame, submission->submit_ns);
    submission->full = is_full(submission, 1);
}

/* Returns the execution if its times are wanted. */
static struct execution *add_execution(struct submission *submission, struct recording *recording)
{
    struct queue *queue = submission->queue;
    const struct device *device = queue->family->device;
    if (!gs_source_live(&device->source))
        return NULL;
    uint64_t frame = device->frame + gs_frames_advance(recording->frame_starts);
    bool silent = submission->whole
                      ? submission->silent
                      : gs_selection.windowed &&
                            !gs_window_admits(queue->submits, frame, frame + recording->frame_starts,
                                              submission->submit_ns);
    uint64_t records = silent ? 0 : recording->records;
    submission->lost += silent ? 0 : recording->lost;
    /* A buffer of labels alone still takes room. */
    uint64_t weight = GS_MAX(recording->records, 1);
    if (submission->whole ? submission->full : is_full(submission, weight)) {
        submission->dropped =
            submission->whole ? submission->dropped || records : submission->dropped + records;
        return NULL;
    }
    const struct gs_buffer *labels = &queue->labels.joined;
    const struct gs_text marked =
        submission->marks ? submission->marks->labels : (struct gs_text){.bytes = ""};
    struct execution *execution = malloc(sizeof *execution + marked.length + labels->length);
    if (!execution) {
        submission->lost += records;
        return NULL;
    }
    *execution = (struct execution){
        .recording = recording,
        .submit = queue->submits,
        .submit_ns = submission->submit_ns,
        .frame = frame,
        .silent = silent,
        .tid = gs_thread_id(),
        .labels_length = marked.length + (uint32_t)labels->length,
    };
    memcpy(execution->labels, marked.bytes, marked.length);
    if (labels->length)
        memcpy(execution->labels + marked.length, labels->bytes, labels->length);
    recording->references++;
    submission->records += weight;
    executions_move(&submission->executions, &(struct execution_list){execution, &execution->next});
    return silent ? NULL : execution;
}

static void insert(struct queue *queue, uint32_t batch, uint32_t position, VkCommandBuffer handle)
{
    if (handle)
        gs_buffer_append(&queue->insertions, &(struct insertion){batch, position, handle},
                         sizeof(struct insertion));
}

/* Resets go to the front, since the buffer that needs one may come in the middle of a suspended pass. */
static void insert_first(struct queue *queue, size_t first, uint32_t batch, VkCommandBuffer handle)
{
    if (!gs_buffer_push(&queue->insertions, sizeof(struct insertion)))
        return;
    struct insertion *front = GS_ITEMS(&queue->insertions, struct insertion) + first;
    memmove(front + 1, front, queue->insertions.length - (first + 1) * sizeof *front);
    *front = (struct insertion){batch, 0, handle};
}

/* Our buffers join the program's batch, so that whatever tells the program that its own have finished covers
 * ours. */
static void plan_batch(struct submission *submission, const struct style *style, const void *batch,
                       uint32_t index)
{
    struct queue *queue = submission->queue;
    size_t first = GS_ITEM_COUNT(&queue->insertions, struct insertion);
    uint32_t count = style->count(batch);
    bool suspended = false;
    for (uint32_t position = 0; position < count; position++) {
        struct recording *recording = command_buffer_find(style->handle_at(batch, position))->recording;
        if (recording) {
            struct surroundings around =
                readback_prepare(recording, queue, add_execution(submission, recording));
            if (around.reset) {
                insert_first(queue, first, index, around.reset);
                gs_buffer_append(&queue->reset_recordings, &recording, sizeof recording);
            }
            if (around.leaves_dirty)
                gs_buffer_append(&queue->dirty_recordings, &recording, sizeof recording);
            insert(queue, index, position, around.before);
            if (around.after && !gs_buffer_append(&queue->followers, &around.after, sizeof around.after))
                queue->insertions.failed = true;
            suspended = recording->has_passes ? recording->ends_suspended : suspended;
        }
        if (!suspended || position + 1 == count) {
            GS_EACH (follower, &queue->followers, VkCommandBuffer)
                insert(queue, index, position + 1, *follower);
            gs_buffer_clear(&queue->followers);
        }
    }
}

/* Returns the batches to submit; null if our buffers are needed and cannot be added. */
static const void *rewrite_batches(struct submission *submission, const struct style *style,
                                   const void *batches, uint32_t count)
{
    const struct gs_buffer *plan = &submission->queue->insertions;
    const struct insertion *insertions = GS_ITEMS(plan, struct insertion);
    size_t next = 0, total = GS_ITEM_COUNT(plan, struct insertion);
    char *copy = NULL;
    for (uint32_t i = 0; i < count && !plan->failed; i++) {
        size_t first = next;
        while (next < total && insertions[next].batch == i)
            next++;
        if (next == first && !style->needs_rewrite((const char *)batches + i * style->batch_size))
            continue;
        if (!copy)
            copy = scratch_copy(&submission->scratch, batches, count * style->batch_size,
                                count * style->batch_size);
        if (!copy || !style->rewrite(copy + i * style->batch_size, next > first ? &insertions[first] : NULL,
                                     next - first, &submission->scratch))
            return NULL;
    }
    if (plan->failed)
        return NULL;
    return copy ? copy : batches;
}

/* The program's batches go as they are: what would have been copied or reset by our buffers is not. */
static void forgo_insertions(struct submission *submission)
{
    bool needed_resets =
        submission->queue->reset_recordings.length || submission->queue->reset_recordings.failed;
    for (struct execution *execution = submission->executions.first; execution; execution = execution->next) {
        if (needed_resets && !execution->recording->family->host_read)
            readback_reset_on_host(execution->recording);
        if ((execution->recording->reads_itself && !needed_resets) || execution->recording->family->host_read)
            continue;
        if (!readback_give_up(execution))
            execution->failure = REASON_NO_MEMORY;
    }
    gs_buffer_clear(&submission->queue->reset_recordings);
}

static void commit(struct submission *submission, uint64_t call_ns)
{
    struct queue *queue = submission->queue;
    GS_EACH (recording, &queue->reset_recordings, struct recording *)
        readback_mark(*recording, true);
    GS_EACH (recording, &queue->dirty_recordings, struct recording *)
        readback_mark(*recording, false);
    for (struct execution *execution = submission->executions.first; execution; execution = execution->next) {
        execution->submit_call_ns = call_ns;
        if (queue->family->counters)
            execution->submitted = true;
    }
    if (!queue->announced && submission->executions.first)
        queue_announce(queue);
    if (submission->executions.first)
        GS_CONTAINER(submission->executions.end, struct execution, next)->ends_submit = true;
    if (gs_selection.windowed && queue->submits == gs_settings()->submits.last)
        queue->family->queues_past_window++;
    queue->submits++;
    queue->pending_records += submission->records;
    pthread_mutex_lock(&queue->handover_lock);
    executions_move(&queue->submitted, &submission->executions);
    pthread_mutex_unlock(&queue->handover_lock);
    gs_lose(GS_LOST_BUFFER_LIMIT, submission->dropped);
    gs_lose(GS_LOST_MEMORY, submission->lost);
}

static void roll_back(struct submission *submission)
{
    struct execution *execution, *next;
    LL_FOREACH_SAFE (submission->executions.first, execution, next) {
        readback_give_up(execution);
        execution_free(execution);
    }
}

/* For a queue that there was no memory to follow. */
static void count_as_lost(const struct style *style, const void *batches, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        const void *batch = (const char *)batches + i * style->batch_size;
        for (uint32_t position = 0; position < style->count(batch); position++) {
            const struct recording *recording =
                command_buffer_find(style->handle_at(batch, position))->recording;
            gs_lose(GS_LOST_MEMORY, recording ? recording->records + recording->lost : 0);
        }
    }
}

VkResult submit_batches(const struct style *style, VkQueue handle, uint32_t count, const void *batches,
                        VkFence fence)
{
    struct queue *queue = queue_find(handle);
    if (!queue) {
        count_as_lost(style, batches, count);
        return style->forward(device_find(handle), handle, count, batches, fence);
    }
    struct device *device = queue->family->device;
    pthread_mutex_lock(&queue->submit_lock);
    struct submission submission = {.queue = queue, .submit_ns = gs_now_ns(), .marks = gs_marks_take()};
    executions_init(&submission.executions);
    gs_buffer_clear(&queue->insertions);
    gs_buffer_clear(&queue->reset_recordings);
    gs_buffer_clear(&queue->dirty_recordings);
    if (device->chooses && gs_settings()->granularity == GS_BY_SUBMIT && gs_source_live(&device->source))
        judge_whole(&submission, style, batches, count);
    for (uint32_t i = 0; i < count; i++)
        plan_batch(&submission, style, (const char *)batches + i * style->batch_size, i);
    const void *rewritten = rewrite_batches(&submission, style, batches, count);
    if (!rewritten)
        forgo_insertions(&submission);
    if (gs_printing.submissions && gs_source_live(&device->source)) {
        if (!queue->announced)
            queue_announce(queue);
        gs_print_submission(&device->record, &queue->record, queue->submits);
    }
    VkResult result = style->forward(device, handle, count, rewritten ? rewritten : batches, fence);
    uint64_t call_ns = gs_now_ns() - submission.submit_ns;
    if (result == VK_SUCCESS)
        commit(&submission, call_ns);
    else
        roll_back(&submission);
    pthread_mutex_unlock(&queue->submit_lock);
    scratch_free(&submission.scratch);
    gs_marks_release(submission.marks);
    if (call_ns >= GS_SLOW_CALL_NS || result != VK_SUCCESS)
        device_end_call(device, &style->call, submission.submit_ns, result);
    return result;
}
