/* Where performance queries may stand, and what they enclose. Only the commands hooked here are seen: those
 * that the profiler adds and those that the scenarios use. Multiview's extra queries are not modelled.
 *
 * PERFORMANCE   switches this on */
#include "tests/devices/fake_device/performance.h"

#include <utlist.h>

#define THIS_MODULE fake_commands
#define HAS_SCOPE(pool, SCOPE) ((pool)->selection.scopes >> VK_PERFORMANCE_COUNTER_SCOPE_##SCOPE##_KHR & 1)

static struct fake_recording *note_command(VkCommandBuffer handle)
{
    struct fake_recording *recording = &fake_buffer_find(handle)->recording;
    fake_require(!recording->closed, "a query of buffer scope ends last");
    recording->has_commands = true;
    return recording;
}

static void note_work(VkCommandBuffer handle, uint32_t work)
{
    struct fake_step *active = note_command(handle)->active;
    if (active) {
        active->tally.work += work;
        active->tally.commands++;
    }
}

static void note_pass(VkCommandBuffer handle, bool inside)
{
    struct fake_recording *recording = note_command(handle);
    fake_require(!recording->active || !recording->active_in_pass, "a query ends in its render pass");
    recording->in_pass = inside;
}

static struct fake_step *add_step(struct fake_recording *recording, struct fake_step step)
{
    for (const struct fake_step *other = recording->steps; other; other = other->next) {
        bool overlaps = other->pool == step.pool && other->first < step.first + step.count &&
                        step.first < other->first + other->count;
        fake_require(!overlaps || other->resets == step.resets, "a reset is not in the begin's buffer");
        fake_require(other->pool == step.pool || other->resets || step.resets ||
                         fake_performance_enabled.multiple_pools,
                     "a primary uses one pool");
    }
    struct fake_step *added = fake_allocate(sizeof *added);
    *added = step;
    DL_APPEND(recording->steps, added);
    return added;
}

static void begin_query(VkCommandBuffer handle, VkQueryPool queries, uint32_t query,
                        VkQueryControlFlags flags)
{
    const struct fake_buffer *buffer = fake_buffer_find(handle);
    bool first = !buffer->recording.has_commands;
    struct fake_recording *recording = note_command(handle);
    struct fake_pool *pool = fake_pool_find(queries, query, 1);
    if (!pool) {
        FAKE_NEXT(vkCmdBeginQuery)(handle, queries, query, flags);
        return;
    }
    fake_require(recording->locked_at_begin, "the lock is held before recording");
    fake_require(pool->selection.family == buffer->family, "the pool is of the buffer's family");
    fake_require(!recording->active, "one query is active at a time");
    fake_require(first || !HAS_SCOPE(pool, COMMAND_BUFFER), "a query of buffer scope begins first");
    fake_require(!recording->in_pass || !HAS_SCOPE(pool, RENDER_PASS),
                 "a query of pass scope begins outside passes");
    recording->active = add_step(recording, (struct fake_step){pool, query, .count = 1});
    recording->active_in_pass = recording->in_pass;
}

/* Software drivers accept events inside render passes too. */
static void end_query(VkCommandBuffer handle, VkQueryPool queries, uint32_t query)
{
    struct fake_recording *recording = note_command(handle);
    const struct fake_pool *pool = fake_pool_find(queries, query, 1);
    if (!pool) {
        FAKE_NEXT(vkCmdEndQuery)(handle, queries, query);
        return;
    }
    const struct fake_step *active = recording->active;
    fake_require(active && active->pool == pool && active->first == query, "only an active query ends");
    fake_require(recording->in_pass == recording->active_in_pass,
                 "a query begun outside passes ends outside");
    recording->active = NULL;
    recording->closed = HAS_SCOPE(pool, COMMAND_BUFFER);
    FAKE_NEXT(vkCmdSetEvent)(handle, pool->queries[query].ended, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT);
}

static void reset_queries(VkCommandBuffer handle, VkQueryPool queries, uint32_t first, uint32_t count)
{
    struct fake_recording *recording = note_command(handle);
    struct fake_pool *pool = fake_pool_find(queries, first, count);
    if (!pool) {
        FAKE_NEXT(vkCmdResetQueryPool)(handle, queries, first, count);
        return;
    }
    add_step(recording, (struct fake_step){pool, first, count, .resets = true});
    for (uint32_t i = first; i < first + count; i++)
        FAKE_NEXT(vkCmdResetEvent)(handle, pool->queries[i].ended, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT);
}

static void execute_commands(VkCommandBuffer handle, uint32_t count, const VkCommandBuffer *children)
{
    struct fake_recording *recording = note_command(handle);
    fake_require(!recording->active, "no query is active across secondaries");
    for (uint32_t i = 0; i < count; i++) {
        for (const struct fake_step *step = fake_buffer_find(children[i])->recording.steps; step;
             step = step->next)
            add_step(recording, *step);
    }
    FAKE_NEXT(vkCmdExecuteCommands)(handle, count, children);
}

static void note_copy(VkCommandBuffer handle, VkQueryPool queries)
{
    note_command(handle);
    fake_require(!fake_pool_find(queries, 0, 0), "results are not copied on the device");
}

#define LIST(...) __VA_ARGS__
/* The name, what to note, and the parameters and arguments after the command buffer `c`. */
/* clang-format off */
#define WATCHED(X) \
    X(vkCmdDispatch, note_work(c, x * y * z), (, uint32_t x, uint32_t y, uint32_t z), (, x, y, z)) \
    X(vkCmdDraw, note_work(c, n * m), (, uint32_t n, uint32_t m, uint32_t v, uint32_t i), (, n, m, v, i)) \
    X(vkCmdBeginRendering, note_pass(c, true), (, const VkRenderingInfo *i), (, i)) \
    X(vkCmdEndRendering, note_pass(c, false), (), ()) \
    X(vkCmdBeginRenderPass, note_pass(c, true), (, const VkRenderPassBeginInfo *i, VkSubpassContents s), \
      (, i, s)) \
    X(vkCmdEndRenderPass, note_pass(c, false), (), ()) \
    X(vkCmdBeginRenderPass2, note_pass(c, true), \
      (, const VkRenderPassBeginInfo *i, const VkSubpassBeginInfo *s), (, i, s)) \
    X(vkCmdEndRenderPass2, note_pass(c, false), (, const VkSubpassEndInfo *s), (, s)) \
    X(vkCmdCopyQueryPoolResults, note_copy(c, p), \
      (, VkQueryPool p, uint32_t q, uint32_t n, VkBuffer b, VkDeviceSize o, VkDeviceSize s, VkFlags f), \
      (, p, q, n, b, o, s, f)) \
    X(vkCmdWriteTimestamp, note_command(c), (, VkPipelineStageFlagBits s, VkQueryPool p, uint32_t q), \
      (, s, p, q)) \
    X(vkCmdWriteTimestamp2, note_command(c), (, VkFlags64 s, VkQueryPool p, uint32_t q), (, s, p, q)) \
    X(vkCmdSetEvent, note_command(c), (, VkEvent e, VkFlags s), (, e, s)) \
    X(vkCmdBindPipeline, note_command(c), (, VkPipelineBindPoint b, VkPipeline p), (, b, p)) \
    X(vkCmdCopyBuffer, note_command(c), (, VkBuffer s, VkBuffer d, uint32_t n, const VkBufferCopy *r), \
      (, s, d, n, r)) \
    X(vkCmdFillBuffer, note_command(c), (, VkBuffer b, VkDeviceSize o, VkDeviceSize s, uint32_t v), \
      (, b, o, s, v)) \
    X(vkCmdPipelineBarrier2, note_command(c), (, const VkDependencyInfo *i), (, i)) \
    X(vkCmdPipelineBarrier, note_command(c), \
      (, VkFlags s, VkFlags d, VkFlags f, uint32_t nm, const VkMemoryBarrier *m, uint32_t nb, \
       const VkBufferMemoryBarrier *b, uint32_t ni, const VkImageMemoryBarrier *i), \
      (, s, d, f, nm, m, nb, b, ni, i))
/* clang-format on */

#define WATCH(name, note, parameters, arguments)                  \
    static void watched_##name(VkCommandBuffer c LIST parameters) \
    {                                                             \
        note;                                                     \
        FAKE_NEXT(name)(c LIST arguments);                        \
    }
WATCHED(WATCH)

#define WATCHED_HOOK(name, ...) FAKE_HOOK(name, watched_##name),
static const struct fake_hook hooks[] = {
    FAKE_HOOK(vkCmdBeginQuery, begin_query),
    FAKE_HOOK(vkCmdEndQuery, end_query),
    FAKE_HOOK(vkCmdResetQueryPool, reset_queries),
    FAKE_HOOK(vkCmdExecuteCommands, execute_commands),
    WATCHED(WATCHED_HOOK){0},
};
const struct fake_module fake_commands = {"PERFORMANCE", hooks};
