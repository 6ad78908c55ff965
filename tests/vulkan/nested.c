#include "tests/vulkan/nested.h"

bool nested_init(struct fixture *fixture)
{
#ifdef VK_EXT_nested_command_buffer
    static VkPhysicalDeviceNestedCommandBufferFeaturesEXT features = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_NESTED_COMMAND_BUFFER_FEATURES_EXT};
    static const char *const extensions[] = {VK_EXT_NESTED_COMMAND_BUFFER_EXTENSION_NAME, NULL};
    struct sample_vk probe;
    sample_vk_init_instance(&probe, &(struct sample_vk_options){0});
    vkGetPhysicalDeviceFeatures2(
        probe.physical, &(VkPhysicalDeviceFeatures2){.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2,
                                                     .pNext = &features});
    sample_vk_finish(&probe);
    if (features.nestedCommandBufferRendering && features.nestedCommandBufferSimultaneousUse) {
        fixture_init(fixture,
                     &(struct sample_vk_options){.device_extensions = extensions, .features = &features});
        return true;
    }
#endif
    fixture_init(fixture, NULL);
    return false;
}
