/* igdrcl.config and vk_layer_settings.txt: `Name = value` lines, of which most belong to others. */
#include <string.h>

#include "config/readers.h"

#define BLANKS " \t"
#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-."

const char *gs_intel_value(const struct gs_setting *setting, const char *text)
{
    return !setting->type->is_range && strcmp(text, "-1") == 0 ? "" : text;
}

static bool ends_line(const char *at)
{
    return !*at || *at == '#' || *at == ';' || strncmp(at, "//", 2) == 0;
}

/* Cuts off quotes, blanks and a comment. NULL if the quotes do not hold the whole value. */
static char *cut_value(char *text)
{
    char *start = text + strspn(text, BLANKS), *end = start;
    if (*start == '"' || *start == '\'') {
        end = strchr(start + 1, *start);
        if (!end || !ends_line(end + 1 + strspn(end + 1, BLANKS)))
            return NULL;
        *end = '\0';
        return start + 1;
    }
    for (char *word = start; !ends_line(word); word = end + strspn(end, BLANKS))
        end = word + strcspn(word, BLANKS);
    *end = '\0';
    return start;
}

/* The setting that a name means; NULL if it is someone else's, or after a complaint. */
static const struct gs_setting *identify(struct gs_configuration *configuration, const char *name,
                                         struct gs_place place)
{
    const char *dot = strchr(name, '.');
    if (dot) {
        struct gs_nearest layer = {.given = name, .length = (size_t)(dot - name)};
        if (gs_spelled_like(name, layer.length, GS_LAYER_PREFIX))
            return gs_setting_require(configuration, dot + 1, place);
        gs_nearest_consider(&layer, GS_LAYER_PREFIX);
        gs_nearest_consider(&layer, "vk_layer_" GS_LAYER_PREFIX);
        gs_nearest_consider(&layer, "gpustamp");
        if (gs_nearest_is_close(&layer))
            gs_complain_at(configuration, place, "\"%.100s\" must start with \"" GS_LAYER_PREFIX ".\"", name);
        return NULL;
    }
    if (place.rank == GS_FROM_LAYER_FILE)
        return NULL;
    if (strncasecmp(name, GS_VARIABLE_PREFIX, strlen(GS_VARIABLE_PREFIX)) == 0)
        return gs_setting_require(configuration, name + strlen(GS_VARIABLE_PREFIX), place);
    struct gs_nearest nearest = gs_setting_nearest(name, strlen(name));
    return gs_nearest_is_close(&nearest) ? gs_setting_require(configuration, name, place) : NULL;
}

static void read_line(struct gs_configuration *configuration, char *line, struct gs_place place)
{
    char *name = line + strspn(line, BLANKS), *name_end = name + strspn(name, NAME_CHARACTERS);
    char *equals = name_end + strspn(name_end, BLANKS);
    if (ends_line(name))
        return;
    if (name_end == name || *equals != '=') {
        if (place.rank == GS_FROM_FILE)
            gs_complain_at(configuration, place,
                           "expected `Name = value`; a YAML file's name must end in .yaml");
        else if (strncasecmp(name, GS_LAYER_PREFIX, strlen(GS_LAYER_PREFIX)) == 0)
            gs_complain_at(configuration, place, "expected `" GS_LAYER_PREFIX ".name = value`");
        return;
    }
    *name_end = '\0';
    const struct gs_setting *setting = identify(configuration, name, place);
    const char *value = cut_value(equals + 1);
    if (setting && value)
        gs_offer(configuration, setting, gs_intel_value(setting, value), place);
    else if (setting)
        gs_complain_at(configuration, place, "quotes must go around the whole value of %s", setting->name);
}

void gs_read_lines(struct gs_configuration *configuration, char *text, size_t length, struct gs_place place)
{
    if (strlen(text) != length) {
        gs_complain_at(configuration, place, "this is not UTF-8 text; if it is UTF-16, save it as UTF-8");
        return;
    }
    for (char *line = text, *next; *line; line = next) {
        /* On any line, since files get joined with cat. */
        if (strncmp(line, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0)
            line += strlen(BYTE_ORDER_MARK);
        char *end = line + strcspn(line, "\r\n");
        next = end + (*end != '\0') + (end[0] == '\r' && end[1] == '\n');
        *end = '\0';
        place.line++;
        read_line(configuration, line, place);
    }
}
