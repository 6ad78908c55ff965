/* What is known about programs. */
#ifndef GS_CL_PROGRAM_H
#define GS_CL_PROGRAM_H

#include "core/text.h"
#include "icd_shim/opencl.h"

/* Of the source, intermediate code or binary that the program was made from. NULL for built-in kernels. */
const struct gs_text *gs_cl_program_hash(cl_program program);

/* For a linked program, the options that its parts were compiled with and then its own; otherwise NULL. */
const struct gs_text *gs_cl_program_linked_options(cl_program program);

#endif
