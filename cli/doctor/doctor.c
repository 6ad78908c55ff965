/* gpustamp doctor: finds out whether profiling works here, and says how to mend what does not. */
#include <errno.h>

#include "cli/command.h"
#include "cli/doctor/checks.h"
#include "cli/environment.h"
#include "core/io.h"

#define DEFAULT_TIME_LIMIT "60"

enum {
    TIME_LIMIT
};

static unsigned count_working_devices(const char *prefix)
{
    bool installed = gs_check_installation(prefix);
    gs_check_settings();
    gs_check_render_nodes();
    unsigned working = gs_check_api(&gs_trial_vulkan, prefix, installed);
    working += gs_check_api(&gs_trial_opencl, prefix, installed);
    if (installed && !working)
        gs_finding(GS_PROBLEM, "no device can be profiled");
    return working;
}

static int doctor(const struct gs_arguments *arguments)
{
    const char *limit = arguments->options[TIME_LIMIT] ? arguments->options[TIME_LIMIT] : DEFAULT_TIME_LIMIT;
    uint64_t time_limit_s = 0;
    if (gs_parse_COUNT(limit, &time_limit_s) || !time_limit_s)
        return gs_verb_misused(arguments->verb, "--time-limit is \"%s\" but must be whole seconds, from 1",
                               limit);
    char storage[PATH_MAX];
    const char *prefix = gs_own_prefix(storage);
    if (!prefix)
        return GS_EXIT_TROUBLE;
    if (!gs_check_privileges())
        return gs_findings_conclude(0);
    const char *temporary = gs_temporary_folder();
    if (!gs_probes_begin(temporary, time_limit_s)) {
        gs_finding(GS_PROBLEM, "cannot make a folder for the trials in %s: %s", temporary, strerror(errno));
        gs_finding(GS_REMEDY, "set TMPDIR to a folder that you can write");
        return gs_findings_conclude(0);
    }
    unsigned working = count_working_devices(prefix);
    gs_probes_end();
    return gs_findings_conclude(working);
}

const struct gs_verb gs_verb_doctor = {
    .name = "doctor",
    .synopsis = "[--time-limit SECONDS]",
    .summary = "check that profiling works here",
    .details =
        "Checks the installation, settings, loaders and drivers, profiles a tiny dispatch on each Vulkan\n"
        "and OpenCL device, and says how to mend what it finds. Exits 1 if there is a problem.\n",
    .examples = "  gpustamp doctor && gpustamp run ./app\n"
                "  gpustamp doctor --time-limit 10\n",
    .options = {[TIME_LIMIT] = {"time-limit", 0, "SECONDS",
                                "How long each trial may take. Default: " DEFAULT_TIME_LIMIT "."}},
    .main = doctor,
};
