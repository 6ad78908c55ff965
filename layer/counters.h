/* The counters that the `counters` setting chooses on a device, and the calls that put their queries around
 * commands. With the setting empty, a device has none of this. */
#ifndef LAYER_COUNTERS_H
#define LAYER_COUNTERS_H

#include "layer/counter_list.h"
#include "layer/idle_pipeline.h"

struct family_counters {
    struct gs_registry registry;
    VkQueryPipelineStatisticFlags statistics;
    const struct gs_counter *by_bit[GS_STATISTIC_COUNT];
    struct performance_pass *passes;
    uint32_t pass_count;
    atomic_uint next_pass;
    bool has_buffer_scope; /* in some pass */
};

struct device_counters {
    /* What the choice needs, until the device is created; then what it has. */
    bool statistics, performance, shader_statistics;
    bool locked; /* we hold the profiling lock */
    /* The program has secondaries or suspended passes, beside which no query can span a whole buffer. */
    atomic_bool joins_buffers;
    struct idle_pipeline idle;
    uint32_t family_count;
    struct family_counters families[];
};

/* Before the device is created: sets its `counters`, if there are any to be had. The flags say what the
 * physical device offers. */
void counters_choose(struct device *device, VkPhysicalDevice physical, const VkDeviceCreateInfo *info,
                     bool has_statistics, bool has_performance);
/* Once it is created, and before its families are. */
void counters_start(struct device *device, const VkPhysicalDeviceProperties *properties);
struct family_counters *counters_of_family(const struct device *device, uint32_t index);
/* Posts a record for each counter. */
void counters_announce(const struct device *device);
/* Once the device has no command buffers left. */
void counters_free(struct device *device);

/* These are for buffers that have `counts` and a recording. */
void counters_begin_buffer(struct command_buffer *buffer, const VkCommandBufferBeginInfo *info);
void counters_begin_command(struct command_buffer *buffer, const struct entry *entry);
void counters_end_command(struct command_buffer *buffer);

/* Gives the sample to the newest entry. */
void counters_add_sample(struct recording *recording, struct sample sample);
/* Does nothing unless the query is open. */
void counters_end_query(const struct command_buffer *buffer, struct open_query *query);

#endif
