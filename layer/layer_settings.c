#include "layer/layer_settings.h"

#include <stdlib.h>

#include "core/session.h"
#include "layer/chain.h"

#define EXTENSION "VK_EXT_layer_settings"

static const struct gs_place place = {GS_FROM_PROGRAM, EXTENSION, 0};

/* These return false for a value that no setting could take. A negative number would read as a range. */
static bool write_signed(struct gs_buffer *out, int64_t value)
{
    gs_buffer_decimal(out, (uint64_t)value);
    return value >= 0;
}

/* The decimals are as many as the type holds well, so that 0.1f stays 0.1. */
static bool write_real(struct gs_buffer *out, double value, unsigned decimals)
{
    for (unsigned i = 0; i < decimals; i++)
        value *= 10;
    if (!(value >= 0 && value < 1e19))
        return false;
    uint64_t scaled = (uint64_t)(value + 0.5);
    for (; decimals && scaled % 10 == 0; decimals--)
        scaled /= 10;
    if (decimals)
        gs_buffer_fixed(out, scaled, decimals);
    else
        gs_buffer_decimal(out, scaled);
    return true;
}

static bool write_number(struct gs_buffer *out, const VkLayerSettingEXT *given)
{
    const void *value = given->pValues;
    switch (given->type) {
    case VK_LAYER_SETTING_TYPE_BOOL32_EXT:
        gs_buffer_puts(out, *(const VkBool32 *)value ? "true" : "false");
        return true;
    case VK_LAYER_SETTING_TYPE_INT32_EXT:
        return write_signed(out, *(const int32_t *)value);
    case VK_LAYER_SETTING_TYPE_INT64_EXT:
        return write_signed(out, *(const int64_t *)value);
    case VK_LAYER_SETTING_TYPE_UINT32_EXT:
        return write_signed(out, *(const uint32_t *)value);
    case VK_LAYER_SETTING_TYPE_UINT64_EXT:
        gs_buffer_decimal(out, *(const uint64_t *)value);
        return true;
    case VK_LAYER_SETTING_TYPE_FLOAT32_EXT:
        return write_real(out, *(const float *)value, 6);
    case VK_LAYER_SETTING_TYPE_FLOAT64_EXT:
        return write_real(out, *(const double *)value, 9);
    default:
        return false;
    }
}

static void offer_number(struct gs_configuration *configuration, const struct gs_setting *setting,
                         const VkLayerSettingEXT *given)
{
    /* Sized so that it never grows. */
    char text[128];
    struct gs_buffer number = {text, 0, sizeof text, false};
    if (given->valueCount > 1) {
        gs_complain_at(configuration, place,
                       "%s takes no list of numbers; give a string, such as \"10-20\" for a range",
                       setting->name);
    } else if (write_number(&number, given)) {
        text[number.length] = '\0';
        gs_offer(configuration, setting, text, place);
    } else {
        gs_complain_at(configuration, place, "%s is negative, too large or of an unknown type",
                       setting->name);
    }
}

static void offer_setting(struct gs_configuration *configuration, const VkLayerSettingEXT *given)
{
    const struct gs_setting *setting = gs_setting_require(configuration, given->pSettingName, place);
    const char *const *strings = given->pValues;
    if (!setting)
        return;
    if (!given->valueCount)
        gs_offer(configuration, setting, "", place);
    else if (given->type != VK_LAYER_SETTING_TYPE_STRING_EXT)
        offer_number(configuration, setting, given);
    else if (given->valueCount == 1)
        gs_offer(configuration, setting, strings[0], place);
    else
        gs_offer_list(configuration, setting, strings, given->valueCount, place);
}

static const VkLayerSettingsCreateInfoEXT *find_settings(const void *chain)
{
    return chain_find(chain, VK_STRUCTURE_TYPE_LAYER_SETTINGS_CREATE_INFO_EXT);
}

static void offer_all(struct gs_configuration *configuration, const void *first)
{
    for (const VkLayerSettingsCreateInfoEXT *info = first; info; info = find_settings(info->pNext)) {
        for (uint32_t i = 0; i < info->settingCount; i++) {
            const VkLayerSettingEXT *given = &info->pSettings[i];
            if (gs_spelled_like(given->pLayerName, strlen(given->pLayerName), LAYER_NAME))
                offer_setting(configuration, given);
        }
    }
}

void layer_settings_apply(const void *chain)
{
    const VkLayerSettingsCreateInfoEXT *first = find_settings(chain);
    if (first)
        gs_settings_amend(offer_all, first);
}

VkResult gpustamp_list_instance_extensions(const VkEnumerateInstanceExtensionPropertiesChain *chain,
                                           const char *layer, uint32_t *count,
                                           VkExtensionProperties *extensions)
{
    if (layer && *layer)
        return chain->pfnNextLayer(chain->pNextLink, layer, count, extensions);
    uint32_t total = 0, kept = 0, room = extensions ? *count : UINT32_MAX;
    VkResult result = chain->pfnNextLayer(chain->pNextLink, layer, &total, NULL);
    if (result < 0)
        return result;
    VkExtensionProperties *all = calloc(GS_MAX(total, 1), sizeof *all);
    result = all ? chain->pfnNextLayer(chain->pNextLink, layer, &total, all) : VK_ERROR_OUT_OF_HOST_MEMORY;
    for (uint32_t i = 0; result >= 0 && i < total; i++) {
        if (strcmp(all[i].extensionName, EXTENSION) != 0)
            all[kept++] = all[i];
    }
    *count = GS_MIN(kept, room);
    if (extensions && *count)
        memcpy(extensions, all, *count * sizeof *all);
    free(all);
    return kept > room ? VK_INCOMPLETE : result;
}
