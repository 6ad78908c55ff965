/* A root device: one clock, and one source that polls its queues. Sub-devices count as their root, which
 * unlike them is never released. */
#ifndef GS_CL_DEVICE_H
#define GS_CL_DEVICE_H

#include "core/session.h"
#include "icd_shim/driver.h"

struct gs_cl_queue;

struct gs_cl_device {
    struct gs_source source;
    const struct gs_cl_next *next;
    cl_device_id handle;
    struct gs_device record;
    bool chooses, records_args; /* by the settings */
    struct gs_clock clock;
    bool has_timer, times_command_buffers;
    atomic_bool has_device_queue; /* so kernels may enqueue kernels */
    struct gs_cl_queue *_Atomic queues, *_Atomic spare_queues;
    struct gs_cl_device *older;
};

/* Every device, newest first, with those that a fork left dead. None is ever freed. */
extern struct gs_cl_device *_Atomic gs_cl_devices;

/* The live state for a valid device, made on first use. NULL if it cannot be profiled. */
struct gs_cl_device *gs_cl_device_get(const struct gs_cl_next *next, cl_device_id handle);

void gs_cl_device_calibrate(struct gs_cl_device *device, uint64_t now_ns);

#endif
