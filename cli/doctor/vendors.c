/* OpenCL loaders pass over a driver that they cannot open without a word, so each is opened here. */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/doctor/checks.h"
#include "core/vendors_folder.h"

bool gs_read_icd_file(const char *path, char library[PATH_MAX])
{
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0)
        return false;
    ssize_t length = read(file, library, PATH_MAX - 1);
    close(file);
    if (length < 0)
        return false;
    library[length - (length && library[length - 1] == '\n')] = '\0';
    return true;
}

static void check_library(const char *source, const char *library, enum gs_level level)
{
    static struct gs_probe probe;
    if (gs_trial_load(&probe, library))
        return;
    gs_finding(level, "OpenCL: %s names a library that does not load: %s", source, probe.failure);
    gs_finding(GS_REMEDY, "reinstall that driver, or correct or remove %s", source);
}

static void check_file(const char *path, enum gs_level level)
{
    char library[PATH_MAX];
    bool readable = gs_read_icd_file(path, library);
    if (readable && *library) {
        check_library(path, library, level);
        return;
    }
    gs_finding(level, "OpenCL: %s: %s", path, readable ? "it names no library" : strerror(errno));
    gs_finding(GS_REMEDY, "reinstall that driver, or remove the file");
}

static bool is_folder(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

static int is_icd_file(const struct dirent *entry)
{
    return fnmatch("?*.icd", entry->d_name, 0) == 0;
}

static void check_entry(const char *folder, const char *name, enum gs_level level)
{
    char path[2 * PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    check_file(path, level);
}

static void check_folder(const char *folder, enum gs_level level)
{
    struct dirent **entries = NULL;
    int count = scandir(folder, &entries, is_icd_file, alphasort);
    for (int i = 0; i < count; i++) {
        check_entry(folder, entries[i]->d_name, level);
        free(entries[i]);
    }
    free(entries);
}

void gs_check_vendors(const char *loader, enum gs_level level)
{
    const char *place = getenv("OCL_ICD_VENDORS");
    char storage[PATH_MAX];
    if (!place || !*place)
        check_folder(gs_vendors_folder(loader, storage), level);
    else if (is_folder(place))
        check_folder(place, level);
    else if (fnmatch("?*.icd", place, 0) != 0)
        check_library("OCL_ICD_VENDORS", place, level);
    else if (strchr(place, '/') || access(place, F_OK) == 0)
        check_file(place, level);
    else
        check_entry(gs_vendors_folder(loader, storage), place, level);
}
