#include "cli/environment.h"

#include <dlfcn.h>
#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "core/buffer.h"
#include "core/io.h"

#define LIBRARY "lib/libgpustamp.so"
#define MANIFEST "share/vulkan/implicit_layer.d/VkLayer_gpustamp.json"
/* What the XDG Base Directory Specification gives an unset or empty XDG_DATA_DIRS. */
#define DEFAULT_DATA_DIRS "/usr/local/share:/usr/share"

static const char *variable_or(const char *name, const char *fallback)
{
    const char *value = getenv(name);
    return value && *value ? value : fallback;
}

static bool set(const char *name, const char *value)
{
    if (value && setenv(name, value, 1) == 0)
        return true;
    gs_say("cannot set %s: out of memory", name);
    return false;
}

/* A path that is too long becomes empty, and so fails where it is used. */
static char *join(char path[PATH_MAX], const char *folder, const char *name)
{
    if (snprintf(path, PATH_MAX, "%s/%s", folder, name) >= PATH_MAX)
        path[0] = '\0';
    return path;
}

static bool is_installed(const char *prefix, const char *name)
{
    char path[PATH_MAX];
    if (access(join(path, prefix, name), R_OK) == 0)
        return true;
    gs_say("cannot read %s/%s: %s; bin/, lib/ and share/ must stay side by side", prefix, name,
           strerror(errno));
    return false;
}

/* The implicit layer leaves VK_INSTANCE_LAYERS and VK_LAYER_PATH to the user. */
static bool enable_vulkan(const char *prefix)
{
    if (strchr(prefix, ':')) {
        gs_say("the loaders cannot search %s, whose name holds a colon; move gpustamp elsewhere", prefix);
        return false;
    }
    struct gs_buffer folders = {0};
    gs_buffer_printf(&folders, "%s/share:%s", prefix, variable_or("XDG_DATA_DIRS", DEFAULT_DATA_DIRS));
    bool done = set("XDG_DATA_DIRS", folders.bytes) && set("GPUSTAMP_ENABLE", "1");
    gs_buffer_free(&folders);
    return done;
}

static bool is_listed(const char *list, const char *path)
{
    size_t length = strlen(path);
    for (const char *at = list; (at = strstr(at, path)); at++) {
        if ((at == list || at[-1] == ':') && (!at[length] || at[length] == ':'))
            return true;
    }
    return false;
}

static bool add_to_list(const char *name, const char *path, bool first)
{
    const char *old = variable_or(name, "");
    if (is_listed(old, path))
        return true;
    struct gs_buffer list = {0};
    gs_buffer_printf(&list, "%s%s%s", first ? path : old, *old ? ":" : "", first ? old : path);
    bool done = set(name, list.bytes);
    gs_buffer_free(&list);
    return done;
}

static bool file_mentions(const char *path, const char *word)
{
    FILE *file = fopen(path, "re");
    char *piece = NULL;
    size_t capacity = 0;
    bool found = false;
    while (file && !found && getdelim(&piece, &capacity, '\0', file) > 0)
        found = strstr(piece, word) != NULL;
    free(piece);
    if (file)
        fclose(file);
    return found;
}

/* Whether the default loader reads neither of the variables below, like ocl-icd before 2.3.0. It cannot be
 * asked for its version without starting every driver. */
static bool loader_is_old(void)
{
    void *loader = dlopen("libOpenCL.so.1", RTLD_LAZY);
    struct link_map *map = NULL;
    bool old = loader && dlinfo(loader, RTLD_DI_LINKMAP, &map) == 0 &&
               !file_mentions(map->l_name, "OPENCL_LAYERS") &&
               !file_mentions(map->l_name, "OCL_ICD_FILENAMES") &&
               file_mentions(map->l_name, "OCL_ICD_VENDORS");
    if (loader)
        dlclose(loader);
    return old;
}

/* Such a loader takes a library in place of a folder, and gpustamp then lists the user's drivers. */
static bool stand_in_for_drivers(const char *library)
{
    const char *drivers = variable_or("OCL_ICD_VENDORS", library);
    return (strcmp(drivers, library) == 0 ||
            set("GPUSTAMP_OPENCL_VENDORS", variable_or("GPUSTAMP_OPENCL_VENDORS", drivers))) &&
           set("OCL_ICD_VENDORS", library);
}

/* Neither variable changes which platforms a loader finds, and each loader takes at least one: ocl-icd the
 * layer, and the Khronos loader, with or without layers, the driver that lists no platform. The first layer
 * is the nearest to the drivers. The last driver finds the user's own already loaded. */
static bool enable_opencl(const char *prefix)
{
    char library[PATH_MAX];
    join(library, prefix, LIBRARY);
    return add_to_list("OPENCL_LAYERS", library, true) && add_to_list("OCL_ICD_FILENAMES", library, false) &&
           (!loader_is_old() || stand_in_for_drivers(library));
}

const char *gs_own_prefix(char storage[PATH_MAX])
{
    if (realpath("/proc/self/exe", storage))
        return dirname(dirname(storage));
    gs_say("cannot find gpustamp's own executable: %s", strerror(errno));
    return NULL;
}

bool gs_environment_enter(void)
{
    char storage[PATH_MAX];
    const char *prefix = gs_own_prefix(storage);
    if (!prefix || !is_installed(prefix, LIBRARY))
        return false;
    if (!is_installed(prefix, MANIFEST))
        gs_say("Vulkan work will not be profiled");
    return enable_vulkan(prefix) && enable_opencl(prefix);
}
