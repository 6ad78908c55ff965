/* What every reader of YAML here needs on top of libyaml. */
#ifndef GS_DOCUMENT_H
#define GS_DOCUMENT_H

#include <stdbool.h>

#include <yaml.h>

/* For the files that are built in, which need no limits. False when out of memory. */
bool gs_yaml_load(yaml_document_t *document, const unsigned char *bytes, size_t length);

/* The node under `key`, or NULL if the node is no mapping or has none. */
const yaml_node_t *gs_yaml_value(yaml_document_t *document, const yaml_node_t *mapping, const char *key);

/* The scalar under `key`, or NULL if the node is no mapping or has none. */
const char *gs_yaml_text(yaml_document_t *document, const yaml_node_t *mapping, const char *key);

#endif
