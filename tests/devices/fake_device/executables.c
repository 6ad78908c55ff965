/* VK_KHR_pipeline_executable_properties. A compute pipeline has one executable; a graphics pipeline has a
 * vertex and a fragment one. For executable E of the Nth pipeline that captures, both from 0, the statistics
 * are Registers 10 + N + 100 E, Slack -1 - N, Occupancy 0.5 + N, and Spills, which is whether N is odd.
 *
 * EXECUTABLES   switches this on
 *
 * Logs "pipeline CAPTURES" for each that is created. */
#include "tests/devices/fake_device/fake.h"

#include <pthread.h>
#include <stdio.h>
#include <utlist.h>

#define THIS_MODULE fake_executables

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static bool enabled;
static uint32_t capturing_count;

/* Destroyed ones stay, behind any newer one with the same handle. */
static struct pipeline {
    VkPipeline handle;
    uint32_t number, executables;
    bool captures;
    struct pipeline *next;
} * pipelines;

static void remember(VkPipeline handle, VkPipelineCreateFlags flags, uint32_t executables)
{
    bool captures = flags & VK_PIPELINE_CREATE_CAPTURE_STATISTICS_BIT_KHR;
    fake_require(enabled || !captures, "executable information is enabled");
    fake_log("pipeline %d", captures);
    struct pipeline *pipeline = fake_allocate(sizeof *pipeline);
    pthread_mutex_lock(&lock);
    *pipeline = (struct pipeline){handle, capturing_count, executables, captures, pipelines};
    pipelines = pipeline;
    capturing_count += captures;
    pthread_mutex_unlock(&lock);
}

static struct pipeline find(VkPipeline handle)
{
    struct pipeline *pipeline;
    fake_require(enabled, "executable information is enabled");
    pthread_mutex_lock(&lock);
    LL_SEARCH_SCALAR(pipelines, pipeline, handle, handle);
    pthread_mutex_unlock(&lock);
    return pipeline ? *pipeline : (struct pipeline){0};
}

#define CREATE_PIPELINES(Kind, executables)                                                        \
    static VkResult create_##Kind(VkDevice device, VkPipelineCache cache, uint32_t count,          \
                                  const Vk##Kind##PipelineCreateInfo *infos,                       \
                                  const VkAllocationCallbacks *allocator, VkPipeline *handles)     \
    {                                                                                              \
        VkResult result =                                                                          \
            FAKE_NEXT(vkCreate##Kind##Pipelines)(device, cache, count, infos, allocator, handles); \
        for (uint32_t i = 0; i < count; i++)                                                       \
            remember(handles[i], infos[i].flags, executables);                                     \
        return result;                                                                             \
    }
CREATE_PIPELINES(Compute, 1)
CREATE_PIPELINES(Graphics, 2)

static VkResult list_executables(VkDevice device, const VkPipelineInfoKHR *info, uint32_t *room,
                                 VkPipelineExecutablePropertiesKHR *out)
{
#define EXECUTABLE(STAGE, name)                                                                          \
    {                                                                                                    \
        VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_PROPERTIES_KHR, NULL, VK_SHADER_STAGE_##STAGE##_BIT, name, \
            name, 32                                                                                     \
    }
    static const VkPipelineExecutablePropertiesKHR compute[] = {EXECUTABLE(COMPUTE, "Compute Shader")};
    static const VkPipelineExecutablePropertiesKHR graphics[] = {EXECUTABLE(VERTEX, "Vertex Shader"),
                                                                 EXECUTABLE(FRAGMENT, "Fragment Shader")};
    (void)device;
    uint32_t count = find(info->pipeline).executables;
    return fake_enumerate(count == 1 ? compute : graphics, count, sizeof *out, room, out);
}

static VkResult list_statistics(VkDevice device, const VkPipelineExecutableInfoKHR *info, uint32_t *room,
                                VkPipelineExecutableStatisticKHR *out)
{
#define STATISTIC(name, FORMAT, value)                                                           \
    {VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_STATISTIC_KHR,    NULL,   name, "The shader's " name, \
     VK_PIPELINE_EXECUTABLE_STATISTIC_FORMAT_##FORMAT##_KHR, {value}}
    (void)device;
    struct pipeline pipeline = find(info->pipeline);
    fake_require(pipeline.captures, "statistics need the capture flag");
    fake_require(info->executableIndex < pipeline.executables, "the executable exists");
    const VkPipelineExecutableStatisticKHR statistics[] = {
        STATISTIC("Registers", UINT64, .u64 = 10 + pipeline.number + 100 * info->executableIndex),
        STATISTIC("Slack", INT64, .i64 = -1 - (int64_t)pipeline.number),
        STATISTIC("Occupancy", FLOAT64, .f64 = 0.5 + pipeline.number),
        STATISTIC("Spills", BOOL32, .b32 = pipeline.number % 2),
    };
    return fake_enumerate(statistics, GS_COUNT(statistics), sizeof *out, room, out);
}

static VkBool32 *feature_in(const void *chain)
{
    VkPhysicalDevicePipelineExecutablePropertiesFeaturesKHR *features =
        fake_find(chain, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PIPELINE_EXECUTABLE_PROPERTIES_FEATURES_KHR);
    return features ? &features->pipelineExecutableInfo : NULL;
}

static void get_features(VkPhysicalDevice physical, VkPhysicalDeviceFeatures2 *features)
{
    FAKE_NEXT(vkGetPhysicalDeviceFeatures2)(physical, features);
    VkBool32 *feature = feature_in(features);
    if (feature)
        *feature = VK_TRUE;
}

static VkResult create_device(VkPhysicalDevice physical, const VkDeviceCreateInfo *info,
                              const VkAllocationCallbacks *allocator, VkDevice *device)
{
    VkBool32 *feature = feature_in(info->pNext);
    bool asked = feature && *feature;
    enabled = asked && fake_enables(info, VK_KHR_PIPELINE_EXECUTABLE_PROPERTIES_EXTENSION_NAME);
    if (asked)
        *feature = VK_FALSE;
    VkResult result = FAKE_NEXT(vkCreateDevice)(physical, info, allocator, device);
    if (asked)
        *feature = VK_TRUE;
    return result;
}

static const struct fake_hook hooks[] = {
    FAKE_HOOK(vkGetPhysicalDeviceFeatures2, get_features),
    FAKE_HOOK(vkGetPhysicalDeviceFeatures2KHR, get_features),
    FAKE_HOOK(vkCreateDevice, create_device),
    FAKE_HOOK(vkCreateComputePipelines, create_Compute),
    FAKE_HOOK(vkCreateGraphicsPipelines, create_Graphics),
    FAKE_HOOK(vkGetPipelineExecutablePropertiesKHR, list_executables),
    FAKE_HOOK(vkGetPipelineExecutableStatisticsKHR, list_statistics),
    {0},
};
const struct fake_module fake_executables = {"EXECUTABLES", hooks};
