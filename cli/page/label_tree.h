/* The tree of debug labels, with the time of the commands under each. */
#ifndef GS_PAGE_LABEL_TREE_H
#define GS_PAGE_LABEL_TREE_H

#include "cli/page/writing.h"
#include "core/record.h"

/* A node's number counts from 1, and 0 is the root. Starts zeroed. */
struct gs_label_tree {
    struct gs_page_index index;
    struct gs_buffer nodes, names;
    uint64_t last_hash;
    uint32_t last_node;
    bool last_was_cut;
    uint64_t cut_commands; /* whose innermost labels found the tree full */
};

/* Returns the node of the command's innermost label. A container only looks its node up. */
uint32_t gs_label_tree_add(struct gs_label_tree *tree, const struct gs_command *command);
/* Writes the nodes with the most time. */
void gs_label_tree_write(struct gs_label_tree *tree, struct gs_buffer *out, struct gs_buffer *folds);
/* After writing: the number on the page of this node or, if it was left out, of the nearest around it. */
uint32_t gs_label_tree_written(const struct gs_label_tree *tree, uint32_t node);
void gs_label_tree_free(struct gs_label_tree *tree);

#endif
