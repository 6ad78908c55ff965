#ifndef LAYER_LAYER_SETTINGS_H
#define LAYER_LAYER_SETTINGS_H

/* Applies what the program gives through VK_EXT_layer_settings, from an instance's create info. */
void layer_settings_apply(const void *chain);

#endif
