/* One tiny dispatch, or a listing of devices, in a probe's child. The loaders are opened at run time, since
 * the command line must start where they are missing. */
#ifndef GS_TRIAL_H
#define GS_TRIAL_H

#include "cli/doctor/probe.h"

#define GS_LAYER_NAME "VK_LAYER_GPUSTAMP_profiler"
/* Within the prefix. */
#define GS_LIBRARY_FILE "lib/libgpustamp.so"
#define GS_VENDORS_FOLDER "share/gpustamp/vendors"

/* Each item writes its index times three, plus one. */
#define GS_TRIAL_ITEMS 64

struct gs_trial_api {
    const char *name, *loader, *loader_package, *driver_packages;
    const char *driver_variables[5]; /* that choose among drivers; then NULL */
    void (*list)(void);              /* calls gs_trial_add_device for each */
    void (*dispatch)(size_t device, uint32_t results[GS_TRIAL_ITEMS]);
};

extern const struct gs_trial_api gs_trial_vulkan, gs_trial_opencl;

enum gs_route {
    GS_ROUTE_NONE,
    GS_ROUTE_LAUNCHER,
    GS_ROUTE_VULKAN_IMPLICIT,
    GS_ROUTE_VULKAN_BY_NAME,
    GS_ROUTE_OPENCL_SHIM,
    GS_ROUTE_OPENCL_LAYER,
};

struct gs_trial {
    const struct gs_trial_api *api;
    const char *prefix;
    enum gs_route route;
    /* By name, since a route may reorder devices. NULL only lists them. */
    const char *device;
    size_t namesakes; /* the devices of that name that come before it */
    /* If not NULL, the child calls it for each device that it lists. */
    void (*inspect)(const struct gs_trial *trial, size_t device);
};

/* True if the child ran to its end with the right result, whatever was recorded. */
bool gs_trial_run(struct gs_probe *probe, const struct gs_trial *trial);
/* True if the library can be loaded. */
bool gs_trial_load(struct gs_probe *probe, const char *library);

/* The rest is for the child. */

/* A function of the loader's, noted as the child's latest step. */
#define GS_CALL(name) ((__typeof__(name) *)gs_trial_function(#name))
void (*gs_trial_function(const char *name))(void);
/* Ends the child unless the latest call's status is 0. */
void gs_trial_check(int status);
void gs_trial_add_device(const char *name, const char *driver);
/* The cl_device_id of a listed device. */
void *gs_trial_opencl_device(size_t device);

#endif
