#include "cli/counters/survey.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "cli/doctor/trial.h"
#include "core/io.h"
#include "core/json.h"

#define TIME_LIMIT_S 60

struct job {
    struct gs_trial trial;
    gs_surveyor *surveyor;
    const char *choice;
    int fd; /* gets a line for each device */
};

static void inspect(const struct gs_trial *trial, size_t device)
{
    const struct job *job = GS_CONTAINER(trial, const struct job, trial);
    struct gs_buffer line = {0};
    job->surveyor(&line, device, job->choice);
    gs_buffer_puts(&line, "\n");
    int error = line.failed ? ENOMEM : gs_write_all(job->fd, line.bytes, line.length);
    if (error)
        gs_probe_fail("%s", strerror(error));
    gs_buffer_free(&line);
}

/* A line that a crash cut short is left out. */
static void collect(struct gs_buffer *out, int fd)
{
    struct gs_buffer lines = {0};
    size_t size = (size_t)lseek(fd, 0, SEEK_END);
    char *line = gs_buffer_push(&lines, size);
    if (!line || pread(fd, line, size, 0) != (ssize_t)size) {
        out->failed = true;
    } else {
        for (char *end; (end = memchr(line, '\n', size - (size_t)(line - lines.bytes))); line = end + 1) {
            gs_json_key(out, NULL);
            gs_buffer_append(out, line, (size_t)(end - line));
        }
    }
    gs_buffer_free(&lines);
}

static bool survey_api(struct gs_buffer *out, const struct gs_trial_api *api, gs_surveyor *surveyor,
                       const char *choice)
{
    static struct gs_probe probe;
    struct job job = {
        {.api = api, .inspect = inspect}, surveyor, choice, memfd_create("inventories", MFD_CLOEXEC)};
    if (job.fd < 0) {
        gs_say("cannot list the %s devices: %s", api->name, strerror(errno));
        return false;
    }
    /* Without a loader there are no devices, which is no failure. */
    bool done = gs_trial_run(&probe, &job.trial) || (*probe.step && !*probe.loader);
    if (!done)
        gs_say("cannot list all %s devices: %s; try `gpustamp doctor`", api->name, probe.failure);
    collect(out, job.fd);
    close(job.fd);
    return done;
}

bool gs_survey(struct gs_buffer *out, const char *choice)
{
    gs_json_open(out, NULL, '[');
    bool done = gs_probes_begin(gs_temporary_folder(), TIME_LIMIT_S);
    if (done) {
        done = survey_api(out, &gs_trial_vulkan, gs_survey_vulkan, choice);
        done &= survey_api(out, &gs_trial_opencl, gs_survey_opencl, choice);
        gs_probes_end();
    } else {
        gs_say("cannot make a folder in %s: %s; set TMPDIR to one that you can write", gs_temporary_folder(),
               strerror(errno));
    }
    if (done && out->length == 1)
        gs_say("there is no Vulkan or OpenCL device; try `gpustamp doctor`");
    gs_buffer_puts(out, "]\n");
    return done;
}
