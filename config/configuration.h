/* The value of each setting, and where it came from.
 *
 * Every source offers its values here. An offer wins over one of the same or a lower rank, so sources of
 * different ranks may come in any order. A bad offer gets a complaint and counts as not made.
 */
#ifndef GS_CONFIGURATION_H
#define GS_CONFIGURATION_H

#include "config/settings.h"

#define GS_VALUE_BYTES 32768

/* Lowest rank first. */
enum gs_source_rank {
    GS_FROM_DEFAULT,
    GS_FROM_FILE,
    GS_FROM_PROGRAM, /* VK_EXT_layer_settings */
    GS_FROM_LAYER_FILE,
    GS_FROM_BARE_VARIABLE,
    GS_FROM_VARIABLE,
    GS_FROM_OPTION
};

struct gs_place {
    enum gs_source_rank rank;
    const char *name; /* of the file, extension, variable or option */
    size_t line;      /* 0 for none */
};

typedef void gs_complain(const char *message);

struct gs_configuration {
    struct gs_settings values;
    struct gs_chosen {
        const char *text;
        struct gs_place place;
        char *storage; /* of both texts; null for a default */
    } chosen[GS_SETTING_TABLE_SIZE];
    char *file, *layer_file; /* those that were found, or NULL */
    gs_complain *complain;
    size_t complaints;
};

/* With the defaults. */
void gs_configuration_init(struct gs_configuration *configuration, gs_complain *complain);
void gs_configuration_free(struct gs_configuration *configuration);

/* Offers what the files and variables hold; in a set-uid program, nothing. */
void gs_configuration_read(struct gs_configuration *configuration);

/* The text is copied. An empty one stands for the default. */
void gs_offer(struct gs_configuration *configuration, const struct gs_setting *setting, const char *text,
              struct gs_place place);
/* A comma inside an item stays inside it. Only a list's setting takes more than one. */
void gs_offer_list(struct gs_configuration *configuration, const struct gs_setting *setting,
                   const char *const *items, size_t count, struct gs_place place);

/* The setting of this name, or NULL after a complaint that gives the nearest. */
const struct gs_setting *gs_setting_require(struct gs_configuration *configuration, const char *name,
                                            struct gs_place place);

/* Puts the place before the message; a variable or an option as its subject. */
__attribute__((format(printf, 3, 4))) void gs_complain_at(struct gs_configuration *configuration,
                                                          struct gs_place place, const char *format, ...);

/* A copy that stays right when the process changes its folder; NULL when out of memory. In a template, the
 * folder's percent signs are doubled. */
char *gs_path_anchor(const char *path, enum gs_source_rank rank, bool is_template);

#endif
