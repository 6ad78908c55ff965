#include "config/configuration.h"

#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The wrong file altogether must not fill the terminal. */
#define COMPLAINT_LIMIT 20

void gs_configuration_init(struct gs_configuration *configuration, gs_complain *complain)
{
    *configuration = (struct gs_configuration){.complain = complain};
    for (size_t i = 0; i < GS_SETTING_TABLE_SIZE; i++) {
        const struct gs_setting *setting = &gs_setting_table[i];
        setting->type->parse(setting->fallback, (char *)&configuration->values + setting->offset);
        configuration->chosen[i].text = setting->fallback;
    }
}

void gs_configuration_free(struct gs_configuration *configuration)
{
    for (size_t i = 0; i < GS_SETTING_TABLE_SIZE; i++)
        free(configuration->chosen[i].storage);
    free(configuration->file);
    free(configuration->layer_file);
}

static bool names_setting(struct gs_place place)
{
    return place.rank >= GS_FROM_BARE_VARIABLE;
}

void gs_complain_at(struct gs_configuration *configuration, struct gs_place place, const char *format, ...)
{
    if (++configuration->complaints > COMPLAINT_LIMIT) {
        if (configuration->complaints == COMPLAINT_LIMIT + 1)
            configuration->complain("more settings are wrong than are shown");
        return;
    }
    char problem[512], line[24] = "", message[1600];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(problem, sizeof problem, format, arguments);
    va_end(arguments);
    if (place.line)
        snprintf(line, sizeof line, ":%zu", place.line);
    snprintf(message, sizeof message, "%.1000s%s%s %s", place.name, line, names_setting(place) ? "" : ":",
             problem);
    configuration->complain(message);
}

const struct gs_setting *gs_setting_require(struct gs_configuration *configuration, const char *name,
                                            struct gs_place place)
{
    const struct gs_setting *setting = gs_setting_find(name, strlen(name));
    if (setting)
        return setting;
    const char *nearest = gs_setting_nearest(name, strlen(name)).name;
    const char *bare = gs_setting_find(nearest, strlen(nearest))->bare;
    gs_complain_at(configuration, place, "there is no setting \"%.100s\"; the nearest is %s", name,
                   bare && *name == 'P' ? bare : nearest);
    return NULL;
}

char *gs_path_anchor(const char *path, enum gs_source_rank rank, bool is_template)
{
    char own[PATH_MAX], escaped[2 * PATH_MAX], *anchored;
    bool from_file = rank == GS_FROM_FILE || rank == GS_FROM_LAYER_FILE;
    const char *folder = from_file ? secure_getenv(GS_LAUNCHER_FOLDER_VARIABLE) : NULL;
    if (!folder || *folder != '/')
        folder = getcwd(own, sizeof own);
    if (!*path || *path == '/' || !folder)
        return strdup(path);
    int length = 0;
    for (size_t i = 0; folder[i] && i < PATH_MAX; i++) {
        if (is_template && folder[i] == '%')
            escaped[length++] = '%';
        escaped[length++] = folder[i];
    }
    return asprintf(&anchored, "%.*s/%s", length > 1 ? length : 0, escaped, path) < 0 ? NULL : anchored;
}

static bool is_valid(struct gs_configuration *configuration, const struct gs_setting *setting,
                     const char *text, struct gs_place place)
{
    char subject[64] = "";
    if (!names_setting(place))
        snprintf(subject, sizeof subject, "%s ", setting->name);
    if (strnlen(text, GS_VALUE_BYTES + 1) > GS_VALUE_BYTES) {
        gs_complain_at(configuration, place, "%sis longer than %d bytes", subject, GS_VALUE_BYTES);
        return false;
    }
    struct gs_settings scratch;
    const char *expected = setting->type->parse(text, (char *)&scratch + setting->offset);
    if (expected) {
        const char *nearest = gs_value_suggest(setting->type, text);
        gs_complain_at(configuration, place, "%sis \"%.100s\" but must be %s%s%s", subject, text, expected,
                       nearest ? "; the nearest is " : "", nearest ? nearest : "");
    }
    return !expected;
}

static bool choose(struct gs_chosen *chosen, const char *text, struct gs_place place)
{
    char *storage;
    if (asprintf(&storage, "%s%c%s", text, '\0', place.name) < 0)
        return false;
    free(chosen->storage);
    place.name = storage + strlen(storage) + 1;
    *chosen = (struct gs_chosen){storage, place, storage};
    return true;
}

void gs_offer(struct gs_configuration *configuration, const struct gs_setting *setting, const char *text,
              struct gs_place place)
{
    struct gs_chosen *chosen = &configuration->chosen[setting - gs_setting_table];
    const struct gs_value_type *type = setting->type;
    text = *text ? text : setting->fallback;
    if (!is_valid(configuration, setting, text, place) || place.rank < chosen->place.rank)
        return;
    char *path = NULL;
    if (type->is_path)
        text = path = gs_path_anchor(text, place.rank, type == &gs_value_TEMPLATE);
    if (text && choose(chosen, text, place))
        type->parse(chosen->text, (char *)&configuration->values + setting->offset);
    else
        gs_complain_at(configuration, place, "cannot be stored: out of memory");
    free(path);
}

static void write_item(FILE *list, const char *item)
{
    for (bool escaped = false; *item; item++) {
        if (*item == ',' && !escaped)
            fputc('\\', list);
        escaped = *item == '\\' && !escaped;
        fputc(*item, list);
        /* A last backslash would swallow the comma after it. */
        if (escaped && !item[1])
            fputc('\\', list);
    }
}

void gs_offer_list(struct gs_configuration *configuration, const struct gs_setting *setting,
                   const char *const *items, size_t count, struct gs_place place)
{
    if (!setting->type->is_list) {
        if (count > 1)
            gs_complain_at(configuration, place, "%s takes one value, not a list%s", setting->name,
                           setting->type->is_range ? "; write a range as 10-20" : "");
        else
            gs_offer(configuration, setting, count ? items[0] : "", place);
        return;
    }
    char *text = NULL;
    size_t length;
    FILE *list = open_memstream(&text, &length);
    for (size_t i = 0; list && i < count; i++) {
        fputs(i ? "," : "", list);
        write_item(list, items[i]);
    }
    if (list && fclose(list) == 0 && text)
        gs_offer(configuration, setting, text, place);
    else
        gs_complain_at(configuration, place, "cannot be stored: out of memory");
    free(text);
}
