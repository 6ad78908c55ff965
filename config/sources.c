/* Finds the settings files, and reads them without ever waiting. */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <unistd.h>

#include "config/readers.h"

#define FILE_BYTES (1 << 20)
#define LAYER_FILE "vk_layer_settings.txt"

static const char *variable(const char *name)
{
    const char *value = secure_getenv(name);
    return value && *value ? value : NULL;
}

/* `text` has room for `size` bytes and a NUL. Returns the length, or -1 with errno set. */
static ssize_t read_up_to(const char *path, char *text, size_t size)
{
    int fd = open(path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
    if (fd < 0)
        return -1;
    size_t length = 0;
    ssize_t count = 0;
    while (length < size && (count = TEMP_FAILURE_RETRY(read(fd, text + length, size - length))) > 0)
        length += (size_t)count;
    text[length] = '\0';
    close(fd);
    return count < 0 ? -1 : (ssize_t)length;
}

static bool is_yaml(const char *path)
{
    const char *extension = strrchr(path, '.');
    return extension && (strcasecmp(extension, ".yaml") == 0 || strcasecmp(extension, ".yml") == 0);
}

char *gs_read_text(struct gs_configuration *configuration, struct gs_place place, const char *what,
                   size_t *length)
{
    struct stat status;
    /* A pipe could also be read by only one of the processes. */
    if (stat(place.name, &status) == 0 && !S_ISREG(status.st_mode)) {
        gs_complain_at(configuration, place, "%s must be in a regular file", what);
        return NULL;
    }
    char *text = malloc(FILE_BYTES + 2);
    ssize_t count = text ? read_up_to(place.name, text, FILE_BYTES + 1) : -1;
    *length = (size_t)count;
    if (count < 0)
        gs_complain_at(configuration, place, "cannot read the %s: %s", what, strerror(errno));
    else if (count > FILE_BYTES)
        gs_complain_at(configuration, place, "a %s file may hold at most 1 MiB", what);
    else
        return text;
    free(text);
    return NULL;
}

static void read_file(struct gs_configuration *configuration, const char *path, enum gs_source_rank rank)
{
    struct gs_place place = {rank, path, 0};
    size_t length = 0;
    char *text = path && strcmp(path, "/dev/null") != 0
                     ? gs_read_text(configuration, place, "settings", &length)
                     : NULL;
    if (!text)
        return;
    if (rank == GS_FROM_FILE && is_yaml(path))
        gs_read_yaml(configuration, text, length, place);
    else
        gs_read_lines(configuration, text, length, place);
    free(text);
}

/* These return an allocated path, or NULL if nothing is there. */
static char *find_in(const char *folder, const char *name)
{
    char path[PATH_MAX];
    bool fits = folder && snprintf(path, sizeof path, "%s/%s", folder, name) < PATH_MAX;
    return fits && access(path, F_OK) == 0 ? strdup(path) : NULL;
}

/* The XDG Base Directory Specification has a relative folder ignored. */
static char *find_in_xdg(const char *xdg_variable, const char *in_home, const char *name)
{
    const char *folder = variable(xdg_variable);
    if (folder && *folder == '/')
        return find_in(folder, name);
    char relative[NAME_MAX];
    snprintf(relative, sizeof relative, "%s/%s", in_home, name);
    return find_in(variable("HOME"), relative);
}

static char *find_named_layer_file(const char *name)
{
    struct stat status;
    char *path = gs_path_anchor(name, GS_FROM_LAYER_FILE, false);
    bool exists = path && stat(path, &status) == 0;
    if (exists && !S_ISDIR(status.st_mode))
        return path;
    /* A folder without the file ends the search too. */
    char *inside = exists ? find_in(path, LAYER_FILE) : NULL;
    free(path);
    if (exists || strcmp(name, LAYER_FILE) == 0)
        return inside;
    return find_named_layer_file(LAYER_FILE);
}

/* In the order of Khronos's layer settings library, so that all layers read the same file. */
static char *find_layer_file(void)
{
    const char *named = variable("VK_LAYER_SETTINGS_PATH");
    char *path = find_in_xdg("XDG_DATA_HOME", ".local/share", "vulkan/settings.d/" LAYER_FILE);
    return path ? path : find_named_layer_file(named ? named : LAYER_FILE);
}

void gs_configuration_read(struct gs_configuration *configuration)
{
    if (getauxval(AT_SECURE))
        return;
    const char *named = variable(GS_CONFIG_VARIABLE);
    configuration->file = named ? gs_path_anchor(named, GS_FROM_VARIABLE, false)
                                : find_in_xdg("XDG_CONFIG_HOME", ".config", "gpustamp/config.yaml");
    configuration->layer_file = find_layer_file();
    read_file(configuration, configuration->file, GS_FROM_FILE);
    read_file(configuration, configuration->layer_file, GS_FROM_LAYER_FILE);
    gs_read_variables(configuration);
}
