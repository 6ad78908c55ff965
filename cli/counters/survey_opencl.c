#include "cli/counters/survey.h"
#include "cli/doctor/trial.h"
#include "icd_shim/identify.h"

/* Khronos specifies no counters for OpenCL, so there are only the events' times. */
void gs_survey_opencl(struct gs_buffer *out, size_t device, const char *choice)
{
    cl_command_queue_properties properties = 0;
    gs_trial_check(GS_CALL(clGetDeviceInfo)(gs_trial_opencl_device(device), CL_DEVICE_QUEUE_PROPERTIES,
                                            sizeof properties, &properties, NULL));
    struct gs_surveyed surveyed = {
        .workload = "opencl-counter-info",
        .name = gs_probing->devices[device],
        .can_time = properties & CL_QUEUE_PROFILING_ENABLE,
        .identity = gs_cl_identify(gs_trial_opencl_device(device), GS_CALL(clGetDeviceInfo))};
    gs_write_inventory(out, &surveyed, choice);
}
