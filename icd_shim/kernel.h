/* What is known about kernels. */
#ifndef GS_CL_KERNEL_H
#define GS_CL_KERNEL_H

#include "icd_shim/device.h"

/* One kernel on one device. Interned by its bytes, so that it outlives the kernel; it has no padding. */
struct gs_cl_kernel {
    const struct gs_cl_device *device;
    const struct gs_text *name, *variant, *code_hash;
    uint64_t local_memory_bytes, private_memory_bytes, preferred_group_multiple;
    uint64_t max_group_size; /* 0 if the driver gave none of these four */
};

/* For a kernel that was just enqueued. NULL when out of memory. */
const struct gs_cl_kernel *gs_cl_kernel_describe(const struct gs_cl_device *device, cl_command_queue queue,
                                                 cl_kernel kernel);

#endif
