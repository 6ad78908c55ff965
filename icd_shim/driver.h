/* What lies beneath the hooks. A way in adds a driver for each platform and gets the hooks called; the hooks
 * find their way on from any handle, so none is wrapped. */
#ifndef GS_CL_DRIVER_H
#define GS_CL_DRIVER_H

#include <stddef.h>

#include "icd_shim/entry_points.h"

/* Of one vendor, or of one loader. */
#define GS_CL_PLATFORM_LIMIT 64

struct gs_cl_driver {
    struct gs_cl_next next;
    cl_platform_id platform;
    bool layered; /* `next` leads back into a loader, not to the vendor */
    struct gs_cl_driver *older;
};

/* Drivers are added while a loader starts, before any hook gets their handles, and last as long as the
 * process. `next` comes from `get_address` if that is not null, and otherwise from the first `table_size`
 * bytes of `table`. Returns NULL when out of memory. */
struct gs_cl_driver *gs_cl_driver_add(cl_platform_id platform, const cl_icd_dispatch *table,
                                      size_t table_size, gs_cl_icd2_get_address *get_address);

/* Forgets the unhooked functions that a vendor's table lacks, so that hooks do not call them. */
void gs_cl_driver_limit(struct gs_cl_driver *driver, const cl_icd_dispatch *table, size_t table_size);

/* The newest driver, or null. */
const struct gs_cl_driver *gs_cl_drivers(void);
const struct gs_cl_driver *gs_cl_driver_find(cl_platform_id platform);

/* Loaders route a query that names no platform by the vendor suffix at the end of the name. */
bool gs_cl_has_suffix(cl_platform_id platform, cl_api_clGetPlatformInfo get_info, const char *name);

/* Puts the hooks into the occupied slots of a writable table. */
void gs_cl_driver_hook_table(const struct gs_cl_driver *driver, cl_icd_dispatch *table, size_t table_size);

/* What to hand out in place of `address`, which is the platform's function of that name or null. */
void *gs_cl_hook_address(cl_platform_id platform, const char *name, void *address);

/* For a null or foreign handle, some driver's, which will refuse it. */
const struct gs_cl_next *gs_cl_next(const void *handle);

/* Where an extension's hook forwards to. If the handle's driver lacks the function, that of the driver that
 * the program got the hook from. */
#define GS_CL_EXTENSION(handle, name) gs_cl_next_with(handle, offsetof(struct gs_cl_next, name))->name
const struct gs_cl_next *gs_cl_next_with(const void *handle, size_t offset);

#endif
