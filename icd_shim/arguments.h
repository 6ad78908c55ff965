/* A kernel's argument values, for the `args` setting. */
#ifndef GS_CL_ARGUMENTS_H
#define GS_CL_ARGUMENTS_H

#include "core/buffer.h"
#include "icd_shim/entry_points.h"

/* After the driver has accepted the value, which is null for local memory and for SVM. `arguments` starts
 * zeroed. */
void gs_cl_argument_set(struct gs_buffer *arguments, const struct gs_cl_next *next, cl_kernel kernel,
                        cl_uint index, size_t size, const void *value);

/* Appends the scalars and vectors, as "n=512,scale=0.5". */
void gs_cl_arguments_print(struct gs_buffer *out, const struct gs_buffer *arguments);

#endif
