/* Opens the real drivers, from the places where ocl-icd would look. */
#ifndef GS_CL_VENDORS_H
#define GS_CL_VENDORS_H

/* Takes a library from dlopen, which stays open. */
typedef void gs_cl_vendor_found(void *library, const char *name);

/* `place` is a folder of .icd files, one such file, a library, or empty for the system's folder. A vendor
 * that cannot be opened gets a message and costs only itself. */
void gs_cl_vendors_open(const char *place, gs_cl_vendor_found *found);

#endif
