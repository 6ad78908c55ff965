#include "cli/doctor/trial.h"

#include <dlfcn.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>

#include "cli/configure.h"
#include "cli/environment.h"
#include "cli/replacement.h"

static void *loader;

void (*gs_trial_function(const char *name))(void)
{
    void (*function)(void);
    void *address = dlsym(loader, name);
    if (!address)
        gs_probe_fail("the loader lacks %s", name);
    snprintf(gs_probing->step, sizeof gs_probing->step, "in %s", name);
    memcpy(&function, &address, sizeof function);
    return function;
}

void gs_trial_check(int status)
{
    if (status)
        gs_probe_fail("error %d %s", status, gs_probing->step);
}

void gs_trial_add_device(const char *name, const char *driver)
{
    snprintf(gs_probing->devices[gs_probing->device_count++], GS_PROBE_TEXT_BYTES, "%s%s%s", name,
             *driver ? ", " : "", driver);
}

static void keep_quiet(const char *complaint)
{
    (void)complaint;
}

/* The user's settings are judged apart. Here they could filter the dispatch out, or print to a file. */
static void drop_settings(void)
{
    static struct gs_configuration configuration;
    gs_configuration_init(&configuration, keep_quiet);
    gs_configuration_read(&configuration);
    for (size_t i = 0; i < GS_SETTING_TABLE_SIZE; i++) {
        if (i != GS_SETTING_AT_opencl_vendors)
            gs_offer(&configuration, &gs_setting_table[i], "",
                     (struct gs_place){GS_FROM_OPTION, "doctor", 0});
    }
    if (!gs_configure_children(&configuration))
        gs_probe_fail("out of memory");
    unsetenv("GPUSTAMP_ENABLE");
    unsetenv("GPUSTAMP_DISABLE");
}

static void set_path(const char *variable, const char *prefix, const char *name)
{
    char path[2 * PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", prefix, name);
    setenv(variable, path, 1);
}

static void enter_route(const struct gs_trial *trial)
{
    const char *vendors = getenv("OCL_ICD_VENDORS");
    switch (trial->route) {
    case GS_ROUTE_NONE:
        setenv("GPUSTAMP_DISABLE", "1", 1);
        break;
    case GS_ROUTE_LAUNCHER:
        if (!gs_environment_enter())
            gs_probe_fail("the launcher cannot start");
        break;
    case GS_ROUTE_VULKAN_IMPLICIT:
        setenv("GPUSTAMP_ENABLE", "1", 1);
        break;
    case GS_ROUTE_VULKAN_BY_NAME:
        setenv("VK_INSTANCE_LAYERS", GS_LAYER_NAME, 1);
        break;
    case GS_ROUTE_OPENCL_SHIM:
        if (vendors && !strstr(vendors, GS_VENDORS_FOLDER))
            setenv("GPUSTAMP_OPENCL_VENDORS", vendors, 0);
        set_path("OCL_ICD_VENDORS", trial->prefix, GS_VENDORS_FOLDER);
        break;
    case GS_ROUTE_OPENCL_LAYER:
        set_path("OPENCL_LAYERS", trial->prefix, GS_LIBRARY_FILE);
        break;
    }
}

static void open_loader(const char *name)
{
    struct link_map *map;
    loader = dlopen(name, RTLD_NOW | RTLD_GLOBAL);
    if (!loader || dlinfo(loader, RTLD_DI_LINKMAP, &map) != 0)
        gs_probe_fail("%s", dlerror());
    snprintf(gs_probing->loader, sizeof gs_probing->loader, "%s", map->l_name);
}

static int note_other_copy(struct dl_phdr_info *object, size_t size, void *own)
{
    (void)size;
    return strstr(object->dlpi_name, "libgpustamp.so") && !gs_same_file(object->dlpi_name, own) &&
           realpath(object->dlpi_name, gs_probing->other_copy);
}

static size_t find_device(const struct gs_trial *trial)
{
    for (size_t i = 0, seen = 0; i < gs_probing->device_count; i++) {
        if (strcmp(gs_probing->devices[i], trial->device) == 0 && seen++ == trial->namesakes)
            return i;
    }
    gs_probe_fail("the device is no longer listed");
}

static void run_trial(const void *context)
{
    const struct gs_trial *trial = context;
    drop_settings();
    enter_route(trial);
    open_loader(trial->api->loader);
    trial->api->list();
    for (size_t i = 0; trial->inspect && i < gs_probing->device_count; i++)
        trial->inspect(trial, i);
    if (!trial->device)
        return;
    char own[2 * PATH_MAX];
    snprintf(own, sizeof own, "%s/" GS_LIBRARY_FILE, trial->prefix);
    dl_iterate_phdr(note_other_copy, own);

    uint32_t results[GS_TRIAL_ITEMS] = {0};
    trial->api->dispatch(find_device(trial), results);
    for (uint32_t i = 0; i < GS_TRIAL_ITEMS; i++) {
        if (results[i] != i * 3 + 1)
            gs_probe_fail("the dispatch gave a wrong result");
    }
}

bool gs_trial_run(struct gs_probe *probe, const struct gs_trial *trial)
{
    return gs_probe_run(probe, run_trial, trial);
}

static void load_library(const void *library)
{
    if (!dlopen(library, RTLD_LAZY))
        gs_probe_fail("%s", dlerror());
}

bool gs_trial_load(struct gs_probe *probe, const char *library)
{
    return gs_probe_run(probe, load_library, library);
}
