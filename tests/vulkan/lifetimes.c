/* How command buffers, devices and processes begin and end. */
#include "tests/vulkan/scenario.h"

#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    THREADS = 8,
    ROUNDS = 50
};

static struct fixture f;

static void run_work(struct fixture *fixture, enum kernel kernel, uint32_t count)
{
    sample_vk_submit(&fixture->vk, fixture_record(fixture, 0, kernel, count));
}

static void whole_life(enum kernel kernel, uint32_t count)
{
    struct fixture own;
    fixture_init(&own, NULL);
    run_work(&own, kernel, count);
    fixture_finish(&own);
}

static void work_and_clean_up(void)
{
    run_work(&f, KERNEL_SECOND, 2);
    fixture_finish(&f);
}

/* Three dispatches finish, and the program leaves by "exit", "pending", "abort" or "_exit". */
static void leave(const char *how)
{
    fixture_init(&f, NULL);
    run_work(&f, KERNEL_FIRST, 3);
    fixture_print_counts(&f);
    if (strcmp(how, "pending") == 0) {
        VkCommandBuffer commands = fixture_record(&f, 0, KERNEL_BLOCKED, 2);
        struct fixture_batch batch = {
            .buffers = &commands, .count = 1, .wait = fixture_timeline(&f), .wait_value = 1};
        fixture_submit_batches(f.vk.queue, &batch, 1);
    } else if (strcmp(how, "exit") != 0) {
        usleep(500000);
        if (strcmp(how, "abort") == 0)
            abort();
        _exit(3);
    }
    exit(3);
}

/* The handler is registered "before" or "after" the device is made, so it runs after or before the
 * profiler's. */
static void clean_up_at_exit(const char *when)
{
    struct sample_vk_options options = {0};
    struct sample_vk keeps_driver_loaded;
    bool before = strcmp(when, "before") == 0;
    sample_vk_init_instance(&keeps_driver_loaded, &options);
    if (before)
        SAMPLE_CHECK(atexit(work_and_clean_up));
    fixture_init(&f, &options);
    sample_vk_finish(&keeps_driver_loaded);
    run_work(&f, KERNEL_FIRST, 3);
    if (!before)
        SAMPLE_CHECK(atexit(work_and_clean_up));
}

static VkCommandPool create_pool(void)
{
    VkCommandPoolCreateInfo info = {VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, NULL,
                                    VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT, f.vk.family};
    VkCommandPool pool;
    SAMPLE_CHECK(vkCreateCommandPool(f.vk.device, &info, NULL, &pool));
    return pool;
}

/* Buffers and their pool go the moment that the work is over, each way in turn. A recording
 * that is never submitted comes between. */
static void recycle(const char *argument)
{
    (void)argument;
    fixture_init(&f, NULL);
    for (uint32_t i = 0; i < 200; i++) {
        enum kernel kernel = i % 2;
        VkCommandBuffer commands = fixture_record(&f, 0, KERNEL_BLOCKED, 1);
        fixture_begin(commands, i % 3 ? VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT
                                      : VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT);
        fixture_dispatch(&f, commands, kernel, 1 + i % 40);
        sample_vk_submit(&f.vk, fixture_end(commands));
        if (i % 4 == 0) {
            vkFreeCommandBuffers(f.vk.device, f.vk.pool, 2, (VkCommandBuffer[]){VK_NULL_HANDLE, commands});
        } else if (i % 4 == 1) {
            SAMPLE_CHECK(vkResetCommandBuffer(commands, VK_COMMAND_BUFFER_RESET_RELEASE_RESOURCES_BIT));
        } else if (i % 4 == 2) {
            SAMPLE_CHECK(
                vkResetCommandPool(f.vk.device, f.vk.pool, VK_COMMAND_POOL_RESET_RELEASE_RESOURCES_BIT));
        } else {
            vkDestroyCommandPool(f.vk.device, f.vk.pool, NULL);
            f.vk.pool = create_pool();
        }
    }
    fixture_finish(&f);
}

static void run_threads(void *(*run)(void *), void *arguments, size_t argument_size, uint32_t count)
{
    pthread_t handles[THREADS];
    for (uint32_t i = 0; i < count; i++)
        SAMPLE_CHECK(pthread_create(&handles[i], NULL, run, (char *)arguments + i * argument_size));
    for (uint32_t i = 0; i < count; i++)
        SAMPLE_CHECK(pthread_join(handles[i], NULL));
}

/* Its argument is a copy of the fixture, with a pool and a fence of its own. */
static void *record_and_submit(void *argument)
{
    static pthread_mutex_t queue_lock = PTHREAD_MUTEX_INITIALIZER;
    const struct fixture *own = argument;
    for (uint32_t i = 0; i < ROUNDS; i++) {
        VkCommandBuffer buffers[] = {
            sample_vk_begin(&own->vk, i % 2 ? VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT : 0),
            fixture_begin_secondary(own, VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT, NULL)};
        fixture_dispatch(own, buffers[1], KERNEL_SECOND, 1);
        SAMPLE_CHECK(vkEndCommandBuffer(buffers[1]));
        fixture_dispatch(own, buffers[0], KERNEL_FIRST, 20);
        vkCmdExecuteCommands(buffers[0], 1, &buffers[1]);
        fixture_end(buffers[0]);
        VkSubmitInfo info = {
            .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = buffers};
        pthread_mutex_lock(&queue_lock);
        SAMPLE_CHECK(vkQueueSubmit(own->vk.queue, 1, &info, own->vk.fence));
        pthread_mutex_unlock(&queue_lock);
        SAMPLE_CHECK(vkWaitForFences(own->vk.device, 1, &own->vk.fence, VK_TRUE, UINT64_MAX));
        SAMPLE_CHECK(vkResetFences(own->vk.device, 1, &own->vk.fence));
        vkFreeCommandBuffers(own->vk.device, own->vk.pool, 2, buffers);
    }
    return NULL;
}

static void threads(const char *argument)
{
    (void)argument;
    static struct fixture copies[THREADS];
    VkFenceCreateInfo fence = {.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
    fixture_init(&f, NULL);
    for (uint32_t i = 0; i < THREADS; i++) {
        copies[i] = f;
        copies[i].vk.pool = create_pool();
        SAMPLE_CHECK(vkCreateFence(f.vk.device, &fence, NULL, &copies[i].vk.fence));
        FIXTURE_OWN(&f, COMMAND_POOL, copies[i].vk.pool);
        FIXTURE_OWN(&f, FENCE, copies[i].vk.fence);
    }
    run_threads(record_and_submit, copies, sizeof f, THREADS);
    fixture_finish(&f);
}

static void instances_in_turn(const char *argument)
{
    (void)argument;
    for (uint32_t count = 1; count <= 3; count++)
        whole_life(KERNEL_FIRST, count);
}

static void *keep_busy(void *fixture)
{
    for (uint32_t i = 0; i < ROUNDS; i++)
        run_work(fixture, KERNEL_FIRST, 2);
    return NULL;
}

static void instances_at_once(const char *argument)
{
    (void)argument;
    static struct fixture fixtures[3];
    for (uint32_t i = 0; i < 3; i++)
        fixture_init(&fixtures[i], NULL);
    run_threads(keep_busy, fixtures, sizeof f, 3);
    for (uint32_t i = 0; i < 3; i++)
        fixture_finish(&fixtures[i]);
}

/* Two more devices of the same instance come and go while the first is in use. */
static void devices(const char *argument)
{
    (void)argument;
    fixture_init(&f, NULL);
    for (int i = 0; i < 2; i++) {
        struct sample_vk other = f.vk;
        sample_vk_init_device(&other, &(struct sample_vk_options){0});
        struct sample_buffer buffer = sample_buffer_create(&other, 16);
        VkCommandBuffer commands = sample_vk_begin(&other, 0);
        vkCmdFillBuffer(commands, buffer.handle, 0, 16, 0);
        run_work(&f, KERNEL_FIRST, 1);
        sample_vk_submit(&other, fixture_end(commands));
        sample_buffer_destroy(&other, &buffer);
        vkDestroyFence(other.device, other.fence, NULL);
        vkDestroyCommandPool(other.device, other.pool, NULL);
        vkDestroyDevice(other.device, NULL);
    }
    run_work(&f, KERNEL_FIRST, 1);
    fixture_finish(&f);
}

static void in_child(bool works)
{
    int status;
    pid_t child = fork();
    if (child == 0) {
        if (works)
            whole_life(KERNEL_SECOND, 2);
        exit(0);
    }
    if (child < 0 || waitpid(child, &status, 0) != child || status != 0)
        sample_fail("the child failed");
}

/* A driver's threads do not survive a fork, so the children come while there is no device. */
static void forks(const char *argument)
{
    (void)argument;
    whole_life(KERNEL_FIRST, 3);
    in_child(false);
    in_child(true);
    whole_life(KERNEL_FIRST, 1);
}

/* The child starts another program, while the parent's work is pending. */
static void spawns(const char *argument)
{
    (void)argument;
    fixture_init(&f, NULL);
    VkCommandBuffer commands = fixture_record(&f, 0, KERNEL_FIRST, 3);
    struct fixture_batch batch = {
        .buffers = &commands, .count = 1, .wait = fixture_timeline(&f), .wait_value = 1};
    fixture_submit_batches(f.vk.queue, &batch, 1);
    if (fork() == 0) {
        execl("/proc/self/exe", "child", "instances_in_turn", NULL);
        _exit(1);
    }
    wait(NULL);
    fixture_signal(&f, batch.wait, 1);
    fixture_finish(&f);
}

SCENARIO_MAIN(SCENARIO(leave), SCENARIO(clean_up_at_exit), SCENARIO(recycle), SCENARIO(threads),
              SCENARIO(instances_in_turn), SCENARIO(instances_at_once), SCENARIO(devices), SCENARIO(forks),
              SCENARIO(spawns))
