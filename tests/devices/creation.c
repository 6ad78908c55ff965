/* Ways to create instances and devices, and what a program can see of the layer. */
#include "tests/vulkan/scenario.h"

#include "idle.comp.h"

#define VULKAN_12 VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES
#define HOST_RESET VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_HOST_QUERY_RESET_FEATURES

struct idler {
    struct sample_vk vk;
    VkPipelineLayout layout;
};

static void init(struct idler *idler, const struct sample_vk_options *options)
{
    sample_vk_init(&idler->vk, options);
    VkPipelineLayoutCreateInfo info = {.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO};
    SAMPLE_CHECK(vkCreatePipelineLayout(idler->vk.device, &info, NULL, &idler->layout));
}

static VkPipeline create_idle(const struct idler *idler, const char *name)
{
    return sample_vk_compute_pipeline(&idler->vk, idler->layout, name, SAMPLE_SPIRV(idle_comp));
}

/* Three adjacent dispatches, twice from a plain buffer and twice from a simultaneous-use one. */
static void run_and_finish(struct idler *idler, VkPipeline pipeline)
{
    for (int simultaneous = 0; simultaneous < 2; simultaneous++) {
        VkCommandBuffer commands =
            sample_vk_begin(&idler->vk, simultaneous ? VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT : 0);
        vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
        for (int i = 0; i < 3; i++)
            vkCmdDispatch(commands, 1, 1, 1);
        SAMPLE_CHECK(vkEndCommandBuffer(commands));
        sample_vk_submit(&idler->vk, commands);
        sample_vk_submit(&idler->vk, commands);
    }
    vkDestroyPipeline(idler->vk.device, pipeline, NULL);
    vkDestroyPipelineLayout(idler->vk.device, idler->layout, NULL);
    sample_vk_finish(&idler->vk);
}

static void run_with(const struct sample_vk_options *options)
{
    struct idler idler;
    init(&idler, options);
    run_and_finish(&idler, create_idle(&idler, "idle"));
}

/* Being static and const, these are in memory that cannot be written. */
static void chain(const char *name)
{
    static const VkPhysicalDeviceVulkan12Features all_false = {.sType = VULKAN_12},
                                                  all_true = {VULKAN_12, .hostQueryReset = VK_TRUE};
    static const VkPhysicalDeviceHostQueryResetFeatures one_false = {HOST_RESET, NULL, VK_FALSE},
                                                        one_true = {HOST_RESET, NULL, VK_TRUE};
    static const VkPhysicalDeviceFeatures2 behind_known = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2,
                                                           .pNext = (void *)&all_false};
    static const VkBaseInStructure unknown = {(VkStructureType)1000999000, NULL},
                                   behind_unknown = {(VkStructureType)1000999000, (const void *)&all_false};
    static const struct {
        const char *name;
        const void *chain;
    } chains[] = {
        {"none", NULL},          {"all_false", &all_false},
        {"all_true", &all_true}, {"one_false", &one_false},
        {"one_true", &one_true}, {"behind_known", &behind_known},
        {"unknown", &unknown},   {"behind_unknown", &behind_unknown},
    };
    for (uint32_t i = 0; i < SAMPLE_COUNT(chains); i++) {
        if (strcmp(chains[i].name, name) == 0)
            run_with(&(struct sample_vk_options){.features = chains[i].chain});
    }
}

static void extension(const char *name)
{
    run_with(&(struct sample_vk_options){.device_extensions = (const char *[]){name, NULL}});
}

/* Prints which device functions a program of Vulkan 1.MINOR gets. */
static void functions(const char *minor)
{
    static const char *const of_device[] = {"vkResetQueryPool",
                                            "vkResetQueryPoolEXT",
                                            "vkGetCalibratedTimestampsEXT",
                                            "vkGetCalibratedTimestampsKHR",
                                            "vkCmdDispatchBase",
                                            "vkCmdDispatchBaseKHR",
                                            "vkQueueSubmit2",
                                            "vkQueueSubmit2KHR",
                                            "vkCmdTraceRaysKHR",
                                            "vkQueuePresentKHR",
                                            "vkCmdDebugMarkerBeginEXT",
                                            "vkGetDeviceQueue2",
                                            "vkNoSuchFunction",
                                            "vkFakeDeviceTrigger"};
    struct idler idler;
    init(&idler,
         &(struct sample_vk_options){.api_version = VK_MAKE_API_VERSION(0, 1, sample_parse_count(minor), 0)});
    for (uint32_t i = 0; i < SAMPLE_COUNT(of_device); i++) {
        if (vkGetDeviceProcAddr(idler.vk.device, of_device[i]))
            puts(of_device[i]);
    }
    run_and_finish(&idler, create_idle(&idler, "idle"));
}

/* For each size of the array: the result, then the tools' layers. */
static void tools(const char *function)
{
    struct sample_vk vk;
    sample_vk_init_instance(&vk, &(struct sample_vk_options){0});
    PFN_vkGetPhysicalDeviceToolProperties list =
        (PFN_vkGetPhysicalDeviceToolProperties)vkGetInstanceProcAddr(vk.instance, function);
    if (!list)
        sample_unsupported(function);
    uint32_t total = 0;
    SAMPLE_CHECK(list(vk.physical, &total, NULL));
    for (uint32_t room = 0; room <= total + 1; room++) {
        VkPhysicalDeviceToolProperties *found = calloc(room + 1, sizeof *found);
        for (uint32_t i = 0; i < room; i++)
            found[i].sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_TOOL_PROPERTIES;
        uint32_t count = room;
        printf("%d", list(vk.physical, &count, found));
        for (uint32_t i = 0; i < count; i++)
            printf(" %s", found[i].layer);
        puts(found[room].layer);
        free(found);
    }
    sample_vk_finish(&vk);
}

static void in_turn(const char *count)
{
    for (uint32_t i = sample_parse_count(count); i--;)
        run_with(&(struct sample_vk_options){0});
}

/* The pipeline outlives an equal one. */
static void equal_handles(const char *unused)
{
    (void)unused;
    struct idler idler;
    init(&idler, &(struct sample_vk_options){0});
    VkShaderModule held = sample_vk_shader(&idler.vk, SAMPLE_SPIRV(idle_comp));
    VkPipeline kept = create_idle(&idler, "idle"), twin = create_idle(&idler, NULL);
    puts(kept == twin ? "equal" : "distinct");
    vkDestroyPipeline(idler.vk.device, twin, NULL);
    vkDestroyShaderModule(idler.vk.device, held, NULL);
    run_and_finish(&idler, kept);
}

SCENARIO_MAIN(SCENARIO(chain), SCENARIO(extension), SCENARIO(functions), SCENARIO(tools), SCENARIO(in_turn),
              SCENARIO(equal_handles))
