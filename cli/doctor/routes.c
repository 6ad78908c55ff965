/* The ways in by hand. Each is tried for real, so no loader's search order is written down here. None of them
 * is needed by the launcher, so none is a problem. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cli/doctor/checks.h"
#include "cli/replacement.h"

static bool route_records(struct gs_trial *trial, enum gs_route route, const char *variable)
{
    static struct gs_probe probe;
    trial->route = route;
    bool records = gs_trial_run(&probe, trial) && probe.dispatches == 1;
    if (records && *probe.other_copy) {
        gs_finding(GS_WARNING, "%s: %s loads another gpustamp, %s", trial->api->name, variable,
                   probe.other_copy);
        gs_finding(GS_REMEDY, "uninstall that one, or use its own command line");
    } else if (records) {
        gs_finding(GS_FINE, "%s: %s works without the launcher", trial->api->name, variable);
    } else {
        gs_finding(GS_NOTE, "%s: %s does not work without the launcher", trial->api->name, variable);
    }
    return records;
}

static void check_vulkan(struct gs_trial *trial)
{
    bool implicit = route_records(trial, GS_ROUTE_VULKAN_IMPLICIT, "GPUSTAMP_ENABLE");
    bool by_name = route_records(trial, GS_ROUTE_VULKAN_BY_NAME, "VK_INSTANCE_LAYERS");
    /* VK_LAYER_PATH replaces the search for explicit layers. */
    bool replaced = getenv("VK_LAYER_PATH");
    if (!implicit || (!by_name && !replaced))
        gs_finding(GS_REMEDY,
                   "export XDG_DATA_DIRS=\"%s/share:${XDG_DATA_DIRS:-/usr/local/share:/usr/share}\"",
                   trial->prefix);
    if (!by_name && replaced)
        gs_finding(GS_REMEDY, "add %s/share/vulkan/explicit_layer.d to VK_LAYER_PATH", trial->prefix);
}

static bool check_own_icd_file(const char *prefix)
{
    char path[2 * PATH_MAX], own[2 * PATH_MAX], library[PATH_MAX];
    snprintf(path, sizeof path, "%s/" GS_VENDORS_FOLDER "/gpustamp.icd", prefix);
    snprintf(own, sizeof own, "%s/" GS_LIBRARY_FILE, prefix);
    if (!gs_read_icd_file(path, library))
        gs_finding(GS_WARNING, "OpenCL: cannot read %s: %s", path, strerror(errno));
    else if (!gs_same_file(library, own))
        gs_finding(GS_WARNING, "OpenCL: %s is stale: it names %s", path, library);
    else
        return true;
    gs_finding(GS_REMEDY, "for the OCL_ICD_VENDORS route, make its one line %s", own);
    return false;
}

static void check_opencl(struct gs_trial *trial)
{
    if (check_own_icd_file(trial->prefix) && !route_records(trial, GS_ROUTE_OPENCL_SHIM, "OCL_ICD_VENDORS"))
        gs_finding(GS_REMEDY, "set GPUSTAMP_OPENCL_VENDORS to the folder with the drivers' .icd files");
    if (!route_records(trial, GS_ROUTE_OPENCL_LAYER, "OPENCL_LAYERS"))
        gs_finding(GS_REMEDY, "this loader takes no layer; ocl-icd 2.3.0 and later do");
}

void gs_check_routes(struct gs_trial trial)
{
    if (trial.api == &gs_trial_vulkan)
        check_vulkan(&trial);
    else
        check_opencl(&trial);
}
