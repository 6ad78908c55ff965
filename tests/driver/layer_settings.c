/* layer-settings STEP...: gives settings through VK_EXT_layer_settings. The steps are
 *
 *   TYPE NAME COUNT VALUE...  adds a setting; NAME may start with another layer's name and a dot
 *   split                     puts later settings in a second struct
 *   enable                    enables the extension, which a layer must then offer
 *   list LAYER ROOM           prints the instance extensions of a layer, or with "" those for all
 *   instance                  makes an instance with the settings so far, and forgets them
 *   work                      does the same, and submits a fill and an update three times */
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "samples/support/vk.h"

#include "layer/vk_newer.h"

#define LIMIT 32

union value {
    uint32_t u32;
    uint64_t u64;
    float f32;
    double f64;
};

static struct {
    VkLayerSettingEXT settings[LIMIT];
    union value values[LIMIT];
    uint32_t count, split;
    const char *extensions[2];
} given;

static VkLayerSettingTypeEXT find_type(const char *name)
{
    static const char *const names[] = {"bool", "i32", "i64", "u32", "u64", "f32", "f64", "string"};
    unsigned type = 0;
    while (type < sizeof names / sizeof *names && strcmp(names[type], name) != 0)
        type++;
    return (VkLayerSettingTypeEXT)type;
}

static union value parse_number(VkLayerSettingTypeEXT type, const char *text)
{
    if (type == VK_LAYER_SETTING_TYPE_FLOAT32_EXT)
        return (union value){.f32 = strtof(text, NULL)};
    if (type == VK_LAYER_SETTING_TYPE_FLOAT64_EXT)
        return (union value){.f64 = strtod(text, NULL)};
    if (type == VK_LAYER_SETTING_TYPE_INT64_EXT || type == VK_LAYER_SETTING_TYPE_UINT64_EXT)
        return (union value){.u64 = strtoull(text, NULL, 10)};
    return (union value){.u32 = (uint32_t)strtoull(text, NULL, 10)};
}

/* Of a list of numbers, only the first is stored. Returns the last word used. */
static char **add_setting(char **words)
{
    VkLayerSettingEXT *setting = &given.settings[given.count];
    *setting = (VkLayerSettingEXT){"VK_LAYER_GPUSTAMP_profiler", words[1], find_type(words[0]),
                                   (uint32_t)strtoul(words[2], NULL, 10), words + 3};
    char *dot = strchr(words[1], '.');
    if (dot) {
        *dot = '\0';
        setting->pLayerName = words[1];
        setting->pSettingName = dot + 1;
    }
    if (setting->valueCount && setting->type != VK_LAYER_SETTING_TYPE_STRING_EXT) {
        given.values[given.count] = parse_number(setting->type, words[3]);
        setting->pValues = &given.values[given.count];
    }
    given.count++;
    return words + 2 + setting->valueCount;
}

static void work(struct sample_vk *vk, const struct sample_vk_options *options)
{
    sample_vk_init_device(vk, options);
    struct sample_buffer buffer = sample_buffer_create(vk, 256);
    VkCommandBuffer commands = sample_vk_begin(vk, 0);
    vkCmdFillBuffer(commands, buffer.handle, 0, 128, 1);
    vkCmdUpdateBuffer(commands, buffer.handle, 128, 4, &(uint32_t){2});
    sample_vk_barrier(commands);
    SAMPLE_CHECK(vkEndCommandBuffer(commands));
    for (int i = 0; i < 3; i++)
        sample_vk_submit(vk, commands);
    sample_buffer_destroy(vk, &buffer);
    sample_vk_finish(vk);
}

static void make_instance(bool works)
{
    VkLayerSettingsCreateInfoEXT second = {VK_STRUCTURE_TYPE_LAYER_SETTINGS_CREATE_INFO_EXT, NULL,
                                           given.count - given.split, given.settings + given.split};
    VkLayerSettingsCreateInfoEXT first = {second.sType, &second, given.split, given.settings};
    struct sample_vk_options options = {
        .api_version = VK_API_VERSION_1_1, .instance_chain = &first, .instance_extensions = given.extensions};
    struct sample_vk vk;
    sample_vk_init_instance(&vk, &options);
    /* The layer must have made its own copies. */
    for (uint32_t i = 0; i < given.count; i++) {
        if (given.settings[i].type == VK_LAYER_SETTING_TYPE_STRING_EXT && given.settings[i].valueCount)
            **(char *const *)given.settings[i].pValues = '\0';
    }
    memset(&given, 0, sizeof given);
    if (works)
        work(&vk, &options);
    else
        vkDestroyInstance(vk.instance, NULL);
}

static char **list_extensions(char **words)
{
    VkExtensionProperties extensions[4 * LIMIT];
    const char *layer = *words[1] ? words[1] : NULL;
    uint32_t total = 0, count = (uint32_t)strtoul(words[2], NULL, 10);
    SAMPLE_CHECK(vkEnumerateInstanceExtensionProperties(layer, &total, NULL));
    VkResult result = vkEnumerateInstanceExtensionProperties(layer, &count, extensions);
    printf("%u of %u, result %d\n", count, total, result);
    for (uint32_t i = 0; i < count; i++)
        puts(extensions[i].extensionName);
    return words + 2;
}

int main(int argc, char **argv)
{
    for (char **word = argv + 1; word < argv + argc; word++) {
        if (strcmp(*word, "split") == 0)
            given.split = given.count;
        else if (strcmp(*word, "list") == 0)
            word = list_extensions(word);
        else if (strcmp(*word, "enable") == 0)
            given.extensions[0] = "VK_EXT_layer_settings";
        else if (strcmp(*word, "instance") == 0 || strcmp(*word, "work") == 0)
            make_instance(**word == 'w');
        else
            word = add_setting(word);
    }
    return 0;
}
