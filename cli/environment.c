#include "cli/environment.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "cli/replacement.h"
#include "core/io.h"

#define ICD_NAME "gpustamp.icd"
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
        gs_say("the Vulkan loader cannot search %s, whose name holds a colon; move gpustamp elsewhere",
               prefix);
        return false;
    }
    struct gs_buffer folders = {0};
    gs_buffer_printf(&folders, "%s/share:%s", prefix, variable_or("XDG_DATA_DIRS", DEFAULT_DATA_DIRS));
    bool done = set("XDG_DATA_DIRS", folders.bytes) && set("GPUSTAMP_ENABLE", "1");
    gs_buffer_free(&folders);
    return done;
}

/* True of an outer launcher's folder and of the installed one, neither of which leads to a driver. */
static bool holds_only_the_shim(const char *path)
{
    DIR *folder = opendir(path);
    if (!folder)
        return false;
    bool shim = false, others = false;
    for (const struct dirent *entry; (entry = readdir(folder));) {
        if (strcmp(entry->d_name, ICD_NAME) == 0)
            shim = true;
        else
            others |= fnmatch("*.icd", entry->d_name, 0) == 0;
    }
    closedir(folder);
    return shim && !others;
}

static bool pass_on_drivers(void)
{
    const char *drivers = variable_or("OCL_ICD_VENDORS", NULL);
    if (!drivers || holds_only_the_shim(drivers))
        drivers = variable_or("OPENCL_VENDOR_PATH", NULL);
    return !drivers || set("GPUSTAMP_OPENCL_VENDORS", variable_or("GPUSTAMP_OPENCL_VENDORS", drivers));
}

/* Written afresh, since an .icd file holds an absolute path and the tree may have moved. */
static bool write_icd(struct gs_environment *environment, const char *prefix)
{
    const char *temporary = variable_or("TMPDIR", P_tmpdir);
    char parent[PATH_MAX], path[PATH_MAX];
    if (!realpath(temporary, parent) || !mkdtemp(join(path, parent, "gpustamp-XXXXXX"))) {
        gs_say("cannot make a folder in %s: %s; set TMPDIR to a writable one", temporary, strerror(errno));
        return false;
    }
    memcpy(environment->vendors, path, sizeof path);
    FILE *file = fopen(join(path, environment->vendors, ICD_NAME), "wxe");
    if (!file)
        return gs_cannot_write(path, errno);
    fprintf(file, "%s/%s\n", prefix, LIBRARY);
    return fclose(file) == 0 || gs_cannot_write(path, errno);
}

bool gs_environment_enter(struct gs_environment *environment)
{
    char executable[PATH_MAX];
    environment->vendors[0] = '\0';
    if (!realpath("/proc/self/exe", executable)) {
        gs_say("cannot find gpustamp's own executable: %s", strerror(errno));
        return false;
    }
    const char *prefix = dirname(dirname(executable));
    if (!is_installed(prefix, LIBRARY))
        return false;
    if (!is_installed(prefix, MANIFEST))
        gs_say("Vulkan work will not be profiled");
    return enable_vulkan(prefix) && pass_on_drivers() && write_icd(environment, prefix) &&
           set("OCL_ICD_VENDORS", environment->vendors);
}

void gs_environment_leave(struct gs_environment *environment)
{
    char path[PATH_MAX];
    if (!environment->vendors[0])
        return;
    unlink(join(path, environment->vendors, ICD_NAME));
    rmdir(environment->vendors);
}
