#ifndef GS_VENDORS_FOLDER_H
#define GS_VENDORS_FOLDER_H

#include <limits.h>

/* Where the OpenCL loader in this file looks for drivers when OCL_ICD_VENDORS is not set. A loader with a
 * prefix of its own, as in a conda environment, looks there. `loader` may be null. The result may be in
 * `storage`. */
const char *gs_vendors_folder(const char *loader, char storage[PATH_MAX]);

#endif
