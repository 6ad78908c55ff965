/* One API: its loader, its drivers, and a trial on each device. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "cli/doctor/checks.h"

static void show_output(const struct gs_probe *probe)
{
    if (*probe->said)
        gs_finding(GS_DETAIL, "last output: %s", probe->said);
}

static void explain_missing_layer(const struct gs_probe *probe)
{
    for (size_t i = 0; i < probe->complaint_count; i++)
        gs_finding(GS_DETAIL, "the loader says: %s", probe->complaints[i]);
    if (getenv("VK_LOADER_LAYERS_DISABLE"))
        gs_finding(GS_REMEDY, "unset VK_LOADER_LAYERS_DISABLE");
    else
        gs_finding(GS_REMEDY,
                   "reinstall the manifests; VK_LOADER_DEBUG=layer shows which ones a program reads");
}

/* A second run without the profiler tells whose fault it is. */
static void explain_failure(struct gs_trial trial, const struct gs_probe *probe)
{
    static struct gs_probe bare;
    trial.route = GS_ROUTE_NONE;
    if (!gs_trial_run(&bare, &trial))
        gs_finding(GS_REMEDY, "it fails without gpustamp too; update or remove this driver");
    else if (strstr(probe->step, "vkCreateInstance"))
        explain_missing_layer(probe);
    else
        gs_finding(GS_REMEDY, "it works without gpustamp, so please report this output as a gpustamp bug");
}

static void explain_no_record(const struct gs_trial *trial, const struct gs_probe *probe)
{
    if (trial->api == &gs_trial_vulkan)
        explain_missing_layer(probe);
    else
        gs_finding(GS_REMEDY, "%s may not be an ICD loader; put the one from %s first in LD_LIBRARY_PATH",
                   probe->loader, trial->api->loader_package);
}

static bool check_device(const struct gs_trial *trial, struct gs_probe *probe)
{
    const char *api = trial->api->name, *device = trial->device;
    if (!gs_trial_run(probe, trial)) {
        gs_finding(GS_PROBLEM, "%s: %s: %s", api, device, probe->failure);
        show_output(probe);
        explain_failure(*trial, probe);
    } else if (probe->dispatches == 0) {
        gs_finding(GS_PROBLEM, "%s: %s: the dispatch ran but was not recorded", api, device);
        show_output(probe);
        explain_no_record(trial, probe);
    } else if (probe->dispatches > 1) {
        gs_finding(GS_PROBLEM, "%s: %s: one dispatch gave %u records", api, device, probe->dispatches);
        gs_finding(GS_REMEDY,
                   "the profiler is loaded more than once; remove other copies and their manifests");
    } else if (*probe->unmeasured) {
        gs_finding(GS_PROBLEM, "%s: %s: recorded without a time: %s", api, device, probe->unmeasured);
        gs_finding(GS_REMEDY, "use a newer driver or another device; this one gives counts but no times");
    } else {
        gs_finding(GS_FINE, "%s: %s: one dispatch, right result, %" PRIu64 " ns", api, device,
                   probe->duration_ns);
        return true;
    }
    return false;
}

static struct gs_trial trial_of(struct gs_trial trial, const struct gs_probe *listing, size_t device)
{
    trial.route = GS_ROUTE_LAUNCHER;
    trial.device = listing->devices[device];
    for (size_t i = 0; i < device; i++)
        trial.namesakes += strcmp(listing->devices[i], trial.device) == 0;
    return trial;
}

static unsigned check_devices(const struct gs_trial *base, const struct gs_probe *listing)
{
    static struct gs_probe probe;
    struct gs_trial first_working = {0};
    unsigned working = 0;
    for (size_t i = 0; i < listing->device_count; i++) {
        struct gs_trial trial = trial_of(*base, listing, i);
        if (check_device(&trial, &probe) && !working++)
            first_working = trial;
    }
    if (*probe.other_copy) {
        gs_finding(GS_WARNING, "%s: `gpustamp run` loads another gpustamp, %s", base->api->name,
                   probe.other_copy);
        gs_finding(GS_REMEDY, "uninstall that one, with its manifests and gpustamp.icd");
    }
    if (working)
        gs_check_routes(first_working);
    return working;
}

/* With no manifest at all the loader complains too, and that is mere absence. */
static void show_complaints(const struct gs_probe *listing, enum gs_level level)
{
    bool shown = false;
    for (size_t i = 0; i < listing->complaint_count; i++) {
        if (strstr(listing->complaints[i], "Found no drivers"))
            continue;
        gs_finding(shown ? GS_DETAIL : level, "%s%s",
                   shown ? "" : "Vulkan: the loader says: ", listing->complaints[i]);
        shown = true;
    }
    if (shown)
        gs_finding(GS_REMEDY, "reinstall that driver or layer, or remove its manifest");
}

static void explain_no_device(const struct gs_trial_api *api)
{
    gs_finding(GS_NOTE, "%s: no driver offers a device", api->name);
    for (const char *const *name = api->driver_variables; *name; name++) {
        const char *value = getenv(*name);
        if (value && *value)
            gs_finding(GS_DETAIL, "%s=%s limits which drivers are tried", *name, value);
    }
    gs_finding(GS_REMEDY, "for %s programs, install Debian's %s", api->name, api->driver_packages);
}

unsigned gs_check_api(const struct gs_trial_api *api, const char *prefix, bool installed)
{
    static struct gs_probe listing;
    const struct gs_trial trial = {.api = api, .prefix = prefix};
    bool listed = gs_trial_run(&listing, &trial);
    if (!*listing.loader) {
        gs_finding(GS_NOTE, "%s: no loader: %s", api->name, listing.failure);
        gs_finding(GS_REMEDY, "for %s programs, install Debian's %s", api->name, api->loader_package);
        return 0;
    }
    gs_finding(GS_FINE, "%s: loader %s", api->name, listing.loader);
    enum gs_level broken_driver = listing.device_count ? GS_WARNING : GS_PROBLEM;
    show_complaints(&listing, broken_driver);
    if (api == &gs_trial_opencl)
        gs_check_vendors(listing.loader, broken_driver);
    if (!listed) {
        gs_finding(GS_PROBLEM, "%s: listing the devices without gpustamp: %s", api->name, listing.failure);
        show_output(&listing);
        gs_finding(GS_REMEDY, "a driver or layer is broken; update or remove it");
    } else if (!listing.device_count) {
        explain_no_device(api);
    }
    if (installed)
        return check_devices(&trial, &listing);
    for (size_t i = 0; i < listing.device_count; i++)
        gs_finding(GS_NOTE, "%s: %s: not tried", api->name, listing.devices[i]);
    return 0;
}
