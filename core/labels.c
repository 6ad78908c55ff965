#include "core/labels.h"

static bool repeats_innermost(const struct gs_labels *labels, const char *bytes, size_t length)
{
    size_t offset = labels->levels[labels->depth - 1].offset;
    return labels->joined.length - offset == length + 1 &&
           memcmp(labels->joined.bytes + offset, bytes, length) == 0;
}

void gs_labels_push(struct gs_labels *labels, const char *bytes, size_t length)
{
    length = GS_MIN(length, GS_LABEL_LIMIT);
    bool shows =
        !labels->depth || (labels->depth < GS_LABEL_DEPTH && !repeats_innermost(labels, bytes, length));
    size_t offset = labels->joined.length;
    char *copy = shows ? gs_buffer_push(&labels->joined, length + 1) : NULL;
    if (copy) {
        *(char *)mempcpy(copy, bytes, length) = '\0';
        labels->levels[labels->depth].offset = offset;
        labels->levels[labels->depth++].hidden = 0;
    } else if (labels->depth) {
        labels->levels[labels->depth - 1].hidden++;
    }
}

void gs_labels_pop(struct gs_labels *labels)
{
    if (!labels->depth)
        return;
    if (labels->levels[labels->depth - 1].hidden)
        labels->levels[labels->depth - 1].hidden--;
    else
        labels->joined.length = labels->levels[--labels->depth].offset;
}

void gs_labels_free(struct gs_labels *labels)
{
    gs_buffer_free(&labels->joined);
    labels->depth = 0;
}
