#include "cli/nothing_captured.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "cli/doctor/linkage.h"
#include "core/io.h"

#define DOCTOR "`gpustamp doctor` checks the loaders and drivers"
#define SHOWN_VALUE_BYTES 100

struct clue {
    const char *names; /* a pattern for fnmatch with FNM_EXTMATCH */
    const char *advice;
    const char *variable, *heeded; /* the advice has been taken if the variable matches this pattern */
};

/* The first that matches wins, so an API comes before those that its programs also tend to link. */
static const struct clue libraries[] = {
    {"lib@(sycl|sycl-preview|ur_loader).so*",
     "SYCL prefers Level Zero, which gpustamp does not see; set ONEAPI_DEVICE_SELECTOR='opencl:*'",
     "ONEAPI_DEVICE_SELECTOR", "opencl:*"},
    {"libze_loader.so*",
     "Level Zero is not Vulkan or OpenCL; set ONEAPI_DEVICE_SELECTOR='opencl:*', or use the program's OpenCL "
     "backend",
     "ONEAPI_DEVICE_SELECTOR", "opencl:*"},
    {"lib@(cuda|cudart|cublas|cudnn|nvrtc|*[-_]cuda).so*",
     "CUDA is not Vulkan or OpenCL; use the program's Vulkan or OpenCL backend, if it has one", NULL, NULL},
    {"lib@(amdhip64|hipblas|rocblas|hiprtc|*[-_]hip).so*",
     "HIP is not Vulkan or OpenCL; use the program's Vulkan or OpenCL backend, if it has one", NULL, NULL},
    {"lib@(vulkan|OpenCL).so*", "either this run submitted no work, or the profiler was not loaded; " DOCTOR,
     NULL, NULL},
    {"lib@(GL|OpenGL|EGL|GLESv2|GLESv1_CM|epoxy).so*",
     "OpenGL is seen only when it runs over Vulkan; set MESA_LOADER_DRIVER_OVERRIDE=zink GALLIUM_DRIVER=zink",
     "GALLIUM_DRIVER", "zink"},
};

static const struct clue launchers[] = {
    {"@(docker|podman|nerdctl|kubectl|lxc|incus|distrobox|toolbox|apptainer|singularity)",
     "runs its program in a container, which lacks gpustamp's files or variables; run gpustamp inside it",
     NULL, NULL},
    {"@(flatpak|snap|firejail|bwrap)",
     "runs its program in a sandbox, which can hide gpustamp's files and variables; run gpustamp inside it",
     NULL, NULL},
    {"@(sudo|doas|su|pkexec|run0|systemd-run)",
     "drops the variables that bring the profiler in; put `gpustamp run` after it", NULL, NULL},
    {"@(ssh|mosh|sbatch|qsub)", "runs its program elsewhere; run gpustamp there", NULL, NULL},
};

static bool matches(const char *pattern, const char *text)
{
    return text && fnmatch(pattern, text, FNM_EXTMATCH) == 0;
}

bool gs_describe_filters(struct gs_buffer *text, const struct gs_configuration *configuration)
{
    static const unsigned filters[] = {
        GS_SETTING_AT_include, GS_SETTING_AT_exclude, GS_SETTING_AT_kinds,       GS_SETTING_AT_frames,
        GS_SETTING_AT_submits, GS_SETTING_AT_seconds, GS_SETTING_AT_control_file};
    struct gs_configuration defaults;
    gs_configuration_init(&defaults, NULL);
    for (size_t i = 0; i < GS_COUNT(filters); i++) {
        const struct gs_setting *setting = &gs_setting_table[filters[i]];
        const struct gs_chosen *chosen = &configuration->chosen[filters[i]];
        if (!gs_setting_equal(setting, &configuration->values, &defaults.values))
            gs_buffer_printf(text, "%s%s=%.*s (from %s)", text->length ? ", " : "", setting->name,
                             SHOWN_VALUE_BYTES, chosen->text, chosen->place.name);
    }
    gs_configuration_free(&defaults);
    return text->length && !text->failed;
}

static bool explain_filters(const struct gs_configuration *configuration)
{
    struct gs_buffer filters = {0};
    bool any = gs_describe_filters(&filters, configuration);
    if (any)
        gs_say("these settings leave work out, so widen or drop them: %s", filters.bytes);
    gs_buffer_free(&filters);
    return any;
}

static bool explain_end(const char *program, int status)
{
    if (WIFSIGNALED(status))
        gs_say(
            "%s was ended by a signal (%s), perhaps before any GPU work finished; let it run longer, or see "
            "whether it runs alone",
            program, strsignal(WTERMSIG(status)));
    else if (status)
        gs_say("%s failed with status %d, perhaps before any GPU work; see whether it runs alone", program,
               WEXITSTATUS(status));
    return status != 0;
}

/* By the real name too, since a snap's command is a link to `snap`. */
static bool explain_launcher(const char *program, const char *path)
{
    for (const struct clue *clue = launchers; clue < launchers + GS_COUNT(launchers); clue++) {
        const char *name = matches(clue->names, basename(program)) ? basename(program) : basename(path);
        if (matches(clue->names, name)) {
            gs_say("%s %s", name, clue->advice);
            return true;
        }
    }
    return false;
}

static bool explain_empty_environment(char *const *command)
{
    bool empties =
        matches("env", basename(command[0])) && matches("@(-|-i|--ignore-environment)", command[1]);
    if (empties)
        gs_say("env %s drops the variables that bring the profiler in; put `gpustamp run` after it",
               command[1]);
    return empties;
}

/* The bits and capabilities count only where they give the program more than its caller has. */
static bool explain_privileges(const char *program, const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return false;
    const char *trait = NULL;
    if (status.st_mode & S_ISUID && status.st_uid != getuid())
        trait = "is set-uid";
    else if (status.st_mode & S_ISGID && status.st_gid != getgid())
        trait = "is set-gid";
    else if (getuid() != 0 && getxattr(path, "security.capability", NULL, 0) > 0)
        trait = "has file capabilities";
    if (trait)
        gs_say("%s %s, and gpustamp stays out of such programs; profile a plain copy of it", program, trait);
    return trait != NULL;
}

static bool explain_links(const char *program, const char *verb, const struct gs_buffer *links)
{
    for (const struct clue *clue = libraries; clue < libraries + GS_COUNT(libraries); clue++) {
        if (clue->variable && matches(clue->heeded, getenv(clue->variable)))
            continue;
        GS_EACH (link, links, const struct gs_link) {
            if (matches(clue->names, link->library)) {
                gs_say("%s %s %s%s%s: %s", program, verb, link->library, *link->through ? " through " : "",
                       link->through, clue->advice);
                return true;
            }
        }
    }
    return false;
}

static bool explain_file(const char *program, const char *path)
{
    const int own_bits = (int)sizeof(void *) * CHAR_BIT, other_bits = own_bits == 64 ? 32 : 64;
    struct gs_linkage linkage = gs_linkage_read(path);
    if (linkage.other_word_size)
        gs_say("%s is a %d-bit program, which cannot load this %d-bit gpustamp; use builds that match",
               program, other_bits, own_bits);
    else if (linkage.is_static)
        gs_say("%s is linked statically, so it has no loader to bring the profiler in; link it dynamically",
               program);
    bool explained = linkage.other_word_size || linkage.is_static ||
                     explain_links(program, "links", &linkage.links) ||
                     explain_links(program, "may load", &linkage.mentions);
    gs_buffer_free(&linkage.mentions);
    gs_buffer_free(&linkage.links);
    return explained;
}

static bool explain_program(char *const *command)
{
    char path[PATH_MAX];
    return gs_find_program(command[0], path) &&
           (explain_launcher(command[0], path) || explain_empty_environment(command) ||
            explain_privileges(command[0], path) || explain_file(command[0], path));
}

void gs_explain_nothing_captured(const struct gs_configuration *configuration, char *const *command,
                                 int status)
{
    if (gs_disable_requested()) {
        gs_say("nothing was captured: GPUSTAMP_DISABLE is set; unset it");
        return;
    }
    gs_say("nothing was captured: no Vulkan or OpenCL work was recorded from %s", command[0]);
    bool explained = explain_end(command[0], status);
    explained |= explain_filters(configuration) || explain_program(command);
    if (!explained)
        gs_say("if it does use Vulkan or OpenCL, " DOCTOR);
}
