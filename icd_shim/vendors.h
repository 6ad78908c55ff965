/* Opens the real drivers, from the places where a loader would look. */
#ifndef GS_CL_VENDORS_H
#define GS_CL_VENDORS_H

#include <stdbool.h>

/* Takes a library from dlopen, which stays open. Copies of this library are never passed. */
typedef void gs_cl_vendor_found(void *library, const char *name);

/* `place` is a folder of .icd files, one such file, a library, or empty for the default folder of the loader
 * that holds the address `loader`. A vendor that cannot be opened gets a message and costs only itself. */
void gs_cl_vendors_open(const char *place, const void *loader, gs_cl_vendor_found *found);

/* The libraries in OCL_ICD_FILENAMES that are loaded. A loader that knows the variable starts with it. */
void gs_cl_vendors_named(gs_cl_vendor_found *found);

/* Whether `place` names copies of this library and nothing else. Loads nothing. */
bool gs_cl_vendors_only_us(const char *place, const void *loader);

#endif
