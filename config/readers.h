/* The forms that settings come in. The text of a file ends in a NUL that its length leaves out. */
#ifndef GS_READERS_H
#define GS_READERS_H

#include <yaml.h>

#include "config/configuration.h"

/* The text of a regular file within the size limit, allocated; NULL after a complaint that says what the file
 * is for. */
char *gs_read_text(struct gs_configuration *configuration, struct gs_place place, const char *what,
                   size_t *length);

struct gs_yaml_file {
    struct gs_configuration *configuration; /* takes the complaints */
    struct gs_place place;
    void *context;
    yaml_document_t document;
};

typedef void gs_pair_reader(struct gs_yaml_file *file, const yaml_node_t *key, const yaml_node_t *value);

/* Passes on the pairs of the top mapping, or complains if the text is malformed or past a limit. */
void gs_yaml_read(struct gs_yaml_file *reader, const char *text, size_t length, gs_pair_reader *read);
/* Complains of a node that is neither a mapping nor empty. */
void gs_yaml_each_pair(struct gs_yaml_file *reader, const yaml_node_t *node, gs_pair_reader *read);
struct gs_place gs_yaml_place(const struct gs_yaml_file *reader, const yaml_node_t *node);
/* Empty for a null; NULL for what is no line of text. */
const char *gs_yaml_line(const yaml_node_t *node);

void gs_read_yaml(struct gs_configuration *configuration, const char *text, size_t length,
                  struct gs_place place);

/* `Name = value` lines, which it cuts up in place. */
void gs_read_lines(struct gs_configuration *configuration, char *text, size_t length, struct gs_place place);

void gs_read_variables(struct gs_configuration *configuration);

/* In Intel's files and variables -1 asks for the default. For a range it is a value: up to 1. */
const char *gs_intel_value(const struct gs_setting *setting, const char *text);

#endif
