/* A process may load this library from several paths. Only one copy lists and hooks platforms. */
#ifndef GS_CL_COPIES_H
#define GS_CL_COPIES_H

#include <stdbool.h>

#define GS_CL_LAYER_NAME "gpustamp"
/* clGetExtensionFunctionAddress knows this name in the leading copy alone. */
#define GS_CL_LEADER_NAME "gpustampLeads"

/* Whether a handle from dlopen is this library or another copy of it. Does not start a driver. */
bool gs_cl_is_copy(void *library);

/* Takes the lead unless another copy has it. Returns whether this copy leads. */
bool gs_cl_lead(void);
bool gs_cl_leads(void);

#endif
