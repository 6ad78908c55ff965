/* Devices with several queues. Family 0 is for everything; the test chooses what family 1 is. */
#include "tests/vulkan/scenario.h"

#include <signal.h>
#include <unistd.h>

#include "idle.comp.h"
#include "tests/devices/fake_device/trigger.h"

enum {
    ROUNDS = 10,
    FILLS = 3,
};
#define SIMULTANEOUS VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT

struct device {
    struct fixture fixture;
    VkQueue twin;           /* family 0's second queue */
    struct sample_vk other; /* with family 1's queue and pool */
    struct sample_buffer filled;
};

static VkDeviceQueueCreateInfo queues_of(uint32_t family, uint32_t count)
{
    static const float priorities[] = {1, 1};
    return (VkDeviceQueueCreateInfo){
        VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, NULL, 0, family, count, priorities};
}

static VkCommandPool create_pool(const struct sample_vk *vk, uint32_t family, VkCommandPoolCreateFlags flags)
{
    VkCommandPoolCreateInfo info = {VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, NULL,
                                    flags | VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT, family};
    VkCommandPool pool;
    SAMPLE_CHECK(vkCreateCommandPool(vk->device, &info, NULL, &pool));
    return pool;
}

static void init(struct device *device)
{
    VkDeviceQueueCreateInfo queues[] = {queues_of(0, 2), queues_of(1, 1)};
    fixture_init(&device->fixture, &(struct sample_vk_options){.queues = queues, .queue_count = 2});
    const struct sample_vk *vk = &device->fixture.vk;
    vkGetDeviceQueue(vk->device, 0, 1, &device->twin);
    device->other = *vk;
    vkGetDeviceQueue(vk->device, 1, 0, &device->other.queue);
    device->other.pool = create_pool(vk, 1, 0);
    FIXTURE_OWN(&device->fixture, COMMAND_POOL, device->other.pool);
    device->filled = sample_buffer_create(vk, FILLS * sizeof(uint32_t));
    memset(device->filled.data, 0, FILLS * sizeof(uint32_t));
    FIXTURE_OWN(&device->fixture, DEVICE_MEMORY, device->filled.memory);
    FIXTURE_OWN(&device->fixture, BUFFER, device->filled.handle);
}

static void run_dispatches_on_other(struct device *device, VkCommandBufferUsageFlags usage)
{
    VkCommandBuffer commands = sample_vk_begin(&device->other, usage);
    fixture_dispatch(&device->fixture, commands, KERNEL_SECOND, 2);
    fixture_end(commands);
    for (int i = 0; i < ROUNDS; i++)
        sample_vk_submit(&device->other, commands);
}

static void run_first(struct device *device)
{
    sample_vk_submit(&device->fixture.vk, fixture_record(&device->fixture, 0, KERNEL_FIRST, 1));
}

static void dispatches(const char *unused)
{
    (void)unused;
    struct device device;
    init(&device);
    run_dispatches_on_other(&device, 0);
    run_dispatches_on_other(&device, SIMULTANEOUS);
    run_first(&device);
    fixture_finish(&device.fixture);
}

static VkCommandBuffer end_with_fills(const struct device *device, VkCommandBuffer commands)
{
    for (uint32_t i = 0; i < FILLS; i++)
        vkCmdFillBuffer(commands, device->filled.handle, i * sizeof i, sizeof i, i + 1);
    sample_vk_barrier(commands);
    SAMPLE_CHECK(vkEndCommandBuffer(commands));
    return commands;
}

static VkCommandBuffer record_fills_in_secondary(const struct device *device)
{
    struct fixture borrowed = {.vk = device->other};
    VkCommandBuffer secondary = end_with_fills(device, fixture_begin_secondary(&borrowed, 0, NULL));
    VkCommandBuffer commands = sample_vk_begin(&device->other, 0);
    vkCmdExecuteCommands(commands, 1, &secondary);
    SAMPLE_CHECK(vkEndCommandBuffer(commands));
    return commands;
}

static void run_fills(const struct device *device, const char *style)
{
    VkCommandBufferUsageFlags usage = strcmp(style, "simultaneous") == 0 ? SIMULTANEOUS : 0;
    VkCommandBuffer commands = strcmp(style, "secondary") == 0
                                   ? record_fills_in_secondary(device)
                                   : end_with_fills(device, sample_vk_begin(&device->other, usage));
    for (int i = strcmp(style, "once") == 0 ? 1 : ROUNDS; i > 0; i--) {
        if (strcmp(style, "rerecorded") == 0) {
            fixture_begin(commands, 0);
            end_with_fills(device, commands);
        }
        sample_vk_submit(&device->other, commands);
    }
    const uint32_t *words = device->filled.data;
    printf("filled %u %u %u\n", words[0], words[1], words[2]);
}

static void fills(const char *style)
{
    struct device device;
    init(&device);
    fake_device_trigger(device.other.device);
    run_fills(&device, style);
    run_first(&device);
    if (strcmp(style, "untidy") == 0) {
        fixture_print_counts(&device.fixture);
        exit(0);
    }
    fixture_finish(&device.fixture);
}

/* The other queues work while the twin waits for the host. The argument "killed" ends it there. */
static void beside_blocked(const char *ending)
{
    struct device device;
    init(&device);
    VkSemaphore gate = fixture_timeline(&device.fixture);
    VkCommandBuffer blocked = fixture_record(&device.fixture, 0, KERNEL_BLOCKED, 1);
    fixture_submit_batches(device.twin, &(struct fixture_batch){&blocked, 1, .wait = gate, .wait_value = 1},
                           1);
    run_fills(&device, "");
    run_first(&device);
    if (strcmp(ending, "killed") == 0) {
        sleep(1);
        raise(SIGKILL);
    }
    fixture_signal(&device.fixture, gate, 1);
    fixture_finish(&device.fixture);
}

/* Two queues take turns, and all of one's turns are submitted before any of the other's. */
static void take_turns(const char *unused)
{
    (void)unused;
    struct device device;
    init(&device);
    VkSemaphore turn = fixture_timeline(&device.fixture);
    VkQueue queues[] = {device.fixture.vk.queue, device.twin};
    for (uint32_t side = 2; side--;) {
        for (uint64_t value = side; value < 2 * (uint64_t)ROUNDS; value += 2) {
            VkCommandBuffer commands =
                fixture_record(&device.fixture, 0, side ? KERNEL_SECOND : KERNEL_FIRST, 1);
            fixture_submit_batches(queues[side],
                                   &(struct fixture_batch){&commands, 1, turn, turn, value, value + 1}, 1);
        }
    }
    fixture_finish(&device.fixture);
}

static VkCommandBuffer record_idle(struct fixture *fixture, VkCommandBufferUsageFlags usage)
{
    VkPipeline idle =
        sample_vk_compute_pipeline(&fixture->vk, fixture->bindings.layout, "idle", SAMPLE_SPIRV(idle_comp));
    FIXTURE_OWN(fixture, PIPELINE, idle);
    VkCommandBuffer commands = sample_vk_begin(&fixture->vk, usage);
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, idle);
    vkCmdDispatch(commands, 1, 1, 1);
    vkCmdDispatch(commands, 1, 1, 1);
    SAMPLE_CHECK(vkEndCommandBuffer(commands));
    return commands;
}

/* One buffer is pending many times on both queues at once. */
static void shared_buffer(const char *unused)
{
    (void)unused;
    struct device device;
    init(&device);
    VkSemaphore gate = fixture_timeline(&device.fixture);
    VkCommandBuffer commands = record_idle(&device.fixture, SIMULTANEOUS);
    struct fixture_batch batch = {&commands, 1, .wait = gate, .wait_value = 1};
    for (int i = 0; i < ROUNDS; i++) {
        fixture_submit_batches(device.fixture.vk.queue, &batch, 1);
        fixture_submit_batches(device.twin, &batch, 1);
    }
    fixture_signal(&device.fixture, gate, 1);
    fixture_finish(&device.fixture);
}

static void submit_with(const struct sample_vk *vk, VkCommandBuffer commands, const void *chain)
{
    VkSubmitInfo info = {VK_STRUCTURE_TYPE_SUBMIT_INFO, chain, .commandBufferCount = 1,
                         .pCommandBuffers = &commands};
    SAMPLE_CHECK(vkQueueSubmit(vk->queue, 1, &info, VK_NULL_HANDLE));
    SAMPLE_CHECK(vkQueueWaitIdle(vk->queue));
}

/* For devices that the fixture would not make. */
static void init_bare(struct fixture *fixture, const struct sample_vk_options *options)
{
    vkGetPhysicalDeviceQueueFamilyProperties(fixture->vk.physical, &(uint32_t){0}, NULL);
    sample_vk_init_device(&fixture->vk, options);
    fixture->counts = sample_buffer_create(&fixture->vk, KERNELS * sizeof(uint32_t));
    memset(fixture->counts.data, 0, KERNELS * sizeof(uint32_t));
    fixture->bindings = sample_bindings_create(&fixture->vk, &fixture->counts, 1);
}

static void protected_work(const char *unused)
{
    (void)unused;
    VkDeviceQueueCreateInfo queues[] = {queues_of(0, 1), queues_of(1, 1)};
    queues[1].flags = VK_DEVICE_QUEUE_CREATE_PROTECTED_BIT;
    VkPhysicalDeviceProtectedMemoryFeatures feature = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROTECTED_MEMORY_FEATURES, NULL, VK_TRUE};
    struct sample_vk_options options = {.features = &feature, .queues = queues, .queue_count = 2};
    struct fixture fixture = {0};
    sample_vk_init_instance(&fixture.vk, &options);
    init_bare(&fixture, &options);
    VkCommandPool own = fixture.vk.pool;
    VkDeviceQueueInfo2 queue = {VK_STRUCTURE_TYPE_DEVICE_QUEUE_INFO_2, NULL, queues[1].flags, 1, 0};
    vkGetDeviceQueue2(fixture.vk.device, &queue, &fixture.vk.queue);
    for (VkBool32 protect = 2; protect--;) {
        fixture.vk.pool = create_pool(&fixture.vk, 1, protect ? VK_COMMAND_POOL_CREATE_PROTECTED_BIT : 0);
        FIXTURE_OWN(&fixture, COMMAND_POOL, fixture.vk.pool);
        submit_with(&fixture.vk, record_idle(&fixture, SIMULTANEOUS),
                    &(VkProtectedSubmitInfo){VK_STRUCTURE_TYPE_PROTECTED_SUBMIT_INFO, NULL, protect});
    }
    fixture.vk.pool = own;
    fixture_finish(&fixture);
}

static void group(const char *members)
{
    struct fixture fixture = {0};
    sample_vk_init_instance(&fixture.vk, &(struct sample_vk_options){0});
    VkPhysicalDevice physicals[] = {fixture.vk.physical, fixture.vk.physical};
    VkDeviceGroupDeviceCreateInfo info = {VK_STRUCTURE_TYPE_DEVICE_GROUP_DEVICE_CREATE_INFO, NULL,
                                          sample_parse_count(members), physicals};
    init_bare(&fixture, &(struct sample_vk_options){.features = &info});
    static const uint32_t mask = 1;
    static const VkDeviceGroupSubmitInfo masks = {VK_STRUCTURE_TYPE_DEVICE_GROUP_SUBMIT_INFO,
                                                  .commandBufferCount = 1,
                                                  .pCommandBufferDeviceMasks = &mask};
    VkCommandBuffer commands = record_idle(&fixture, SIMULTANEOUS);
    for (int i = 0; i < ROUNDS; i++)
        submit_with(&fixture.vk, commands, &masks);
    fixture_finish(&fixture);
}

SCENARIO_MAIN(SCENARIO(dispatches), SCENARIO(fills), SCENARIO(beside_blocked), SCENARIO(take_turns),
              SCENARIO(shared_buffer), SCENARIO(protected_work), SCENARIO(group))
