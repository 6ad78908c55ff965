#ifndef LAYER_LAYER_SETTINGS_H
#define LAYER_LAYER_SETTINGS_H

#include "layer/tables.h"

/* Applies what the program gives through VK_EXT_layer_settings, from an instance's create info. */
void layer_settings_apply(const void *chain);

/* The implicit layer's manifest names this as its vkEnumerateInstanceExtensionProperties. It offers the
 * extension only to a program that asks the layer by name. The loader would list it to all, and if older than
 * the extension would then fail the instance of any program that enables it. */
__attribute__((visibility("default"))) VKAPI_ATTR VkResult VKAPI_CALL
gpustamp_list_instance_extensions(const VkEnumerateInstanceExtensionPropertiesChain *chain, const char *layer,
                                  uint32_t *count, VkExtensionProperties *extensions);

#endif
