/* Puts the hooks into a vendor's own dispatch table. */
#ifndef GS_CL_PATCH_H
#define GS_CL_PATCH_H

#include "icd_shim/driver.h"

/* That of OpenCL 1.0. */
#define GS_CL_SMALLEST_TABLE offsetof(cl_icd_dispatch, clGetDeviceIDsFromD3D10KHR)

/* The bytes of its table that a platform's version vouches for. An older vendor's table ends there. */
size_t gs_cl_table_size(cl_platform_id platform, cl_api_clGetPlatformInfo get_info);

/* Says so and leaves the table alone if it cannot be made writable. `untag` also removes the ICD 2.0 tags,
 * which sends every loader through this table in place of one of its own. */
void gs_cl_patch_table(const struct gs_cl_driver *driver, size_t table_size, bool untag);

#endif
