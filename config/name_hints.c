#include "config/name_hints.h"

#include <strings.h>

#include "config/document.h"

static const unsigned char table[] = {
#include "name_hints.yaml.bytes"
};

static bool matches(const char *match, const char *const *names, size_t count)
{
    for (size_t i = 0; match && i < count; i++) {
        if (names[i] && strcasecmp(names[i], match) == 0)
            return true;
    }
    return !match;
}

char *gs_name_hint(const char *const *names, size_t count)
{
    yaml_document_t document;
    if (!gs_yaml_load(&document, table, sizeof table))
        return NULL;
    const yaml_node_t *list = yaml_document_get_root_node(&document);
    char *advice = NULL;
    for (const int *item = list->data.sequence.items.start; !advice && item < list->data.sequence.items.top;
         item++) {
        const yaml_node_t *entry = yaml_document_get_node(&document, *item);
        if (matches(gs_yaml_text(&document, entry, "match"), names, count))
            advice = strdup(gs_yaml_text(&document, entry, "advice"));
    }
    yaml_document_delete(&document);
    return advice;
}
