#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "config/readers.h"

#define PREFIX_LENGTH (sizeof GS_VARIABLE_PREFIX - 1)
#define TEST_PREFIX GS_VARIABLE_PREFIX "TEST_"

/* Variables of ours that are not settings. They are read under these spellings only. */
static const char *const reserved[] = {
    "GPUSTAMP_ENABLE",        "GPUSTAMP_DISABLE",          "GPUSTAMP_TRACE_PROCESSOR",
    GS_CONFIG_VARIABLE,       GS_LAUNCHER_TRACE_VARIABLE,  GS_LAUNCHER_FOLDER_VARIABLE,
    GS_LAUNCHER_RUN_VARIABLE, GS_LAUNCHER_SAMPLE_VARIABLE, NULL};

static void check_other(struct gs_configuration *configuration, struct gs_place place)
{
    const char *name = place.name + PREFIX_LENGTH;
    if (strncmp(place.name, TEST_PREFIX, strlen(TEST_PREFIX)) == 0)
        return;
    for (size_t i = 0; reserved[i]; i++) {
        if (strcmp(place.name, reserved[i]) == 0)
            return;
    }
    struct gs_nearest nearest = gs_setting_nearest(name, strlen(name));
    for (size_t i = 0; reserved[i]; i++)
        gs_nearest_consider(&nearest, reserved[i] + PREFIX_LENGTH);
    gs_complain_at(configuration, place, "is no setting; the nearest is %s",
                   gs_setting_variable(nearest.name).name);
}

static void read_variable(struct gs_configuration *configuration, const char *entry, size_t length)
{
    bool prefixed = strncasecmp(entry, GS_VARIABLE_PREFIX, PREFIX_LENGTH) == 0;
    /* All of Intel's names start like this, and most of the environment does not. */
    if (!prefixed && strncasecmp(entry, "Print", strlen("Print")) != 0)
        return;
    char name[128];
    snprintf(name, sizeof name, "%.*s", (int)length, entry);
    struct gs_place place = {prefixed ? GS_FROM_VARIABLE : GS_FROM_BARE_VARIABLE, name, 0};
    size_t skipped = prefixed ? PREFIX_LENGTH : 0;
    const struct gs_setting *setting = gs_setting_find(entry + skipped, length - skipped);
    const char *value = entry + length + 1;
    if (prefixed && setting)
        gs_offer(configuration, setting, value, place);
    else if (prefixed)
        check_other(configuration, place);
    else if (setting && setting->bare)
        gs_offer(configuration, setting, gs_intel_value(setting, value), place);
}

void gs_read_variables(struct gs_configuration *configuration)
{
    const char *rate = getenv(GS_LAUNCHER_SAMPLE_VARIABLE);
    if (rate)
        gs_offer(configuration, &gs_setting_table[GS_SETTING_AT_sample], rate,
                 (struct gs_place){GS_FROM_DEFAULT, GS_LAUNCHER_SAMPLE_VARIABLE, 0});
    for (char **entry = environ; entry && *entry; entry++) {
        size_t length = strcspn(*entry, "=");
        if ((*entry)[length])
            read_variable(configuration, *entry, length);
    }
}
