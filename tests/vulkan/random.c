/* vulkan-random streams SEED: records and submits random valid command streams, and prints what
 * must have run, a line for each record: KIND NAME SIZE TIMING LABEL... TIMING is "timed", or "excused" where
 * a simultaneous-use buffer may leave the profiler no way to time it. */
#include "tests/vulkan/nested.h"

enum {
    ROUNDS = 4,
    SUBMITS = 8,
    MAX_BATCHES = 3,
    MAX_CHAIN = 4,
    MAX_STREAMS = 2048,
    RESUMING = VK_RENDERING_RESUMING_BIT,
    SUSPENDING = VK_RENDERING_SUSPENDING_BIT,
};

enum place {
    PRIMARY,
    SECONDARY,
    IN_PASS,
    NESTED,
    NESTED_IN_PASS
};

struct item {
    const char *kind, *name; /* null for a label */
    uint32_t size;           /* for a label, its number, or 0 to close it */
    bool excused, shared;
};

struct stream {
    VkCommandBuffer handle;
    enum place place;
    VkRenderingFlags ends; /* whether it starts by resuming and ends suspended; inside a pass, the pass's */
    bool simultaneous, pending, ended, excused;
    uint32_t count;
    struct item *items;
};

static struct fixture f;
static bool can_nest, one_batch_pending;
static uint64_t state;
static uint32_t view_mask, labels;
static VkPipeline draws[2];
static struct sample_buffer scratch;
static struct stream streams[MAX_STREAMS];
static uint32_t stream_count;

static uint32_t below(uint32_t limit)
{
    state = state * 6364136223846793005u + 1442695040888963407u;
    return (uint32_t)(state >> 33) % limit;
}

static void append(struct stream *stream, struct item item)
{
    struct item *items = realloc(stream->items, (stream->count + 1) * sizeof item);
    if (!items)
        sample_fail("out of memory");
    item.excused |= stream->excused;
    item.shared |= stream->simultaneous && stream->place != PRIMARY;
    items[stream->count++] = item;
    stream->items = items;
}

static void note(struct stream *stream, const char *kind, const char *name, uint32_t size)
{
    append(stream, (struct item){kind, name, size, false, false});
}

static void excuse_shared(struct stream *stream)
{
    for (uint32_t i = 0; stream->place != PRIMARY && i < stream->count; i++)
        stream->items[i].excused |= stream->items[i].shared;
}

static void note_suspension(struct stream *stream, VkRenderingFlags flags)
{
    if (flags & SUSPENDING && stream->place != PRIMARY) {
        excuse_shared(stream);
        stream->excused |= stream->simultaneous;
    }
}

static struct stream *choose_stream(enum place place, VkRenderingFlags ends, bool simultaneous);

static void add_secondaries(struct stream *stream, enum place place, VkRenderingFlags ends)
{
    VkCommandBuffer handles[3];
    uint32_t count = ends && place != IN_PASS && place != NESTED_IN_PASS ? 1 : 1 + below(3);
    for (uint32_t i = 0; i < count; i++) {
        const struct stream *child = choose_stream(place, ends, stream->simultaneous || below(2));
        handles[i] = child->handle;
        /* It may be a repeat. */
        excuse_shared(stream);
        note_suspension(stream, ends);
        for (uint32_t j = 0; j < child->count; j++)
            append(stream, child->items[j]);
    }
    vkCmdExecuteCommands(stream->handle, count, handles);
}

static void add_draws(struct stream *stream)
{
    for (uint32_t i = below(4); i--;) {
        enum kernel kernel = below(2);
        fixture_draw(&f, stream->handle, draws[kernel], kernel, 1);
        note(stream, "draw", fixture_kernel_name(kernel), view_mask ? 2 : 1);
    }
}

static bool may_execute(const struct stream *stream)
{
    return stream->place == PRIMARY || (can_nest && stream->place < NESTED);
}

static void add_pass(struct stream *stream, VkRenderingFlags flags)
{
    bool secondaries = may_execute(stream) && below(2);
    note_suspension(stream, flags);
    /* With nothing inside that is stamped, such a pass has no place for a stamp of its own. */
    append(stream, (struct item){"render_pass", "vkCmdBeginRendering", 0, secondaries && flags, false});
    fixture_begin_rendering(&f, stream->handle,
                            flags | (secondaries ? VK_RENDERING_CONTENTS_SECONDARY_COMMAND_BUFFERS_BIT : 0),
                            view_mask);
    if (secondaries)
        add_secondaries(stream, stream->place == PRIMARY ? IN_PASS : NESTED_IN_PASS, flags);
    else
        add_draws(stream);
    vkCmdEndRendering(stream->handle);
}

static void add_command(struct stream *stream)
{
    enum kernel kernel = below(2);
    uint32_t size = 1 + below(4);
    if (below(4) == 0) {
        sample_vk_barrier(stream->handle);
        vkCmdFillBuffer(stream->handle, scratch.handle, 0, (VkDeviceSize)size * 4, 0);
        note(stream, "fill", "vkCmdFillBuffer", size * 4);
        return;
    }
    fixture_dispatch(&f, stream->handle, kernel, 0);
    for (uint32_t i = below(10) ? 1 : 20; i--;) {
        vkCmdDispatch(stream->handle, size, 1, 1);
        note(stream, "dispatch", fixture_kernel_name(kernel), size);
    }
}

static void add_step(struct stream *stream, VkRenderingFlags flags)
{
    uint32_t label = !flags && below(5) == 0 ? ++labels : 0;
    if (label) {
        char text[16];
        snprintf(text, sizeof text, "%u", label);
        sample_vk_begin_label(&f.vk, stream->handle, text);
        note(stream, NULL, NULL, label);
    }
    if (may_execute(stream) && below(3) == 0)
        add_secondaries(stream, stream->place == PRIMARY ? SECONDARY : NESTED, flags);
    else if (flags || below(4) == 0)
        add_pass(stream, flags);
    else
        add_command(stream);
    if (label) {
        f.vk.end_label(stream->handle);
        note(stream, NULL, NULL, 0);
    }
}

/* The flags of the next link in a chain, given the previous link's. */
static VkRenderingFlags next_link(VkRenderingFlags previous, bool last, VkRenderingFlags chain_ends)
{
    bool suspends = last ? chain_ends & SUSPENDING : below(4) == 0;
    return (previous & SUSPENDING ? RESUMING : 0) | (suspends ? SUSPENDING : 0);
}

static void record(struct stream *stream)
{
    VkCommandBufferUsageFlags usage = stream->simultaneous ? VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT : 0;
    if (stream->place == IN_PASS || stream->place == NESTED_IN_PASS) {
        stream->handle = fixture_continue_rendering(&f, usage, stream->ends, view_mask);
        stream->excused = stream->simultaneous;
        add_draws(stream);
    } else {
        stream->handle = stream->place == PRIMARY ? sample_vk_begin(&f.vk, usage)
                                                  : fixture_begin_secondary(&f, usage, NULL);
        stream->excused = stream->simultaneous && stream->ends & RESUMING;
        VkRenderingFlags flags = stream->ends & RESUMING ? SUSPENDING : 0;
        for (uint32_t left = below(4) + (stream->ends != 0); left--;) {
            flags = next_link(flags, left == 0, stream->ends);
            add_step(stream, flags);
        }
    }
    SAMPLE_CHECK(vkEndCommandBuffer(stream->handle));
    stream->ended = true;
}

/* An old one that may be used again, or a new one. */
static struct stream *choose_stream(enum place place, VkRenderingFlags ends, bool simultaneous)
{
    for (uint32_t i = 0; i < stream_count; i++) {
        struct stream *old = &streams[i];
        bool usable = old->simultaneous || (place == PRIMARY && !old->pending);
        if (old->ended && old->place == place && old->ends == ends && old->simultaneous == simultaneous &&
            usable && below(2))
            return old;
    }
    if (stream_count == MAX_STREAMS)
        sample_fail("too many command buffers");
    struct stream *stream = &streams[stream_count++];
    *stream = (struct stream){.place = place, .ends = ends, .simultaneous = simultaneous};
    record(stream);
    return stream;
}

static void print_run(const struct stream *stream, bool queue_label)
{
    uint32_t open[16] = {0}, depth = 0;
    for (size_t index = 0; index < stream->count; index++) {
        const struct item *item = &stream->items[index];
        if (!item->kind && item->size) {
            open[depth++] = item->size;
        } else if (!item->kind) {
            depth--;
        } else {
            printf("%s %s %u %s%s", item->kind, item->name, item->size, item->excused ? "excused" : "timed",
                   queue_label ? " queue" : "");
            for (uint32_t i = 0; i < depth; i++)
                printf(" %u", open[i]);
            putchar('\n');
        }
    }
}

static void submit2(const struct fixture_batch *batches, uint32_t count)
{
    VkCommandBufferSubmitInfo buffers[MAX_BATCHES][MAX_CHAIN];
    VkSubmitInfo2 infos[MAX_BATCHES];
    for (uint32_t i = 0; i < count; i++) {
        for (uint32_t j = 0; j < batches[i].count; j++)
            buffers[i][j] = (VkCommandBufferSubmitInfo){VK_STRUCTURE_TYPE_COMMAND_BUFFER_SUBMIT_INFO, NULL,
                                                        batches[i].buffers[j], 0};
        infos[i] = (VkSubmitInfo2){.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO_2,
                                   .commandBufferInfoCount = batches[i].count,
                                   .pCommandBufferInfos = buffers[i]};
    }
    SAMPLE_CHECK(vkQueueSubmit2(f.vk.queue, count, infos, VK_NULL_HANDLE));
}

static void submit(void)
{
    VkCommandBuffer handles[MAX_BATCHES][MAX_CHAIN];
    struct fixture_batch batches[MAX_BATCHES];
    uint32_t count = one_batch_pending ? 1 : 1 + below(MAX_BATCHES);
    bool label = below(4) == 0;
    for (uint32_t i = 0; i < count; i++) {
        batches[i] = (struct fixture_batch){.buffers = handles[i], .count = below(MAX_CHAIN + 1)};
        VkRenderingFlags flags = 0;
        for (uint32_t j = 0; j < batches[i].count; j++) {
            flags = next_link(flags, j + 1 == batches[i].count, 0);
            struct stream *stream = choose_stream(PRIMARY, flags, below(3) == 0);
            stream->pending = true;
            handles[i][j] = stream->handle;
            print_run(stream, label);
        }
    }
    if (label)
        FIXTURE_LOAD(&f, vkQueueBeginDebugUtilsLabelEXT)
    (f.vk.queue,
     &(VkDebugUtilsLabelEXT){.sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_LABEL_EXT, .pLabelName = "queue"});
    if (below(2))
        submit2(batches, count);
    else
        fixture_submit_batches(f.vk.queue, batches, count);
    if (label)
        FIXTURE_LOAD(&f, vkQueueEndDebugUtilsLabelEXT)(f.vk.queue);
}

static void wait_for_all(void)
{
    SAMPLE_CHECK(vkQueueWaitIdle(f.vk.queue));
    for (uint32_t i = 0; i < stream_count; i++)
        streams[i].pending = false;
}

static void play_round(void)
{
    view_mask = below(4) == 0 ? 5 : 0;
    for (enum kernel kernel = 0; kernel < SAMPLE_COUNT(draws); kernel++)
        draws[kernel] = fixture_graphics(&f, kernel, VK_NULL_HANDLE, 0, view_mask);
    for (uint32_t i = 0; i < SUBMITS; i++) {
        submit();
        if (one_batch_pending || below(3) == 0)
            wait_for_all();
    }
    wait_for_all();
    for (; stream_count; stream_count--) {
        vkFreeCommandBuffers(f.vk.device, f.vk.pool, 1, &streams[stream_count - 1].handle);
        free(streams[stream_count - 1].items);
    }
}

static void run_streams(const char *seed)
{
    state = strtoull(seed, NULL, 10);
    can_nest = nested_init(&f);
    fixture_init_target(&f);
    scratch = sample_buffer_create(&f.vk, 16);
    for (uint32_t round = 0; round < ROUNDS; round++)
        play_round();
    sample_vk_submit(&f.vk, fixture_end(sample_vk_begin(&f.vk, 0)));
    sample_buffer_destroy(&f.vk, &scratch);
    fixture_finish(&f);
}

static void batch_by_batch(const char *seed)
{
    one_batch_pending = true;
    run_streams(seed);
}

SCENARIO_MAIN({"streams", run_streams}, SCENARIO(batch_by_batch))
