#include "cli/configure.h"

#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

#include "core/io.h"

void gs_configure(struct gs_configuration *configuration, const struct gs_arguments *arguments)
{
    /* An outer launcher's folder gives way to this one's. */
    unsetenv(GS_LAUNCHER_FOLDER_VARIABLE);
    gs_configuration_init(configuration, gs_say_message);
    gs_configuration_read(configuration);
    for (size_t i = 0; i < GS_SETTING_TABLE_SIZE; i++) {
        const struct gs_setting *setting = &gs_setting_table[i];
        struct gs_setting_spelling option = gs_setting_option(setting->name);
        if (arguments->settings[i])
            gs_offer(configuration, setting, arguments->settings[i],
                     (struct gs_place){GS_FROM_OPTION, option.name, 0});
    }
}

/* No other spelling of the variable may be left to compete. */
static bool export_setting(const struct gs_setting *setting, const char *text)
{
    size_t skipped = strlen(GS_VARIABLE_PREFIX);
    for (size_t i = 0; environ && environ[i]; i++) {
        size_t length = strcspn(environ[i], "=");
        if (!environ[i][length] || strncasecmp(environ[i], GS_VARIABLE_PREFIX, skipped) != 0 ||
            gs_setting_find(environ[i] + skipped, length - skipped) != setting)
            continue;
        char *name = strndup(environ[i], length);
        if (!name)
            return false;
        unsetenv(name);
        free(name);
        i--;
    }
    return setenv(gs_setting_variable(setting->name).name, text, 1) == 0;
}

/* Files' values are not exported, which would lift them above the program's own. */
bool gs_configure_children(const struct gs_configuration *configuration)
{
    char folder[PATH_MAX];
    bool done = !getcwd(folder, sizeof folder) || setenv(GS_LAUNCHER_FOLDER_VARIABLE, folder, 1) == 0;
    if (configuration->file)
        done &= setenv(GS_CONFIG_VARIABLE, configuration->file, 1) == 0;
    for (size_t i = 0; i < GS_SETTING_TABLE_SIZE; i++) {
        if (configuration->chosen[i].place.rank >= GS_FROM_VARIABLE)
            done &= export_setting(&gs_setting_table[i], configuration->chosen[i].text);
    }
    if (!done)
        gs_say("out of memory");
    return done;
}
