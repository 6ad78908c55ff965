/* The checks that need no loader. */
#include <errno.h>
#include <glob.h>
#include <grp.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/doctor/checks.h"
#include "cli/doctor/linkage.h"
#include "cli/nothing_captured.h"
#include "cli/replacement.h"
#include "core/output.h"

#define REINSTALL "reinstall or rebuild gpustamp; bin/, lib/ and share/ must stay side by side"

bool gs_check_privileges(void)
{
    if (getauxval(AT_SECURE)) {
        gs_finding(GS_PROBLEM, "gpustamp runs with elevated privileges, which switch the profiler off");
        gs_finding(GS_REMEDY, "take the set-uid and set-gid bits and file capabilities off it");
        return false;
    }
    if (geteuid() == 0)
        gs_finding(GS_NOTE, "running as root: another user's variables and device permissions may differ");
    return true;
}

static bool check_library(const char *prefix)
{
    static struct gs_probe probe;
    char path[2 * PATH_MAX];
    snprintf(path, sizeof path, "%s/" GS_LIBRARY_FILE, prefix);
    if (gs_trial_load(&probe, path)) {
        gs_finding(GS_FINE, "gpustamp " GS_VERSION " in %s", prefix);
        return true;
    }
    gs_finding(GS_PROBLEM, "libgpustamp.so does not load: %s", probe.failure);
    gs_finding(GS_REMEDY, REINSTALL);
    return false;
}

static void check_manifest(const char *prefix, const char *kind, enum gs_level level)
{
    char path[2 * PATH_MAX];
    snprintf(path, sizeof path, "%s/share/vulkan/%s_layer.d/VkLayer_gpustamp.json", prefix, kind);
    if (access(path, R_OK) == 0)
        return;
    gs_finding(level, "cannot read %s: %s", path, strerror(errno));
    gs_finding(GS_REMEDY, REINSTALL);
}

static void check_command_name(const char *prefix)
{
    char found[PATH_MAX];
    if (!gs_find_program("gpustamp", found) || gs_same_file(found, "/proc/self/exe"))
        return;
    gs_finding(GS_WARNING, "PATH leads to another gpustamp, %s", found);
    gs_finding(GS_REMEDY, "put %s/bin first in PATH, or uninstall that one", prefix);
}

bool gs_check_installation(const char *prefix)
{
    if (strchr(prefix, ':')) {
        gs_finding(GS_PROBLEM, "the loaders cannot search %s, whose name holds a colon", prefix);
        gs_finding(GS_REMEDY, "move gpustamp elsewhere");
        return false;
    }
    bool loads = check_library(prefix);
    /* The launcher uses only the first. */
    check_manifest(prefix, "implicit", GS_PROBLEM);
    check_manifest(prefix, "explicit", GS_WARNING);
    check_command_name(prefix);
    return loads;
}

static void check_switches(void)
{
    if (gs_disable_requested()) {
        gs_finding(GS_PROBLEM, "GPUSTAMP_DISABLE turns every route off; the trials below run without it");
        gs_finding(GS_REMEDY, "unset GPUSTAMP_DISABLE");
    }
    const char *disabled = getenv("VK_LOADER_LAYERS_DISABLE");
    if (disabled && *disabled)
        gs_finding(GS_NOTE, "VK_LOADER_LAYERS_DISABLE=%s turns Vulkan layers off", disabled);
}

static void check_output_folder(const char *pattern)
{
    struct gs_process process = gs_process_describe();
    struct gs_buffer path = {0};
    gs_output_expand(&path, pattern, &process);
    const char *folder = path.failed || !path.bytes ? "." : dirname(path.bytes);
    if (access(folder, W_OK | X_OK) != 0) {
        gs_finding(GS_PROBLEM, "cannot write traces in %s: %s",
                   strcmp(folder, ".") == 0 ? "the working folder" : folder, strerror(errno));
        gs_finding(GS_REMEDY, "change folder, or name a file elsewhere with `run -o` or GPUSTAMP_OUTPUT");
    }
    gs_buffer_free(&path);
}

static void report_bad_setting(const char *message)
{
    gs_finding(GS_PROBLEM, "%s", message);
}

void gs_check_settings(void)
{
    check_switches();
    struct gs_configuration configuration;
    gs_configuration_init(&configuration, report_bad_setting);
    gs_configuration_read(&configuration);
    if (configuration.complaints)
        gs_finding(GS_REMEDY,
                   "correct that, or `gpustamp run` will not start; `gpustamp settings` lists the sources");
    struct gs_buffer filters = {0};
    if (gs_describe_filters(&filters, &configuration)) {
        gs_finding(GS_WARNING, "these settings leave work out: %s", filters.bytes);
        gs_finding(GS_REMEDY, "drop them to record everything; the trials below run without them");
    }
    gs_buffer_free(&filters);
    check_output_folder(configuration.values.output);
    gs_configuration_free(&configuration);
}

static void check_render_node(const char *path)
{
    struct stat status;
    if (access(path, R_OK | W_OK) == 0)
        return;
    gs_finding(GS_WARNING, "cannot use %s: %s; its GPU is hidden from both APIs", path, strerror(errno));
    const struct group *group =
        stat(path, &status) == 0 && status.st_gid != 0 ? getgrgid(status.st_gid) : NULL;
    if (group)
        gs_finding(GS_REMEDY, "run `sudo adduser $USER %s` and log in again", group->gr_name);
    else
        gs_finding(GS_REMEDY,
                   "have a group of yours own it; in a container, pass its group with --group-add");
}

void gs_check_render_nodes(void)
{
    glob_t nodes;
    if (glob("/dev/dri/renderD*", 0, NULL, &nodes) != 0) {
        gs_finding(
            GS_NOTE,
            "no /dev/dri/renderD*, which Intel's and AMD's GPUs need; a container must be given /dev/dri");
        return;
    }
    for (size_t i = 0; i < nodes.gl_pathc; i++)
        check_render_node(nodes.gl_pathv[i]);
    globfree(&nodes);
}
