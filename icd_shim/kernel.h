/* What is known about kernels. */
#ifndef GS_CL_KERNEL_H
#define GS_CL_KERNEL_H

#include "core/marks.h"
#include "icd_shim/device.h"

/* One kernel on one device. Interned by its bytes, so that it outlives the kernel; it has no padding. */
struct gs_cl_kernel {
    const struct gs_cl_device *device;
    const struct gs_text *name, *variant, *code_hash;
    struct gs_match match; /* of its name */
    uint64_t local_memory_bytes, private_memory_bytes, preferred_group_multiple;
    uint64_t max_group_size; /* 0 if the driver gave none of these four */
};

/* NULL for a null kernel, or when out of memory. */
const struct gs_cl_kernel *gs_cl_kernel_describe(const struct gs_cl_device *device, cl_command_queue queue,
                                                 cl_kernel kernel);

/* The marks with the kernel's current arguments; see gs_marks_with_args. */
struct gs_marks *gs_cl_kernel_add_args(struct gs_marks *marks, cl_kernel kernel);

#endif
