#include "cli/page/label_tree.h"

#include "cli/page/budget.h"
#include "core/labels.h"

/* Some programs put a frame number in a label, so the tree would grow with the records. */
#define MAX_NODES 100000

struct node {
    uint64_t total_ns, count;
    uint32_t parent, written;
    uint32_t name_at, name_length; /* as JSON */
};

static struct node *node_at(const struct gs_label_tree *tree, uint32_t number)
{
    return &GS_ITEMS(&tree->nodes, struct node)[number - 1];
}

static uint32_t find_child(struct gs_label_tree *tree, uint32_t parent, const struct gs_text *name)
{
    bool is_new;
    tree->index.limit = MAX_NODES;
    uint32_t number = gs_page_index_of(&tree->index, gs_mix(parent, gs_text_hash(name)), &is_new);
    if (is_new) {
        /* A bracket keeps the writer from adding a comma. */
        gs_buffer_puts(&tree->names, "[");
        struct node node = {.parent = parent, .name_at = (uint32_t)tree->names.length};
        gs_page_text(&tree->names, NULL, name, GS_PAGE_SHORT_NAME_BYTES);
        node.name_length = (uint32_t)tree->names.length - node.name_at;
        gs_buffer_append(&tree->nodes, &node, sizeof node);
    }
    return tree->nodes.failed ? 0 : number;
}

static void find_path(struct gs_label_tree *tree, const struct gs_text *labels)
{
    tree->last_node = 0;
    tree->last_was_cut = false;
    for (size_t at = 0, depth = 0; labels && at < labels->length && !tree->last_was_cut; depth++) {
        struct gs_text label = gs_label_at(labels, at);
        /* A queue's labels and a command buffer's each have a stack. */
        uint32_t child = depth < (size_t)2 * GS_LABEL_DEPTH ? find_child(tree, tree->last_node, &label) : 0;
        tree->last_was_cut = !child;
        tree->last_node = child ? child : tree->last_node;
        at += label.length + 1;
    }
}

uint32_t gs_label_tree_add(struct gs_label_tree *tree, const struct gs_command *command)
{
    uint64_t hash = gs_text_hash(command->labels);
    if (hash != tree->last_hash)
        find_path(tree, command->labels);
    tree->last_hash = hash;
    if (tree->last_node && gs_is_counted(command)) {
        node_at(tree, tree->last_node)->count++;
        node_at(tree, tree->last_node)->total_ns += command->unmeasured ? 0 : command->duration_ns;
    }
    tree->cut_commands += tree->last_was_cut && gs_is_counted(command);
    return tree->last_node;
}

/* A parent has no less time than its child and was made before it, so it comes first. */
static int compare_nodes(const void *left, const void *right)
{
    const struct node *a = *(struct node *const *)left, *b = *(struct node *const *)right;
    if (a->total_ns != b->total_ns)
        return a->total_ns < b->total_ns ? 1 : -1;
    return (a > b) - (a < b);
}

static void write_node(const struct gs_label_tree *tree, struct gs_buffer *out, const struct node *node)
{
    gs_json_open(out, NULL, '{');
    gs_json_key(out, "name");
    gs_buffer_append(out, tree->names.bytes + node->name_at, node->name_length);
    if (node->parent)
        gs_json_number(out, "parent", node_at(tree, node->parent)->written - 1);
    gs_json_number(out, "total_ns", node->total_ns);
    gs_json_number(out, "count", node->count);
    gs_json_close(out, '}');
}

void gs_label_tree_write(struct gs_label_tree *tree, struct gs_buffer *out, struct gs_buffer *folds)
{
    struct gs_buffer order = {0};
    for (uint32_t number = (uint32_t)GS_ITEM_COUNT(&tree->nodes, struct node); number > 0; number--) {
        struct node *node = node_at(tree, number);
        if (node->parent) {
            node_at(tree, node->parent)->total_ns += node->total_ns;
            node_at(tree, node->parent)->count += node->count;
        }
        if (node->count)
            gs_buffer_append(&order, &node, sizeof node);
    }
    gs_buffer_sort(&order, sizeof(struct node *), compare_nodes);
    out->failed |= order.failed || tree->nodes.failed || tree->names.failed || tree->index.keys.failed;

    size_t end = out->length + GS_PAGE_LABEL_BYTES;
    uint32_t written = 0;
    gs_json_open(out, "labels", '[');
    GS_EACH (node, &order, struct node *) {
        size_t mark = out->length;
        if (written == GS_PAGE_LABELS || out->failed)
            break;
        write_node(tree, out, *node);
        if (!gs_page_fits(out, mark, end))
            break;
        (*node)->written = ++written;
    }
    gs_json_close(out, ']');
    gs_page_fold(folds, GS_ITEM_COUNT(&order, struct node *) - written, "label",
                 "left out, from the least time up; the labels around them include their time.");
    gs_page_fold(folds, tree->cut_commands, "command",
                 "counted only under outer labels, since the tree was full when theirs first came.");
    gs_buffer_free(&order);
}

uint32_t gs_label_tree_written(const struct gs_label_tree *tree, uint32_t node)
{
    while (node && !node_at(tree, node)->written)
        node = node_at(tree, node)->parent;
    return node ? node_at(tree, node)->written : 0;
}

void gs_label_tree_free(struct gs_label_tree *tree)
{
    gs_page_index_free(&tree->index);
    gs_buffer_free(&tree->nodes);
    gs_buffer_free(&tree->names);
}
