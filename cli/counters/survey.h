/* Takes the inventories of this machine's devices. Drivers are loaded in a child process, as the doctor does.
 */
#ifndef GS_SURVEY_H
#define GS_SURVEY_H

#include "core/counters.h"
#include "core/sampler/identity.h"

/* Appends a JSON array of inventories, whose passes are those for the counters that `choice` names. Returns
 * false, having said why, if an API failed; the array then holds the other devices. */
bool gs_survey(struct gs_buffer *out, const char *choice);

/* The rest is for the child. */

struct gs_surveyed {
    const char *workload, *name;
    bool can_time, can_draw;
    struct gs_identity identity;
    struct gs_registry registry;
    gs_fits_one_pass *fits;
    void *context;
};

void gs_write_inventory(struct gs_buffer *out, const struct gs_surveyed *device, const char *choice);

/* Each writes the inventory of a device that its API's trial has listed. */
typedef void gs_surveyor(struct gs_buffer *out, size_t device, const char *choice);
gs_surveyor gs_survey_vulkan, gs_survey_opencl;

#endif
