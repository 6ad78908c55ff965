#include "icd_shim/vendors.h"

#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "core/buffer.h"
#include "core/io.h"
#include "core/vendors_folder.h"
#include "icd_shim/copies.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define BLANKS " \t\r\n"

static bool is_icd_file(const char *name)
{
    const char *dot = strrchr(name, '.');
    return dot && dot != name && strcmp(dot, ".icd") == 0;
}

struct walk {
    const void *loader;
    gs_cl_vendor_found *found; /* null to load nothing, say nothing and only take note */
    bool saw_us, saw_others;
};

/* The Khronos loader asks one library before it loads the next, which is then known only by its name. */
static bool names_a_copy(const char *name)
{
    void *library = dlopen(name, RTLD_LAZY | RTLD_NOLOAD);
    if (!library)
        return strstr(name, "libgpustamp.so") != NULL;
    bool copy = gs_cl_is_copy(library);
    dlclose(library);
    return copy;
}

static void open_library(const char *name, struct walk *walk)
{
    if (!walk->found) {
        *(names_a_copy(name) ? &walk->saw_us : &walk->saw_others) = true;
        return;
    }
    void *library = dlopen(name, RTLD_LAZY | RTLD_LOCAL);
    if (!library)
        gs_say("skipping an OpenCL driver: %s", dlerror());
    else if (!gs_cl_is_copy(library))
        walk->found(library, name);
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

static void open_icd_file(int folder, const char *path, struct walk *walk)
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
        open_library(library, walk);
    else if (walk->found)
        gs_say("skipping the OpenCL driver in %s: %s", path,
               length < 0 ? strerror(error) : "it names no library");
}

/* In directory order, as loaders do, so that platforms keep their numbers. */
static void open_folder(DIR *folder, struct walk *walk)
{
    for (struct dirent *entry; (entry = readdir(folder));) {
        if (is_icd_file(entry->d_name))
            open_icd_file(dirfd(folder), entry->d_name, walk);
    }
    closedir(folder);
}

static int open_default_folder(const void *loader)
{
    Dl_info library;
    char storage[PATH_MAX];
    return open(gs_vendors_folder(dladdr(loader, &library) ? library.dli_fname : NULL, storage),
                O_RDONLY | O_DIRECTORY | O_CLOEXEC);
}

/* A bare file name means the default folder's file if there is one. */
static void open_named_file(const char *path, struct walk *walk)
{
    int folder = strchr(path, '/') ? -1 : open_default_folder(walk->loader);
    open_icd_file(folder >= 0 && faccessat(folder, path, R_OK, 0) == 0 ? folder : AT_FDCWD, path, walk);
    if (folder >= 0)
        close(folder);
}

static void open_place(const char *place, struct walk *walk)
{
    DIR *folder = *place ? opendir(place) : fdopendir(open_default_folder(walk->loader));
    if (folder)
        open_folder(folder, walk);
    else if (is_icd_file(place))
        open_named_file(place, walk);
    else if (*place)
        open_library(place, walk);
}

void gs_cl_vendors_open(const char *place, const void *loader, gs_cl_vendor_found *found)
{
    open_place(place, &(struct walk){.loader = loader, .found = found});
}

void gs_cl_vendors_named(gs_cl_vendor_found *found)
{
    for (const char *at = secure_getenv("OCL_ICD_FILENAMES"); at && *at; at += *at == ':') {
        char name[PATH_MAX];
        int length = (int)strcspn(at, ":");
        snprintf(name, sizeof name, "%.*s", length, at);
        void *library = length ? dlopen(name, RTLD_LAZY | RTLD_NOLOAD) : NULL;
        if (library && !gs_cl_is_copy(library))
            found(library, name);
        at += length;
    }
}

bool gs_cl_vendors_only_us(const char *place, const void *loader)
{
    struct walk walk = {.loader = loader};
    open_place(place, &walk);
    return walk.saw_us && !walk.saw_others;
}
