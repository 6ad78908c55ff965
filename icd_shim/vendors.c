#include "icd_shim/vendors.h"

#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

#include "core/buffer.h"
#include "core/io.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define BLANKS " \t\r\n"

static bool is_icd_file(const char *name)
{
    const char *dot = strrchr(name, '.');
    return dot && dot != name && strcmp(dot, ".icd") == 0;
}

static void open_library(const char *name, gs_cl_vendor_found *found)
{
    void *library = dlopen(name, RTLD_LAZY | RTLD_LOCAL);
    if (library)
        found(library, name);
    else
        gs_say("skipping an OpenCL driver: %s", dlerror());
}

/* The first line that is not blank, trimmed in place. */
static char *first_line(char *text)
{
    if (strncmp(text, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0)
        text += strlen(BYTE_ORDER_MARK);
    text += strspn(text, BLANKS);
    size_t length = strcspn(text, "\r\n");
    while (length && strchr(BLANKS, text[length - 1]))
        length--;
    text[length] = '\0';
    return text;
}

static void open_icd_file(int folder, const char *path, gs_cl_vendor_found *found)
{
    char text[PATH_MAX + 1];
    int file = openat(folder, path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    ssize_t length = file < 0 ? -1 : read(file, text, sizeof text - 1);
    int error = errno;
    if (file >= 0)
        close(file);
    text[GS_MAX(length, 0)] = '\0';
    const char *library = first_line(text);
    if (*library)
        open_library(library, found);
    else
        gs_say("skipping the OpenCL driver in %s: %s", path,
               length < 0 ? strerror(error) : "it names no library");
}

/* In directory order, as loaders do, so that platforms keep their numbers. */
static void open_folder(DIR *folder, gs_cl_vendor_found *found)
{
    for (struct dirent *entry; (entry = readdir(folder));) {
        if (is_icd_file(entry->d_name))
            open_icd_file(dirfd(folder), entry->d_name, found);
    }
    closedir(folder);
}

static const char *system_folder(void)
{
    const char *path = secure_getenv("OPENCL_VENDOR_PATH");
    return path && *path ? path : "/etc/OpenCL/vendors";
}

/* A bare file name means the system's file if there is one. */
static void open_named_file(const char *path, gs_cl_vendor_found *found)
{
    int folder = strchr(path, '/') ? -1 : open(system_folder(), O_PATH | O_DIRECTORY | O_CLOEXEC);
    open_icd_file(folder >= 0 && faccessat(folder, path, R_OK, 0) == 0 ? folder : AT_FDCWD, path, found);
    if (folder >= 0)
        close(folder);
}

void gs_cl_vendors_open(const char *place, gs_cl_vendor_found *found)
{
    DIR *folder = opendir(*place ? place : system_folder());
    if (folder)
        open_folder(folder, found);
    else if (is_icd_file(place))
        open_named_file(place, found);
    else if (*place)
        open_library(place, found);
}
