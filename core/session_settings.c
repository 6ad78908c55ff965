/* The settings of a profiled process. */
#include "core/io.h"
#include "core/session.h"

static struct gs_settings settings;

static void complain(const char *message)
{
    gs_say("%s", message);
}

static void load_settings(void)
{
    gs_settings_load(&settings, complain);
}

const struct gs_settings *gs_settings(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_settings);
    return &settings;
}
