#include "config/settings.h"

#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>

#define SETTING(name, type, fallback, bare, help) \
    {#name,                                       \
     fallback,                                    \
     bare,                                        \
     help,                                        \
     &gs_value_##type,                            \
     offsetof(struct gs_settings, name),          \
     sizeof(GS_SETTING_##type)},
const struct gs_setting gs_setting_table[] = {GS_SETTINGS(SETTING)};

const struct gs_setting *gs_setting_find(const char *name, size_t length)
{
    for (size_t i = 0; i < GS_SETTING_TABLE_SIZE; i++) {
        if (gs_spelled_like(name, length, gs_setting_table[i].name))
            return &gs_setting_table[i];
    }
    return NULL;
}

struct gs_nearest gs_setting_nearest(const char *name, size_t length)
{
    struct gs_nearest nearest = {.given = name, .length = length};
    for (size_t i = 0; i < GS_SETTING_TABLE_SIZE; i++)
        gs_nearest_consider(&nearest, gs_setting_table[i].name);
    return nearest;
}

bool gs_setting_equal(const struct gs_setting *setting, const struct gs_settings *a,
                      const struct gs_settings *b)
{
    const void *left = (const char *)a + setting->offset, *right = (const char *)b + setting->offset;
    if (setting->type->is_text)
        return strcmp(*(const char *const *)left, *(const char *const *)right) == 0;
    return memcmp(left, right, setting->size) == 0;
}

struct gs_setting_spelling gs_setting_variable(const char *name)
{
    struct gs_setting_spelling variable;
    snprintf(variable.name, sizeof variable.name, GS_VARIABLE_PREFIX "%s", name);
    for (char *c = variable.name; *c; c++)
        *c = (char)(*c >= 'a' ? *c - 'a' + 'A' : *c);
    return variable;
}

struct gs_setting_spelling gs_setting_option(const char *name)
{
    struct gs_setting_spelling option;
    snprintf(option.name, sizeof option.name, "--%s", name);
    for (char *c = option.name; (c = strchr(c, '_'));)
        *c = '-';
    return option;
}

static bool is_on(const char *variable)
{
    const char *value = secure_getenv(variable);
    bool on = false;
    return value && !gs_parse_FLAG(value, &on) && on;
}

bool gs_enable_requested(void)
{
    return is_on("GPUSTAMP_ENABLE");
}

/* A set-uid program must not leave files of its owner's wherever its caller likes. */
bool gs_disable_requested(void)
{
    return getauxval(AT_SECURE) || is_on("GPUSTAMP_DISABLE");
}
