#include "icd_shim/queue.h"

#include <stdlib.h>

#include "core/io.h"

#define CLAIM_WAIT_NS (100 * GS_MS)
#define BACKLOG 2048
#define IDLE_TRIM_NS (1000 * GS_MS)
/* Threads that share an in-order queue may append in another order than they enqueued, by a few places. */
#define IN_ORDER_PATIENCE 64
/* A sweep past unfinished commands is followed by a rest this many times as long. */
#define SWEEP_REST 4

struct gs_handle_map gs_cl_queues = GS_HANDLE_MAP_INIT;
_Thread_local unsigned gs_cl_callback_depth;

/* Held while a handle changes state. The worker never takes it, so a forked child does not inherit it. */
static pthread_mutex_t track_lock = PTHREAD_MUTEX_INITIALIZER;

static void push_spare(struct gs_cl_queue *queue)
{
    queue->next_spare = queue->device->spare_queues;
    while (!atomic_compare_exchange_weak(&queue->device->spare_queues, &queue->next_spare, queue))
        continue;
}

static struct gs_cl_queue *allocate_locked(struct gs_cl_device *device)
{
    struct gs_cl_queue *queue = device->spare_queues;
    while (queue && !atomic_compare_exchange_weak(&device->spare_queues, &queue, queue->next_spare))
        continue;
    if (queue || !(queue = calloc(1, sizeof *queue)))
        return queue;
    queue->pending.limit = gs_settings()->buffer_limit;
    queue->device = device;
    queue->older = device->queues;
    device->queues = queue;
    return queue;
}

struct facts {
    struct gs_cl_device *device; /* null if the queue is not to be profiled */
    cl_context context;
    cl_command_queue_properties properties;
};

static struct facts query(cl_command_queue handle)
{
    const struct gs_cl_next *next = gs_cl_next(handle);
    struct facts facts = {0};
    cl_device_id device;
    if (next->clGetCommandQueueInfo(handle, CL_QUEUE_DEVICE, sizeof device, &device, NULL))
        return facts;
    next->clGetCommandQueueInfo(handle, CL_QUEUE_CONTEXT, sizeof facts.context, &facts.context, NULL);
    next->clGetCommandQueueInfo(handle, CL_QUEUE_PROPERTIES, sizeof facts.properties, &facts.properties,
                                NULL);
    facts.device = gs_cl_device_get(next, device);
    if (facts.device && facts.properties & CL_QUEUE_ON_DEVICE) {
        facts.device->has_device_queue = true;
        facts.device = NULL;
    }
    return facts;
}

static struct gs_cl_queue *add_locked(cl_command_queue handle, const struct facts *facts,
                                      struct gs_cl_disguise disguise)
{
    struct gs_cl_queue *queue = allocate_locked(facts->device);
    if (!queue)
        return NULL;
    queue->context = facts->context;
    queue->references = 1;
    queue->saved = false;
    queue->hide_profiling = disguise.profiling_added;
    queue->properties = disguise.properties;
    queue->out_of_order = facts->properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;
    queue->pending.enqueues = 0;
    queue->number = gs_next_queue_number();
    if (!gs_handle_map_put(&gs_cl_queues, (uintptr_t)handle, queue)) {
        push_spare(queue);
        return NULL;
    }
    gs_post(GS_QUEUE, &(struct gs_queue){.device = facts->device->record.device,
                                         .queue = queue->number,
                                         .handle = (uintptr_t)handle,
                                         .api = &gs_api_opencl});
    return queue;
}

bool gs_cl_queue_track(cl_command_queue handle, struct gs_cl_disguise disguise)
{
    struct facts facts = query(handle);
    pthread_mutex_lock(&track_lock);
    struct gs_cl_queue *former = gs_handle_map_remove(&gs_cl_queues, (uintptr_t)handle);
    if (former)
        former->replaced = true;
    bool tracked = facts.device && add_locked(handle, &facts, disguise);
    pthread_mutex_unlock(&track_lock);
    return tracked;
}

struct gs_cl_queue *gs_cl_queue_adopt(cl_command_queue handle)
{
    struct facts facts = handle ? query(handle) : (struct facts){0};
    if (!facts.device)
        return NULL;
    pthread_mutex_lock(&track_lock);
    struct gs_cl_queue *queue = gs_cl_queue_find(handle);
    if (!queue)
        queue = add_locked(handle, &facts, (struct gs_cl_disguise){0});
    pthread_mutex_unlock(&track_lock);
    if (!queue)
        gs_lose(GS_LOST_MEMORY, 1);
    return queue;
}

static void collect_claimed(struct gs_cl_queue *queue, uint64_t patience)
{
    gs_cl_pending_collect(&queue->pending, queue->device->next, queue->device->has_device_queue, patience);
}

static uint64_t sweep_patience(const struct gs_cl_queue *queue)
{
    return queue->out_of_order ? UINT64_MAX : IN_ORDER_PATIENCE;
}

static bool collect(struct gs_cl_queue *queue, uint64_t wait_ns, uint64_t patience)
{
    if (!gs_source_live(&queue->device->source) || !gs_cl_pending_uncollected(&queue->pending))
        return true;
    if (gs_cl_callback_depth || !gs_cl_latch_take(&queue->pending.claim, wait_ns))
        return false;
    collect_claimed(queue, patience);
    gs_cl_latch_drop(&queue->pending.claim);
    return !gs_cl_pending_uncollected(&queue->pending);
}

bool gs_cl_queue_collect(struct gs_cl_queue *queue)
{
    return !queue || collect(queue, 0, 1);
}

void gs_cl_queue_relieve(struct gs_cl_queue *queue)
{
    if (gs_cl_pending_uncollected(&queue->pending) >= BACKLOG)
        collect(queue, CLAIM_WAIT_NS, 1);
}

void gs_cl_queue_settle(struct gs_cl_queue *queue)
{
    if (queue)
        collect(queue, CLAIM_WAIT_NS, sweep_patience(queue));
}

void gs_cl_context_settle(cl_context context, bool only_released_queues)
{
    for (struct gs_cl_device *device = gs_cl_devices; device; device = device->older) {
        for (struct gs_cl_queue *queue = device->queues; queue; queue = queue->older) {
            if (queue->context == context && !(only_released_queues && queue->references))
                gs_cl_queue_settle(queue);
        }
    }
}

void gs_cl_context_save(cl_context context)
{
    bool unsaved = false;
    for (struct gs_cl_device *device = gs_cl_devices; device; device = device->older) {
        for (struct gs_cl_queue *queue = device->queues; queue; queue = queue->older) {
            if (queue->context == context && queue->references)
                return;
            unsaved |= queue->context == context && !atomic_exchange(&queue->saved, true);
        }
    }
    if (unsaved && !gs_cl_callback_depth)
        gs_session_save();
}

static void emit_claimed(struct gs_cl_queue *queue, const struct gs_text *pending_reason)
{
    struct gs_cl_emitter emitter = {
        .command = {.api = &gs_api_opencl, .device = queue->device->record.device, .queue = queue->number},
        .clock = &queue->device->clock,
        .order = &queue->order,
        .times_command_buffers = queue->device->times_command_buffers,
        .seen_ns = gs_now_ns(),
        .pending_reason = pending_reason,
    };
    gs_cl_pending_emit(&queue->pending, &emitter);
}

/* Finds work that finished behind a blocked command. Its share of the worker's time is bounded, however much
 * is blocked. */
static void sweep_claimed(struct gs_cl_queue *queue, bool exiting)
{
    uint64_t start_ns = gs_now_ns();
    if (!exiting && start_ns < queue->next_sweep_ns)
        return;
    /* The thread's own time, so that being descheduled earns no rest. */
    uint64_t used_ns = gs_clock_read_ns(CLOCK_THREAD_CPUTIME_ID);
    collect_claimed(queue, exiting ? UINT64_MAX : sweep_patience(queue));
    queue->next_sweep_ns =
        start_ns + (1 + SWEEP_REST) * (gs_clock_read_ns(CLOCK_THREAD_CPUTIME_ID) - used_ns);
}

static void rest(struct gs_cl_queue *queue, uint64_t now_ns)
{
    bool replaced = queue->replaced;
    bool stale = queue->pending.head && (!queue->references || now_ns - queue->busy_ns >= IDLE_TRIM_NS);
    if (!(replaced || stale) || !gs_cl_latch_take(&queue->pending.claim, 0))
        return;
    bool empty = gs_cl_pending_trim(&queue->pending);
    gs_cl_latch_drop(&queue->pending.claim);
    if (empty && replaced) {
        queue->replaced = false;
        queue->order = (struct gs_order){0};
        push_spare(queue);
    }
}

bool gs_cl_queue_poll(struct gs_cl_queue *queue, uint64_t now_ns, bool exiting)
{
    if (!gs_cl_pending_unemitted(&queue->pending)) {
        rest(queue, now_ns);
        return false;
    }
    queue->busy_ns = now_ns;
    gs_session_allow_faults();
    /* A thread that is collecting will be done by the next poll, but at exit there may be none. */
    if (!gs_cl_latch_take(&queue->pending.claim, exiting ? CLAIM_WAIT_NS : GS_MS))
        return true;
    collect_claimed(queue, 1);
    if (gs_cl_pending_uncollected(&queue->pending) > 1)
        sweep_claimed(queue, exiting);
    if (queue->pending.collected > queue->pending.emitted) {
        gs_cl_device_calibrate(queue->device, gs_now_ns());
        emit_claimed(queue, NULL);
    }
    gs_cl_latch_drop(&queue->pending.claim);
    return true;
}

void gs_cl_queue_abandon(struct gs_cl_queue *queue, const struct gs_text *reason)
{
    if (!gs_cl_pending_unemitted(&queue->pending))
        return;
    /* A thread that exits from a callback while it collects never goes back to that. */
    if (gs_cl_latch_is_mine(&queue->pending.claim) ||
        gs_cl_latch_take(&queue->pending.claim, CLAIM_WAIT_NS)) {
        emit_claimed(queue, reason);
        gs_cl_latch_drop(&queue->pending.claim);
    } else {
        static const struct gs_text stuck = GS_TEXT("the program exited inside an OpenCL callback");
        gs_post(GS_LOSS, &(struct gs_loss){gs_cl_pending_unemitted(&queue->pending), &stuck});
    }
}
