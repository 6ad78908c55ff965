/* What the modules of VK_KHR_performance_query share: counters.c has what the device offers, queries.c the
 * pools and their results, buffers.c the lives of command buffers and the lock, commands.c their contents. */
#ifndef FAKE_DEVICE_PERFORMANCE_H
#define FAKE_DEVICE_PERFORMANCE_H

#include "tests/devices/fake_device/fake.h"

enum {
    FAKE_MAX_COUNTERS = 16
};

/* What a query enclosed. */
struct fake_tally {
    uint32_t work;      /* workgroups and vertices */
    uint32_t commands;  /* dispatches and draws */
    uint32_t execution; /* which submission of the primary's recording this is, from 1 */
};

/* The counters of one pool. */
struct fake_selection {
    uint32_t family, count, passes;
    uint32_t scopes; /* a bit for each VkPerformanceCounterScopeKHR */
    uint32_t counters[FAKE_MAX_COUNTERS], pass_of[FAKE_MAX_COUNTERS];
};

struct fake_selection fake_select(const VkQueryPoolPerformanceCreateInfoKHR *info);
VkPerformanceCounterResultKHR fake_counter_value(uint32_t counter, struct fake_tally tally);

/* What the device was created with. */
extern struct fake_performance_features {
    bool extension, pools, multiple_pools;
} fake_performance_enabled;

/* Values are worked out at submission. The event says when the driver has run that far. */
struct fake_query {
    VkEvent ended;
    bool was_reset;
    uint32_t passes_run; /* a bit for each */
    VkPerformanceCounterResultKHR values[FAKE_MAX_COUNTERS];
};

/* Never freed, so that a command buffer can tell that its pool is gone. */
struct fake_pool {
    VkQueryPool handle; /* null once destroyed */
    struct fake_selection selection;
    uint32_t count;
    struct fake_query *queries;
    struct fake_pool *next;
};

/* Null for a pool of another type. The range must be within the pool. */
struct fake_pool *fake_pool_find(VkQueryPool handle, uint32_t first, uint32_t count);
void fake_pool_reset(struct fake_pool *pool, uint32_t first, uint32_t count);
void fake_pool_store(struct fake_pool *pool, uint32_t query, uint32_t pass, struct fake_tally tally);

/* A reset or a whole query, recorded directly or through a secondary. */
struct fake_step {
    struct fake_pool *pool;
    uint32_t first, count;
    bool resets;
    struct fake_tally tally;
    struct fake_step *prev, *next;
};

struct fake_recording {
    bool locked_at_begin, one_time, has_commands, in_pass;
    bool closed; /* by the end of a query of command-buffer scope */
    uint32_t executions;
    struct fake_step *steps, *active;
    bool active_in_pass;
};

struct fake_buffer {
    VkCommandBuffer handle;
    VkCommandPool pool;
    uint32_t family;
    bool secondary;
    struct fake_recording recording;
    struct fake_buffer *next;
};

struct fake_buffer *fake_buffer_find(VkCommandBuffer handle);

#endif
