#include "core/vendors_folder.h"

#include <libgen.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define SYSTEM_FOLDER "/etc/OpenCL/vendors"

const char *gs_vendors_folder(const char *loader, char storage[PATH_MAX])
{
    const char *chosen = secure_getenv("OPENCL_VENDOR_PATH");
    if (chosen && *chosen)
        return chosen;
    char file[PATH_MAX];
    bool beside = loader && realpath(loader, file) &&
                  snprintf(storage, PATH_MAX, "%s" SYSTEM_FOLDER, dirname(dirname(file))) < PATH_MAX &&
                  access(storage, X_OK) == 0;
    return beside ? storage : SYSTEM_FOLDER;
}
