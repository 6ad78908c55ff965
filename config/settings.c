#include "config/settings.h"

#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>

#define SETTING(name, type, fallback, bare, help) \
    {#name, #type, fallback, bare, help, gs_parse_##type, offsetof(struct gs_settings, name)},
const struct gs_setting gs_setting_table[] = {GS_SETTINGS(SETTING)};

struct gs_setting_variable gs_setting_variable(const struct gs_setting *setting)
{
    struct gs_setting_variable variable;
    snprintf(variable.name, sizeof variable.name, "GPUSTAMP_%s", setting->name);
    for (char *c = variable.name; *c; c++)
        *c = (char)(*c >= 'a' ? *c - 'a' + 'A' : *c);
    return variable;
}

static void read_variable(const struct gs_setting *setting, const char *variable, void *field,
                          gs_complain *complain)
{
    const char *value = secure_getenv(variable);
    if (!value || !*value)
        return;
    /* Copied, since the program may change its environment. */
    const char *copy =
        setting->parse == gs_parse_TEXT || setting->parse == gs_parse_PATTERNS ? strdup(value) : NULL;
    const char *expected = setting->parse(copy ? copy : value, field);
    if (expected) {
        char message[512];
        snprintf(message, sizeof message, "%s is \"%.100s\" but must be %s; using \"%s\"", variable, value,
                 expected, setting->fallback);
        complain(message);
    }
}

void gs_settings_load(struct gs_settings *settings, gs_complain *complain)
{
    for (size_t i = 0; i < GS_SETTING_TABLE_SIZE; i++) {
        const struct gs_setting *setting = &gs_setting_table[i];
        void *field = (char *)settings + setting->offset;
        setting->parse(setting->fallback, field);
        if (setting->bare)
            read_variable(setting, setting->bare, field, complain);
        read_variable(setting, gs_setting_variable(setting).name, field, complain);
    }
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
